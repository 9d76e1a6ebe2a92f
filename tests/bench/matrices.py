"""Makes the matrices that the cohort commands are timed on."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

SPACING_BP = 50
ZONE_EVERY = 1000
LEVELS = np.array([-2.5, -0.7, 0.0, 0.42, 0.75], dtype=np.float32)


class Shape(NamedTuple):
    probes: int
    samples: int
    contigs: int


def batches(shape: Shape, seed: int) -> Iterator[pa.Table]:
    """Noise with a zone in every thousand probes. One pool of noise is reused at shifting offsets, to save time."""
    rng = np.random.default_rng(seed)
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


def write_parquet(path: Path, shape: Shape, seed: int) -> None:
    tables = batches(shape, seed)
    first = next(tables)
    with pyarrow.parquet.ParquetWriter(path, first.schema, use_dictionary=["chrom"]) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def write_tsv(path: Path, table: pa.Table) -> None:
    pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(delimiter="\t"))


def log2_ratios(shape: Shape, seed: int) -> pa.Table:
    return pa.concat_tables(batches(shape, seed))


def counts(shape: Shape, seed: int, window_bp: int = 1000) -> pa.Table:
    """Read counts around 40 a window, whose means follow those ratios."""
    ratios, rng = log2_ratios(shape, seed), np.random.default_rng(seed)
    starts = ratios["start"].to_numpy() // SPACING_BP * window_bp
    places = {"chrom": ratios["chrom"], "start": starts, "end": starts + window_bp}
    return pa.table(places | {name: rng.poisson(40 * 2 ** ratios[name].to_numpy()) for name in ratios.column_names[3:]})
