"""Who gets in, from where, and what is left for the next visitor."""

import re
import shutil
import socket
import subprocess
import threading
from base64 import b64decode, b64encode
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from edge_reader import demo
from edge_reader.journal import read_entries

expect = pytest.importorskip("playwright.sync_api").expect

TOKEN = "a-token-for-the-tests"
DOCS = Path(__file__).parents[3] / "docs/kiosk.md"
# A screenshot would break the page's security policy in Firefox, by adding a style.
AS_PNG = """async (image) => {
    await image.decode();
    const canvas = Object.assign(document.createElement("canvas"), { width: 300, height: 300 });
    canvas.getContext("2d").drawImage(image, 0, 0, 300, 300);
    return canvas.toDataURL().split(",")[1];
}"""
DROP = """(jpeg) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([Uint8Array.from(atob(jpeg), (c) => c.charCodeAt(0))], "mine.jpg"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def test_a_public_screen_is_clean_for_the_next_visitor(page, browser, serve, live, monkeypatch):
    # Only Chromium can be pinched from outside. Firefox covers the screen that is cleared with no reload.
    pinch = browser.browser_type.name == "chromium"
    monkeypatch.setattr("edge_reader.kiosk.camera.STALE_S", 600)
    page.clock.install()
    page.set_viewport_size({"width": 400, "height": 500})
    kiosk = serve(camera__source=0)
    live.show()
    page.goto(kiosk.url)
    page.click("#languages [lang=ja]")
    page.click("#details")
    page.locator(".card .line").last.click()
    page.click(".actions .enlarge")
    if pinch:
        page.context.new_cdp_session(page).send(
            "Input.synthesizePinchGesture", {"x": 200, "y": 200, "scaleFactor": 2}
        )
    assert page.evaluate("[scrollY > 0, visualViewport.scale > 1]") == [True, pinch]
    page.clock.fast_forward(95_000)
    expect(page.locator("h1")).to_have_text("Sign reader")
    page.wait_for_function("() => scrollY === 0 && visualViewport.scale === 1")
    expect(page.locator(".card .line")).to_have_count(3)
    expect(page.locator(".picked, dialog[open], .details")).to_have_count(0)


@pytest.mark.parametrize("way", ["dropped", "chosen late"])
def test_a_photo_is_cleared_when_idle_however_it_came(way, page, visit, detector):
    page.clock.install()
    visit()
    page.clock.fast_forward(95_000)
    detector.show(["약국"])
    if way == "dropped":
        page.evaluate(DROP, b64encode(demo.PICTURE.read_bytes()).decode())
    else:
        page.set_input_files("#file", demo.PICTURE)
    expect(page.locator(".card h2")).to_have_text(["Pharmacy"])
    detector.may_finish.clear()
    page.clock.fast_forward(95_000)
    expect(page.locator("#demo")).to_have_attribute("aria-pressed", "true")
    expect(page.locator(".card")).to_have_count(0)
    assert page.evaluate("document.querySelector('#picture').width") == 1
    detector.may_finish.set()


def test_a_visitor_who_aims_the_camera_is_warned_and_a_touch_goes_on(page, visit):
    page.clock.install()
    visit()
    page.click("#camera")
    for _ in range(2):
        page.clock.fast_forward(75_000)
        expect(page.locator("#idle")).to_be_visible()
        expect(page.locator("#camera")).to_have_attribute("aria-pressed", "true")
        page.mouse.click(500, 20)
        expect(page.locator("#idle")).to_be_hidden()
    page.clock.fast_forward(95_000)
    expect(page.locator("#demo")).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#idle")).to_be_hidden()


def test_only_photos_reach_the_journal_and_the_owners_keep_their_position(page, visit, tmp_path):
    kiosk = visit(journal__path=tmp_path / "seen.db")
    page.click("#camera")
    page.wait_for_selector("#video:visible")
    page.wait_for_selector(".card")
    assert kiosk.metric("sightings_total") == 0
    page.click("#hold")
    expect(page.locator("#video")).to_be_hidden()
    page.wait_for_selector(".card")
    assert page.evaluate("document.querySelector('video').srcObject.active") is False

    exif = Image.Exif()
    exif[ExifTags.IFD.GPSInfo] = {1: "N", 2: (37.0, 30.0, 0.0), 3: "E", 4: (127.0, 0.0, 0.0)}
    Image.open(demo.PICTURE).save(tmp_path / "street.jpg", exif=exif)
    assert page.get_attribute("#file", "accept") is None
    with page.expect_response(re.compile("street.jpg")):
        page.set_input_files("#file", tmp_path / "street.jpg")
    kiosk.stop()
    places = {entry.source: entry.position for entry in read_entries(tmp_path / "seen.db")}
    assert places == {"camera": None, "street.jpg": (37.5, 127.0)}


def test_the_code_on_the_screen_lets_a_phone_in_as_a_guest(page, serve):
    kiosk = serve(server__token=TOKEN, server__names=["kiosk.test"])
    page.goto(kiosk.url)
    expect(page.locator("#notice")).to_have_attribute("data-name", "needsToken")
    expect(page.locator("nav")).to_be_hidden()
    page.goto(f"{kiosk.url}?token={TOKEN}")
    page.click("#phone")
    png = b64decode(page.locator("#invitation img").evaluate(AS_PNG))
    link = cv2.QRCodeDetectorAruco().detectAndDecode(cv2.imdecode(np.frombuffer(png, np.uint8), 1))[0]
    assert link.startswith("https://kiosk.test/?token=") and TOKEN not in link
    page.context.clear_cookies()
    page.goto(link.replace("https://kiosk.test/", kiosk.url))
    expect(page.locator(".card")).to_have_count(2)
    expect(page.locator("#phone")).to_be_hidden()
    assert page.url == kiosk.url


def test_only_a_listed_origin_may_call_the_api(page, serve, tmp_path):
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        origin = f"http://127.0.0.1:{site.server_port}"
        page.goto(origin)
        site.shutdown()
    call = """([url, token, jpeg]) => fetch(`${url}v1/detect`, {
        method: "POST",
        headers: { Authorization: `Bearer ${token}`, "Content-Type": "image/jpeg" },
        body: Uint8Array.from(atob(jpeg), (c) => c.charCodeAt(0)),
    }).then((reply) => reply.status, () => "refused")"""
    jpeg = b64encode(demo.PICTURE.read_bytes()).decode()
    listed, unlisted = serve(server__token=TOKEN, server__origins=[f"{origin}/"]), serve(server__token=TOKEN)
    asked = [(listed.url, TOKEN), (listed.url, "wrong"), (unlisted.url, TOKEN)]
    assert [page.evaluate(call, [url, token, jpeg]) for url, token in asked] == [200, 401, "refused"]


def test_listing_one_origin_shares_nothing_with_another_and_no_cookie_with_any(serve):
    kiosk = serve(server__origins=["https://Signs.test:443/"])
    reply = kiosk.ask("/v1/info", Origin="https://signs.test")
    assert (reply.status, reply.headers["Access-Control-Allow-Origin"]) == (200, "https://signs.test")
    assert "Access-Control-Allow-Credentials" not in reply.headers
    for origin in ("http://signs.test", "https://signs.test:8443", "https://signs.test.invalid", "null"):
        reply = kiosk.ask("/v1/info", Origin=origin)
        assert (reply.status, reply.headers["Access-Control-Allow-Origin"]) == (403, None)


@pytest.fixture
def nginx(certificate, free_port, tmp_path, until):
    """Runs the docs' own server block in front of a kiosk, less the lines that hold a word of `without`."""
    if (program := shutil.which("nginx", path="/usr/sbin:/usr/bin")) is None:
        pytest.skip("needs nginx")
    running = []

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", free_port)) == 0

    def start(kiosk, without):
        rows = re.search(r"```nginx\n(.*?)```", DOCS.read_text("utf-8"), re.DOTALL)[1].splitlines()
        block = "\n".join(row for row in rows if not any(word in row for word in without))
        block = block.replace(":8080", f":{kiosk.port}").replace(
            "listen 443", f"listen 127.0.0.1:{free_port}"
        )
        folders = "".join(
            f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (tmp_path / "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; events {}\n"
            f"http {{ access_log off; {folders} {block.replace('/etc/nginx', str(certificate[0].parent))} }}"
        )
        running.append(subprocess.Popen([program, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]))
        until(is_listening)
        return f"https://kiosk.test:{free_port}/"

    yield start
    for process in running:
        process.terminate()
        process.wait()


@pytest.mark.parametrize("without", [(), ("client_max_body_size", "X-Forwarded-Proto")])
def test_a_large_photo_through_nginx_works_or_is_said_to_be_too_large(
    without, page, serve, nginx, detector, tmp_path
):
    url = nginx(serve(server__token=TOKEN, server__names=["kiosk.test"]), without)
    page.goto(f"{url}?token={TOKEN}")
    page.wait_for_selector(".card")
    assert [cookie["secure"] for cookie in page.context.cookies()] == [True]
    detector.show(["약국"])
    (tmp_path / "large.jpg").write_bytes(demo.PICTURE.read_bytes() + bytes(2_000_000))
    page.set_input_files("#file", tmp_path / "large.jpg")
    expect(page.locator("main h2:visible")).to_have_text(
        ["This file is too large" if without else "Pharmacy"]
    )
