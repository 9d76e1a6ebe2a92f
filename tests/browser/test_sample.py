"""The page of a sample or a pair."""

from pathlib import Path
from xml.etree import ElementTree

import pytest
from driving import Open, boxes, cnveyor, column, sort_by
from playwright.sync_api import expect

LOSS, GAIN, MASKED = "rgb(0, 114, 178)", "rgb(213, 94, 0)", "#e3e3e3"


def test_the_verdict_and_the_gc_curve_are_shown(open_report: Open, sample: Path) -> None:
    page = open_report(sample)
    expect(page.locator("#verdict h2")).to_contain_text("Quality is good")
    expect(page.locator("#verdict li")).to_contain_text(["Coverage", "Noise", "GC bias", "Sex", "Masked", "Converg"])
    expect(page.locator('#gc [aria-label="line"] path')).to_have_count(2)


def test_sorting(open_report: Open, sample: Path) -> None:
    page = open_report(sample)
    assert column(page, "Copies") == ["1", "0", "3", "4"]
    sort_by(page, "Length")
    assert column(page, "Copies") == ["4", "1", "3", "0"]
    sort_by(page, "Length")
    assert column(page, "Copies") == ["0", "3", "1", "4"]


def test_filtering_moves_the_table_and_the_overview(open_report: Open, sample: Path) -> None:
    page = open_report(sample)
    page.get_by_label("Type").select_option("Losses")
    page.get_by_label("Length", exact=True).select_option("10 kb or more")
    assert column(page, "Copies") == ["1"]
    assert [boxes(page, "#genome", colour) for colour in (LOSS, GAIN)] == [1, 0]


@pytest.mark.parametrize(
    ("search", "copies"), [("chr2", ["3", "4"]), ("chr1:590,000-610,000", ["0"]), ("beta", ["3"]), ("GAMMA", [])]
)
def test_searching(open_report: Open, sample: Path, search: str, copies: list[str]) -> None:
    page = open_report(sample)
    page.get_by_role("searchbox").fill(search)
    assert column(page, "Copies") == copies


def test_choosing_a_call_shows_its_evidence(open_report: Open, sample: Path) -> None:
    page = open_report(sample)
    page.locator("#calls tbody tr").nth(2).click()
    detail = page.locator("#detail")
    expect(detail.locator("h2")).to_contain_text("Gain of 30 kb at chr2:")
    for text in ["Posterior probability", "Duplication: ", "Masked: excluded", "ALPHA, BETA", "Position on chr2 (kb)"]:
        expect(detail).to_contain_text(text)
    assert detail.locator(".depth circle").count() > 50
    assert boxes(page, "#detail", MASKED) == 1
    assert boxes(page, "#detail", "rgba(213, 94, 0, 0.3)") == 2, "a credible interval at each end"
    assert boxes(page, "#detail", "rgba(213, 94, 0, 0.8)") > 0, "the posterior of a gain"

    page.keyboard.press("ArrowDown")
    expect(detail.locator("h2")).to_contain_text("Gain of 90 kb")
    with page.expect_download() as download:
        page.get_by_text("Save SVG").click()
    assert "Position on chr2" in "".join(ElementTree.parse(download.value.path()).getroot().itertext())


def test_the_overview_chooses_and_zooms(open_report: Open, sample: Path) -> None:
    page = open_report(sample)
    area = page.locator("#genome .overlay").bounding_box()
    assert area
    left, width, y = area["x"], area["width"], area["y"] + 30
    page.mouse.move(left + 0.8 * width, y)
    page.mouse.down()
    page.mouse.move(left + 0.95 * width, y)
    page.mouse.up()
    expect(page.locator("#genome")).to_contain_text("Position on chr2 (kb)")
    page.mouse.click(left + 0.5 * width, y)
    expect(page.locator("#detail h2")).to_contain_text("Gain of 90 kb")
    page.get_by_text("Reset").click()
    expect(page.locator("#genome")).to_contain_text("2 Mb in view")


def test_a_phone_needs_no_sideways_scrolling(open_report: Open, sample: Path, cohort: Path) -> None:
    for report in (sample, cohort):
        page = open_report(report, 375)
        page.locator("#calls tbody tr").nth(1).click()
        expect(page.locator("#detail .chart")).to_be_in_viewport()
        assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_a_pair_shows_its_control(open_report: Open, sample: Path) -> None:
    cnveyor(sample.parent, "simulate --genome 2x1Mb --events 0 --seed 2 --format depth -o normal")
    cnveyor(sample.parent, "call s.depth.parquet --control normal.depth.parquet -o pair")
    page = open_report(sample.with_name("pair.html"))
    expect(page.locator("h1")).to_have_text("s against normal")
    expect(page.locator("#detail")).to_contain_text("The control's own depth")


def test_a_sample_without_calls_says_so(open_report: Open, tmp_path: Path) -> None:
    cnveyor(tmp_path, "simulate --genome 1x300kb --events 0 --format depth -o quiet")
    cnveyor(tmp_path, "call quiet.depth.parquet -o quiet")
    expect(open_report(tmp_path / "quiet.html").locator("#detail")).to_contain_text("No ")


def test_a_human_genome_is_small_and_loses_no_call(open_report: Open, tmp_path: Path) -> None:
    cnveyor(tmp_path, "simulate --genome human --sex XY --coverage 4 --events 6500 --window 1kb --format depth -o h")
    cnveyor(tmp_path, "call h.depth.parquet -o human")
    calls = len((tmp_path / "human.bed").read_text().splitlines()) - 1
    assert calls >= 5000
    assert (tmp_path / "human.html").stat().st_size < 10e6
    page = open_report(tmp_path / "human.html")
    expect(page.locator("#calls").get_by_role("status")).to_contain_text(f"of {calls:,} calls")
    above_the_scale = page.locator("#genome .above path").count()
    assert boxes(page, "#genome", LOSS) + boxes(page, "#genome", GAIN) + above_the_scale == calls
    assert page.evaluate("calls.every(call => pointsOf(call.near).some(p => p.x > call.start && p.x < call.end))")
