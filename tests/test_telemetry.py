import subprocess
import sys

# The tests' environment keeps the real telemetry off, so this only listens for the call.
IMPORTS_IT_FIRST = """
import onnxruntime
disable = onnxruntime.disable_telemetry_events
onnxruntime.disable_telemetry_events = lambda: print("off", disable())
import edge_reader
"""


def test_telemetry_is_turned_off_in_a_program_that_imported_onnx_runtime_first():
    done = subprocess.run([sys.executable, "-c", IMPORTS_IT_FIRST], capture_output=True, text=True)
    assert (done.stdout, done.returncode) == ("off None\n", 0)
