"""The page in headless Chromium, with Chromium's own fake camera."""

import shutil

import cv2
import numpy as np
import pytest

from edge_reader import demo
from edge_reader.journal import read_entries

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=60_000)

TOKEN = "a-token-for-the-tests"
SCREENS = {
    "phone": (360, 740),
    "phone on its side": (740, 360),
    "portrait": (1080, 1920),
    "wide": (1920, 1080),
}
FLAGS = [
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-gpu",
]


@pytest.fixture(scope="module")
def browser():
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("needs chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def page(browser):
    """Fails the test if a script throws, or if anything is asked of another address."""
    page = browser.new_page(viewport={"width": 800, "height": 600}, locale="en-GB", reduced_motion="reduce")
    page.set_default_timeout(60_000)
    errors, addresses = [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda note: "Content Security Policy" in note.text and errors.append(note.text))
    page.on("request", lambda request: addresses.append(request.url))
    yield page
    page.close()
    assert errors == []
    assert all(address.startswith("http://127.0.0.1:") for address in addresses)


def expect_notice(page, name):
    expect(page.locator("#notice")).to_have_attribute("data-name", name)


def test_the_sample_in_three_languages_and_on_every_screen(page, serve):
    page.goto(serve().url)
    expect(page.locator("#lines .text")).to_have_text(["나가는 곳", "<img src=x onerror=alert(1)>", "出口"])
    expect(page.locator("#legend .glyph")).to_have_text(["A", "가", "字", "#"])
    dashes = page.eval_on_selector_all(
        ".edge", "all => all.map(edge => getComputedStyle(edge).strokeDasharray)"
    )
    assert len(set(dashes)) == 3
    for language, hangul in {"ko": "한글", "zh": "韩文", "en": "Hangul"}.items():
        page.click(f"#languages [lang={language}]")
        expect(page.locator("#lines li").first).to_contain_text(hangul)
    for screen, (width, height) in SCREENS.items():
        page.set_viewport_size({"width": width, "height": height})
        for box in page.eval_on_selector_all(
            "button:visible", "all => all.map(b => b.getBoundingClientRect())"
        ):
            assert min(box["width"], box["height"]) >= 44, screen
            assert box["right"] <= width and box["bottom"] <= height, screen
    # Every language has every phrase.
    keys = page.evaluate("""async () => {
        const paths = (words) => Object.entries(words).map(([k, v]) => [k, v.length ? "" : paths(v)]).join();
        return Object.values((await import("./static/words.js")).WORDS).map(paths);
    }""")
    assert len(keys) == 3 and len(set(keys)) == 1


def test_a_broken_file_then_the_browsers_camera_then_a_kept_photo(page, serve, tmp_path):
    kiosk = serve(journal__path=tmp_path / "seen.db")
    page.goto(kiosk.url)
    expect(page.locator("#count")).to_have_text("3")
    (broken := tmp_path / "cut.jpg").write_bytes(demo.PICTURE.read_bytes()[:9000])
    page.set_input_files("#file", broken)
    expect_notice(page, "badPicture")
    expect(page.locator("#notice .cause")).to_contain_text("ends")
    page.click("#camera")
    expect(page.locator("#count")).to_have_text("3")
    expect(page.locator("#video")).to_be_visible()
    assert kiosk.metric("sightings_total") == 0
    page.click("#hold")
    expect(page.locator("#picture")).to_be_visible()
    assert page.evaluate("document.querySelector('video').srcObject.active") is False
    kiosk.stop()
    assert [entry.source for entry in read_entries(tmp_path / "seen.db")] == ["camera"] * 3


def test_the_page_rides_out_a_lost_camera_and_a_restart(page, serve, live, free_port, monkeypatch):
    monkeypatch.setattr("edge_reader.kiosk.camera.STALE_S", 600)
    kiosk = serve(camera__source=0, server__port=free_port)
    live.show()
    page.goto(kiosk.url)
    expect(page.locator("#count")).to_have_text("3")
    expect(page.locator("#photo")).to_be_hidden()
    live.camera_fault = "unplugged"
    expect_notice(page, "cameraLost")
    expect(page.locator("#count")).to_have_text("0")
    live.camera_fault = None
    live.show()
    expect(page.locator("#count")).to_have_text("3")
    kiosk.stop()
    expect_notice(page, "offline")
    serve(camera__source=0, server__port=free_port, page__title="<b>Hall</b>")
    live.show()
    expect(page.locator("h1")).to_have_text("<b>Hall</b>")
    expect(page.locator("#count")).to_have_text("3")


def test_the_code_on_the_screen_lets_a_phone_in_as_a_guest(page, serve):
    kiosk = serve(server__token=TOKEN, server__names=["kiosk.test"])
    page.goto(kiosk.url)
    expect_notice(page, "locked")
    page.goto(f"{kiosk.url}?token={TOKEN}")
    page.click("#phone")
    code = page.locator("#invitation img")
    code.evaluate("image => image.decode()")
    link = cv2.QRCodeDetectorAruco().detectAndDecode(
        cv2.imdecode(np.frombuffer(code.screenshot(), np.uint8), 1)
    )[0]
    assert link.startswith("https://kiosk.test/?token=") and TOKEN not in link
    page.context.clear_cookies()
    page.goto(link.replace("https://kiosk.test/", kiosk.url))
    expect(page.locator("#count")).to_have_text("3")
    expect(page.locator("#phone")).to_be_hidden()
    assert page.url == kiosk.url
