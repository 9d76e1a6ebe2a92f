//! The flags of every command that writes a report.

use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::Result;
use cnveyor_formats::genes;
use cnveyor_formats::input::InFile;
use cnveyor_model::genome::{Contig, Interval, Names};
use cnveyor_report::Gene;

#[derive(clap::Args)]
#[group(id = "report_flags")]
#[command(next_help_heading = "Report")]
pub struct Flags {
    /// Show the genes that each call touches: BED with names in column 4, GFF3 or GTF, plain or gzipped
    #[arg(long, value_name = "FILE")]
    genes: Option<PathBuf>,
    #[arg(skip)]
    read: OnceLock<(Vec<Interval>, Vec<String>)>,
}

impl Flags {
    /// The files that these flags name.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.genes.iter()
    }

    /// Reads the genes now, so that a bad file stops a run before its work, not after.
    pub fn check(&self) -> Result<()> {
        if let Some(path) = self.genes.as_ref().filter(|_| self.read.get().is_none()) {
            let genes = genes::read(path)?.into_iter().unzip();
            self.read.get_or_init(|| genes);
        }
        Ok(())
    }

    /// The genes on these contigs, if any were asked for.
    pub fn genes(&self, contigs: &[Contig], exact_lengths: bool) -> Result<Option<Vec<Gene>>> {
        self.check()?;
        let Some((path, (intervals, names))) = self.genes.as_ref().zip(self.read.get()) else { return Ok(None) };
        let placed = Names::new(contigs).place(intervals, exact_lengths).in_file(path)?.into_iter().zip(names);
        Ok(Some(placed.filter_map(|(span, name)| Some(Gene { span: span?, name: name.clone() })).collect()))
    }
}
