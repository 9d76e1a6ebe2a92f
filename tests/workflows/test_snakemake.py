"""The Snakemake workflow."""

import json
from pathlib import Path

import pytest
from study import WORKFLOWS, Study, content, run

SNAKEFILE = WORKFLOWS / "snakemake/Snakefile"
RESULTS = "my results"


def command(study: Study, folder: Path, **more: object) -> list[str | Path]:
    files = {"samples": study.sheet, "reference": study.reference, "exclude": study.exclude}
    config = {**files, "outdir": RESULTS, "mode": "both", "shards": 2, **more}
    (folder / "config.json").write_text(json.dumps(config, default=str))
    return ["snakemake", "--snakefile", SNAKEFILE, "--configfile", "config.json", "--cores", "2"]


def test_lint_is_clean(study: Study, tmp_path: Path) -> None:
    assert "in a good condition" in run(*command(study, tmp_path), "--lint", cwd=tmp_path)


def test_calls_equal_the_single_process_and_only_changes_are_redone(study: Study, tmp_path: Path) -> None:
    run(*command(study, tmp_path), cwd=tmp_path)
    study.assert_equal(tmp_path / RESULTS)
    assert not list((tmp_path / RESULTS).glob("parts/*"))
    assert "Nothing to be done" in run(*command(study, tmp_path), cwd=tmp_path)
    log = run(*command(study, tmp_path, args={"mgvd-score": "--quiet"}), cwd=tmp_path)
    assert "rule mgvd_score:" in log and "rule depth:" not in log and "rule prior:" not in log


@pytest.mark.slurm
def test_on_slurm(study: Study, tmp_path: Path) -> None:
    profile = WORKFLOWS / "snakemake/profiles/slurm"
    cluster = ["--slurm-status-command=squeue", "--slurm-no-account", "--slurm-init-seconds-before-status-checks=2"]
    log = run(*command(study, tmp_path), "--profile", profile, *cluster, "--retries=0", cwd=tmp_path)
    assert "has been submitted with SLURM jobid" in log
    study.assert_equal(tmp_path / RESULTS)


@pytest.mark.image
def test_in_the_image(study: Study, image: str, image_env: dict[str, str], tmp_path: Path) -> None:
    run(*command(study, tmp_path, container=image), "--sdm", "apptainer", cwd=tmp_path, env=image_env)
    study.assert_equal(tmp_path / RESULTS)


def test_as_a_module_it_takes_inputs_that_other_rules_make(study: Study, tmp_path: Path) -> None:
    (tmp_path / "samples.tsv").write_text("sample\tinput\tsex\n007\tmapped/a.bam\tmale\n")
    config = {"samples": "samples.tsv", "reference": str(study.reference), "exclude": str(study.exclude)}
    (tmp_path / "Snakefile").write_text(f"""
module cnveyor:
    snakefile: {str(SNAKEFILE)!r}
    config: {config!r}

use rule * from cnveyor as cnveyor_*

rule align:
    input: {str(study.reference.with_name("a.bam"))!r}
    output: "mapped/a.bam"
    shell: "cp {{input:q}} {{output:q}}"
""")
    run("snakemake", "--cores=2", "cnveyor_all", cwd=tmp_path)
    assert content(tmp_path / "results/calls/007.bed") == content(study.folder / "expected/calls/007.bed")


def test_bad_input_is_refused_with_its_cause(study: Study, bad_sheet: Path, tmp_path: Path) -> None:
    assert "has '$'" in run(*command(study, tmp_path, samples=bad_sheet), cwd=tmp_path, status=1)
    assert "'refrence' was unexpected" in run(*command(study, tmp_path, refrence="a.fa"), cwd=tmp_path, status=1)
    assert not list(tmp_path.rglob("hacked*"))
