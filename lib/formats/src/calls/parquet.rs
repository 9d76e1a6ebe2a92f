//! The calls table: one row a call, filtered ones too.

use std::io::Write;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use cnveyor_model::calls::{Call, Calls, Convergence, Filter, TrackStep};
use cnveyor_model::genome::{Contig, Names, Span};
use cnveyor_model::prior::{self, Plan};
use cnveyor_model::sampler;
use serde::{Deserialize, Serialize};

use crate::input::InFile;
use crate::table::{self, Column, Kind, Table};

pub const KIND: Kind = Kind { name: "calls", made_by: "merge-sections" };

/// How the calls were made from their prior.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Provenance {
    /// The prior's identity.
    pub prior: String,
    pub sampler: sampler::Settings,
    pub min_probability: f64,
}

#[derive(Serialize, Deserialize)]
struct Description {
    sample: String,
    settings: prior::Settings,
    provenance: Provenance,
    contigs: Vec<Contig>,
    convergence: Convergence,
    track: Vec<TrackStep>,
}

/// Lists once the columns that are plain fields of a call.
macro_rules! plain_columns {
    ($($name:literal: $($field:tt).+),* $(,)?) => {
        fn plain_columns(calls: &[Call]) -> Vec<Column> {
            vec![$(Column::new($name, calls.iter().map(|call| call.$($field).+))),*]
        }

        fn read_plain_columns(table: &Table, calls: &mut [Call]) -> Result<()> {
            $(calls.iter_mut().zip(table.column($name)?).for_each(|(call, value)| call.$($field).+ = value);)*
            Ok(())
        }
    };
}

plain_columns! {
    "start": span.start,
    "end": span.end,
    "copy_number": copy_number,
    "ploidy": ploidy,
    "copies": copies,
    "log2_ratio": log2_ratio,
    "probability": probability,
    "copy_number_probability": copy_number_probability,
    "bayes_factor": bayes_factor,
    "start_low": start_interval.0,
    "start_high": start_interval.1,
    "end_low": end_interval.0,
    "end_high": end_interval.1,
    "windows": windows,
    "pairs": pairs,
    "split_reads": split_reads,
    "precise": is_precise,
    "mosaic": is_mosaic,
    "converged": converged,
}

pub fn write(sink: impl Write + Send, plan: &Plan, provenance: &Provenance, calls: &Calls) -> Result<()> {
    let block = |rows: Range<usize>| {
        let calls = &calls.calls[rows];
        let mut columns =
            vec![Column::new("contig", calls.iter().map(|call| plan.layout.contigs[call.span.contig].name.clone()))];
        columns.extend(plain_columns(calls));
        columns.push(Column::new("type", calls.iter().map(|call| super::text::kind(call).to_owned())));
        columns.push(Column::new("filter", calls.iter().map(|call| call.filter.name().to_owned())));
        columns
    };
    let description = Description {
        sample: plan.sample.clone(),
        settings: plan.settings.clone(),
        provenance: provenance.clone(),
        contigs: plan.layout.contigs.clone(),
        convergence: calls.convergence.clone(),
        track: calls.track.clone(),
    };
    table::write(sink, KIND, &description, calls.calls.len(), block)
}

pub fn read(path: &Path) -> Result<(Provenance, Calls)> {
    let (table, Description { provenance, contigs, convergence, track, .. }) = Table::open(path, KIND)?;
    let names = Names::new(&contigs);
    let call = |(contig, filter): (String, String)| {
        let span = Span { contig: names.get(&contig)?, ..Default::default() };
        Some(Call { span, filter: Filter::ALL.into_iter().find(|known| known.name() == filter)?, ..Default::default() })
    };
    let calls: Option<Vec<_>> = table.column("contig")?.into_iter().zip(table.column("filter")?).map(call).collect();
    let mut calls = calls.context("a contig or a filter is not known").in_file(path)?;
    read_plain_columns(&table, &mut calls)?;
    Ok((provenance, Calls { calls, track, convergence }))
}
