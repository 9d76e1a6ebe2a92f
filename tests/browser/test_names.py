"""Users' names stay text."""

import random
from pathlib import Path
from xml.etree import ElementTree

from driving import Open, cnveyor, column, run, write_matrix
from playwright.sync_api import Page, expect

SAMPLE = """</script><script>alert("s")</script><!-- 'a' &amp;"""
CONTIG = """<script>"c'"""
GENE = "<b>G</b>"


def assert_no_markup(page: Page) -> None:
    assert page.locator("script").count() == 4, "the data, two libraries and our own"
    assert page.locator("#detail b, #calls b").count() == 0


def test_a_sample(open_report: Open, tmp_path: Path) -> None:
    rng = random.Random(1)
    counts = (round(rng.gauss(100 if 500 <= kb < 540 else 200, 12)) for kb in range(2000))
    rows = (f"{CONTIG}\t{kb}000\t{kb + 1}000\t{count}\n" for kb, count in enumerate(counts))
    (tmp_path / "depth.bed").write_text("".join(rows))
    (tmp_path / "genes.bed").write_text(f"{CONTIG}\t510000\t520000\t{GENE}\n")
    cnveyor(tmp_path, "call depth.bed --genes genes.bed -o s --sample-name", SAMPLE)
    page = open_report(tmp_path / "s.html")
    assert page.locator("h1").text_content() == SAMPLE
    assert page.title().startswith(SAMPLE)
    assert column(page, "Position") == [f"{CONTIG}:500,001-540,000"]
    assert column(page, "Genes") == [GENE]
    expect(page.locator("#detail .chart")).to_contain_text(f"Position on {CONTIG}")
    assert_no_markup(page)
    assert (tmp_path / "s.copies.bedgraph").read_text().splitlines()[0].count('"') == 2


def test_a_cohort_and_its_figure(open_report: Open, tmp_path: Path) -> None:
    write_matrix(tmp_path / "m.tsv", [SAMPLE, *"ABCDEFGH", GENE], CONTIG, random.Random(1))
    cnveyor(tmp_path, "cohort m.tsv -o c")
    page = open_report(tmp_path / "c.html")
    assert SAMPLE in column(page, "Sample", "#samples")
    expect(page.locator("#detail dl")).to_contain_text(SAMPLE)
    expect(page.locator("#verdict")).to_contain_text(f"{GENE} (noisy)")
    assert_no_markup(page)

    run(tmp_path, "mgvd-smooth", "m.tsv", "-o", "smooth.parquet")
    cnveyor(tmp_path, "report smooth.parquet c.zones.parquet -o c.svg --region", CONTIG)
    figure = ElementTree.parse(tmp_path / "c.svg").getroot()
    assert {SAMPLE, f"Position on {CONTIG} (Mb)"} <= {text.strip() for text in figure.itertext()}
