"""Fixtures for the workflows' tests, which run the executables that are on PATH."""

import os
import shutil
from pathlib import Path

import pytest
from study import Study, make_calls, make_inputs


@pytest.fixture(scope="session")
def study(tmp_path_factory: pytest.TempPathFactory) -> Study:
    study = Study(tmp_path_factory.mktemp("study"))
    make_inputs(study)
    make_calls(study, study.folder / "expected", ["cnveyor"])
    return study


@pytest.fixture
def bad_sheet(tmp_path: Path) -> Path:
    sheet = tmp_path / "bad.csv"
    sheet.write_text("sample,input\nx$(touch hacked),bad.csv\n")
    return sheet


@pytest.fixture
def image() -> str:
    return os.environ["CNVEYOR_IMAGE"]


@pytest.fixture
def image_env(tmp_path_factory: pytest.TempPathFactory) -> dict[str, str]:
    """An environment without our executables, so that only the image's can run."""
    path = [folder for folder in os.get_exec_path() if not shutil.which("cnveyor", path=folder)]
    return {"PATH": os.pathsep.join(path), "APPTAINER_BIND": str(tmp_path_factory.getbasetemp())}
