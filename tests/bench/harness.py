"""What the benchmark scripts share: running the executables, and printing tables."""

import json
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple


def run(folder: Path, line: str) -> str:
    """Runs one of our executables, from the PATH, and returns its output and log. Arguments are split at blanks."""
    done = subprocess.run(
        line.split(), cwd=folder, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
    )
    if done.returncode:
        raise SystemExit(f"{line}\n{done.stdout}")
    return done.stdout


def evaluate(folder: Path, truth: str, calls: str, flags: str = "") -> dict[str, Any]:
    result: dict[str, Any] = json.loads(run(folder, f"cnveyor evaluate -q --json {truth} {calls} {flags}"))
    return result


class Event(NamedTuple):
    contig: str
    start: int
    end: int
    copies: float
    kind: str

    def overlap(self, other: "Event") -> int:
        alike = (self.contig, self.kind) == (other.contig, other.kind)
        return max(0, min(self.end, other.end) - max(self.start, other.start)) if alike else 0

    def matches(self, other: "Event") -> bool:
        return 2 * self.overlap(other) >= max(self.end - self.start, other.end - other.start)


def read_bed(path: Path) -> list[Event]:
    rows = (line.split("\t") for line in path.read_text().splitlines() if not line.startswith("#"))
    return [Event(row[0], int(row[1]), int(row[2]), float(row[3]), row[4]) for row in rows]


def table(title: str, header: list[str], rows: Iterable[list[object]]) -> None:
    """Prints a Markdown table, a row at a time."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
