//! A matrix as Parquet from any program. Each thread decodes some of the columns, so row groups may be of any size.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Float64Type};
use arrow_array::{Array, ArrayRef};
use arrow_cast::CastOptions;
use arrow_schema::DataType;
use cnveyor_model::mgvd::probes::{interleave, tiles};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder};
use rayon::prelude::*;

use super::columns::{Content, Naming, Placing};
use super::gather::{Gatherer, Piece};
use super::{place, stored};
use crate::table::{load_metadata, without_panic};
use crate::text::is_missing;

const BATCH_VALUES: usize = 1 << 22;

fn content(data_type: &DataType) -> Content {
    match data_type {
        whole if whole.is_integer() => Content::Counts,
        number if number.is_numeric() => Content::Ratios,
        _ => Content::Text,
    }
}

/// A value that does not convert is an error, not a null.
fn cast(array: &dyn Array, to: DataType) -> Result<ArrayRef> {
    Ok(arrow_cast::cast_with_options(array, &to, &CastOptions { safe: false, ..Default::default() })?)
}

fn ratios(array: &dyn Array) -> Result<Vec<f32>> {
    let array = cast(array, DataType::Float32)?;
    let mut values = array.as_primitive::<Float32Type>().values().to_vec();
    for (value, valid) in values.iter_mut().zip(array.nulls().into_iter().flatten()) {
        *value = if valid { *value } else { f32::NAN };
    }
    for value in &mut values {
        *value = stored(*value)?;
    }
    Ok(values)
}

/// The pieces of one batch. `columns` has an array for each column that is in use.
fn pieces(columns: &[Option<ArrayRef>], names: &[String], placing: &Placing, samples: &[usize]) -> Result<Vec<Piece>> {
    let column = |index: usize| columns[index].as_deref().context("a column is missing");
    let named = |index: usize| format!("column {}", names[index]);
    let numbers = |index| {
        anyhow::Ok(
            cast(column(index)?, DataType::Float64)
                .with_context(|| named(index))?
                .as_primitive::<Float64Type>()
                .clone(),
        )
    };
    let (starts, ends) = (numbers(placing.start)?, placing.end.map(numbers).transpose()?);
    let contigs = cast(column(placing.contig)?, DataType::Utf8).with_context(|| named(placing.contig))?;
    let contigs = contigs.as_string::<i32>();
    let values = samples.par_iter().map(|&index| ratios(column(index)?).with_context(|| named(index)));
    let values = values.collect::<Result<Vec<_>>>()?;
    ensure!(columns.iter().flatten().all(|array| array.len() == starts.len()), "its columns differ in length");
    let piece = |tile: std::ops::Range<usize>| {
        let (mut piece, mut run_start) = (Piece::default(), tile.start);
        for row in tile.clone() {
            let contig = if contigs.is_null(row) { "" } else { contigs.value(row) };
            if starts.is_null(row) || starts.value(row).is_nan() || is_missing(contig.as_bytes()) {
                interleave(&values, run_start..row, &mut piece.probes.values);
                (piece.unplaced, run_start) = (piece.unplaced + 1, row + 1);
                continue;
            }
            let end = ends.as_ref().filter(|ends| ends.is_valid(row)).map(|ends| ends.value(row));
            let place = place(placing.unit, starts.value(row), end, placing.is_position);
            piece.push(contig, place.with_context(|| format!("a probe on {contig}"))?);
        }
        interleave(&values, run_start..tile.end, &mut piece.probes.values);
        Ok(piece)
    };
    tiles(&(0..starts.len())).collect::<Vec<_>>().into_par_iter().map(piece).collect()
}

pub fn read(path: &Path, naming: &Naming, output: &Path) -> Result<Gatherer> {
    let metadata = load_metadata(path)?;
    let fields = metadata.schema().fields();
    let names: Vec<_> = fields.iter().map(|field| field.name().clone()).collect();
    let contents: Vec<_> = fields.iter().map(|field| content(field.data_type())).collect();
    let placing = naming.placing(&names)?;
    let samples = naming.sample_columns(&names, &contents, &placing)?;
    let mut gatherer = Gatherer::new(samples.iter().map(|&column| names[column].clone()).collect(), output)?;

    let mut used = [&samples[..], &[placing.contig, placing.start], placing.end.as_slice()].concat();
    used.sort_unstable();
    used.dedup();
    let groups: Vec<_> = used.chunks(used.len().div_ceil(4 * rayon::current_num_threads())).collect();
    let reader = |group: &&[usize]| {
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(File::open(path)?, metadata.clone());
        let mask = ProjectionMask::roots(metadata.parquet_schema(), group.iter().copied());
        without_panic(|| Ok(builder.with_projection(mask).with_batch_size(BATCH_VALUES / used.len()).build()?))
    };
    let mut readers = groups.iter().map(reader).collect::<Result<Vec<_>>>()?;
    let mut rows = 0;
    let mut decode = || {
        let next = |reader: &mut ParquetRecordBatchReader| without_panic(|| Ok(reader.next().transpose()?));
        let batches =
            readers.par_iter_mut().map(next).collect::<Result<Option<Vec<_>>>>().context("the file is damaged")?;
        let Some(batches) = batches else { return Ok(None) };
        let mut columns = vec![None; names.len()];
        used.iter()
            .zip(batches.iter().flat_map(|batch| batch.columns()))
            .for_each(|(&index, array)| columns[index] = Some(array.clone()));
        rows += batches[0].num_rows() as i64;
        pieces(&columns, &names, &placing, &samples).map(Some)
    };
    // Only one thread can write to a file at a time, so the others decode the next batch meanwhile.
    let mut decoded = decode()?;
    while let Some(batch) = decoded {
        let (added, next) = rayon::join(|| batch.into_iter().try_for_each(|piece| gatherer.add(piece)), &mut decode);
        decoded = added.and(next)?;
    }
    ensure!(rows == metadata.metadata().file_metadata().num_rows(), "the file is damaged: rows are missing");
    Ok(gatherer)
}
