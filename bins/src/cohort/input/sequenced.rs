//! A cohort of sequenced samples, each corrected as `prior` would correct it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use cnveyor_formats::cohort::spool::Spool;
use cnveyor_formats::cohort::stack::Stacker;
use cnveyor_formats::depth_table::Wide;
use cnveyor_formats::input::{InFile, Input, Kind};
use cnveyor_model::depth::Depth;
use cnveyor_model::karyotype::Sex;
use cnveyor_model::mgvd::cohort::{Cohort, check_count};
use cnveyor_model::mgvd::sequenced::Stack;
use cnveyor_model::mgvd::survey;
use cnveyor_model::prior::{Builder, Options};
use rayon::prelude::*;

use super::{InputFlags, Sheet, log_sexes};
use crate::depth::{self, Flags, Scope};
use crate::progress;

/// The windows that are in memory at once for each thread, in about 150 MB: a human genome for every four.
const WINDOWS_A_THREAD: usize = 8_000_000;

/// Where a sample is.
struct Member<'a> {
    path: &'a PathBuf,
    /// The file's values and the sample's place among them, if it is a table of several.
    column: Option<(Arc<Wide>, usize)>,
}

impl Member<'_> {
    fn load(&self, flags: &Flags) -> Result<Depth> {
        let scope = Scope { no_junctions: true, ..Default::default() };
        match &self.column {
            Some((table, sample)) => depth::load_column(table, *sample, flags),
            None => depth::load(std::slice::from_ref(self.path), flags, &scope, false),
        }
    }
}

fn members<'a>(flags: &'a InputFlags, output: &Path) -> Result<Vec<Member<'a>>> {
    let (mut members, mut names) = (Vec::new(), Vec::new());
    for path in &flags.inputs {
        // A pipe can be read only once.
        let input = path.is_file().then(|| Input::open(path)).transpose()?.filter(|input| input.kind() == Kind::Text);
        let wide = input.map(|input| Wide::read(input, |name| flags.columns.admits(name), output)).transpose()?;
        if let Some(table) = wide.flatten().map(Arc::new) {
            names.extend(table.columns.iter().map(|(_, name)| name.clone()));
            members
                .extend((0..table.columns.len()).map(|sample| Member { path, column: Some((table.clone(), sample)) }));
        } else {
            names.push(path.display().to_string());
            members.push(Member { path, column: None });
        }
    }
    check_count(&names)?;
    Ok(members)
}

/// A sample on the windows of the first, whose GC and mappability it shares unless it has its own.
fn aligned(depth: Depth, first: &Depth) -> Result<Depth> {
    let mut depth = depth.aligned_to(&first.layout)?;
    if depth.gc_percent.is_empty() {
        (depth.gc_percent, depth.n_percent) = (first.gc_percent.clone(), first.n_percent.clone());
    }
    if depth.mappability_percent.is_empty() {
        depth.mappability_percent = first.mappability_percent.clone();
    }
    Ok(depth)
}

pub fn read(flags: &InputFlags, sheet: &Sheet, output: &Path) -> Result<(Cohort, Spool)> {
    let members = members(flags, output)?;
    let first = members[0].load(&flags.depth)?;
    ensure!(
        first.targets.is_empty(),
        "{}: it was made with --region; give that to the later stages",
        members[0].path.display()
    );
    let later_flags = Flags {
        reference: None,
        gc: None,
        mappability: None,
        window: Some(first.layout.window_bp),
        ..flags.depth.clone()
    };
    let options = flags.expectation.options(&first.layout)?;
    let mut stacker = Stacker::beside(output, Stack::new(first.layout.clone(), flags.probe_length))?;
    let (mut paths, mut sexes) = (HashMap::new(), Vec::new());
    let load = |index: usize| match &members[index] {
        _ if index == 0 => Ok(first.clone()),
        member => aligned(member.load(&later_flags)?, &first).in_file(member.path),
    };
    let correct = |depth: Depth| {
        // Waves are left in, for the cohort tells them from variants better than one sample can.
        let options = Options { sex: sheet.sex(&depth.sample, options.sex), waves: false, ..options.clone() };
        Builder::new(depth, options).and_then(Builder::finish)
    };
    let (threads, bar) = (rayon::current_num_threads(), progress::bar("Correcting", Some(members.len() as u64)));
    let size = (WINDOWS_A_THREAD * threads / first.layout.rows().max(1)).clamp(1, 4 * threads);
    for (start, batch) in (0..).step_by(size).zip(members.chunks(size)) {
        // A reader keeps every thread busy by itself. The correction of one sample does not.
        let depths = (start..start + batch.len()).map(load).collect::<Result<Vec<_>>>()?;
        for (Member { path, .. }, prior) in batch.iter().zip(depths.into_par_iter().map(correct).collect::<Vec<_>>()) {
            let prior = prior.in_file(path)?;
            if let Some(other) = paths.insert(prior.plan.sample.clone(), path) {
                bail!("{} and {} both hold the sample {}", other.display(), path.display(), prior.plan.sample);
            }
            sexes.push(prior.plan.karyotype.sex);
            stacker.add(&prior)?;
            bar.inc(1);
        }
    }
    drop(bar);
    if sexes.iter().any(|&sex| sex != Sex::Unknown) {
        log_sexes(&sexes);
    }
    let (mut cohort, spool) = stacker.finish(output, options.ploidy)?;
    survey::measure(&mut cohort, &spool)?;
    Ok((cohort, spool))
}
