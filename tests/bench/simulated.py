#!/usr/bin/env python3
"""Measure calibration, long-read depth and large events on simulated samples."""

import argparse
import gzip
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import Event, read_bed, run, table

Rows = Iterator[list[object]]
KARYOTYPES = {
    "XY": "--sex XY",
    "XX": "--sex XX",
    "XXY": "--sex XXY",
    "Trisomy 21": "--sex XY --event chr21=3",
    "5 Mb deletion": "--sex XX --event chr20:20000001-25000000=1",
    "40 Mb loss in 40% of cells": "--sex XY --event chr3:50000001-90000000=1@0.4",
}
# GRCh38's lengths, so that the pseudoautosomal regions are in play.
PART_OF_HUMAN = "chr3:198295559,chr20:64444167,chr21:46709983,chrX:156040895,chrY:57227415"


def read_vcf(path: Path) -> Iterator[tuple[Event, dict[str, str]]]:
    with gzip.open(path, "rt") as lines:
        for row in (line.split("\t") for line in lines if not line.startswith("#")):
            info = dict(entry.partition("=")[::2] for entry in row[7].split(";"))
            yield Event(row[0], int(row[1]), int(info["END"]), 0, info["SVTYPE"]), info


def calibration(folder: Path, seed: int) -> Rows:
    for coverage, flags in ((depth, flags) for depth in (4, 30) for flags in ("--no-junctions", "")):
        noise = "--gc-bias 1.5 --overdispersion 0.25 --chimeras 0.01"
        design = f"--genome 2x30Mb --events 600 --coverage {coverage} {noise}"
        run(folder, f"cnveyor simulate {design} --seed {seed} --format depth -o s")
        run(folder, f"cnveyor call s.depth.parquet {flags} -o s")
        truth = read_bed(folder / "s.truth.bed")
        strong: list[tuple[bool, float]] = []
        weak: list[tuple[bool, float]] = []
        held = []
        for call, info in read_vcf(folder / "s.vcf.gz"):
            is_true = 2 * sum(call.overlap(event) for event in truth) >= call.end - call.start
            (strong if float(info["PROB"]) >= 0.9 else weak).append((is_true, float(info["PROB"])))
            for event in (event for event in truth if call.matches(event) and "PRECISE" not in info):
                for key, error in (("CIPOS", event.start - call.start), ("CIEND", event.end - call.end)):
                    low, high = map(int, info[key].split(","))
                    held.append(low <= error <= high)
        yield [
            f"{coverage}x" + ", depth alone" * bool(flags),
            f"{sum(t for t, _ in strong)} of {len(strong)}",
            f"{sum(t for t, _ in weak)} of {len(weak)} ({sum(p for _, p in weak):.0f} expected)",
            f"{sum(held)} of {len(held)} ({100 * sum(held) / max(len(held), 1):.1f}%)",
        ]


def long_reads(folder: Path, seed: int) -> Rows:
    wanted = [(3_000, 1)] * 20 + [(250_000, 1), (250_000, 3)] * 5
    starts = (1_000_000 + 2_600_137 * index for index in range(len(wanted)))
    events = " ".join(
        f"--event chr1:{start + 1}-{start + size}={copies}"
        for start, (size, copies) in zip(starts, wanted, strict=True)
    )
    simulate = "cnveyor simulate --preset long --genome 1x80Mb --events 0 --window 1kb --format depth"
    run(folder, f"{simulate} {events} --seed {seed} -o s")
    truth = read_bed(folder / "s.truth.bed")
    for name, flags in (("Depth alone, as from a table", "--no-junctions"), ("With junctions", "")):
        run(folder, f"cnveyor call s.depth.parquet {flags} -o s")
        calls = read_bed(folder / "s.bed")
        found = [event.end - event.start for event in truth if any(map(event.matches, calls))]
        false = sum(not any(map(call.overlap, truth)) for call in calls)
        yield [name, f"{found.count(3_000)} of 20", f"{found.count(250_000)} of 10", false]


def large_events(folder: Path, seed: int) -> Rows:
    for index, (name, flags) in enumerate(KARYOTYPES.items()):
        for coverage in (0.5, 30):
            design = f"--genome {PART_OF_HUMAN} --events 0 --waves 0.08 --coverage {coverage} {flags}"
            run(folder, f"cnveyor simulate {design} --seed {seed + index} --no-junctions --format depth -o s")
            sex = re.findall(r"sex (.*?\))", run(folder, "cnveyor call s.depth.parquet -o s"))
            truth, calls = read_bed(folder / "s.truth.bed"), read_bed(folder / "s.bed")
            true = [f"{c.contig}:{c.start}-{c.end}, {c.copies:g} copies" for c in calls if any(map(c.matches, truth))]
            others = [call.contig for call in calls if not any(map(call.matches, truth))]
            yield [
                name,
                f"{coverage}x",
                *sex,
                "; ".join(true) or "none",
                len(others),
                others.count("chrX") + others.count("chrY"),
            ]


CHECKS = {
    "calibration": (
        calibration,
        ["Data", "True, at 0.9 or more", "True, below 0.9", "Imprecise ends in their 95% interval"],
    ),
    "long-reads": (long_reads, ["Input", "3 kb deletions", "250 kb events", "False calls"]),
    "large-events": (
        large_events,
        ["Sample", "Depth", "Sex", "Calls that match", "Other calls", "Of those, on X or Y"],
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=CHECKS, action="append")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in args.only or CHECKS:
            check, header = CHECKS[name]
            table(name, header, check(Path(folder), args.seed))


if __name__ == "__main__":
    main()
