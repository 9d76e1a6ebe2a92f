import csv
import functools
import os

from snakemake.utils import validate

validate(config, "../schemas/config.schema.yaml")

OUT = os.path.normpath(config["outdir"])
IMAGE = config["container"]
SHARDS = config["shards"]
REFERENCE = config.get("reference", [])
EXCLUDE = config.get("exclude", [])
SAMPLES_SCHEMA = workflow.source_path("../schemas/samples.schema.yaml")


@functools.cache
def read_sheet(path):
    with open(path, encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    validate({"samples": rows}, SAMPLES_SCHEMA)
    return {row["sample"]: row for row in rows}


def entries():
    """The rows of the clean sheet, by name. A rule makes that sheet, so the executables can all be in a container."""
    return read_sheet(str(checkpoints.sheet.get().output.clean))


def called_samples():
    return [name for name, row in entries().items() if row["called"] == "yes"]


def depth_file(sample):
    return f"{OUT}/depth/{sample}.depth.parquet"


def sample_input(wildcards):
    # A relative path stays relative, so that it can be the output of an importing workflow's rule.
    path = os.path.join(os.path.dirname(config["samples"]), entries()[wildcards.sample]["input"])
    plain = os.path.normpath(path)
    return plain if os.path.realpath(plain) == os.path.realpath(path) else path


def control_depth(wildcards):
    control = entries()[wildcards.sample]["control"]
    return [] if control == "." else depth_file(control)


def cohort_depths(wildcards):
    return [depth_file(sample) for sample in called_samples()]


def results(wildcards):
    targets = []
    if config["mode"] != "cohort":
        targets += expand(f"{OUT}/calls/{{sample}}.{{kind}}", sample=called_samples(), kind=["vcf.gz", "bed", "seg", "html"])
    if config["mode"] != "samples":
        targets += expand(f"{OUT}/cohort/cohort.{{kind}}", kind=["vcf.gz", "zones.bed", "carriers.bed", "copies.tsv", "html"])
    return targets


def flags(stage):
    """The user's own flags. Snakemake notices a change only in a parameter that does not depend on the input."""
    own = config["args"].get(stage, [])
    return own.split() if isinstance(own, str) else [str(word) for word in own]


def file_flags(*names):
    """A flag for each of the named inputs that is there."""
    return lambda wildcards, input: [f"--{name}={input.get(name)}" for name in names if input.get(name)]


def name_flag(wildcards):
    """A file that is only a control keeps its own name, which the VCF's header gives."""
    return ["--sample-name", wildcards.sample] if entries()[wildcards.sample]["called"] == "yes" else []


def sex_flag(wildcards):
    sex = entries()[wildcards.sample]["sex"]
    return [] if sex == "." else ["--sex", sex]


def growing(first):
    """A request that grows with each retry."""
    return lambda wildcards, attempt: first * attempt
