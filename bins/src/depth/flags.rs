//! The flags that say how to read a sample.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use cnveyor_formats::depth_table::{Reading, Values};
use cnveyor_model::genome::{Names, Span, union};
use cnveyor_model::layout::Layout;

use crate::values::{bases, one_of};

/// The flags that `depth` and `prior` share.
#[derive(Args, Clone, Default)]
pub struct Scope {
    /// Call only CONTIG or CONTIG:FIRST-LAST; may be repeated. The baseline still comes from the whole input
    #[arg(long)]
    pub region: Vec<String>,
    /// Use depth alone, without discordant pairs or split reads
    #[arg(long)]
    pub no_junctions: bool,
}

impl Scope {
    pub fn targets(&self, layout: &Layout) -> Result<Vec<Span>> {
        if self.region.is_empty() {
            return Ok(Vec::new());
        }
        let names = Names::new(&layout.contigs);
        Ok(union(self.region.iter().map(|region| names.region(region)).collect::<Result<_>>()?))
    }
}

#[derive(Args, Clone, Default)]
#[group(id = "depth_flags")]
#[command(next_help_heading = "Reading")]
pub struct Flags {
    /// The reference genome, plain or bgzipped, for GC content and gaps
    #[arg(long, value_name = "FASTA")]
    pub reference: Option<PathBuf>,
    /// The width of a window [default: 100, or a table's own]
    #[arg(long, value_name = "BASES", value_parser = bases)]
    pub window: Option<u32>,
    /// The sample to read, where a file has several: an SM, or a table's column
    #[arg(long, value_name = "NAME")]
    pub sample: Option<String>,
    /// The name in the outputs [default: the SM or the column's name, else the file's]
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    pub sample_name: Option<String>,
    /// What a table holds [default: counts if all its values are whole numbers]
    #[arg(long, ignore_case = true, value_parser = one_of(&[("counts", Values::Counts), ("depth", Values::Depth)]))]
    pub values: Option<Values>,
    /// GC content as wig or bedGraph, in place of the reference's
    #[arg(long, value_name = "TRACK")]
    pub gc: Option<PathBuf>,
    /// Mappability as wig or bedGraph
    #[arg(long, value_name = "TRACK")]
    pub mappability: Option<PathBuf>,
}

impl Flags {
    pub(super) fn reading(&self) -> Reading {
        Reading { values: self.values, window_bp: self.window }
    }

    /// The files that these flags name.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.reference, &self.gc, &self.mappability].into_iter().flatten()
    }
}
