"""`edge-reader serve`: the kiosk page and the HTTP API."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from ..detector import Detector
from ..errors import EdgeReaderError, OutputError
from ..formats.atomic import atomic_writer
from ..kiosk.check import check_settings
from ..kiosk.network import base_url, is_every_address
from ..kiosk.settings import LANGUAGES
from ..kiosk.settings_file import KINDS, describe, load_settings
from .camera_options import add_camera_options, camera_options
from .cores import usual_threads
from .options import add_detector_options, comma_list, detector_options
from .output import say
from .signals import StopSignals

if TYPE_CHECKING:
    from ..kiosk.server import Server


def add_arguments(parser: argparse.ArgumentParser) -> None:
    def add(flag: str, key: str, metavar: str, meaning: str, kind: Callable[[str], object] = str) -> None:
        parser.add_argument(flag, dest=key, metavar=metavar, help=meaning, type=kind)

    parser.add_argument("--config", type=Path, metavar="FILE", help="a TOML settings file; flags override it")
    add("--source", "camera.source", "SOURCE", "show this live: picamera, a camera number, a video or a URL")
    add(
        "--host", "server.host", "ADDRESS", "0.0.0.0 lets in other devices, with a token (default: 127.0.0.1)"
    )
    add("--port", "server.port", "N", "0 takes any free port (default: 8080)", int)
    add("--names", "server.names", "LIST", "further host names by which this device is reached", comma_list)
    add("--token", "server.token", "TOKEN", "the token for other devices (default: a new one at each start)")
    add("--tls-cert", "server.tls_cert", "FILE", "serve HTTPS, which a phone needs to use its camera")
    add("--tls-key", "server.tls_key", "FILE", "the certificate's key")
    add("--title", "page.title", "TEXT", "the page's heading")
    add("--language", "page.language", "CODE", f"{', '.join(LANGUAGES)} (default: the browser's)")
    add("--journal", "journal.path", "FILE", "keep a row for each sighting in this SQLite file")
    add("--keep-days", "journal.keep_days", "N", "delete sightings older than this (default: never)", float)
    add("--keep-rows", "journal.keep_rows", "N", "delete all but this many sightings (default: never)", int)
    add("--mqtt", "mqtt.host", "HOST", "publish sightings to this broker")
    add("--mqtt-port", "mqtt.port", "N", "the broker's port (default: 1883)", int)
    parser.add_argument("--check", action="store_true", help="check and print the settings, and do not start")
    add_camera_options(parser)
    add_detector_options(parser)


def run(args: argparse.Namespace) -> int:
    flags = {key: value for key, value in vars(args).items() if key in KINDS}
    flags |= {f"detector.{name}": value for name, value in detector_options(args).items()}
    flags |= {f"camera.{name}": value for name, value in camera_options(args).items()}
    settings = load_settings(args.config, flags, threads=usual_threads())
    try:
        from ..kiosk.server import open_server
    except ModuleNotFoundError as error:
        raise EdgeReaderError(f"serve needs {error.name}: in a clone, run pip install '.[kiosk]'") from None
    if args.check:
        check_settings(settings)
        Detector(**asdict(settings.detector))
        print(describe(settings).encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding))
        return 0
    with StopSignals() as signals, open_server(settings) as server:
        signals.call(server.stop)
        _announce(server)
        server.run()
    return 0


def _announce(server: Server) -> None:
    import segno

    from ..kiosk.access import Role
    from ..kiosk.systemd import state_folder

    where, access = server.kiosk.settings.server, server.access
    host = "127.0.0.1" if is_every_address(where.host) else where.host
    say(f"serving on {base_url(host, server.port, tls=where.tls_cert is not None)}")
    if where.screen_port:
        say(f"this device's own screen: {base_url('127.0.0.1', where.screen_port, tls=False)}")
    if not (access.invites or where.token):
        return
    link = access.link(Role.OWNER)
    # A token does not belong in a log, but a made-up one must reach its owner.
    if sys.stderr.isatty():
        say(f"other devices need this link, or its token: {link}")
        segno.make_qr(link).terminal(sys.stderr, compact=True)
    elif where.token is None:
        path = state_folder() / f"owner-link-{where.port}.txt"
        try:
            with atomic_writer(path, "utf-8", private=True) as file:
                file.write(link + "\n")
            say(f"other devices need the link in {path}")
        except OutputError as error:
            say(f"{error}; set server.token to be the owner from another device")
    if access.invites and not where.screen_port:
        say("this device's own browser needs the token too, unless it has a server.screen_port")
    if access.exposed and where.tls_cert is None:
        say("without --tls-cert, pictures and the token cross the network in the clear")
