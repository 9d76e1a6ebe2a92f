"""Our files in the programs that users read them with."""

import json
import subprocess
from collections.abc import Callable
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
import pytest
from conftest import Shell


def test_bcftools_reads_queries_and_checks_the_vcf(shell: Shell, folder: Path) -> None:
    assert shell("bcftools norm -c e -f s.fa s.vcf.gz -Ou 2>&1 >/dev/null | grep -c '^\\[' || true") == "0\n"
    queried = shell(r"""bcftools query -r chr2 -i 'FILTER="PASS"' -f '%CHROM\t%POS\t%END[\t%CN]\n' s.vcf.gz""")
    assert queried and queried == shell("grep ^chr2 s.bed | cut -f1-4")


def test_truvari_matches_the_vcf_to_the_truth(shell: Shell, folder: Path) -> None:
    lines = shell("bcftools view -h s.vcf.gz").splitlines()
    for contig, start, end, _, kind in (line.split("\t") for line in shell("grep -v '#' s.truth.bed").splitlines()):
        info = f"SVTYPE={kind};END={end};SVLEN={int(end) - int(start)}"
        lines.append(f"{contig}\t{start}\t.\tN\t<{kind}>\t.\tPASS\t{info}\tGT\t0/1")
    (folder / "truth.vcf").write_text("\n".join(lines) + "\n")
    shell("bgzip truth.vcf; tabix truth.vcf.gz")
    shell("truvari bench -b truth.vcf.gz -c s.vcf.gz --passonly --pctseq 0 -o truvari")
    summary = json.loads((folder / "truvari/summary.json").read_text())
    assert (summary["TP-base"], summary["FP"], summary["FN"]) == (12, 0, 0)


def rewrite_with_pyarrow(source: Path, target: Path) -> None:
    pq.write_table(pq.read_table(source), target, row_group_size=7777)


def rewrite_with_duckdb(source: Path, target: Path) -> None:
    pairs = (
        (key.decode(), value.decode().replace("'", "''")) for key, value in pq.read_metadata(source).metadata.items()
    )
    metadata = ", ".join(f"'{key}': '{value}'" for key, value in pairs)
    duckdb.sql(f"COPY (FROM '{source}') TO '{target}' (KV_METADATA {{{metadata}}})")


@pytest.mark.parametrize("rewrite", [rewrite_with_pyarrow, rewrite_with_duckdb])
def test_rewritten_files_give_the_same_calls(shell: Shell, folder: Path, rewrite: Callable[[Path, Path], None]) -> None:
    rewrite(folder / "s.depth.parquet", folder / "depth.parquet")
    shell("prior depth.parquet -o own.parquet")
    rewrite(folder / "own.parquet", folder / "prior.parquet")
    shell("sample-section prior.parquet -o own.parquet")
    rewrite(folder / "own.parquet", folder / "part.parquet")
    shell("merge-sections prior.parquet part.parquet -o own.parquet")
    assert (folder / "own.parquet").read_bytes() == (folder / "s.calls.parquet").read_bytes()


@pytest.mark.parametrize(("change", "cause"), [("sort", "changed"), ("slice", "rows"), ("strip", "metadata")])
def test_a_changed_file_is_refused(shell: Shell, folder: Path, change: str, cause: str) -> None:
    table = pq.read_table(folder / "s.depth.parquet")
    changed = {"sort": table.sort_by("fragments"), "slice": table.slice(5), "strip": table.replace_schema_metadata()}
    pq.write_table(changed[change], folder / "changed.parquet")
    done = subprocess.run(
        ["prior", "changed.parquet", "-o", "p.parquet"], cwd=folder, text=True, capture_output=True, check=False
    )
    assert (
        done.returncode == 1 and "changed.parquet" in done.stderr and cause in done.stderr.split("changed.parquet")[1]
    )
