"""Times commands on a small and a large input, and keeps the limits that they met or missed."""

import shlex
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from harness import table

MOSDEPTH = "mosdepth -t 2 -n -x -b 100"
MOST_GROWTH = 12
# A command that has used this long is not run again, for its noise is already small.
ENOUGH_SECONDS = 10
HEADER = ["Command", "Small (s)", "Of peer", "Large (s)", "Of peer", "CPU (s)", "Memory (MB)", "Growth"]


class Timing(NamedTuple):
    wall: float
    cpu: float
    megabytes: int


class Pair(NamedTuple):
    small: Timing
    large: Timing


def shell(folder: Path, line: str) -> str:
    command = ["bash", "-eo", "pipefail", "-c", line]
    done = subprocess.run(command, cwd=folder, text=True, stdout=subprocess.PIPE, check=False)
    if done.returncode:
        raise SystemExit(f"failed in {folder}: {line}")
    return done.stdout


def once(folder: Path, line: str) -> Timing:
    """GNU time measures the memory, for a child of this process would start with this process's peak."""
    # Whatever ran before, the files that the command names are in the page cache, and nothing waits to be written.
    named = [word for word in line.split(" -o ")[0].split() if len(word) < 100 and (folder / word).is_file()]
    shell(folder, f"cat /dev/null {shlex.join(named)} > /dev/null; sync")
    began = time.perf_counter()
    shell(folder, f"exec env time -f '%U %S %M' -o usage sh -c {shlex.quote(line)} > /dev/null")
    wall = time.perf_counter() - began
    user, system, kilobytes = map(float, (folder / "usage").read_text().split())
    return Timing(wall, user + system, round(kilobytes / 1000))


@dataclass
class Bench:
    root: Path
    runs: int
    seed: int
    limits: list[tuple[str, float, str, bool]] = field(default_factory=list)
    # Each stage's seconds on one thread and on two.
    threads: dict[str, tuple[float, float]] = field(default_factory=dict)

    def at_most(self, name: str, value: float, most: float) -> None:
        self.limits.append((name, value, f"at most {most}", value <= most))

    def at_least(self, name: str, value: float, least: float) -> None:
        self.limits.append((name, value, f"at least {least}", value >= least))

    def best(self, folder: Path, lines: list[str]) -> list[Timing]:
        """The commands run in turn, so that a busy spell of the machine does not fall on one alone."""
        timings: list[list[Timing]] = [[] for _ in lines]
        for _ in range(self.runs):
            for line, own in zip(lines, timings, strict=True):
                if sum(timing.wall for timing in own) < ENOUGH_SECONDS:
                    own.append(once(folder, line))
        return [min(own) for own in timings]


class Inputs:
    """An input at two sizes, each in a folder of its own under the same file names."""

    def __init__(self, bench: Bench, name: str, make: Callable[[Path, int], object], factor: int = 10) -> None:
        """`make` fills a folder, given 1 or `factor`. What an earlier run made with this seed is used again."""
        self.bench, self.name, self.factor = bench, name, factor
        self.small, self.large = (bench.root / f"{name}-seed{bench.seed}-x{size}" for size in (1, factor))
        for folder, size in ((self.small, 1), (self.large, factor)):
            if not (folder / "made").exists():
                folder.mkdir(parents=True, exist_ok=True)
                make(folder, size)
                (folder / "made").touch()

    def time(self, title: str, ours: dict[str, str], peers: dict[str, str] | None = None) -> dict[str, Pair]:
        """Prints a table of labelled commands. Ratios are to the first peer, and growth is for ten times the input."""
        lines = (peers or {}) | ours
        small, large = (self.bench.best(folder, list(lines.values())) for folder in (self.small, self.large))
        pairs = {label: Pair(*timings) for label, *timings in zip(lines, small, large, strict=True)}
        growth = {label: pair.large.wall / pair.small.wall * 10 / self.factor for label, pair in pairs.items()}

        def row(label: str, pair: Pair) -> list[object]:
            cells: list[object] = [label]
            for own, peer in zip(pair, (small[0], large[0]), strict=True):
                cells += [f"{own.wall:.2f}", f"{own.wall / peer.wall:.2f}" if peers else ""]
            return [*cells, f"{pair.large.cpu:.1f}", pair.large.megabytes, f"{growth[label]:.1f}"]

        table(title, HEADER, (row(*item) for item in pairs.items()))
        worst = max(ours, key=lambda label: growth[label])
        self.bench.at_most(f"{title}: the worst growth, of {worst}", growth[worst], MOST_GROWTH)
        return pairs

    def on_one_thread(self, lines: dict[str, str], pairs: dict[str, Pair]) -> None:
        """Runs commands again on the large input with one thread, for their serial share."""
        timings = self.bench.best(self.large, [line.replace(" -t 2", " -t 1") for line in lines.values()])
        for label, timing in zip(lines, timings, strict=True):
            self.bench.threads[label] = (timing.wall, pairs[label].large.wall)


def ours(*lines: str) -> dict[str, str]:
    """Our commands, quiet and on two threads. Each is labelled by what stands before its output."""
    return {f"`{line.split(' -o ')[0]}`".replace("|", "\\|"): f"{line} -q -t 2" for line in lines}
