"""The page in headless Chromium and Firefox, each with its own fake camera."""

import os
import shutil
from dataclasses import replace

import pytest

from edge_reader import Line, Result, Script
from edge_reader.layout import make_signs
from edge_reader.meaning import Explainer
from edge_reader.scripts import script_of_text

PATIENCE_MS = 60_000
CHROMIUM_FLAGS = [
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream",
    "--host-resolver-rules=MAP kiosk.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-gpu",
]
FIREFOX_PREFERENCES = {
    "media.navigator.streams.fake": True,
    "media.navigator.permission.disabled": True,
    "network.dns.localDomains": "kiosk.test",
    "network.proxy.type": 0,
}
SIGNS = [["2번 출구", "Exit 2", "2号出口"], ["お手洗い", "<img src=x onerror=alert(1)>"]]


@pytest.fixture(scope="module")
def driver():
    playwright = pytest.importorskip("playwright.sync_api")
    playwright.expect.set_options(timeout=PATIENCE_MS)
    with playwright.sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="module", params=["chromium", "firefox-esr"])
def browser(request, driver, tmp_path_factory):
    if (program := shutil.which(request.param)) is None:
        pytest.skip(f"needs {request.param}")
    if request.param == "chromium":
        browser = driver.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)
    else:
        # This channel drives an unpatched Firefox, through WebDriver BiDi.
        home = os.environ | {"HOME": str(tmp_path_factory.mktemp("home"))}
        browser = driver.firefox.launch(
            channel="moz-firefox", executable_path=program, firefox_user_prefs=FIREFOX_PREFERENCES, env=home
        )
    yield browser
    browser.close()


@pytest.fixture
def page(browser):
    """Fails the test if a script throws, or if anything is asked of another address."""
    page = browser.new_page(viewport={"width": 1000, "height": 800}, locale="en-GB", ignore_https_errors=True)
    page.set_default_timeout(PATIENCE_MS)
    errors, addresses = [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda note: "Security" in note.text and errors.append(note.text))
    page.on("request", lambda request: addresses.append(request.url))
    yield page
    page.close()
    # Firefox reports a refusal by another origin as an error, though the script catches it.
    assert [error for error in errors if "Same Origin Policy" not in str(error)] == []
    assert all(address.startswith(("http://127.0.0.1:", "https://kiosk.test:")) for address in addresses)


def plainly_meant(sign, lines):
    """It means what its first line does, if all its lines are known. The page is not held to any wording."""
    meanings = [lines[index].meaning for index in sign.lines]
    return replace(sign, meaning=meanings[0] if all(meanings) else None)


@pytest.fixture
def detector(detector):
    """Finds what `show` was last given: the texts of each sign, one under another. None leaves a gap."""
    wait, explainer = detector.detect, Explainer(romanizes=True)

    def show(*signs, text_score=0.9):
        lines, groups, top = [], [], 0.0
        for sign in signs:
            groups.append([])
            for text in sign:
                top += 90
                if text is not None:
                    groups[-1].append(len(lines))
                    quad = (10.0, top), (400.0, top), (400.0, top + 60), (10.0, top + 60)
                    script = script_of_text(text) or Script.OTHER
                    lines.append(Line(quad, script, 0.9, text=text, text_score=text_score))
        lines, signs = explainer.explain(lines, make_signs(lines, groups))
        detector.result = Result(lines, 960, 720, signs=tuple(plainly_meant(sign, lines) for sign in signs))

    detector.detect = lambda picture, **_: replace(detector.result, timing_ms=wait(picture).timing_ms)
    detector.show, detector.reader = show, True
    show(*SIGNS)
    return detector


@pytest.fixture
def visit(page, serve):
    """Starts a server, opens its page and waits for the sample's cards."""

    def visit(**settings):
        kiosk = serve(**settings)
        page.goto(kiosk.url)
        page.wait_for_selector(".card")
        return kiosk

    return visit
