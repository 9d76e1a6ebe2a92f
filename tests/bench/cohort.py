#!/usr/bin/env python3
"""Time the cohort executables, and fail if one is over its limit (needs numpy and pyarrow).

speed     `cnveyor cohort` on a TSV of 200,000 probes by 40 samples, against pyarrow just reading it
scale     each stage on a sorted Parquet matrix and on a tenth of it, by default at the paper's size
shapes    the same for ten times the samples, and for ten times the contigs
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

SPACING_BP = 50
ZONE_EVERY = 1000
LEVELS = np.array([-2.5, -0.7, 0.0, 0.42, 0.75], dtype=np.float32)
MOST_READ_RATIO = 2.0
MOST_MEMORY_MB = 2000
MOST_GROWTH = 12.0


@dataclass(frozen=True)
class Shape:
    probes: int
    samples: int
    contigs: int


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    memory_mb: float


def batches(shape: Shape) -> Iterator[pa.Table]:
    """Noise with a zone in every thousand probes. One pool of noise is reused at shifting offsets, to save time."""
    rng = np.random.default_rng(1)
    size = max(ZONE_EVERY, 8_000_000 // shape.samples // ZONE_EVERY * ZONE_EVERY)
    pool = rng.standard_normal(size * shape.samples * 2, dtype=np.float32) * 0.25
    contig_probes = -(-shape.probes // shape.contigs)
    for first in range(0, shape.probes, size):
        rows = np.arange(first, min(first + size, shape.probes))
        offsets = rng.permutation(2 * shape.samples - 1)[: shape.samples] * size + rng.integers(size)
        values = np.stack([pool[offset : offset + len(rows)] for offset in offsets])
        for slot in range(0, len(rows) - ZONE_EVERY + 1, ZONE_EVERY):
            start, length = slot + rng.integers(100, 500), int(10 * 40 ** rng.random())
            copies = 2 + rng.choice([-1, 1]) * rng.binomial(2, 0.02 * 20 ** rng.random(), shape.samples)
            values[:, start : start + length] += LEVELS[copies][:, None]
        starts = rows % contig_probes * SPACING_BP
        columns = {"chrom": 1 + rows // contig_probes, "start": starts, "end": starts + SPACING_BP}
        yield pa.table(columns | {f"S{index}": column.round(3) for index, column in enumerate(values)})


def write_parquet(path: Path, shape: Shape) -> None:
    writer = None
    for table in batches(shape):
        writer = writer or pyarrow.parquet.ParquetWriter(path, table.schema, use_dictionary=["chrom"])
        writer.write_table(table)
    assert writer is not None
    writer.close()


def run(args: argparse.Namespace, line: str) -> Cost:
    """GNU time measures the memory, for a child of this process would start with this process's peak."""
    name, *words = line.split()
    command = ["time", "-f", "%U %S %M", str(args.bin / name), *words, "--quiet", "--threads", str(args.threads)]
    began = time.perf_counter()
    done = subprocess.run(command, cwd=args.work, stderr=subprocess.PIPE, text=True, check=False)
    wall = time.perf_counter() - began
    if done.returncode:
        sys.exit(done.stderr)
    user, system, kilobytes = map(float, done.stderr.split()[-3:])
    return Cost(wall, user + system, kilobytes / 1000)


def speed(args: argparse.Namespace) -> bool:
    path = args.matrix or args.work / "matrix.tsv"
    if not args.matrix:
        table = pa.concat_tables(batches(Shape(200_000, 40, 1)))
        pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(delimiter="\t"))
    (args.work / "timed.tsv").symlink_to(path.resolve())
    pa.set_cpu_count(args.threads)
    ours, theirs = [], []
    for _ in range(11):
        wall, cpu = time.perf_counter(), time.process_time()
        pyarrow.csv.read_csv(path, parse_options=pyarrow.csv.ParseOptions(delimiter="\t"))
        theirs.append(Cost(time.perf_counter() - wall, time.process_time() - cpu, 0))
        ours.append(run(args, "cnveyor cohort timed.tsv -o out"))
    walls = [statistics.median(cost.wall for cost in costs) for costs in (ours, theirs)]
    cpus = [statistics.median(cost.cpu for cost in costs) for costs in (ours, theirs)]
    for label, (own, peer) in (("wall", walls), ("cpu", cpus)):
        print(f"{label}\tcnveyor cohort {own:.3f} s\tpyarrow.csv {peer:.3f} s\tratio {own / peer:.2f}")
    return walls[0] <= MOST_READ_RATIO * walls[1]


def stages(args: argparse.Namespace, shape: Shape) -> dict[str, Cost]:
    write_parquet(args.work / "matrix", shape)
    os.sync()
    lines = {
        "cnveyor cohort": f"cnveyor cohort matrix --model {args.model} -o out",
        "mgvd-smooth": "mgvd-smooth matrix -o smooth",
        "mgvd-segment": f"mgvd-segment smooth --model {args.model} -o segments",
        "mgvd-cluster": "mgvd-cluster smooth segments -o clusters",
        "mgvd-score": "mgvd-score clusters -o zones --zones zones.bed --carriers carriers.bed --vcf zones.vcf.gz",
    }
    return {name: run(args, line) for name, line in lines.items()}


def compare(args: argparse.Namespace, small: Shape, large: Shape) -> bool:
    """Growth is judged on CPU time, since the wall time of the larger run also measures the disk."""
    print(f"{small} against {large}", flush=True)
    tenths, wholes = stages(args, small), stages(args, large)
    for name, whole in wholes.items():
        tenth = tenths[name]
        print(
            f"{name}\twall {tenth.wall:.2f} to {whole.wall:.2f} s\tcpu {tenth.cpu:.2f} to {whole.cpu:.2f} s"
            f" ({whole.cpu / max(tenth.cpu, 0.01):.1f} times)\tmemory {tenth.memory_mb:.0f} to {whole.memory_mb:.0f} MB"
        )
    is_linear = all(whole.cpu <= MOST_GROWTH * max(tenths[name].cpu, 0.01) for name, whole in wholes.items())
    return is_linear and all(whole.memory_mb < MOST_MEMORY_MB for whole in wholes.values())


def scale(args: argparse.Namespace) -> bool:
    return compare(args, Shape(args.probes // 10, 40, 22), Shape(args.probes, 40, 22))


def shapes(args: argparse.Namespace) -> bool:
    samples = compare(args, Shape(200_000, 100, 22), Shape(200_000, 1000, 22))
    return compare(args, Shape(200_000, 40, 20_000), Shape(2_000_000, 40, 200_000)) and samples


def main() -> None:
    checks = {check.__name__: check for check in (speed, scale, shapes)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("check", choices=checks)
    parser.add_argument("--bin", type=Path, default=Path(__file__).parents[2] / "target/release")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--scratch", type=Path, help="where to work; the paper's size needs 30 GB")
    parser.add_argument("--matrix", type=Path, help="speed: time this TSV")
    parser.add_argument("--probes", type=int, default=42_000_000, help="scale: the larger size")
    parser.add_argument("--model", default="adaptive", help="scale and shapes: the model")
    args = parser.parse_args()
    args.bin = args.bin.resolve()
    with tempfile.TemporaryDirectory(dir=args.scratch) as work:
        args.work = Path(work)
        sys.exit(0 if checks[args.check](args) else "over the limit")


if __name__ == "__main__":
    main()
