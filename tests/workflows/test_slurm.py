"""cnveyor-slurm, on a real cluster whose arrays hold at most five tasks."""

import os
import re
import shutil
from pathlib import Path

import pytest
from study import WORKFLOWS, Study, run

pytestmark = pytest.mark.slurm
SCRIPT = WORKFLOWS / "slurm/cnveyor-slurm"
RESULTS = "100% $(touch hacked) results"

# One task dies in the middle of writing its part, and SLURM kills another just after it has started.
KILLING_WRAPPER = """#!/bin/bash
case $* in
    *parts/007.2-of-3*) exec prlimit --core=0 --fsize=300 "$REAL" "$@" ;;
    *parts/007.3-of-3*)
        "$REAL" "$@" &
        kill -STOP $!
        scancel --full --signal=KILL "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
        sleep 60
        ;;
esac
exec "$REAL" "$@"
"""


def command(study: Study, *flags: str) -> list[str | Path]:
    files: list[str | Path] = ["--reference", study.reference, "--exclude", study.exclude]
    return [SCRIPT, study.sheet, "-o", RESULTS, *files, "--shards=3", *flags]


def submitted(log: str) -> dict[str, int]:
    return {stage: int(count) for stage, count in re.findall(r"^(\S+): (\d+) submitted", log, re.MULTILINE)}


def test_calls_equal_the_single_process_and_only_changes_are_redone(study: Study, tmp_path: Path) -> None:
    log = run(*command(study, "--mode=both", "--wait"), cwd=tmp_path)
    study.assert_equal(tmp_path / RESULTS)
    assert re.search(r"sample-section: 9 submitted, in job \d+ \d+\n", log), "nine tasks need two arrays"
    assert "nothing to submit" in run(*command(study, "--mode=both"), cwd=tmp_path)

    def due(*flags: str) -> set[str]:
        plan = run(*command(study, "--mode=both", "--dry-run", *flags), cwd=tmp_path)
        return set(re.findall(r" -o (\S+)", plan))

    assert due("--args", "mgvd-score=--quiet") == {"cohort/cohort.zones.parquet", "cohort/cohort.html"}
    (tmp_path / RESULTS / "depth/tumour.control.depth.parquet").touch()
    parts = {f"parts/tumour.{shard}-of-3.parquet" for shard in (1, 2, 3)}
    assert due() == {"prior/tumour.prior.parquet", *parts, "calls/tumour.calls.parquet", "calls/tumour.html"}


def test_killed_tasks_leave_no_part_and_a_rerun_submits_only_those(study: Study, tmp_path: Path) -> None:
    wrapper = tmp_path / "bin/sample-section"
    wrapper.parent.mkdir()
    wrapper.write_text(KILLING_WRAPPER)
    wrapper.chmod(0o755)
    env = {"PATH": f"{wrapper.parent}:{os.environ['PATH']}", "REAL": str(shutil.which("sample-section"))}
    log = run(*command(study, "--wait"), cwd=tmp_path, env=env, status=1)

    results = tmp_path / RESULTS
    assert "parts/007.2-of-3.parquet (see logs/sample-section/007.2.log)" in log
    assert [part.name for part in results.glob("parts/007.*")] == ["007.1-of-3.parquet"]
    assert 300 in [file.stat().st_size for file in results.glob("parts/.*")], "the task was killed while it wrote"
    assert re.search(r"missing.*2/3.*3/3", (results / "logs/merge-sections/007.log").read_text())
    assert not list(results.glob("calls/007.*"))
    assert (results / "calls/tumour.html").exists()

    log = run(*command(study, "--wait"), cwd=tmp_path)
    assert submitted(log) == {"sample-section": 2, "merge-sections": 1, "report": 1}
    study.assert_samples_equal(results)
    assert not list(results.glob("parts/.*"))


def test_a_folder_with_queued_jobs_is_left_alone(study: Study, tmp_path: Path) -> None:
    log = run(*command(study, "--mode=cohort", "--sbatch", "all=--hold"), cwd=tmp_path)
    assert submitted(log)["depth"] == 3, "a cohort does not read the control"
    log = run(*command(study), cwd=tmp_path, status=1)
    run("scancel", *log.split("scancel")[1].split(), cwd=tmp_path)
    assert not run("squeue", "--noheader", "--states=pending", cwd=tmp_path)


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        ([], 1, "has '$'"),
        (["--reference", "absent.fa"], 1, "absent.fa: no such file"),
        (["--shards", "a[$(touch hacked)]"], 2, "--shards must be"),
        (["--args", "priors=--seed=1"], 2, "expected STAGE=FLAGS"),
        (["--mode"], 2, "needs a value"),
    ],
)
def test_bad_input_submits_nothing(bad_sheet: Path, flags: list[str], status: int, cause: str) -> None:
    folder = bad_sheet.parent
    assert cause in run(SCRIPT, bad_sheet, "-o", "out", *flags, cwd=folder, status=status)
    assert not list(folder.glob("out/*")) and not list(folder.rglob("hacked*"))


@pytest.mark.image
def test_in_the_image(study: Study, image: str, image_env: dict[str, str], tmp_path: Path) -> None:
    run(*command(study, "--mode=both", "--wait", "--container", image), cwd=tmp_path, env=image_env)
    study.assert_equal(tmp_path / RESULTS)
