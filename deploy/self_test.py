"""Run by the installer, in a scratch folder and with a new release's Python, before that release is used."""

import json
import subprocess
import sys
from contextlib import closing
from importlib import import_module
from pathlib import Path

from edge_reader import EdgeReaderError, demo
from edge_reader.images import load_picture
from edge_reader.journal import read_entries
from edge_reader.kiosk.settings_file import load_settings
from edge_reader.live.capture.encoder import Encoder
from edge_reader.live.capture.picamera import import_picamera2
from edge_reader.live.capture.sources import find_source


def check_detection() -> None:
    launcher = Path(__file__).with_name("edge-reader")
    command = [str(launcher), "detect", str(demo.PICTURE), "--format=jsonl", "--journal=test.db"]
    done = subprocess.run(command, stdout=subprocess.PIPE)
    if done.returncode:
        sys.exit(f"Detection ended with status {done.returncode}.")
    lines = json.loads(done.stdout)["lines"]
    if not any(line.get("text") for line in lines):
        sys.exit("No text was found and read in the demo picture.")
    if len(list(read_entries("test.db"))) != len(lines):
        sys.exit("The journal did not keep the demo picture's lines.")


def check_video() -> None:
    pixels, path = load_picture(demo.PICTURE).pixels, Path("test.mp4")
    with closing(Encoder(path, 10, (pixels.shape[1], pixels.shape[0]))) as encoder:
        encoder.write(pixels, 0)
    with closing(find_source(path).open()) as video:
        if abs(video.read().mean() - pixels.mean()) > 5:
            sys.exit("A recording of the demo picture does not play back.")


def check_this_device(settings_file: Path) -> None:
    """The user's settings, journal and camera stack must suit this release too."""
    settings = load_settings(settings_file)
    if settings.journal.path and settings.journal.path.exists():
        list(read_entries(settings.journal.path, last=1))
    if str(settings.camera.source).startswith("picamera"):
        import_picamera2()


if __name__ == "__main__":
    try:
        check_detection()
        check_video()
        import_module("edge_reader.kiosk.server")
        if Path(sys.argv[1]).exists():
            check_this_device(Path(sys.argv[1]))
    except (EdgeReaderError, ImportError) as error:
        sys.exit(str(error))
