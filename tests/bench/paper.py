#!/usr/bin/env python3
"""Reproduce Tables S2 and S3 of Wei and Huang (2020) with both models, and print them beside the paper's figures."""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

from harness import evaluate, run, table

SIZES = ["1k", "2.5k", "5k", "10k", "25k", "50k", "100k", "250k", "500k", "1M"]
# Wrong bases (100 less the overall accuracy), then recall and FPR for losses and for gains, in percent.
TABLE_S2 = {
    ("single", "60Mb"): "3.97 76.03 0.07 64.18 0.002",
    ("single", "10Mb"): "1.16 95.24 0.14 88.87 0.003",
    ("single", "5Mb"): "0.81 97.42 0.25 93.48 0.007",
    ("single", "1Mb"): "0.74 99.28 0.60 97.48 0.006",
    ("single", "0.5Mb"): "0.79 99.44 0.70 97.85 0.004",
    ("single", "0.1Mb"): "0.95 99.41 0.87 97.76 0.004",
    ("paired", "60Mb"): "3.54 76.40 0.004 69.55 0.01",
    ("paired", "10Mb"): "0.95 94.31 0.01 91.54 0.02",
    ("paired", "5Mb"): "0.52 96.88 0.01 95.64 0.02",
    ("paired", "1Mb"): "0.18 99.24 0.01 98.53 0.02",
    ("paired", "0.5Mb"): "0.14 99.50 0.02 98.82 0.01",
    ("paired", "0.1Mb"): "0.15 99.54 0.05 99.01 0.01",
}
# Detection rate at each size, then recall and FPR, in percent.
TABLE_S3 = {
    ("loss", 2.2, "summing-up"): "24 60.5 92.5 97.5 100 100 100 100 100 100 99.44 0.70",
    ("loss", 2.2, "representative-position"): "2 19.5 71 93 99.5 100 100 100 100 100 99.12 0.28",
    ("loss", 22, "summing-up"): "63 94.5 99 100 100 100 100 100 100 100 99.18 1.24",
    ("loss", 22, "representative-position"): "65 95 99.5 100 100 100 100 100 100 100 99.30 1.20",
    ("gain", 2.2, "summing-up"): "0.5 35 67.5 85.5 99 100 99.5 100 100 100 97.85 0.004",
    ("gain", 2.2, "representative-position"): "0 18.5 56.5 71 95 99.5 99.5 100 100 100 97.79 0.004",
    ("gain", 22, "summing-up"): "23.5 79 91.5 98 100 100 99.5 100 100 100 98.45 0.13",
    ("gain", 22, "representative-position"): "40.5 79.5 90.5 97.5 100 100 99.5 100 100 100 98.57 0.06",
}
DEFAULTS = {"default": "", "default, depth alone": "--no-junctions"}
Setting = tuple[float, str]
Results = dict[Setting, list[dict[str, Any]]]


def s2_runs(design: str, length: str) -> dict[str, Setting]:
    shared = f"--section-length {length}" + " --control control.depth.parquet" * (design == "paired")
    runs = {"published": "--model published", **DEFAULTS}
    return {name: (2.2, f"{shared} {flags}") for name, flags in runs.items()}


def s3_runs(coverage: float, measure: str) -> dict[str, Setting]:
    runs = {"published": f"--model published --measure {measure}"} | (DEFAULTS if measure != "summing-up" else {})
    return {name: (coverage, flags) for name, flags in runs.items()}


def measure_all(folder: Path, seeds: range) -> Results:
    settings = {run for key in TABLE_S2 for run in s2_runs(*key).values()}
    settings |= {run for key in TABLE_S3 for run in s3_runs(*key[1:]).values()}
    results: Results = defaultdict(list)
    simulate = "cnveyor simulate --preset paper --format depth"
    for seed in seeds:
        run(folder, f"{simulate} --events 0 --seed {seed + 1_000_000} -o control")
        for coverage in (2.2, 22):
            run(folder, f"{simulate} --coverage {coverage} --seed {seed} -o case")
            for setting in sorted(setting for setting in settings if setting[0] == coverage):
                run(folder, f"cnveyor call case.depth.parquet {setting[1]} -o case")
                results[setting].append(evaluate(folder, "case.truth.bed", "case.bed", "--genome-size 60e6"))
    return results


def recall_and_fpr(replicates: list[dict[str, Any]], kind: str) -> list[str]:
    recall, fpr = (100 * mean(r[f"{kind}_bases"][key] for r in replicates) for key in ("recall", "false_positive_rate"))
    return [f"{recall:.2f}", f"{fpr:.3f}"]


def s2_rows(results: Results) -> Iterator[list[object]]:
    for key, paper in TABLE_S2.items():
        yield [*key, "paper", *paper.split()]
        for name, setting in s2_runs(*key).items():
            replicates = results[setting]
            wrong = f"{100 * mean(r['wrong_bases'] for r in replicates):.3f}"
            yield ["", "", name, wrong, *recall_and_fpr(replicates, "loss"), *recall_and_fpr(replicates, "gain")]


def s3_rows(results: Results) -> Iterator[list[object]]:
    for (kind, coverage, measure), paper in TABLE_S3.items():
        yield [kind, f"{coverage}x", f"paper, {measure}", *paper.split()]
        for name, setting in s3_runs(coverage, measure).items():
            classes = ([c for c in r["detection"] if c["is_gain"] == (kind == "gain")] for r in results[setting])
            rates = (100 * mean(c["detected"] / c["truth"] for c in size) for size in zip(*classes, strict=True))
            yield ["", "", name, *(f"{rate:.0f}" for rate in rates), *recall_and_fpr(results[setting], kind)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replicates", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1, help="of the first replicate")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        results = measure_all(Path(folder), range(args.seed, args.seed + args.replicates))
    bases = ["Wrong bases", "Loss recall", "Loss FPR", "Gain recall", "Gain FPR"]
    table("Table S2: bases, by section length", ["Design", "Section", "Model", *bases], s2_rows(results))
    table("Table S3: detection rate, by size", ["Event", "Depth", "Model", *SIZES, "Recall", "FPR"], s3_rows(results))


if __name__ == "__main__":
    main()
