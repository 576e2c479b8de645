"""The HTML report in headless Chromium."""

from dataclasses import replace

import pytest
from playwright.sync_api import sync_playwright

from envgen.model import Finding
from envgen.report import page as report
from support.runs import FINDING, HOSTILE, product, result, run_of
from support.tools import debian_tool

SMALL = product(
    lambda toolchain: toolchain["compiler"] in ("gcc-13", "gcc-14"),
    compiler=["gcc-12", "gcc-13", "gcc-14"],
    mode=["asan", "release"],
)
CONTRAST = """(element) => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const light = (...colours) => {
    for (const colour of colours) { canvas.fillStyle = colour; canvas.fillRect(0, 0, 1, 1); }
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((c) => (c / 255) ** 2.2);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (e) => e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : [];
  const ratio = light(...behind(element)) / light(getComputedStyle(element).color);
  return Math.max(ratio, 1 / ratio);
}"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=debian_tool("chromium", "chromium"))


@pytest.fixture
def show(browser, tmp_path):
    """Opens a run's page, which must raise no error or dialog and ask for no other file."""
    page, surprises, path = browser.new_page(offline=True), [], tmp_path / "report.html"
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda what: surprises.append(what))
    page.on("request", lambda each: each.url == path.as_uri() or surprises.append(each))

    def open_page(run):
        report.write(run, path)
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert surprises == []


def focused(page):
    return page.evaluate("document.activeElement.ariaLabel || document.activeElement.innerText")


def test_the_page_says_what_failed_and_why(show):
    page = show(SMALL)
    assert page.text_content(".lead") == "all 4 failures have compiler gcc-13 or later"
    failure = page.inner_text("#failures .environment[open]")
    for part in (FINDING.cause, FINDING.evidence, "Add zlib.", "envgen shell demo-gcc-13-asan"):
        assert part in failure
    assert page.locator("#timeline a").count() == 6
    assert page.locator("#layers .chart > div").count() == 4


def test_any_two_axes_make_the_grid(show):
    page = show(SMALL)
    assert page.locator("#grid tbody th").all_inner_texts() == ["asan", "release"]
    assert page.locator("#grid thead th").last.inner_text() == "compiler gcc-14"
    assert page.locator("#grid tbody tr:first-child a.failed").count() == 2
    page.select_option("#rows", label="compiler")
    assert page.locator("#grid tbody th").all_inner_texts() == ["gcc-12", "gcc-13", "gcc-14"]
    assert page.locator("#grid thead th").last.inner_text() == "mode release"


def test_the_keyboard_reaches_a_log_and_comes_back(show, tmp_path):
    (tmp_path / "log").write_text("line\n" * 900 + f"{FINDING.evidence}\n" + "line\n" * 900)
    page = show(run_of(*(replace(each, log=tmp_path / "log") for each in SMALL.results)))
    for key in ("Tab", "Tab", "Tab", "Tab", "ArrowRight", "ArrowDown"):
        page.keyboard.press(key)
    assert focused(page) == "demo-gcc-13-release: failed (build)"
    for key in ("Enter", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    page.wait_for_function("() => document.querySelector('#e3 .log pre').scrollTop > 10000")
    assert page.inner_text("#e3 mark") == FINDING.evidence
    page.keyboard.press("Escape")
    assert focused(page) == "demo-gcc-13-release: failed (build)"


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_is_legible_in_light_and_dark(show, scheme):
    statuses = ("passed", "built", "failed", "timeout", "error")
    page = show(run_of(*(result(status, mode=status) for status in statuses)))
    page.emulate_media(color_scheme=scheme)
    page.reload()
    assert page.evaluate("getComputedStyle(document.body).colorScheme") == scheme
    for each in page.locator("#grid a, h1, .dim, pre, .fix").all():
        assert each.evaluate(CONTRAST) >= 4.5
    page.click("#theme")
    assert page.evaluate("getComputedStyle(document.body).colorScheme") != scheme


def test_a_hostile_log_shows_as_text(show, tmp_path):
    (tmp_path / "log").write_bytes(HOSTILE)
    markup = "</script><img src=x>`<img src=y>`"
    failed = replace(
        result("failed", **{markup: markup}),
        log=tmp_path / "log",
        findings=(Finding(cause=markup, evidence="red", fix=markup),),
    )
    page = show(run_of(failed, result(mode="plain")))
    page.click(".log summary")
    assert page.inner_text(".log pre") == (
        "<script>alert(1)</script><img src=x onerror=alert(2)> ]]> &amp; red \ufffd\ufffd end"
    )
    assert markup in page.inner_text("#grid")
    assert page.locator("img").count() == 0


def test_500_environments(show, tmp_path):
    (tmp_path / "log").write_text("a line of a long log\n" * 20_000)
    run = product(
        lambda toolchain: int(toolchain["cuda"]) > 4,
        compiler=[f"gcc-{n}" for n in range(7, 17)],
        cuda=[str(n) for n in range(10)],
        mode="abcde",
    )
    page = show(run_of(*(replace(each, log=tmp_path / "log") for each in run.results)))
    assert page.locator("#grid a").count() == 500
    assert page.locator("#failures .log").count() == 250
    page.locator("#grid a.passed").last.click()
    assert "demo-gcc-16-4-e" in focused(page)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert (tmp_path / "report.html").stat().st_size < 8_000_000
