"""Times the commands that read alignments, beside mosdepth and CNVpytor."""

import sys
from pathlib import Path
from shlex import quote

from timing import MOSDEPTH, Bench, Inputs, Pair, ours, shell

# CNVpytor's command line wants downloaded human tracks, so the steps of its guide are called as a library.
CNVPYTOR = """
from cnvpytor import Root
root = Root("peer.pytor", create=True, max_cores=2)
root.rd(["s.bam"])
root.gc("s.fa.gz")
root.calculate_histograms([100])
root.partition([100])
root.call([100])
"""
DEPTH, CALL = "depth s.bam --reference s.fa", "cnveyor call s.bam --reference s.fa"
LARGE_BAM_BYTES = 2e9
DEPTH_MEGABYTES = 500
REAL_CONTIG_BP = 2_000_000


def write_bam(folder: Path, source: Path, lengths: list[int], records: str) -> None:
    """Writes s.bam and its index from a command that prints records on the contigs c1, c2 and so on."""
    groups = shell(folder, f"samtools view -H {quote(str(source))} | sed -n '/^@RG/p'")
    contigs = "".join(f"@SQ\tSN:c{number}\tLN:{length}\n" for number, length in enumerate(lengths, 1))
    (folder / "header.sam").write_text(f"@HD\tVN:1.6\tSO:coordinate\n{contigs}{groups}")
    shell(folder, f"(cat header.sam; {records}) | samtools view -@2 -b -o s.bam; samtools index -@2 s.bam")


def repeat_aligned(folder: Path, copies: int, bam: Path, reference: Path) -> None:
    source, each = quote(str(bam)), f"for i in $(seq {copies}); do"
    length = int(shell(folder, f"samtools idxstats {source}").split()[1])
    write_bam(folder, bam, [length] * copies, f'{each} samtools view -F4 {source} | sed "s/\\t[^\\t]*/\\tc$i/2"; done')
    shell(folder, f'{each} echo ">c$i"; tail -n +2 {quote(str(reference))}; done > s.fa')
    shell(folder, "samtools faidx s.fa; bgzip -@2 -c s.fa > s.fa.gz; samtools view -@2 -h s.bam -o s.sam")
    for version in ("3.0", "3.1"):
        shell(folder, f"samtools view -@2 -T s.fa -O cram,version={version} --write-index s.bam -o {version}.cram")


def tile_real(folder: Path, contigs: int, bam: Path, region: str) -> None:
    """Lays the reads of a region end to end, with their names, bases, qualities and tags as they are."""
    shell(folder, f"samtools view -F4 {quote(str(bam))} {quote(region)} > tile.sam")
    starts = [int(start) for start in shell(folder, "cut -f4 tile.sam").split()]
    tile_bp = starts[-1] - starts[0] + 1
    tiles = -(-REAL_CONTIG_BP // tile_bp)
    move = '{ $3 = contig; $4 += by; $8 += by; if ($7 != "=" || $8 < 1) { $7 = "*"; $8 = 0 } print }'
    each = f"for c in $(seq {contigs}); do for t in $(seq 0 {tiles - 1}); do"
    awk = f"awk -F'\\t' -v OFS='\\t' -v contig=c$c -v by=$((t * {tile_bp} + {1 - starts[0]})) {quote(move)} tile.sam"
    write_bam(folder, bam, [tiles * tile_bp + 1000] * contigs, f"{each} {awk}; done; done")


def check_depth(inputs: Inputs, title: str, line: str, pairs: dict[str, Pair]) -> None:
    one, two = inputs.bench.best(inputs.large, [f"{line} -o x.parquet -q -t {n}" for n in (1, 2)])
    own, peer = pairs[f"`{line}`"].large, pairs["mosdepth"].large
    inputs.bench.threads[f"`depth`, {title}"] = (one.wall, two.wall)
    inputs.bench.at_most(f"`depth` over mosdepth, {title}", own.wall / peer.wall, 0.5)
    inputs.bench.at_most(f"`depth`'s memory in MB, {title}", own.megabytes, DEPTH_MEGABYTES)
    inputs.bench.at_least(f"`depth` on one thread over two, {title}", one.wall / two.wall, 1.8)


def aligned_inputs(bench: Bench, bam: Path, reference: Path) -> Inputs:
    copies = max(10, int(LARGE_BAM_BYTES / bam.stat().st_size) + 1)
    return Inputs(bench, "aligned", lambda folder, size: repeat_aligned(folder, size, bam, reference), copies)


def mosdepth_seconds_a_read(inputs: Inputs) -> float:
    reads = sum(int(row.split()[2]) for row in shell(inputs.large, "samtools idxstats s.bam").splitlines())
    return inputs.bench.best(inputs.large, [f"{MOSDEPTH} peer s.bam"])[0].wall / reads


def aligned(inputs: Inputs) -> None:
    lines = ours(
        f"{DEPTH} -o x.parquet",
        "cat s.bam | depth - --reference s.fa -o x.parquet",
        "depth s.sam --reference s.fa -o x.parquet",
        f"{CALL} -o x",
        f"{CALL} --region c1:4000001-5000000 -o x",
    )
    pairs = inputs.time("Aligned reads", lines, {"mosdepth": f"{MOSDEPTH} peer s.bam"})
    check_depth(inputs, "aligned reads", DEPTH, pairs)
    inputs.bench.at_most(
        "`cnveyor call` over mosdepth", pairs[f"`{CALL}`"].large.wall / pairs["mosdepth"].large.wall, 0.65
    )
    for version in ("3.0", "3.1"):
        lines = ours(
            f"depth {version}.cram --reference s.fa -o x.parquet", f"cnveyor call {version}.cram --reference s.fa -o x"
        )
        inputs.time(f"CRAM {version}", lines, {"mosdepth": f"{MOSDEPTH} -f s.fa peer {version}.cram"})


def cnvpytor(inputs: Inputs) -> None:
    peer = {"CNVpytor": f"rm -f peer.pytor; {quote(sys.executable)} -c {quote(CNVPYTOR)} 2> peer.log"}
    pairs = inputs.time("Beside CNVpytor", ours(f"{CALL} -o x"), peer)
    inputs.bench.at_least(
        "CNVpytor over `cnveyor call`", pairs["CNVpytor"].large.wall / pairs[f"`{CALL}`"].large.wall, 25
    )


def real(bench: Bench, bam: Path, region: str) -> None:
    inputs = Inputs(bench, "real", lambda folder, size: tile_real(folder, size, bam, region))
    lines = ours("depth s.bam -o x.parquet", "cnveyor call s.bam -o x")
    pairs = inputs.time("Real reads", lines, {"mosdepth": f"{MOSDEPTH} peer s.bam"})
    check_depth(inputs, "real reads", "depth s.bam", pairs)


# Each shape's title, and its flags for `cnveyor simulate` at the two sizes.
SHAPES = {
    "0.5x": (
        "0.5x over 3.1 Gb",
        "--genome 24x12860kb --coverage 0.5 --events 30 --max-size 1Mb --waves 0.02",
        "--genome human --sex XY --coverage 0.5 --events 300 --max-size 1Mb --waves 0.02",
    ),
    "100x": (
        "100x over 20 Mb",
        "--genome 2x1Mb --coverage 100 --events 4",
        "--genome 2x10Mb --coverage 100 --events 40",
    ),
    "scaffolds": (
        "200,000 scaffolds of 2 kb, at 3x",
        "--genome 20000x2kb --coverage 3 --events 0",
        "--genome 200000x2kb --coverage 3 --events 0",
    ),
}


def shape(bench: Bench, name: str) -> None:
    title, small, large = SHAPES[name]

    def make(folder: Path, size: int) -> None:
        shell(folder, f"cnveyor simulate -q {small if size == 1 else large} --seed {bench.seed} -o s")
        shell(folder, "bgzip -@2 -l 1 -c s.fa > s.fa.gz; samtools faidx s.fa.gz")

    lines = ours(f"{DEPTH} -o x.parquet", f"{CALL} -o x", f"{CALL}.gz -o x")
    # mosdepth gets through a few thousand of so many scaffolds in a minute.
    peers = {} if name == "scaffolds" else {"mosdepth": f"{MOSDEPTH} peer s.bam"}
    pairs = Inputs(bench, name, make).time(title, lines, peers)
    bench.at_most(f"`depth`'s memory in MB, {title}", pairs[f"`{DEPTH}`"].large.megabytes, DEPTH_MEGABYTES)
