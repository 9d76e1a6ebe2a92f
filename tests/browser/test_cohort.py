"""The page of a cohort."""

from pathlib import Path

from driving import Open, boxes, cnveyor, column, sort_by
from playwright.sync_api import expect

ONE_LOST, ONE_GAINED = "#3d9bd6", "#eb9441"


def test_frequency_and_heat_map_hold_every_carrier(open_report: Open, cohort: Path) -> None:
    page = open_report(cohort)
    assert column(page, "Frequency") == ["25%", "8.3%"]
    assert [boxes(page, "#heat-map", colour) for colour in (ONE_LOST, ONE_GAINED)] == [3, 1]
    assert [boxes(page, "#genome", colour) for colour in ("#0072b2", "#d55e00")] == [1, 1]


def test_sorting_filtering_and_choosing(open_report: Open, cohort: Path) -> None:
    page = open_report(cohort)
    expect(page.locator("#detail")).to_contain_text("3 of 12 samples: S0 (1), S1 (1), S2 (1)")
    expect(page.locator('#detail [aria-label="dot"] circle')).to_have_count(12)
    expect(page.locator("#detail")).to_contain_text("Cluster 1")
    sort_by(page, "Gains")
    assert column(page, "Gains") == ["1", "0"]
    page.locator("#heat-map svg").click(position={"x": 1000, "y": 60})
    expect(page.locator("#detail")).to_contain_text("1 of 12 samples: S4 (3)")
    page.get_by_label("Type").select_option("With losses")
    assert (column(page, "Losses"), boxes(page, "#heat-map", ONE_GAINED)) == (["3"], 0)


def test_the_noisy_sample_is_flagged(open_report: Open, cohort: Path) -> None:
    page = open_report(cohort)
    expect(page.locator("#verdict")).to_contain_text("S11 (noisy)")
    assert column(page, "Sample", "#samples")[0] == "S11"
    expect(page.locator("#heat-map")).to_contain_text("⚠ S11")


def test_a_cohort_without_zones_says_so(open_report: Open, cohort: Path) -> None:
    cnveyor(cohort.parent, "cohort matrix.tsv --region chr1:1-300000 -o none")
    expect(open_report(cohort.with_name("none.html")).locator("#detail")).to_contain_text("No zone was found")
