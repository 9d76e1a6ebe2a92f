"""Times the cohort commands, on matrices of each shape and on sequenced samples."""

import sys
from pathlib import Path
from shlex import quote

import matrices
import pyarrow.csv
from matrices import Shape
from timing import Bench, Inputs, ours, shell

# It prints the seconds of the reading alone, without Python's start.
PYARROW = """
import timeit, pyarrow, pyarrow.csv as csv
pyarrow.set_cpu_count(2)
print(min(timeit.repeat(lambda: csv.read_csv("s.tsv", parse_options=csv.ParseOptions(delimiter="\\t")), number=1)))
"""
LATER_STAGES = ours(
    "mgvd-segment smooth -o segments",
    "mgvd-cluster smooth segments -o clusters",
    "mgvd-score clusters -o zones --zones zones.bed --carriers carriers.bed --vcf zones.vcf.gz",
    "cnveyor report smooth zones -o x.html",
)
# Each shape's title, and its two sizes.
SHAPES = {
    "probes": ("42 million probes of 40 samples", Shape(4_200_000, 40, 22), Shape(42_000_000, 40, 22)),
    "samples": ("1,000 samples of 200,000 probes", Shape(200_000, 100, 22), Shape(200_000, 1000, 22)),
    "contigs": ("2 million probes on 200,000 contigs", Shape(200_000, 40, 20_000), Shape(2_000_000, 40, 200_000)),
}


def text(bench: Bench) -> None:
    def make(folder: Path, size: int) -> None:
        matrices.write_tsv(folder / "s.tsv", matrices.log2_ratios(Shape(200_000 * size, 40, size), bench.seed))
        shell(folder, "cnveyor cohort -q s.tsv -o known")

    inputs = Inputs(bench, "text", make)
    lines = ours(
        "cnveyor cohort s.tsv -o x",
        "mgvd-smooth s.tsv -o smooth",
        "cnveyor cohort s.tsv --model published -o x",
        "cnveyor cohort s.tsv --model published --tune known.zones.bed --region 1 -o x",
    )
    pairs = inputs.time("A TSV of 2 million probes and 40 samples", lines)
    for size, folder, own in zip(
        ("small", "large"), (inputs.small, inputs.large), next(iter(pairs.values())), strict=True
    ):
        peer = float(shell(folder, f"{quote(sys.executable)} -c {quote(PYARROW)}"))
        bench.at_most(f"`cnveyor cohort` over pyarrow's {peer:.2f} s to read the {size} TSV", own.wall / peer, 2)


def shape(bench: Bench, name: str) -> None:
    title, small, large = SHAPES[name]

    def make(folder: Path, size: int) -> None:
        matrices.write_parquet(folder / "s.parquet", small if size == 1 else large, bench.seed)

    inputs = Inputs(bench, name, make)
    stages = ours("mgvd-smooth s.parquet -o smooth") | LATER_STAGES
    pairs = inputs.time(title, stages | ours("cnveyor cohort s.parquet -o x"))
    bench.at_most(f"{title}: the largest memory in MB", max(pair.large.megabytes for pair in pairs.values()), 2000)
    if name == "samples":
        inputs.on_one_thread(stages, pairs)
    (inputs.large / "smooth").unlink()


def sequenced(bench: Bench) -> None:
    def make(folder: Path, size: int) -> None:
        table = matrices.counts(Shape(50_000, 100 * size, 2), bench.seed)
        matrices.write_tsv(folder / "s.tsv", table)
        for name in table.column_names[3:]:
            pyarrow.csv.write_csv(table.select(["chrom", "start", "end", name]), folder / "one.csv")
            shell(folder, f"depth -q one.csv -o each/{name}.parquet")

    lines = ours("cnveyor cohort each/*.parquet -o x", "cnveyor cohort s.tsv --values counts -o x")
    Inputs(bench, "sequenced", make).time("1,000 sequenced samples of 50,000 windows", lines)
