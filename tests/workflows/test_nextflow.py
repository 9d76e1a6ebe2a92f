"""The Nextflow pipeline. The tests without the mark `nextflow` need no engine."""

import re
from pathlib import Path

import pytest
import reftrace
import yaml
from study import SAMPLES, WORKFLOWS, Study, records, run

PIPELINE = WORKFLOWS / "nextflow"
MODULES = sorted(PIPELINE.glob("modules/**/main.nf"))
RESULTS = "my results"
each_module = pytest.mark.parametrize("module", MODULES, ids=lambda module: module.parent.name)


def command(study: Study, *flags: str) -> list[str | Path]:
    files: list[str | Path] = ["--input", study.sheet, "--reference", study.reference, "--exclude", study.exclude]
    return ["nextflow", "run", PIPELINE, *flags, *files, "--outdir", RESULTS, "--mode", "both", "--shards", "2"]


def section(module: Path, name: str) -> str:
    """What follows a label such as `script:`, up to the next."""
    return re.split(r"\n    \w+:\n", module.read_text().split(f"\n    {name}:\n")[1])[0]


def test_every_file_parses() -> None:
    parsed = reftrace.parse_modules(str(PIPELINE))
    assert not parsed.errors
    assert len(parsed.results) == len(list(PIPELINE.rglob("*.nf"))) > len(MODULES) > 0
    for config in PIPELINE.rglob("*.config"):
        assert reftrace.ConfigFile.from_file(str(config)).error is None


@each_module
def test_the_flags_of_a_module_exist(module: Path) -> None:
    script = section(module, "script")
    executable = script.split('"""')[1].split("\\")[0].split()
    flag = r"(?<![\w-])--?[a-z][a-z-]*"
    used = set(re.findall(flag, script))
    assert {"-o", "--threads"} <= used <= set(re.findall(flag, run(*executable, "--help", cwd=PIPELINE)))


@each_module
def test_a_module_describes_its_inputs_and_outputs(module: Path) -> None:
    meta = yaml.safe_load(module.with_name("meta.yml").read_text())
    inputs = [name for channel in meta["input"] for item in channel for name in item]
    assert inputs == re.findall(r"(?:val|path)\((\w+)", section(module, "input"))
    assert list(meta["output"]) == re.findall(r"emit: (\w+)", section(module, "output"))


@pytest.mark.nextflow
def test_lint_is_clean(tmp_path: Path) -> None:
    assert "had no errors" in run("nextflow", "lint", PIPELINE, cwd=tmp_path)


@pytest.mark.nextflow
@pytest.mark.parametrize("parser", ["v1", "v2"])
def test_calls_equal_the_single_process_and_resume_repeats_nothing(study: Study, tmp_path: Path, parser: str) -> None:
    env = {"NXF_SYNTAX_PARSER": parser, "NXF_ANSI_LOG": "false"}
    first = run(*command(study), cwd=tmp_path, env=env)
    again = run(*command(study, "-resume"), cwd=tmp_path, env=env)
    assert again.count("Cached process") == first.count("Submitted process") > 0
    assert "Submitted process" not in again and "WARN" not in first
    study.assert_equal(tmp_path / RESULTS)


@pytest.mark.nextflow
def test_the_test_profile_and_the_stubs(study: Study, tmp_path: Path) -> None:
    run("nextflow", "run", PIPELINE, "-profile", "test", cwd=tmp_path)
    assert records(tmp_path / "results/calls/A.bed") and records(tmp_path / "results/cohort/cohort.zones.bed")
    run(*command(study, "-stub"), cwd=tmp_path)
    assert {path.stem for path in (tmp_path / RESULTS).glob("calls/*.html")} == set(SAMPLES)


@pytest.mark.nextflow
def test_bad_input_is_refused_with_its_cause(study: Study, bad_sheet: Path, tmp_path: Path) -> None:
    assert "has '$'" in run("nextflow", "run", PIPELINE, "--input", bad_sheet, cwd=tmp_path, status=1)
    reference = tmp_path / "$(touch hacked).fa"
    reference.touch()
    log = run("nextflow", "run", PIPELINE, "--input", study.sheet, "--reference", reference, cwd=tmp_path, status=1)
    assert "a shell would expand" in log
    assert not list(tmp_path.rglob("hacked*"))


@pytest.mark.nextflow
@pytest.mark.slurm
def test_on_slurm(study: Study, tmp_path: Path) -> None:
    run(*command(study, "-profile", "slurm"), "--array_size", "4", cwd=tmp_path)
    scripts = [script.read_text() for script in tmp_path.glob("work/*/*/.command.run")]
    (array,) = [script for script in scripts if "#SBATCH --array 0-3" in script]
    assert all(f"#SBATCH {request} " in array for request in ["-c", "-t", "--mem"])
    study.assert_equal(tmp_path / RESULTS)


@pytest.mark.nextflow
@pytest.mark.image
def test_in_the_image(study: Study, image: str, image_env: dict[str, str], tmp_path: Path) -> None:
    # Nextflow starts Apptainer with an empty environment, so APPTAINER_NO_PRIVS does not reach it.
    (tmp_path / "nextflow.config").write_text("apptainer.runOptions = '--no-privs'\n")
    run(*command(study, "-profile", "apptainer"), "--container", image, cwd=tmp_path, env=image_env)
    study.assert_equal(tmp_path / RESULTS)
