//! A cohort of sequenced samples, each corrected as `prior` would correct it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use cnveyor_formats::cohort::spool::Spool;
use cnveyor_formats::cohort::stack::Stacker;
use cnveyor_formats::depth_table;
use cnveyor_formats::input::{InFile, Input, Kind};
use cnveyor_model::depth::Depth;
use cnveyor_model::karyotype::Sex;
use cnveyor_model::mgvd::cohort::{Cohort, check_count};
use cnveyor_model::mgvd::sequenced::Stack;
use cnveyor_model::mgvd::survey;
use cnveyor_model::prior::{Builder, Options};

use super::{InputFlags, Sheet, log_sexes};
use crate::depth::{self, Flags, Scope};
use crate::progress;

/// A sample's file, and its column if that is a table of several.
type Member<'a> = (&'a PathBuf, Option<String>);

fn members(flags: &InputFlags) -> Result<Vec<Member<'_>>> {
    let mut members = Vec::new();
    for path in &flags.inputs {
        // A pipe can be read only once.
        let input = path.is_file().then(|| Input::open(path)).transpose()?.filter(|input| input.kind() == Kind::Text);
        let mut columns = input.map(depth_table::samples).transpose()?.unwrap_or_default();
        if columns.is_empty() {
            members.push((path, None));
        }
        columns.retain(|column| flags.columns.admits(column));
        members.extend(columns.into_iter().map(|column| (path, Some(column))));
    }
    check_count(
        &members.iter().map(|(path, column)| column.clone().unwrap_or(path.display().to_string())).collect::<Vec<_>>(),
    )?;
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
    let members = members(flags)?;
    let load = |(path, column): &Member, flags: &Flags| {
        let scope = Scope { no_junctions: true, ..Default::default() };
        depth::load(std::slice::from_ref(path), &Flags { sample: column.clone(), ..flags.clone() }, &scope, false)
    };
    let first = load(&members[0], &flags.depth)?;
    ensure!(
        first.targets.is_empty(),
        "{}: it was made with --region; give that to the later stages",
        members[0].0.display()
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
    for (index, member) in progress::bar("Correcting", Some(members.len() as u64)).wrap_iter(members.iter().enumerate())
    {
        let path = member.0;
        let depth =
            if index == 0 { first.clone() } else { aligned(load(member, &later_flags)?, &first).in_file(path)? };
        if let Some(other) = paths.insert(depth.sample.clone(), path) {
            bail!("{} and {} both hold the sample {}", other.display(), path.display(), depth.sample);
        }
        // Waves are left in, for the cohort tells them from variants better than one sample can.
        let options = Options { sex: sheet.sex(&depth.sample, options.sex), waves: false, ..options.clone() };
        let prior = Builder::new(depth, options).and_then(Builder::finish).in_file(path)?;
        sexes.push(prior.plan.karyotype.sex);
        stacker.add(&prior)?;
    }
    if sexes.iter().any(|&sex| sex != Sex::Unknown) {
        log_sexes(&sexes);
    }
    let (mut cohort, spool) = stacker.finish(output, options.ploidy)?;
    survey::measure(&mut cohort, &spool)?;
    Ok((cohort, spool))
}
