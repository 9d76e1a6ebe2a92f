"""Times the commands that start from depth, on whole genomes and on awkward ones."""

from pathlib import Path
from shlex import quote

import pyarrow.csv
import pyarrow.parquet
from timing import Bench, Inputs, ours, shell

STAGES = ours(
    "prior s.depth.parquet -o s.prior.parquet",
    "sample-section s.prior.parquet -o s.part.parquet",
    "merge-sections s.prior.parquet s.part.parquet -o s.calls.parquet --vcf s.vcf.gz --bed s.bed --seg s.seg",
)
CALL = "cnveyor call s.depth.parquet"
HUMAN_READS = 3.09e9 * 30 / 150


def simulate(bench: Bench, folder: Path, flags: str, name: str = "s") -> None:
    shell(folder, f"cnveyor simulate -q --format depth --seed {bench.seed + (name != 's')} {flags} -o {name}")


def write_table(source: Path, target: Path) -> None:
    windows = pyarrow.parquet.read_table(source, columns=["contig", "start", "end", "reads"])
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
    pyarrow.csv.write_csv(windows, target, options)


def genome(bench: Bench, mosdepth_seconds_a_read: float) -> None:
    def make(folder: Path, size: int) -> None:
        contigs = "--sex XY --waves 0.02 --genome " + ("24x12860kb" if size == 1 else "human")
        simulate(bench, folder, f"{contigs} --events {500 * size}")
        simulate(bench, folder, f"{contigs} --events 0 --coverage 10", "control")
        write_table(folder / "s.depth.parquet", folder / "s.tsv")
        shell(folder, "bgzip -@2 -c s.tsv > s.tsv.gz")

    inputs = Inputs(bench, "genome", make)
    others = ours(
        "cnveyor report s.prior.parquet s.calls.parquet -o s.html",
        f"{CALL} -o x",
        f"{CALL} --control control.depth.parquet -o x",
        f"{CALL} --panel control.depth.parquet -o x",
        f"{CALL} --model published -o x",
        "depth s.tsv -o x.parquet",
        "depth s.tsv.gz -o x.parquet",
        "sample-section s.prior.parquet --section 300 -o x.parquet",
        "cnveyor report s.prior.parquet s.calls.parquet --region chr2:5000001-6000000 -o x.svg",
        "cnveyor genotype s.prior.parquet --sites s.truth.bed -o x.vcf",
        "cnveyor evaluate s.truth.bed s.vcf.gz",
    )
    pairs = inputs.time("A 3.1 Gb genome at 30x", STAGES | others)
    inputs.on_one_thread(STAGES | dict(list(others.items())[:1]), pairs)
    stages = [pairs[label].large for label in STAGES]
    peer_seconds = mosdepth_seconds_a_read * HUMAN_READS
    share = sum(stage.wall for stage in stages) / peer_seconds
    bench.at_most(f"A genome's three stages over mosdepth's {peer_seconds:.0f} s for its reads", share, 0.15)
    bench.at_most("The largest memory of those stages, in MB", max(stage.megabytes for stage in stages), 1000)
    bench.at_most("The memory of `cnveyor call` on a genome, in MB", pairs[f"`{CALL}`"].large.megabytes, 1500)


def tumour(bench: Bench) -> None:
    """Each contig has four broad events, in some or all cells, and the rest is strewn with short ones."""

    def make(folder: Path, contigs: int) -> None:
        genome = f"--genome {contigs}x100Mb --waves 0.03"
        broad = (
            f"--event chr{contig}:{20_000_000 * step + 1}-{20_000_000 * step + 8_000_000}={level}"
            for contig in range(1, contigs + 1)
            for step, level in enumerate(["1", "3@0.6", "4", "1@0.4"])
        )
        simulate(bench, folder, f"{genome} --events {500 * contigs} --max-size 500kb {' '.join(broad)}")
        simulate(bench, folder, f"{genome} --events 0 --coverage 15", "control")

    lines = STAGES | ours(f"{CALL} -o x", f"{CALL} --control control.depth.parquet -o x")
    Inputs(bench, "tumour", make).time("A tumour with 5,000 events in 1 Gb", lines)


def long_contig(bench: Bench) -> None:
    def make(folder: Path, size: int) -> None:
        simulate(bench, folder, f"--genome 1x{100 * size}Mb --coverage 5 --waves 0.02 --events {30 * size}")

    Inputs(bench, "contig", make).time("One contig of 1 Gb, at 5x", STAGES | ours(f"{CALL} -o x"))


def real_depth(bench: Bench, table: Path) -> None:
    def make(folder: Path, copies: int) -> None:
        renamed = f'for i in $(seq {copies}); do zcat -f {quote(str(table))} | sed "s/^/c${{i}}_/"; done'
        shell(folder, f"{renamed} | bgzip > s.bed.gz")

    lines = ours("depth s.bed.gz -o s.depth.parquet") | STAGES | ours("cnveyor call s.bed.gz -o x")
    Inputs(bench, "real-depth", make, 12).time("Noisy real depth", lines)


def tools(bench: Bench) -> None:
    def make(folder: Path, size: int) -> None:
        rows = (f"S{number},S{number}.bam,male\n" for number in range(10_000 * size))
        (folder / "s.csv").write_text("sample,input,sex\n" + "".join(rows))
        (folder / "genome").write_text(f"{size}x2Mb")

    lines = ours(
        "cnveyor simulate --genome $(cat genome) -o x",
        "cnveyor simulate --genome $(cat genome) --format depth -o x",
        "cnveyor sheet s.csv --keep-paths -o x.tsv",
        "cnveyor demo -o demo",
        "cnveyor completions bash",
    )
    Inputs(bench, "tools", make).time("Tools: 20 Mb at 30x, and a sheet of 100,000 samples", lines)
