"""A small simulated study, and what `cnveyor call` and `cnveyor cohort` make of it."""

import gzip
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORKFLOWS = ROOT / "workflows"
SAMPLES = ["007", "tumour", "Müller_1.b"]
# Every character here means something to a shell.
FOLDER = "run 1 (it's; touch hacked & #2)"


def run(*command: str | Path, cwd: Path, status: int = 0, env: dict[str, str] | None = None) -> str:
    """Runs a command that must exit with `status`, and returns all that it printed."""
    environment = {**os.environ, "LC_ALL": "C.UTF-8", **(env or {})}
    result = subprocess.run(
        command, cwd=cwd, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=900, check=False
    )
    output = result.stdout.decode(errors="replace")
    assert result.returncode == status, output
    return output


def content(path: Path) -> str:
    return (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode()


def records(path: Path) -> list[str]:
    return [line for line in content(path).splitlines() if not line.startswith("#")]


@dataclass(frozen=True)
class Study:
    folder: Path

    @property
    def sheet(self) -> Path:
        return self.folder / "sample sheet.csv"

    @property
    def reference(self) -> Path:
        return self.folder / FOLDER / "ref.fa"

    @property
    def exclude(self) -> Path:
        return self.folder / "left out.bed"

    def assert_samples_equal(self, results: Path) -> None:
        for sample in SAMPLES:
            self._assert_equal(results, f"calls/{sample}", ["bed", "vcf.gz", "seg"])

    def assert_cohort_equal(self, results: Path) -> None:
        self._assert_equal(results, "cohort/cohort", ["zones.bed", "carriers.bed", "copies.tsv", "vcf.gz"])

    def assert_equal(self, results: Path) -> None:
        self.assert_samples_equal(results)
        self.assert_cohort_equal(results)

    def _assert_equal(self, results: Path, prefix: str, kinds: list[str]) -> None:
        for kind in kinds:
            expected = self.folder / "expected" / f"{prefix}.{kind}"
            assert records(expected), f"{expected} is empty, so equality would show nothing"
            assert content(results / f"{prefix}.{kind}") == content(expected)
        assert (results / f"{prefix}.vcf.gz.tbi").exists()
        assert "</html>" in content(results / f"{prefix}.html")
        assert not list(results.parent.rglob("hacked*"))


def make_inputs(study: Study) -> None:
    data = study.reference.parent
    data.mkdir(parents=True)
    genome = ["--genome=chr1:1100000,chr2:400000,chrX:200000", "--coverage=10", "--events=2", "--max-size=20kb"]
    loss, gain = "--event=chr1:480001-530000=1", "--event=chr2:100001-140000=3"
    for seed, (name, events) in enumerate({"a": [loss], "t": [gain], "m": [loss, gain], "n": []}.items()):
        simulate = ["cnveyor", "simulate", *genome, *events, f"--seed={seed}"]
        run(*simulate, "-o", name, cwd=data)
        # `cnveyor cohort` takes names from the headers, and the workflows must take them from the sheet.
        if seed < len(SAMPLES):
            run(*simulate, "--sample-name", SAMPLES[seed], "-o", f"named/{SAMPLES[seed]}", cwd=data)
    (data / "a.fa").rename(study.reference)
    (data / "a.fa.fai").rename(data / "ref.fa.fai")
    # Each of these changes the calls, so a workflow that drops it fails: the excluded part of the gain,
    # a woman who is said to be a man, and a control of each kind.
    study.exclude.write_text("chr2\t120000\t160000\n")
    rows = [
        "Batch 7;;;;",
        "Sex;Sample;Input;Control;Notes",
        f'M;007;"{FOLDER}/a.bam";;',
        f';tumour;"{FOLDER}/t.bam";"{FOLDER}/n.bam";$(touch hacked)',
        f'female;Müller_1.b;"{FOLDER}/m.bam";tumour;',
        ";;;;",
    ]
    study.sheet.write_text("\r\n".join(rows), encoding="utf-8-sig", newline="")


def make_calls(study: Study, results: Path, cnveyor: list[str], env: dict[str, str] | None = None) -> None:
    """What the sheet asks for, without a workflow."""
    data = study.reference.parent
    shared: list[str | Path] = ["--reference", study.reference, "--exclude", study.exclude]
    own = [["a.bam", "--sex=male"], ["t.bam", "--control=n.bam"], ["m.bam", "--sex=f", "--control=named/tumour.bam"]]
    for sample, flags in zip(SAMPLES, own, strict=True):
        prefix = results / "calls" / sample
        run(*cnveyor, "call", *flags, *shared, "--sample-name", sample, "-o", prefix, cwd=data, env=env)
    members = [f"named/{sample}.bam" for sample in SAMPLES]
    sexes: list[str | Path] = ["--sample-sheet", study.sheet]
    run(*cnveyor, "cohort", *members, *shared, *sexes, "-o", results / "cohort/cohort", cwd=data, env=env)
