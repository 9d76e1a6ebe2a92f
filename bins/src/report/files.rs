//! The report and the files beside it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cnveyor_formats::bedgraph;
use cnveyor_formats::cohort::zones::Description;
use cnveyor_formats::input::InFile;
use cnveyor_formats::output::{Outputs, Sink, close, with_suffix};
use cnveyor_model::calls::Calls;
use cnveyor_model::mgvd::probes::Source;
use cnveyor_model::mgvd::zone::Zone;
use cnveyor_model::prior::Prior;
use cnveyor_report::{cohort, sample};
use rayon::prelude::*;

use super::Flags;

const PAGE: &str = ".html";
const TRACK: &str = ".copies.bedgraph";
/// MultiQC finds a file by this ending.
const MULTIQC: &str = "_mqc.json";

type Content<'a> = &'a (dyn Fn(&mut Sink) -> Result<()> + Sync);

/// The page, the track for IGV and the summary for MultiQC.
pub fn sample_paths(prefix: &Path) -> Vec<PathBuf> {
    [PAGE, TRACK, MULTIQC].map(|suffix| with_suffix(prefix, suffix)).into()
}

/// The page and the summary for MultiQC.
pub fn cohort_paths(prefix: &Path) -> Vec<PathBuf> {
    [PAGE, MULTIQC].map(|suffix| with_suffix(prefix, suffix)).into()
}

pub fn write_sample(outputs: &mut Outputs, prefix: &Path, flags: &Flags, prior: &Prior, calls: &Calls) -> Result<()> {
    let (plan, layout) = (&prior.plan, &prior.plan.layout);
    let genes = flags.genes(&layout.contigs, layout.exact_lengths)?;
    let track = |sink: &mut Sink| {
        let bins = sample::track(prior, &calls.calls);
        bedgraph::write(sink, &plan.sample, sample::usual_ploidy(plan), &layout.contigs, bins)
    };
    let contents: [Content; 3] = [&|sink| sample::write_page(sink, prior, calls, genes.as_deref()), &track, &|sink| {
        sample::write_multiqc(sink, prior, calls)
    }];
    let paths = sample_paths(prefix);
    let sinks = paths.iter().map(|path| outputs.create(path)).collect::<Result<Vec<_>>>()?;
    (sinks, contents, &paths)
        .into_par_iter()
        .try_for_each(|(mut sink, content, path)| content(&mut sink).and_then(|()| close(sink)).in_file(path))
}

/// `matrix` holds the unsmoothed ratios.
pub fn write_cohort(
    outputs: &mut Outputs,
    prefix: &Path,
    flags: &Flags,
    Description { cohort, model, .. }: &Description,
    zones: &[Zone],
    matrix: &mut dyn Source,
) -> Result<()> {
    let genes = flags.genes(&cohort.contigs, cohort.exact_lengths)?;
    let page = |sink: &mut Sink| cohort::write_page(sink, (cohort, model), zones, matrix, genes.as_deref());
    outputs.write(&with_suffix(prefix, PAGE), page)?;
    outputs.write(&with_suffix(prefix, MULTIQC), |sink| cohort::write_multiqc(sink, cohort, zones))
}
