"""Run by the installer, in a scratch folder and with a new release's Python, before that release is used."""

import json
import re
import subprocess
import sys
from contextlib import closing
from importlib import import_module
from pathlib import Path
from urllib.parse import urlsplit

from edge_reader import EdgeReaderError, demo
from edge_reader.images import load_picture
from edge_reader.journal import read_entries
from edge_reader.kiosk.access import Access
from edge_reader.kiosk.network import is_loopback
from edge_reader.kiosk.settings import ServerSettings
from edge_reader.kiosk.settings_file import load_settings
from edge_reader.live.capture.encoder import Encoder
from edge_reader.live.capture.picamera import import_picamera2
from edge_reader.live.capture.sources import find_source

SCREEN_URL = "http://127.0.0.1:8080/"  # This is the default of edge-reader-screen.service.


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


def check_screen(server: ServerSettings, screen_file: Path) -> None:
    """A server that other devices can reach would take a screen on its main port for a stranger."""
    rows = screen_file.read_text(errors="replace") if screen_file.exists() else ""
    given = re.findall(r"""^\s*EDGE_READER_URL[ \t]*=[ \t]*["']?([^\s"']*)""", rows, re.MULTILINE)
    try:
        url = urlsplit(given[-1] if given else SCREEN_URL)
        port = url.port or (443 if url.scheme == "https" else 80)
    except ValueError:
        sys.exit(f"EDGE_READER_URL in {screen_file} must be an address such as {SCREEN_URL}")
    if Access(server, server.port).invites and is_loopback(url.hostname or "") and port == server.port:
        own = server.screen_port or (8082 if server.port == 8081 else 8081)
        sys.exit(
            "Other devices can reach this kiosk, so its screen needs a port of its own, to which no proxy "
            f"leads. Have screen_port = {own} under [server] in the settings, and "
            f"EDGE_READER_URL=http://127.0.0.1:{own}/ in {screen_file}, with any ?token= that it has now. "
            "Then run the installer again."
        )


def check_this_device(settings_file: Path, screen_file: Path | None = None) -> None:
    """The user's settings, journal, camera stack and screen, if one is on, must suit this release too."""
    settings = load_settings(settings_file)
    if settings.journal.path and settings.journal.path.exists():
        list(read_entries(settings.journal.path, last=1))
    if settings.camera.source is not None:
        source = find_source(settings.camera.source)
        if source.name.startswith("picamera") and not source.is_file:
            import_picamera2()
    if screen_file:
        check_screen(settings.server, screen_file)


if __name__ == "__main__":
    try:
        check_detection()
        check_video()
        import_module("edge_reader.kiosk.server")
        if Path(sys.argv[1]).exists():
            check_this_device(*map(Path, sys.argv[1:]))
    except (EdgeReaderError, ImportError) as error:
        sys.exit(str(error))
