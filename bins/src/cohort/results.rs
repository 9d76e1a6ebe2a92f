//! The files that hold a cohort's zones and calls.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use cnveyor_formats::cohort::zones::Description;
use cnveyor_formats::cohort::{text, vcf, zones};
use cnveyor_formats::output::{Outputs, with_suffix};
use cnveyor_model::mgvd::score::Findings;

#[derive(Args)]
pub struct ResultFiles {
    /// The zone table, with every sample's level and copy number in every zone
    #[arg(long, short, value_name = "PARQUET")]
    output: PathBuf,
    /// Also write the zones, with their frequency and score
    #[arg(long, value_name = "BED")]
    zones: Option<PathBuf>,
    /// Also write each carrier's calls, with their copy number and confidence
    #[arg(long, value_name = "BED")]
    carriers: Option<PathBuf>,
    /// Also write a VCF of all samples; bgzipped and indexed if it ends in .gz
    #[arg(long)]
    vcf: Option<PathBuf>,
    /// Also write a zones-by-samples matrix of copy numbers
    #[arg(long, value_name = "TSV")]
    copies: Option<PathBuf>,
}

impl ResultFiles {
    /// Every file, named after `prefix`.
    pub fn with_prefix(prefix: &Path) -> Self {
        let [zones, carriers, vcf, copies] =
            [".zones.bed", ".carriers.bed", ".vcf.gz", ".copies.tsv"].map(|suffix| Some(with_suffix(prefix, suffix)));
        Self { output: with_suffix(prefix, ".zones.parquet"), zones, carriers, vcf, copies }
    }

    pub fn table(&self) -> &Path {
        &self.output
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.zones, &self.carriers, &self.vcf, &self.copies].into_iter().flatten().chain([&self.output])
    }

    pub fn write(
        &self,
        outputs: &mut Outputs,
        description: &Description,
        findings: &Findings,
        reference: Option<&Path>,
    ) -> Result<()> {
        let (cohort, Findings { zones, calls, .. }) = (&description.cohort, findings);
        outputs.write(&self.output, |sink| zones::write(sink, description, zones))?;
        if let Some(path) = &self.zones {
            outputs.write(path, |sink| text::write_zones(sink, cohort, zones))?;
        }
        if let Some(path) = &self.carriers {
            outputs.write(path, |sink| text::write_carriers(sink, cohort, calls))?;
        }
        if let Some(path) = &self.copies {
            outputs.write(path, |sink| text::write_copies(sink, cohort, zones))?;
        }
        if let Some(path) = &self.vcf {
            vcf::write(outputs, path, description, zones, reference)?;
        }
        log::info!("{} zones, with {} calls in {} samples", zones.len(), calls.len(), cohort.samples.len());
        Ok(())
    }
}
