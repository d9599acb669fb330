"""What a visitor sees of a sign, and does with it."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect

SCREENS = [(320, 568, 100), (360, 640, 150), (740, 360, 100), (1080, 1920, 100), (1920, 1080, 100)]
VOICES = """
    window.spoken = [];
    window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
    speechSynthesis.speak = ({ text, voice }) => spoken.push([text, voice.lang]);
    speechSynthesis.getVoices = () => [
        { lang: "ja-JP", localService: false },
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


def clipboard(page):
    page.evaluate(PASTED)
    page.keyboard.press("Control+v")
    return page.locator("textarea").evaluate("field => { field.remove(); return field.value.trim(); }")


def test_each_sign_is_a_card_that_starts_with_its_meaning_in_the_chosen_language(page, visit):
    visit()
    expect(page.locator(".card .text")).to_have_text(
        ["2번 출구", "Exit 2", "2号出口", "お手洗い", "<img src=x onerror=alert(1)>"]
    )
    expect(page.locator(".card .romanized:visible")).to_have_text(["2beon chulgu", "otearai"])
    # Only where the heading leaves a line out does each line give its own meaning.
    expect(page.locator(".card .meaning:visible")).to_have_text(["Toilets"])
    headings = {
        "en": ["Exit 2", "Toilets"],
        "ja": ["2番出口", "お手洗い"],
        "zh-Hans": ["2号出口", "洗手间"],
        "zh-Hant": ["2號出口", "洗手間"],
        "ko": ["2번 출구", "화장실"],
    }
    headings = {language: [first, f"{second} · …"] for language, (first, second) in headings.items()}
    for language, meanings in headings.items():
        page.click(f"#languages [lang={language}]")
        expect(page.locator(".card h2")).to_have_text(meanings)
    page.reload()
    expect(page.locator(".card h2")).to_have_text(headings["ko"])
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
    page.click(".picked .copy")
    assert clipboard(page) == "お手洗い"


def test_the_keyboard_reaches_a_line_and_enlarges_it_and_a_screen_reader_hears_the_result(page, visit):
    visit()
    expect(page.locator("[aria-live=polite]")).to_have_text("Signs: 2. Exit 2. Toilets")
    page.focus("#languages [lang=zh-Hant]")
    page.keyboard.press("Tab")
    expect(row(page, "2번 출구")).to_be_focused()
    for key in ("ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp", "Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#poster .text")).to_have_text("2号出口")
    assert page.locator("#poster .text").bounding_box()["height"] > 150
    page.keyboard.press("Escape")
    expect(page.locator(".picked .enlarge")).to_be_focused()


def test_only_a_local_voice_of_the_right_language_speaks(page, visit):
    page.add_init_script(VOICES)
    visit()
    for text in ("お手洗い", "2号出口"):
        row(page, text).click()
        expect(page.locator(".picked .enlarge")).to_be_visible()
        expect(page.locator(".picked .speak")).to_be_hidden()
    row(page, "2번 출구").click()
    page.click(".picked .speak")
    assert page.evaluate("spoken") == [["2번 출구", "ko-KR"]]


def test_doubtful_text_looks_doubtful(page, visit, detector):
    visit()
    expect(page.locator(".doubt:visible")).to_have_count(0)
    detector.show(["한빛"], text_score=0.22)
    page.click("#demo")
    expect(page.locator(".card .doubt")).to_have_text("Not sure: compare with the picture")
    expect(page.locator(".card .doubt")).to_be_visible()
    expect(page.locator(".card .text")).to_have_css("font-weight", "400")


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
    page.set_viewport_size({"width": 360, "height": 640})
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
