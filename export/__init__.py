"""The workstation half of edge-reader: synthetic signs, training, evaluation and benchmarks."""

import edge_reader  # noqa: F401  (turns ONNX Runtime's telemetry off before anything else imports it)
