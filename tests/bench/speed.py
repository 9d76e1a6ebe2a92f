#!/usr/bin/env python3
"""Time every executable and input kind on a small input and on a large one, beside the peers.

Prints Markdown tables, and fails if a limit is missed. Needs a release build on the PATH; samtools, bgzip, mosdepth and
GNU time; and numpy, pyarrow and cnvpytor. A whole run needs 60 GB of disk.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import time_cohorts
import time_genomes
import time_reads
from harness import table
from timing import Bench, Inputs

CORES = (16, 64)


def suites(bench: Bench, args: argparse.Namespace) -> dict[str, tuple[str | None, Callable[[], None]]]:
    """Each suite, with the flag that gives its data unless it makes its own."""

    def aligned() -> Inputs:
        return time_reads.aligned_inputs(bench, *(Path(path).resolve() for path in args.aligned))

    return {
        "aligned": ("aligned", lambda: time_reads.aligned(aligned())),
        "cnvpytor": ("aligned", lambda: time_reads.cnvpytor(aligned())),
        "real": ("real", lambda: time_reads.real(bench, Path(args.real[0]).resolve(), args.real[1])),
        **{name: (None, partial(time_reads.shape, bench, name)) for name in time_reads.SHAPES},
        "genome": ("aligned", lambda: time_genomes.genome(bench, time_reads.mosdepth_seconds_a_read(aligned()))),
        "tumour": (None, partial(time_genomes.tumour, bench)),
        "long-contig": (None, partial(time_genomes.long_contig, bench)),
        "real-depth": ("depth", lambda: time_genomes.real_depth(bench, args.depth.resolve())),
        "tools": (None, partial(time_genomes.tools, bench)),
        "cohort-text": (None, partial(time_cohorts.text, bench)),
        **{f"cohort-{name}": (None, partial(time_cohorts.shape, bench, name)) for name in time_cohorts.SHAPES},
        "cohort-sequenced": (None, partial(time_cohorts.sequenced, bench)),
    }


def projection(threads: dict[str, tuple[float, float]]) -> Iterator[list[object]]:
    """By Amdahl's law, with the serial share that explains the time on two threads."""
    for label, (one, two) in threads.items():
        serial = min(max(2 * two / one - 1, 0), 1)
        projected = (f"{one * (serial + (1 - serial) / cores):.1f}" for cores in CORES)
        yield [label, f"{one:.1f}", f"{two:.1f}", f"{serial:.0%}", *projected]


def main() -> None:
    bench, args = Bench(Path(), runs=3, seed=1), argparse.Namespace()
    known = suites(bench, args)
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--aligned", nargs=2, metavar=("BAM", "FASTA"), help="reads aligned to one contig")
    parser.add_argument("--real", nargs=2, metavar=("BAM", "REGION"), help="real reads, with tags and qualities")
    parser.add_argument("--depth", type=Path, metavar="BED", help="a real sample's depth, as mosdepth writes it")
    parser.add_argument("--only", nargs="+", default=list(known), choices=known, metavar="SUITE", help=", ".join(known))
    parser.add_argument("--runs", type=int, default=bench.runs, help="of each command, of which the fastest counts")
    parser.add_argument("--seed", type=int, default=bench.seed)
    parser.add_argument("--keep", type=Path, help="a folder for the inputs, which a later run then uses again")
    parser.parse_args(namespace=args)
    for name in args.only:
        if (flag := known[name][0]) and not getattr(args, flag):
            parser.error(f"the suite {name} needs --{flag}; give it, or choose other suites with --only")
    with tempfile.TemporaryDirectory() as temporary:
        bench.root, bench.runs, bench.seed = args.keep or Path(temporary), args.runs, args.seed
        for name in args.only:
            known[name][1]()
    header = ["Stage", "1 thread (s)", "2 threads (s)", "Serial share", *(f"{cores} cores (s)" for cores in CORES)]
    table("More cores: a projection", header, projection(bench.threads))
    rows = ([name, f"{value:.2f}", limit, "met" if met else "MISSED"] for name, value, limit, met in bench.limits)
    table("Limits", ["Check", "Measured", "Limit", "Result"], map(list[object], rows))
    sys.exit(0 if all(met for *_, met in bench.limits) else "a limit was missed")


if __name__ == "__main__":
    main()
