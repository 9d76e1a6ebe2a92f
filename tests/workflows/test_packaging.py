"""The image, and what must agree between the files that ship cnveyor."""

import re
from pathlib import Path

import pytest
from study import ROOT, Study, make_calls, run


def test_every_file_that_names_the_version_names_this_one() -> None:
    version = run("cnveyor", "--version", cwd=ROOT).split()[1]
    pattern = r"(?:cnveyor[:-]|VERSION=|\bversion(?::| +=) '?)(\d+\.\d+\.\d+)"
    paths = run("git", "ls-files", "workflows/nextflow", "containers", "packaging", "docs", cwd=ROOT).splitlines()
    texts = [(ROOT / path).read_text(errors="replace") for path in paths]
    assert {found for text in texts for found in re.findall(pattern, text)} == {version}


@pytest.mark.image
def test_calls_in_the_image_equal_those_outside(
    study: Study, image: str, image_env: dict[str, str], tmp_path: Path
) -> None:
    make_calls(study, tmp_path / "results", ["apptainer", "exec", image, "cnveyor"], image_env)
    study.assert_equal(tmp_path / "results")
