"""Files that samtools writes, and counts that it makes."""

import subprocess
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from conftest import Shell

CRAM = "samtools view -T s.fa -O cram"
SHAPES = {
    "CRAM 3.0": f"{CRAM},version=3.0 s.bam -o x",
    "CRAM 3.1": f"{CRAM},version=3.1 s.bam -o x",
    "archival CRAM 3.1": f"{CRAM},version=3.1,archive s.bam -o x",
    "CRAM of many slices": f"{CRAM},seqs_per_slice=300,slices_per_container=4,multi_seq_per_slice=1 s.bam -o x",
    "name-sorted CRAM": f"samtools sort -n s.bam | {CRAM} -o x",
    "SAM": "samtools view -h s.bam -o x -O sam",
    "bgzipped SAM": "samtools view -h s.bam | bgzip > x",
    "uncompressed BAM": "samtools view -u s.bam -o x",
    "name-sorted BAM": "samtools sort -n s.bam -O bam -o x",
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_format_gives_the_same_depth_from_a_file_or_a_pipe(shell: Shell, folder: Path, shape: str) -> None:
    shell(SHAPES[shape])
    # A decoder that looked for the reference named in a CRAM header would not find it.
    shell("mv s.fa moved.fa; trap 'mv moved.fa s.fa' EXIT; depth x --reference moved.fa -o file.parquet")
    shell("cat x | depth - --reference s.fa -o pipe.parquet")
    expected = (folder / "s.depth.parquet").read_bytes()
    assert (folder / "file.parquet").read_bytes() == expected == (folder / "pipe.parquet").read_bytes()


def test_summed_depth_equals_samtools(shell: Shell, folder: Path) -> None:
    theirs = [0] * 20_000
    for line in shell("samtools depth -G SUPPLEMENTARY s.bam").splitlines():
        contig, position, depth = line.split("\t")
        theirs[10_000 * (contig == "chr2") + (int(position) - 1) // 100] += int(depth)
    assert pq.read_table(folder / "s.depth.parquet")["bases"].to_pylist() == theirs


@pytest.mark.parametrize(("name", "index"), [("i.bam", "i.bam.bai"), ("j.bam", "j.bai"), ("i.cram", "i.cram.crai")])
def test_a_region_is_the_same_through_any_index(shell: Shell, folder: Path, name: str, index: str) -> None:
    shell(f"samtools view -T s.fa s.bam -o {name}; samtools index {name} {index}")
    shell(f"depth {name} --region chr2:1-400000 -o a.parquet; depth - --region chr2:1-400000 -o b.parquet < s.bam")
    assert (folder / "a.parquet").read_bytes() == (folder / "b.parquet").read_bytes()


def test_a_cram_of_two_samples_is_split(shell: Shell, folder: Path) -> None:
    shell("samtools view -u -s 1.3 s.bam | samtools addreplacerg -r ID:2 -r SM:other -O bam -o other.bam -")
    shell(f"samtools merge -c -u -o - s.bam other.bam | {CRAM} -o both.cram")
    shell("depth both.cram --sample s --reference s.fa -o split.parquet")
    assert (folder / "split.parquet").read_bytes() == (folder / "s.depth.parquet").read_bytes()


def test_a_cigar_too_long_for_its_field(shell: Shell, folder: Path) -> None:
    record = ["r", "0", "c", "1", "60", "1M1D" * 40_000 + "1M", "*", "0", "0", "A" * 40_001, "*"]
    (folder / "long.sam").write_text("@SQ\tSN:c\tLN:100000\n" + "\t".join(record) + "\n")
    shell("samtools view -b long.sam | depth - -o long.parquet")
    assert sum(pq.read_table(folder / "long.parquet")["bases"].to_pylist()) == 40_001


def test_a_damaged_cram_gives_an_error_or_the_right_result(shell: Shell, folder: Path) -> None:
    shell(f"samtools view -u s.bam chr1:1-100000 | {CRAM},seqs_per_slice=1000 -o small.cram; samtools index small.cram")
    shell("depth small.cram -o small.parquet")
    clean = (folder / "small.cram").read_bytes()
    containers = [int(line.split("\t")[3]) for line in shell("gzip -dc small.cram.crai").splitlines()]
    places = [len(clean) * place // 200 for place in range(200)]
    cut = [clean[:length] for length in [*places, *containers, len(clean) - 38]]
    # A container starts with its own header, the compression header and the first slice's header.
    flips = [*places, *containers, *range(containers[1] + 1, containers[1] + 400)]
    flipped = [clean[:at] + bytes([clean[at] ^ 1 << at % 8]) + clean[at + 1 :] for at in flips]
    for damaged in cut + flipped:
        done = subprocess.run(
            ["depth", "-", "-o", "d.parquet"], cwd=folder, input=damaged, capture_output=True, check=False
        )
        if done.returncode == 0 and len(damaged) == len(clean):
            assert (folder / "d.parquet").read_bytes() == (folder / "small.parquet").read_bytes()
        else:
            assert done.returncode == 1 and b"standard input" in done.stderr and b"a bug" not in done.stderr


@pytest.mark.parametrize(
    "make",
    [
        "cp s.fa r/r.fa",
        "bgzip -c s.fa > r/r.fa; samtools faidx r/r.fa",
        "bgzip -c s.fa > r/r.fa; samtools faidx r/r.fa; rm r/r.fa.gzi",
        "samtools faidx -n 1000000 s.fa chr2 chr1 > r/r.fa; samtools faidx r/r.fa",
        "samtools faidx -n 70 s.fa chr1 chr2 > r/r.fa; cp s.fa.fai r/r.fa.fai",
    ],
)
def test_a_reference_gives_the_same_results_however_it_is_stored_and_indexed(shell: Shell, make: str) -> None:
    shell(f"rm -rf r; mkdir r; {make}")
    shell("depth s.bam --reference r/r.fa -o r/s.parquet; cnveyor call s.bam --reference r/r.fa -o r/s")
    assert shell("cmp r/s.parquet s.depth.parquet; cmp r/s.vcf.gz s.vcf.gz") == ""
