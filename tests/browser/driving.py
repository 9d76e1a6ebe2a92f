"""Runs cnveyor, and reads its pages as a person would."""

import random
import subprocess
from pathlib import Path
from typing import Protocol

from playwright.sync_api import Page


class Open(Protocol):
    def __call__(self, path: Path, width: int = ...) -> Page: ...


def run(folder: Path, *command: str) -> None:
    subprocess.run(command, cwd=folder, check=True)


def cnveyor(folder: Path, line: str, *arguments: str) -> None:
    """`line` is split at blanks, and `arguments` are not."""
    run(folder, "cnveyor", *line.split(), *arguments, "--quiet")


def write_matrix(path: Path, samples: list[str], contig: str, rng: random.Random) -> None:
    """The first three samples lose 500-540 kb, the fifth gains 1,200-1,300 kb, and the last is noisy."""

    def value(sample: int, kb: int) -> str:
        level = -1.0 * (sample < 3 and 500 <= kb < 540) + 0.58 * (sample == 4 and 1200 <= kb < 1300)
        return f"{rng.gauss(level, 0.35 if sample == len(samples) - 1 else 0.1):.3f}"

    rows = [["contig", "start", "end", *samples]]
    for kb in range(2000):
        rows.append([contig, f"{kb}000", f"{kb + 1}000", *(value(sample, kb) for sample in range(len(samples)))])
    path.write_text("".join("\t".join(row) + "\n" for row in rows))


def column(page: Page, title: str, card: str = "#calls") -> list[str]:
    """The cells under a heading, on the table's current page."""
    index = page.locator(f"{card} th").all_text_contents().index(title)
    return list(page.locator(f"{card} td:nth-child({index + 1})").all_text_contents())


def sort_by(page: Page, title: str) -> None:
    page.locator("#calls th button", has_text=title).click()


def boxes(page: Page, card: str, colour: str) -> int:
    """How many rectangles of one colour a card's charts hold."""
    paths = page.locator(f'{card} .chart path[fill="{colour}"]').all()
    return sum((path.get_attribute("d") or "").count("M") for path in paths)
