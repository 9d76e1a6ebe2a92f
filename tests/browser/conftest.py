"""A browser with no network, and the reports that the tests open in it."""

import random
import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest
from driving import Open, cnveyor, write_matrix
from playwright.sync_api import Browser, Page, sync_playwright


@pytest.fixture(scope="session")
def browser() -> Iterator[Browser]:
    chromium = shutil.which("chromium")
    assert chromium, "chromium is not on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def open_report(browser: Browser) -> Iterator[Open]:
    """Opens a file. The test fails if the page logs anything, throws, opens a dialog or asks for another file."""
    trouble: list[str] = []
    context = browser.new_context(offline=True)
    context.set_default_timeout(20_000)

    def open_page(path: Path, width: int = 1366) -> Page:
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(str(error)))
        page.on("dialog", lambda dialog: trouble.append(dialog.message))
        page.on("request", lambda request: None if request.url == path.as_uri() else trouble.append(request.url))
        page.goto(path.as_uri())
        page.locator("#genome .chart svg").first.wait_for()
        return page

    yield open_page
    context.close()
    assert trouble == []


@pytest.fixture(scope="session")
def sample(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Four events: one has an excluded flank, and one touches two genes."""
    folder = tmp_path_factory.mktemp("sample")
    events = ["chr1:200001-250000=1", "chr1:600001-605000=0", "chr2:300001-330000=3", "chr2:700001-790000=4"]
    cnveyor(folder, "simulate --genome 2x1Mb --events 0 --format depth -o s", *(f"--event={e}" for e in events))
    (folder / "exclude.bed").write_text("chr2\t335000\t350000\n")
    genes = [(290001, 305000, "ALPHA"), (320001, 325000, "BETA"), (352001, 358000, "GAMMA")]
    rows = (f"chr2\t.\tgene\t{first}\t{last}\t.\t+\t.\tID=g{first};Name={name}\n" for first, last, name in genes)
    (folder / "genes.gff3").write_text("##gff-version 3\n" + "".join(rows))
    cnveyor(folder, "call s.depth.parquet --exclude exclude.bed --genes genes.gff3 -o s")
    return folder / "s.html"


@pytest.fixture(scope="session")
def cohort(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Twelve samples: three share a loss, one has a gain, and the last is noisy."""
    folder = tmp_path_factory.mktemp("cohort")
    write_matrix(folder / "matrix.tsv", [f"S{index}" for index in range(12)], "chr1", random.Random(1))
    cnveyor(folder, "cohort matrix.tsv -o c")
    return folder / "c.html"
