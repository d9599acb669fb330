"""Makes the Pythons that `bench --instructions` counts: one a processor, with the checkout and the peers."""

from .installation import install, write_python
from .targets import PROCESSORS, WORK, Target, say

if __name__ == "__main__":
    target, folder = Target("trixie", "aarch64"), WORK / "arm-python"
    path = install(target, WORK / str(target) / "counted", others=("faster-paddle",))
    folder.mkdir(exist_ok=True)
    for processor in PROCESSORS:
        write_python(folder / processor, target, path, processor)
    say(f"The emulated Pythons are in {folder}")
