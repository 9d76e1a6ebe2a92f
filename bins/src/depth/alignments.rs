//! Counts the alignment files of one sample.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use cnveyor_formats::alignments::Reader;
use cnveyor_formats::fasta;
use cnveyor_formats::input::{InFile, Input, stem};
use cnveyor_model::depth::{DEFAULT_WINDOW_BP, Depth, Rules, Tally, region};
use cnveyor_model::genome::{first_difference, listed};

use super::{Flags, Scope};
use crate::progress;

fn ensure_one_genome(readers: &[Reader]) -> Result<()> {
    let first = &readers[0];
    for (index, reader) in readers.iter().enumerate().skip(1) {
        let name = reader.path.display();
        if let Some([own, other]) = first_difference([&reader.header.contigs, &first.header.contigs]) {
            bail!("{name}: its header has {own} where {} has {other}", first.path.display());
        }
        let is_same = |earlier: &Reader| same_file::is_same_file(&earlier.path, &reader.path).unwrap_or(false);
        ensure!(!readers[..index].iter().any(is_same), "{name}: it is given twice");
    }
    Ok(())
}

pub(super) fn count(first: Input, others: &[PathBuf], flags: &Flags, scope: &Scope) -> Result<Depth> {
    let inputs = std::iter::once(Ok(first)).chain(others.iter().map(|path| Input::open(path)));
    let readers = inputs.map(|input| Reader::new(input?)).collect::<Result<Vec<_>>>()?;
    ensure_one_genome(&readers)?;
    let (path, mut libraries) = (readers[0].path.clone(), Vec::new());
    let choose = |reader: &Reader| reader.header.choose(flags.sample.as_deref(), &mut libraries).in_file(&reader.path);
    let (samples, groups): (Vec<_>, Vec<_>) =
        readers.iter().map(choose).collect::<Result<Vec<_>>>()?.into_iter().unzip();
    let samples: BTreeSet<_> = samples.into_iter().flatten().collect();
    ensure!(
        samples.len() < 2 || flags.sample_name.is_some(),
        "{}: the files are of several samples ({}); to pool them, give --sample-name",
        listed(readers.iter().map(|reader| reader.path.display())),
        listed(&samples)
    );

    let window_bp = flags.window.unwrap_or(DEFAULT_WINDOW_BP);
    let mut rules = Rules::new(readers[0].header.contigs.clone(), window_bp, !scope.no_junctions).in_file(&path)?;
    let targets = scope.targets(&rules.layout).in_file(&path)?;
    if !targets.is_empty() {
        rules.within = region::with_margins(&rules.layout, &region::with_baseline(&rules.layout, &targets));
    }
    // The reference comes first, so that a wrong one is refused before the long read.
    let composition = flags
        .reference
        .as_ref()
        .map(|reference| fasta::composition(reference, &rules.layout, &rules.within))
        .transpose()?;

    let bar = progress::bar("Counting reads", readers.iter().map(|reader| reader.size).sum());
    let mut tally = Tally::new(&rules);
    for (reader, groups) in readers.into_iter().zip(groups) {
        reader.count(&rules, &groups, &mut tally, &|bytes| bar.inc(bytes))?;
    }
    let sample = samples.into_iter().next().unwrap_or_else(|| stem(&path));
    tally.finish(&rules, sample, composition.unwrap_or_default()).in_file(&path)
}
