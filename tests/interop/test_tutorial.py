"""The tutorial's commands, as they are printed."""

import re
import subprocess
from pathlib import Path


def test_the_tutorial_runs_and_its_stages_give_the_calls_of_one_command(tmp_path: Path) -> None:
    page = (Path(__file__).parents[2] / "docs/tutorial.md").read_text()
    for block in re.findall(r"```sh\n(.*?)```", page, flags=re.DOTALL):
        subprocess.run(["bash", "-eo", "pipefail", "-c", block], cwd=tmp_path, check=True)
    for suffix in ("vcf.gz", "html"):
        assert (tmp_path / f"sim.{suffix}").read_bytes() == (tmp_path / f"out/sim.{suffix}").read_bytes()
