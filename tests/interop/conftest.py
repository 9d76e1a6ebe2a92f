"""One simulated sample, called once, for the checks against other programs."""

import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest

Shell = Callable[[str], str]


@pytest.fixture(scope="session")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return tmp_path_factory.mktemp("interop")


@pytest.fixture(scope="session")
def shell(folder: Path) -> Shell:
    """Runs a command line that must succeed, in a folder that has s.bam, s.fa, s.truth.bed and the calls s.*."""

    def run(line: str) -> str:
        return subprocess.run(
            ["bash", "-eo", "pipefail", "-c", line], cwd=folder, check=True, text=True, stdout=subprocess.PIPE
        ).stdout

    run("cnveyor simulate --genome 2x1Mb --events 12 --max-size 30kb --chimeras 0.005 -o s")
    run("depth s.bam --reference s.fa -o s.depth.parquet; cnveyor call s.bam --reference s.fa -o s")
    return run
