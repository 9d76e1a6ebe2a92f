#!/usr/bin/env python3
"""Time every executable and input kind on a small and a large input, beside mosdepth.

Give it an aligned BAM of one contig, with its reference. The large input repeats it under other contig names.
Needs samtools, mosdepth and GNU time, and a release build on the PATH. Peers run in turn with our commands, and the
fastest of --runs counts.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from harness import table

Rows = Iterator[list[object]]
MOSDEPTH = "mosdepth -t 2 -n -x -b 100"
HEADER = ["Command", "Wall (s)", "CPU (s)", "Memory (MB)", "Of mosdepth's time"]


class Timing(NamedTuple):
    wall: float
    cpu: float
    megabytes: int


class Bench:
    def __init__(self, folder: Path, runs: int) -> None:
        self.folder, self.runs = folder, runs
        self.last: list[Timing] = []

    def shell(self, line: str) -> str:
        return subprocess.run(
            ["bash", "-eo", "pipefail", "-c", line], cwd=self.folder, check=True, text=True, stdout=subprocess.PIPE
        ).stdout

    def once(self, line: str) -> Timing:
        began = time.perf_counter()
        self.shell(f"/usr/bin/time -f '%U %S %M' -o usage sh -c '{line}'")
        wall = time.perf_counter() - began
        user, system, kilobytes = map(float, (self.folder / "usage").read_text().split())
        return Timing(wall, user + system, round(kilobytes / 1024))

    def rows(self, lines: list[str], peer: str | float | None = None, runs: int | None = None) -> Rows:
        """`peer` is a command to time alongside, or the seconds that it would take."""
        lines = [peer, *lines] if isinstance(peer, str) else lines
        rounds = [[self.once(line) for line in lines] for _ in range(runs or self.runs)]
        best = [min(timings) for timings in zip(*rounds, strict=True)]
        self.last, unit = best, best[0].wall if isinstance(peer, str) else peer
        for line, (wall, cpu, megabytes) in zip(lines, best, strict=True):
            shown = line.split(" -o ")[0].replace(" -q", "").replace("|", "\\|")
            yield [f"`{shown}`", f"{wall:.2f}", f"{cpu:.2f}", megabytes, f"{wall / unit:.2f}" if unit else ""]


def repeat(bench: Bench, source: Path, reference: Path, copies: int, name: str) -> None:
    """Writes NAME.bam and NAME.fa."""
    length = int(bench.shell(f"samtools idxstats '{source}' | head -1 | cut -f2"))
    header = "@HD\tVN:1.6\tSO:coordinate\n" + "".join(f"@SQ\tSN:c{i}\tLN:{length}\n" for i in range(copies))
    (bench.folder / "header.sam").write_text(header + "@RG\tID:1\tSM:s\n")
    rename = f"samtools view -F4 '{source}' | sed \"s/\\t[^\\t]*/\\tc$i/2\""
    each = f"for i in $(seq 0 {copies - 1}); do"
    bench.shell(f"(cat header.sam; {each} {rename}; done) | samtools view -@2 -b -o {name}.bam")
    bench.shell(f"samtools index -@2 {name}.bam")
    bench.shell(f"{each} echo \">c$i\"; tail -n +2 '{reference}'; done > {name}.fa; samtools faidx {name}.fa")


def stages(name: str) -> list[str]:
    return [
        f"prior -q -t 2 {name}.depth.parquet -o x.prior.parquet",
        "sample-section -q -t 2 x.prior.parquet -o x.part.parquet",
        "merge-sections -q -t 2 x.prior.parquet x.part.parquet -o x.calls.parquet --vcf x.vcf.gz --bed x.bed",
    ]


def alignments(bench: Bench, name: str) -> Rows:
    flags = f"--reference {name}.fa -o {name}"
    ours = [f"depth -q -t 2 {name}.bam {flags}.depth.parquet", f"depth -q -t 1 {name}.bam {flags}.depth.parquet"]
    ours += [f"cat {name}.bam | depth -q -t 2 - {flags}.depth.parquet", f"cnveyor call -q -t 2 {name}.bam {flags}"]
    yield from bench.rows(ours + stages(name), f"{MOSDEPTH} peer {name}.bam")


def other_kinds(bench: Bench, name: str) -> Rows:
    for version in ("3.0", "3.1"):
        cram = f"{name}-{version}.cram"
        bench.shell(
            f"samtools view -@2 -T {name}.fa -O cram,version={version} {name}.bam -o {cram}; samtools index {cram}"
        )
        yield from bench.rows(
            [f"depth -q -t 2 {cram} --reference {name}.fa -o x.parquet"], f"{MOSDEPTH} -f {name}.fa peer {cram}"
        )
    bench.shell(f"samtools view -@2 -h {name}.bam -o {name}.sam")
    yield from bench.rows(
        [
            f"depth -q -t 2 {name}.sam -o x.parquet",
            "depth -q -t 2 peer.regions.bed.gz -o x.parquet",
            "cnveyor report -q -t 2 x.prior.parquet x.calls.parquet -o x.html",
            "cnveyor genotype -q -t 2 x.prior.parquet --sites x.bed -o x.genotypes.vcf",
            "cnveyor evaluate -q x.bed x.vcf.gz",
        ]
    )
    bench.shell(f"rm {name}.sam")


def genomes(bench: Bench, seconds_a_read: float, seed: int) -> Rows:
    simulate = f"cnveyor simulate -q -t 2 --seed {seed} --format depth"
    for name, genome, events, bases in (("tenth", "24x12860kb", 500, 3.09e8), ("human", "human", 5000, 3.09e9)):
        yield from bench.rows(
            [f"{simulate} --genome {genome} --sex XY --events {events} --waves 0.02 -o {name}"], runs=1
        )
        call = f"cnveyor call -q -t 2 {name}.depth.parquet -o {name}"
        yield from bench.rows([*stages(name), call], seconds_a_read * bases * 30 / 150, runs=1)
    yield from bench.rows(["sample-section -q -t 1 x.prior.parquet --section 3000 -o x.one.parquet"])


SHAPES = {
    "0.5x": "--genome 4x50Mb --coverage 0.5 --events 300 --max-size 1Mb",
    "100x": "--genome 4x10Mb --coverage 100 --events 60",
    "tumour": "--genome 4x50Mb --coverage 10 --events 4000 --max-size 50kb",
    "noisy": "--genome 4x50Mb --coverage 5 --events 300 --waves 0.2 --overdispersion 0.5",
    "scaffolds": "--genome 200000x2kb --coverage 2 --events 0",
    "1Gb-contig": "--genome 1x1Gb --coverage 1 --events 300",
}


def shapes(bench: Bench, seed: int) -> Rows:
    for name, design in SHAPES.items():
        bench.shell(f"cnveyor simulate -q {design} --seed {seed} --format depth -o {name}")
        yield from bench.rows([f"cnveyor call -q -t 2 {name}.depth.parquet -o x"], runs=1)
    yield from bench.rows(["cnveyor demo -q -t 2 -o demo"], runs=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bam", type=Path)
    parser.add_argument("reference", type=Path)
    parser.add_argument("--copies", type=int, default=12, help="of the BAM in the large input")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a folder for the inputs, which a later run then reuses")
    parser.add_argument("--skip", action="append", default=[], choices=["large", "large-kinds", "genomes", "shapes"])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        bench = Bench(args.keep or Path(temporary), args.runs)
        for name, copies in [("small", 1)] + [("large", args.copies)] * ("large" not in args.skip):
            if not (bench.folder / f"{name}.fa.fai").exists():
                repeat(bench, args.bam.resolve(), args.reference.resolve(), copies, name)
            table(f"The {name} BAM", HEADER, alignments(bench, name))
            seconds_a_read = bench.last[0].wall / int(
                bench.shell(f"samtools idxstats {name}.bam | awk '{{ n += $3 }} END {{ print n }}'")
            )
            if f"{name}-kinds" not in args.skip:
                table(f"Other inputs and tools, {name}", HEADER, other_kinds(bench, name))
        if "genomes" not in args.skip:
            table("Genomes at 30x, against mosdepth's rate above", HEADER, genomes(bench, seconds_a_read, args.seed))
        if "shapes" not in args.skip:
            table("Awkward shapes", HEADER, shapes(bench, args.seed))


if __name__ == "__main__":
    main()
