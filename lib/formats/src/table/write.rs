//! Writes a table, encoding its blocks on all threads.

use std::io::Write;
use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::{ArrowColumnChunk, ArrowRowGroupWriterFactory, ArrowWriterOptions, compute_leaves};
use parquet::basic::{Compression, Encoding};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use rayon::prelude::*;
use serde::Serialize;

use super::*;

/// Writes a table of `rows` rows, whose columns `block` gives for any range of them.
pub fn write(
    sink: impl Write + Send,
    kind: Kind,
    description: &impl Serialize,
    rows: usize,
    block: impl Fn(Range<usize>) -> Vec<Column> + Sync,
) -> Result<()> {
    let mut writer = Writer::new(sink, &block(0..0))?;
    let firsts: Vec<_> = (0..rows).step_by(BLOCK_ROWS).collect();
    for batch in firsts.chunks(4 * rayon::current_num_threads()) {
        writer.push(batch.par_iter().map(|&first| block(first..rows.min(first + BLOCK_ROWS))))?;
    }
    writer.finish(kind, description)
}

/// A block's number of rows, checksums and columns.
type Encoded = (usize, Vec<u32>, Vec<ArrowColumnChunk>);

fn append<W: Write + Send>(file: &mut SerializedFileWriter<W>, blocks: &mut Blocks, more: Vec<Encoded>) -> Result<()> {
    for (rows, checksums, chunks) in more {
        let mut group = file.next_row_group()?;
        chunks.into_iter().try_for_each(|chunk| chunk.append_to_row_group(&mut group))?;
        group.close()?;
        blocks.rows.push(rows);
        blocks.checksums.push(checksums);
    }
    Ok(())
}

/// A table that is written a few blocks at a time.
pub struct Writer<W: Write + Send> {
    file: SerializedFileWriter<W>,
    factory: ArrowRowGroupWriterFactory,
    schema: SchemaRef,
    blocks: Blocks,
    /// They are written while the next are encoded.
    waiting: Vec<Encoded>,
}

impl<W: Write + Send> Writer<W> {
    /// Starts a table with the columns of `template`, which may have no rows.
    pub fn new(sink: W, template: &[Column]) -> Result<Self> {
        // Statistics and indexes would swell the footer, which every job reads.
        let mut properties = WriterProperties::builder()
            .set_compression(Compression::ZSTD(Default::default()))
            .set_statistics_enabled(EnabledStatistics::None)
            .set_offset_index_disabled(true)
            .set_data_page_row_count_limit(BLOCK_ROWS)
            .set_write_batch_size(BLOCK_ROWS / 8);
        for column in template {
            let encoding = match column.array.data_type() {
                DataType::Float32 | DataType::Float64 => Encoding::BYTE_STREAM_SPLIT,
                integer if integer.is_integer() => Encoding::DELTA_BINARY_PACKED,
                _ => continue,
            };
            let path = || column.name.as_str().into();
            properties = properties.set_column_dictionary_enabled(path(), false).set_column_encoding(path(), encoding);
        }
        let field = |column: &Column| Field::new(&column.name, column.array.data_type().clone(), column.nullable);
        let schema = Arc::new(Schema::new(template.iter().map(field).collect::<Vec<_>>()));
        let options = ArrowWriterOptions::new().with_properties(properties.build()).with_skip_arrow_metadata(true);
        let (file, factory) =
            ArrowWriter::try_new_with_options(sink, schema.clone(), options)?.into_serialized_writer()?;
        let columns = template.iter().filter(|c| c.checksum.is_some()).map(|c| c.name.clone()).collect();
        Ok(Self { file, factory, schema, blocks: Blocks { columns, ..Default::default() }, waiting: Vec::new() })
    }

    /// Appends blocks in their order. Empty ones are dropped.
    pub fn push(&mut self, blocks: impl IntoParallelIterator<Item = Vec<Column>>) -> Result<()> {
        let (factory, schema) = (&self.factory, &self.schema);
        let encode = |block: Vec<Column>| -> Result<Encoded> {
            let columns = factory.create_column_writers(0)?.into_par_iter().zip(&block).zip(&schema.fields()[..]);
            let chunks = columns.map(|((mut writer, column), field)| {
                compute_leaves(field, &column.array)?.iter().try_for_each(|leaf| writer.write(leaf))?;
                writer.close()
            });
            let checksums = block.iter().filter_map(|column| column.checksum).collect();
            Ok((block[0].array.len(), checksums, chunks.collect::<Result<_, _>>()?))
        };
        let filled = blocks.into_par_iter().filter(|block| !block[0].array.is_empty());
        let waiting = std::mem::take(&mut self.waiting);
        let (appended, encoded) =
            rayon::join(|| append(&mut self.file, &mut self.blocks, waiting), || filled.map(encode).collect());
        self.waiting = appended.and(encoded)?;
        Ok(())
    }

    /// Writes the header.
    pub fn finish(mut self, kind: Kind, description: &impl Serialize) -> Result<()> {
        append(&mut self.file, &mut self.blocks, self.waiting)?;
        let (description, blocks) = (serde_json::to_string(description)?, serde_json::to_string(&self.blocks)?);
        let checksum = identity([kind.name, &description, &blocks]);
        for (key, value) in [
            (KIND_KEY, kind.name.into()),
            (FORMAT_KEY, FORMAT_VERSION.to_string()),
            (TOOL_KEY, env!("CARGO_PKG_VERSION").into()),
            (DESCRIPTION_KEY, description),
            (BLOCKS_KEY, blocks),
            (CHECKSUM_KEY, checksum),
        ] {
            self.file.append_key_value_metadata(KeyValue::new(key.into(), value));
        }
        self.file.close()?;
        Ok(())
    }
}
