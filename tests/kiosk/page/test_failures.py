"""Each thing that can go wrong gets advice that fits."""

import time

import pytest
from PIL import Image

from edge_reader import demo
from edge_reader.sightings import Event, EventKind

expect = pytest.importorskip("playwright.sync_api").expect

REFUSE_CAMERA = """(name) => {
    navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException("", name));
}"""
ANSWER = "([status, body]) => { window.fetch = async () => new Response(body, { status }); }"
LIVE_EVENTS = """async () => {
    const { liveEvents } = await import("/static/api.js");
    return Array.fromAsync(liveEvents(new AbortController().signal));
}"""


def expect_notice(page, name):
    expect(page.locator("#notice")).to_have_attribute("data-name", name)


def test_a_file_that_is_no_photo_gets_advice_in_the_visitors_language(page, visit, tmp_path):
    visit(page__language="zh")
    for name in ("scan.pdf", "pages.tif"):
        first, second = Image.new("L", (64, 64)), Image.new("L", (64, 64), 255)
        first.save(tmp_path / name, save_all=True, append_images=[second])
        page.set_input_files("#file", tmp_path / name)
        expect_notice(page, "badPicture")
        expect(page.locator("#notice")).to_have_text(
            "无法读取此文件 请选择一张 JPEG 或 PNG 照片。PDF 或多页文件请先截图。", use_inner_text=True
        )


def test_a_photo_that_was_not_sent_can_be_sent_again(page, visit, serve, free_port, detector):
    visit(server__port=free_port).stop()
    page.set_input_files("#file", demo.PICTURE)
    expect_notice(page, "unanswered")
    detector.show(["약국"])
    serve(server__port=free_port)
    page.click("#retry")
    expect(page.locator(".card h2")).to_have_text("Pharmacy")


def test_a_stalled_server_gets_a_notice_within_ten_seconds(page, visit, detector):
    page.clock.install()
    visit()
    detector.may_finish.clear()
    page.set_input_files("#file", demo.PICTURE)
    expect_notice(page, "working")
    page.clock.fast_forward(10_000)
    expect_notice(page, "slow")
    detector.may_finish.set()
    expect(page.locator(".card")).to_have_count(2)

    page.click("#camera")
    page.wait_for_selector("#video:visible")
    expect(page.locator(".card")).to_have_count(2)
    detector.may_finish.clear()
    expect(page.locator("#outlines")).to_be_hidden()
    page.clock.fast_forward(8_000)
    expect(page.locator("#notice")).to_have_attribute("data-name", "reconnecting", timeout=5000)
    detector.may_finish.set()
    expect(page.locator("#shapes g:visible")).to_have_count(5)


def test_a_reply_is_understood_however_it_arrives(page, visit):
    visit()
    page.evaluate(ANSWER, [500, "Internal Server Error"])
    page.click("#demo")
    expect_notice(page, "failed")
    events = [("result", 1), ("result", 2), ("status", 3)]
    page.evaluate(ANSWER, [200, "".join(f"event: {name}\ndata: {data}\n\n" for name, data in events)])
    assert page.evaluate(LIVE_EVENTS) == [["result", 2], ["status", 3]]


def test_a_missing_camera_is_not_a_forbidden_one(page, visit):
    visit()
    for error, notice in {"NotFoundError": "noCamera", "NotAllowedError": "cameraDenied"}.items():
        page.evaluate(REFUSE_CAMERA, error)
        page.click("#camera")
        expect_notice(page, notice)


def test_no_text_gets_advice_for_the_mode_that_is_on(page, visit, detector):
    visit()
    detector.show()
    page.set_input_files("#file", demo.PICTURE)
    expect(page.locator("#hint")).to_contain_text("No text was found in this photo")
    page.click("#camera")
    expect(page.locator("#hint")).to_contain_text("Point the camera")


def test_the_page_rides_out_a_lost_camera_and_a_restart(page, serve, live, free_port, monkeypatch):
    monkeypatch.setattr("edge_reader.kiosk.camera.STALE_S", 600)
    lines, kiosk = page.locator(".card .line"), serve(camera__source=0, server__port=free_port)
    live.show()
    page.goto(kiosk.url)
    expect(lines).to_have_count(3)
    expect(page.locator("#photo")).to_be_hidden()
    live.camera_fault = "unplugged"
    expect_notice(page, "cameraLost")
    expect(lines).to_have_count(0)
    live.camera_fault = None
    live.show()
    expect(lines).to_have_count(3)
    kiosk.stop()
    expect_notice(page, "reconnecting")
    serve(camera__source=0, server__port=free_port, page__title="<b>Hall</b>")
    live.show()
    expect(page.locator("h1")).to_have_text("<b>Hall</b>")
    expect(lines).to_have_count(3)


def test_the_page_lists_a_boards_changes_once_each_also_those_from_before_it_came(
    page, serve, live, monkeypatch
):
    monkeypatch.setattr("edge_reader.kiosk.camera.STALE_S", 600)
    kiosk, now = serve(camera__source=0), time.time()
    live.show()
    live.on_event(Event("hall", now - 3600, EventKind.REMOVED, row=("09:00", "Busan")))
    live.on_event(Event("hall", now, EventKind.CHANGED, row=("10:30", "8"), previous_row=("10:30", "6")))
    page.goto(kiosk.url)
    expect(page.locator("#changes .cells :is(del, ins)")).to_have_text(["6", "8"])
    page.click("#demo")
    expect(page.locator("#changes")).to_be_hidden()
    live.on_event(Event("hall", now, EventKind.MESSAGE, text="<b>지연</b>", meaning={"en": "Delayed"}))
    page.click("#live")
    expect(page.locator("#changes :is(.kind, .meaning:visible, .cells)")).to_have_text(
        ["Notice", "Delayed", "<b>지연</b>", "Changed", "10:3068"]
    )
