import os
import runpy
import shutil
import socket
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

SCREEN = runpy.run_path(str(Path(__file__).parents[2] / "deploy/system/screen.py"))


@contextmanager
def site(host, body=""):
    """Gives the address of a page on loopback, and the paths that were asked of it."""
    asked = []

    class Page(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.wfile.write(f"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n{body}".encode())

    class Server(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

    try:
        server = Server((host.strip("[]"), 0), Page)
    except OSError:
        pytest.skip(f"needs the address {host}")
    with server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://{host}:{server.server_port}/", asked
        server.shutdown()


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
@pytest.mark.parametrize("host", ["127.0.0.2", "[::1]"])
def test_the_browser_reaches_the_pages_host_and_no_other(host, tmp_path):
    with site("127.0.0.3") as (other, asked), site(host, f'the kiosk <img src="{other}">') as (url, _):
        flags = [flag for flag in SCREEN["BROWSER"][1:] if not flag.startswith(("--ozone", "--user-data"))]
        flags += ["--headless", "--disable-gpu", "--no-proxy-server", f"--user-data-dir={tmp_path}"]
        flags += ["--no-sandbox"] * (os.geteuid() == 0)
        words = ["chromium", *flags, "--dump-dom", *SCREEN["page_arguments"](url)]
        shown = subprocess.run(words, capture_output=True, text=True, timeout=120).stdout
    assert ("the kiosk" in shown, asked) == (True, [])


@pytest.mark.parametrize("url", ["", "kiosk.local:8080", "--incognito", "file:///etc", "http://[::1"])
def test_an_address_that_cannot_be_shown_is_named(url):
    with pytest.raises(SystemExit, match="EDGE_READER_URL must be"):
        SCREEN["page_arguments"](url)
