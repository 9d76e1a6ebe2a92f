//! Reads the blocks of a table, and verifies each column that it hands out.

use std::collections::HashMap;
use std::fs::File;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use arrow_array::RecordBatch;
use cnveyor_model::ranges::{consecutive, holding, intersection};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use rayon::prelude::*;
use serde::de::DeserializeOwned;

use super::frugal::Frugal;
use super::*;
use crate::input::InFile;

/// Runs the Parquet decoder, which panics on some damaged files, and makes an error of that.
pub fn without_panic<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err(anyhow!("its data cannot be decoded")))
}

pub(crate) fn load_metadata(path: &Path) -> Result<ArrowReaderMetadata> {
    let file = File::open(path)?;
    without_panic(|| Ok(ArrowReaderMetadata::load(&file, ArrowReaderOptions::new())?))
        .context("not a Parquet file, or a damaged or truncated one")
}

fn value<'a>(metadata: &'a ArrowReaderMetadata, key: &str) -> Option<&'a str> {
    let pairs = metadata.metadata().file_metadata().key_value_metadata()?;
    pairs.iter().find(|pair| pair.key == key)?.value.as_deref()
}

/// The name of a Parquet file's kind, or `None` if it is not one of ours.
pub fn kind_of(path: &Path) -> Result<Option<String>> {
    Ok(value(&load_metadata(path).in_file(path)?, KIND_KEY).map(Into::into))
}

/// An open table.
pub struct Table {
    pub path: PathBuf,
    kind: Kind,
    metadata: ArrowReaderMetadata,
    blocks: Blocks,
    /// Where each column is in the file, and among those with checksums. A cohort has thousands.
    fields: HashMap<String, usize>,
    checked: HashMap<String, usize>,
    block_rows: Vec<Range<usize>>,
    group_rows: Vec<Range<usize>>,
}

impl Table {
    /// Opens a table of the given kind, and returns it with its description.
    pub fn open<D: DeserializeOwned>(path: &Path, kind: Kind) -> Result<(Self, D)> {
        Self::open_unnamed(path, kind).in_file(path)
    }

    fn open_unnamed<D: DeserializeOwned>(path: &Path, kind: Kind) -> Result<(Self, D)> {
        let Kind { name, made_by } = kind;
        let wanted = format!("expected a {name} file, which `{made_by}` makes");
        let metadata = load_metadata(path).map_err(|error| anyhow!("{error:#}; {wanted}"))?;
        let get = |key| value(&metadata, key).with_context(|| format!("the metadata has no {key}; {wanted}"));
        ensure!(get(KIND_KEY)? == name, "this is a {} file; {wanted}", get(KIND_KEY)?);
        ensure!(
            get(FORMAT_KEY)? == FORMAT_VERSION.to_string(),
            "its format version is {}, from cnveyor {}, and this release reads version {FORMAT_VERSION}; \
             use a newer cnveyor, or make the file again with `{made_by}`",
            get(FORMAT_KEY)?,
            get(TOOL_KEY)?
        );
        let identity = identity([name, get(DESCRIPTION_KEY)?, get(BLOCKS_KEY)?]);
        ensure!(identity == get(CHECKSUM_KEY)?, "the metadata is damaged; make the file again with `{made_by}`");
        let description = serde_json::from_str(get(DESCRIPTION_KEY)?)?;
        let blocks: Blocks = serde_json::from_str(get(BLOCKS_KEY)?)?;
        let block_rows = consecutive(blocks.rows.iter().copied());
        let group_rows = consecutive(metadata.metadata().row_groups().iter().map(|group| group.num_rows() as usize));
        let fields = metadata.schema().fields().iter().map(|field| field.name().clone()).zip(0..).collect();
        let checked = blocks.columns.iter().cloned().zip(0..).collect();
        let table = Self { path: path.into(), kind, metadata, blocks, fields, checked, block_rows, group_rows };
        let found = table.group_rows.last().map_or(0, |rows| rows.end);
        ensure!(found == table.rows(), "it has {found} of its {} rows; make it again with `{made_by}`", table.rows());
        Ok((table, description))
    }

    pub fn rows(&self) -> usize {
        self.block_rows.last().map_or(0, |rows| rows.end)
    }

    /// The rows of each block.
    pub fn block_rows(&self) -> &[Range<usize>] {
        &self.block_rows
    }

    /// The blocks that hold any of `rows`.
    pub fn blocks_over(&self, rows: &Range<usize>) -> Range<usize> {
        holding(&self.block_rows, rows, |own| own)
    }

    pub fn has_column(&self, name: &str) -> bool {
        self.checked.contains_key(name)
    }

    fn damaged(&self) -> String {
        format!(
            "{}: the file is damaged or was changed; make it again with `{}`",
            self.path.display(),
            self.kind.made_by
        )
    }

    /// Reads some columns of one block.
    pub fn block(&self, index: usize, names: &[impl AsRef<str>]) -> Result<Block<'_>> {
        let rows = &self.block_rows[index];
        let groups = holding(&self.group_rows, rows, |own| own);
        let decode = || {
            let root = |name: &str| self.fields.get(name).copied().with_context(|| format!("it has no column {name}"));
            let roots = names.iter().map(|name| root(name.as_ref()));
            let mask = ProjectionMask::roots(self.metadata.parquet_schema(), roots.collect::<Result<Vec<_>, _>>()?);
            let mut reader = ParquetRecordBatchReaderBuilder::new_with_metadata(
                Frugal(File::open(&self.path)?),
                self.metadata.clone(),
            )
            .with_projection(mask)
            .with_batch_size(rows.len());
            if self.group_rows[groups.start] != *rows {
                reader = reader.with_offset(rows.start - self.group_rows[groups.start].start).with_limit(rows.len());
            }
            let batch = reader.with_row_groups(groups.collect()).build()?.next().context("rows are missing")??;
            ensure!(batch.num_rows() == rows.len(), "rows are missing");
            Ok(batch)
        };
        Ok(Block { table: self, index, batch: without_panic(decode).with_context(|| self.damaged())? })
    }

    /// Some rows of one column, read on all threads.
    pub fn range<T: Cell>(&self, name: &str, rows: Range<usize>) -> Result<Vec<T>> {
        let mut values = vec![T::default(); rows.len()];
        let mut rest = &mut values[..];
        let mut jobs = Vec::new();
        for index in self.blocks_over(&rows) {
            let wanted = intersection(&self.block_rows[index], &rows);
            let target;
            (target, rest) = rest.split_at_mut(wanted.len());
            jobs.push((index, wanted.start - self.block_rows[index].start, target));
        }
        ensure!(rest.is_empty(), self.damaged());
        jobs.into_par_iter().try_for_each(|(index, skipped, target)| {
            target.clone_from_slice(&self.block(index, &[name])?.get(name)?[skipped..skipped + target.len()]);
            anyhow::Ok(())
        })?;
        Ok(values)
    }

    /// A whole column, read on all threads.
    pub fn column<T: Cell>(&self, name: &str) -> Result<Vec<T>> {
        self.range(name, 0..self.rows())
    }
}

/// Some columns of one block.
pub struct Block<'a> {
    table: &'a Table,
    index: usize,
    batch: RecordBatch,
}

impl Block<'_> {
    /// The values of a column that was asked for.
    pub fn get<T: Cell>(&self, name: &str) -> Result<Vec<T>> {
        let blocks = &self.table.blocks;
        let verified = || {
            let array = self.batch.column_by_name(name).context("it was not read")?;
            // Another program may have widened the type when it rewrote the file.
            let values = T::from_array(&arrow_cast::cast(array, &T::TYPE)?);
            let column = *self.table.checked.get(name).context("it has no checksum")?;
            ensure!(T::checksum(&values) as u32 == blocks.checksums[self.index][column], "wrong checksum");
            Ok(values)
        };
        verified().with_context(|| format!("column {name}")).with_context(|| self.table.damaged())
    }
}
