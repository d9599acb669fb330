"""What a visitor sees of a sign, and does with it."""

import os
import runpy
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from edge_reader import Line, Result, Script, Sign
from edge_reader.result import Direction, Word

expect = pytest.importorskip("playwright.sync_api").expect

PHONE = {"width": 360, "height": 640}
SCREENS = [(320, 568, 100), (360, 640, 150), (740, 360, 100), (1080, 1920, 100), (1920, 1080, 100)]
VOICES = """
    window.spoken = [];
    window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
    speechSynthesis.speak = ({ text, voice }) => spoken.push([text, voice.lang]);
    speechSynthesis.getVoices = () => [
        { lang: "ja-JP", localService: false },
        { lang: "ja", localService: true, name: "Japanese espeak-ng" },
        { lang: "cmn", localService: true, name: "Chinese (Mandarin, latin as English) espeak-ng" },
        { lang: "zh-HK", localService: true },
        { lang: "kok-IN", localService: true },
        { lang: "ko-KR", localService: true },
    ];
"""
PASTED = """() => {
    const field = document.body.appendChild(document.createElement("textarea"));
    field.focus();
}"""


def row(page, text):
    return page.locator(".card .line").filter(has=page.locator(".text", has_text=text))


def show_sign(detector, rows, meaning=None, size=(960, 720)):
    """Each cell is a text, or the fields of a line. None leaves a gap."""
    lines, indices = [], []
    for number, cells in enumerate(rows):
        indices.append([])
        for column, cell in enumerate(cells):
            if cell is not None:
                x, y = 20.0 + 230 * column, 40.0 + 90 * number
                quad = (x, y), (x + 200, y), (x + 200, y + 60), (x, y + 60)
                indices[-1].append(len(lines))
                fields = cell if isinstance(cell, dict) else {"text": cell}
                lines.append(Line(quad, Script.HANGUL, 0.9, text_score=0.9, **fields))
    text = "\n".join("\t".join(lines[index].text for index in row) for row in indices)
    sign = Sign(lines[0].quad, tuple(range(len(lines))), (), indices, text, meaning=meaning)
    detector.result = Result(tuple(lines), *size, signs=(sign,))


def clipboard(page):
    page.evaluate(PASTED)
    page.keyboard.press("Control+v")
    return page.locator("textarea").evaluate("field => { field.remove(); return field.value.trim(); }")


def test_each_sign_is_a_card_that_starts_with_its_meaning_in_the_chosen_language(page, visit):
    visit()
    expect(page.locator(".card .text")).to_have_text(
        ["2번 출구", "Exit 2", "2号出口", "お手洗い", "<img src=x onerror=alert(1)>"]
    )
    expect(page.locator(".card .romanized:visible")).to_contain_text(["2beon chulgu", "otearai"])
    # Only where there is no heading does each line give its own meaning.
    expect(page.locator(".card .meaning:visible")).to_have_text(["Toilets"])
    headings = {
        "en": ["Exit 2", "Toilets"],
        "ja": ["2番出口"],
        "zh-Hans": ["2号出口", "洗手间"],
        "zh-Hant": ["2號出口", "洗手間"],
        "ko": ["2번 출구", "화장실"],
    }
    for language, meanings in headings.items():
        page.click(f"#languages [lang={language}]")
        expect(page.locator(".card h2:visible, .card .meaning:visible")).to_have_text(meanings)
    page.reload()
    expect(page.locator(".card h2:visible")).to_have_text(["2번 출구"])
    phrases = page.evaluate("""async () => {
        const paths = (words) => Object.entries(words).map(([k, v]) => [k, v.length ? "" : paths(v)]).join();
        return Object.values((await import("/static/words.js")).WORDS).map(paths);
    }""")
    assert len(phrases) == 5 and len(set(phrases)) == 1


def test_every_screen_can_show_a_whole_card_and_every_button(page, visit):
    visit()
    row(page, "2号出口").click()
    for width, height, percent in SCREENS:
        page.set_viewport_size({"width": width, "height": height})
        if percent != 100:
            page.evaluate(f"document.documentElement.style.fontSize = '{percent}%'")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        for box in page.eval_on_selector_all(
            "button:visible", "all => all.map(b => b.getBoundingClientRect().toJSON())"
        ):
            assert min(box["width"], box["height"]) >= 43.9 and box["right"] <= width, width
        page.mouse.move(width - 30, height / 2)
        page.mouse.wheel(0, 5000)
        expect(page.locator(".card").last).to_be_in_viewport(ratio=0.99 if height > 360 else 0.5)
        page.evaluate("document.documentElement.style.fontSize = ''")


def test_text_is_copied_by_dragging_or_by_the_button_even_while_frames_arrive(page, visit, until):
    kiosk = visit()
    page.click("#camera")
    page.wait_for_selector("#video:visible")
    page.wait_for_selector(".card")
    box = page.locator(".card .text").nth(1).bounding_box()
    page.mouse.move(box["x"] + 1, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] - 1, box["y"] + box["height"] / 2, steps=3)
    page.mouse.up()
    frames = kiosk.metric('uploads_total{status="200"}')
    until(lambda: kiosk.metric('uploads_total{status="200"}') > frames + 1)
    page.keyboard.press("Control+c")
    assert clipboard(page) == "Exit 2"
    row(page, "お手洗い").click()
    page.click(".actions .copy")
    assert clipboard(page) == "お手洗い"


def test_the_keyboard_reaches_a_line_and_enlarges_it_and_a_screen_reader_hears_the_result(page, visit):
    visit()
    expect(page.locator("[role=status][aria-live=polite]")).to_have_text(
        "Signs: 2. Exit 2. Toilets, <img src=x onerror=alert(1)>"
    )
    page.focus("#languages [lang=zh-Hant]")
    page.keyboard.press("Tab")
    expect(row(page, "2번 출구")).to_be_focused()
    for key in ("ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp", "Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#poster .text")).to_have_text("2号出口")
    assert page.locator("#poster .text").bounding_box()["height"] > 150
    page.keyboard.press("Escape")
    expect(page.locator(".actions .enlarge")).to_be_focused()


def test_only_a_local_voice_of_the_right_language_speaks(page, visit):
    page.add_init_script(VOICES)
    visit()
    for text in ("お手洗い", "2号出口"):
        row(page, text).click()
        expect(page.locator(".actions .enlarge")).to_be_visible()
        expect(page.locator(".actions .speak")).to_be_hidden()
    row(page, "2번 출구").click()
    page.click(".actions .speak")
    assert page.evaluate("spoken") == [["2번 출구", "ko-KR"]]
    expect(page.locator(".online")).to_be_hidden()


@pytest.mark.skipif(
    not (shutil.which("chromium") and shutil.which("speech-dispatcher")),
    reason="needs chromium and speech-dispatcher",
)
def test_the_devices_own_browser_offers_listen(driver, serve, tmp_path):
    (settings := tmp_path / ".config/speech-dispatcher").mkdir(parents=True)
    (settings / "speechd.conf").write_text('AudioOutputMethod "libao"\nTimeout 2\n')
    (tmp_path / ".libao").write_text("default_driver=null\n")
    flags = runpy.run_path(str(Path(__file__).parents[3] / "deploy/system/screen.py"))["BROWSER"]
    with driver.chromium.launch(
        executable_path=shutil.which("chromium"),
        args=[flag for flag in flags if flag.startswith(("--enable", "--disable"))]
        + ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        env=os.environ | {"HOME": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path)},
    ) as browser:
        page = browser.new_page()
        page.goto(serve().url)
        row(page, "2번 출구").click()
        expect(page.locator(".speak")).to_be_visible()


def test_on_android_listen_says_that_the_voice_may_use_the_network(page, visit):
    page.add_init_script(VOICES + 'Object.defineProperty(navigator, "userAgent", { value: "Android 15" });')
    visit()
    row(page, "2번 출구").click()
    expect(page.locator(".online")).to_be_visible()


def test_doubtful_text_looks_doubtful(page, visit, detector):
    visit()
    expect(page.locator(".doubt:visible")).to_have_count(0)
    detector.show(["한빛"], text_score=0.22)
    page.click("#demo")
    expect(page.locator(".card .doubt")).to_have_text("Not sure: compare with the picture")
    expect(page.locator(".card .doubt")).to_be_visible()
    expect(page.locator(".card .text")).to_have_css("font-weight", "400")


def test_a_sign_that_is_all_doubtful_comes_last(page, visit, detector):
    detector.show(["뷁"], ["약국"], ["출구"])
    first, *others = detector.result.lines
    detector.result = replace(detector.result, lines=(replace(first, text_score=0.1), *others))
    visit()
    expect(page.locator(".card .text")).to_have_text(["약국", "출구", "뷁"])


def test_a_picked_line_stays_picked_when_the_one_above_is_covered(page, visit, detector):
    visit()
    page.click("#camera")
    page.wait_for_selector("#video:visible")
    row(page, "Exit 2").click()
    detector.show([None, "Exit 7", "2号出口"])
    expect(page.locator(".card .line")).to_have_count(2)
    expect(page.locator(".picked .text")).to_have_text("Exit 7")
    detector.show(["Exit 7", "2号出口"], ["출구"])
    expect(page.locator(".card .line")).to_have_count(3)
    expect(page.locator(".picked .text")).to_have_text("Exit 7")


def test_an_outline_can_be_tapped_and_no_tag_covers_text(page, visit, detector):
    detector.show(["07:45", "08:18", "08:50", "09:12"])
    page.set_viewport_size(PHONE)
    visit()
    page.locator("#shapes g").nth(1).click()
    expect(page.locator(".picked .text")).to_have_text("08:18")
    expect(page.locator("#tags g, #legend:visible")).to_have_count(0)
    page.click("#details")
    expect(page.locator("#legend .glyph")).to_have_text(["A", "가", "字", "#", "あ", "?"])
    expect(page.locator(".picked .figures")).to_have_text("2 · Digits · 0.90 / 0.90")
    tags, lines = (
        page.eval_on_selector_all(
            shapes, "all => all.map(shape => { const {x, width} = shape.getBBox(); return [x, x + width]; })"
        )
        for shapes in ("#tags rect", "#shapes .edge")
    )
    assert tags and all(right <= lines[0][0] or left >= lines[0][1] for left, right in tags)


def test_only_the_whole_signs_meaning_heads_a_card(page, visit, detector):
    rows = [
        [{"text": "비상구", "meaning": {"en": "Emergency exit"}}],
        [{"text": "Exit", "meaning": {"en": "Exit"}}],
    ]
    show_sign(detector, rows, {"en": "Emergency exit"})
    visit()
    expect(page.locator(".card h2, .card .meaning:visible")).to_have_text(["Emergency exit"])
    show_sign(detector, rows)
    page.click("#demo")
    expect(page.locator(".card .meaning:visible")).to_have_text(["Emergency exit"])
    expect(page.locator(".card h2")).to_be_hidden()


def test_glosses_are_marked_as_word_by_word_and_only_foreign_text_as_unknown(page, visit, detector):
    quad = ((0.0, 0.0),) * 4
    words = Word("한빛", quad, 0.9, romanized="hanbit"), Word("차량", quad, 0.9, "<b>vehicles</b>")
    korean = [[{"text": "한빛차량", "language": "ko", "words": words}], [{"text": "뷁", "language": "ko"}]]
    show_sign(detector, [*korean, ["Hanbit Central"], ["05:30"]])
    visit()
    expect(page.locator(".glosses:visible :is(p, dt, dd)")).to_have_text(
        ["Word by word, not a translation", "한빛", "[hanbit]", "차량", "<b>vehicles</b>"]
    )
    expect(page.locator(".card .line:has(.unknown:visible) .text")).to_have_text(["뷁"])
    expect(page.locator(".card h2:visible, .card .meaning:visible")).to_have_count(0)
    page.click("#languages [lang=ko]")
    expect(page.locator(".glosses:visible, .unknown:visible")).to_have_count(0)


def test_an_arrow_stands_in_the_heading_unless_the_lines_point_different_ways(page, visit, detector):
    left, up = {"text": "출구", "direction": Direction.LEFT}, {"text": "화장실", "direction": Direction.UP}
    show_sign(detector, [[left], ["Exit"]], {"en": "Exit"})
    visit()
    expect(page.locator(".arrow:visible")).to_have_count(1)
    expect(page.locator(".card header .arrow")).to_have_css("rotate", "180deg")
    show_sign(detector, [[left], [up]])
    page.click("#demo")
    expect(row(page, "화장실").locator(".arrow")).to_have_attribute("aria-label", "Up")
    expect(row(page, "출구").locator(".arrow")).to_have_attribute("aria-label", "Left")


def test_a_table_keeps_its_columns_and_is_copied_whole_with_one_tap(page, visit, detector):
    show_sign(
        detector,
        [["출발"], ["KTX", "10:30", "부산", "6"], ["ITX", None, "목포", "8"], [None, "11:05", None, "2"]],
    )
    page.set_viewport_size(PHONE)
    visit()
    expect(page.locator("[role=table] [role=row]")).to_have_count(4)
    left = {
        text: row(page, text).bounding_box()["x"]
        for text in ("10:30", "11:05", "부산", "목포", "6", "8", "2")
    }
    assert left["10:30"] == left["11:05"] < left["부산"] == left["목포"] < left["6"] == left["8"] == left["2"]
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.click(".copy-sign")
    assert clipboard(page) == "출발\nKTX\t10:30\t부산\t6\nITX\t목포\t8\n11:05\t2"


def test_on_a_phone_the_picture_is_large_and_a_tapped_lines_buttons_are_in_view(page, visit, detector):
    show_sign(detector, [["하나"], ["둘"], ["셋"], ["넷"]], size=(720, 960))
    page.set_viewport_size(PHONE)
    visit()
    assert page.locator("#stage").bounding_box()["height"] >= 380
    row(page, "셋").dispatch_event("click")
    buttons = page.locator(".actions").bounding_box()
    assert buttons["y"] + buttons["height"] <= page.locator("nav").bounding_box()["y"]


@pytest.mark.parametrize(
    "text", ["이곳은 주차 금지 구역이며 위반 차량은 예고 없이 견인될 수 있습니다", "请勿在站台边缘停留" * 4]
)
def test_a_long_sentence_fills_the_poster(page, visit, detector, text):
    show_sign(detector, [[text]])
    page.set_viewport_size(PHONE)
    visit()
    row(page, text).click()
    page.click(".enlarge")
    box = page.locator("#poster .text").bounding_box()
    assert box["height"] > 350 and box["x"] >= 0 and box["x"] + box["width"] <= PHONE["width"]
    expect(page.locator("#poster button")).to_be_in_viewport(ratio=1)


def test_an_outline_is_clear_on_a_white_sign(page, visit):
    page.set_viewport_size(PHONE)
    visit()
    for name, least in {"shadow": 3, "edge": 1.5}.items():
        outline = page.locator(f"#shapes .{name}").first
        width = outline.evaluate("shape => parseFloat(getComputedStyle(shape).strokeWidth)")
        assert width >= least
    expect(page.locator("#shapes .shadow").first).to_have_css("stroke", "rgb(4, 7, 13)")
