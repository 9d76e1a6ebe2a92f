//! The prior table: one row a window, with the plan as its description.

use std::io::Write;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use cnveyor_model::prior::{Mask, Plan, Prior, Tracks};
use serde::{Deserialize, Serialize};

use crate::depth::{optional, read_optional};
use crate::input::InFile;
use crate::junctions;
use crate::table::{self, Column, Kind, Table, digest, window_columns};

pub const KIND: Kind = Kind { name: "prior", made_by: "prior" };

#[derive(Serialize, Deserialize)]
struct Description<P> {
    /// See [`identity`].
    identity: String,
    /// The identities of the sample, its control and its panel.
    inputs: Vec<String>,
    plan: P,
}

/// A hash of all that the later stages depend on. Parts and calls name their prior by it.
pub fn identity(Prior { plan, tracks, .. }: &Prior) -> Result<String> {
    let columns = [&tracks.observed, &tracks.expected, &tracks.control_observed, &tracks.control_expected]
        .map(|values| digest(values));
    let texts = [serde_json::to_string(plan)?, serde_json::to_string(&tracks.junctions)?];
    Ok(table::identity(columns.iter().chain(&texts).map(String::as_str)))
}

pub fn write(sink: impl Write + Send, prior: &Prior, inputs: Vec<String>) -> Result<()> {
    let Prior { plan, tracks, mask, gc_percent } = prior;
    let block = |rows: Range<usize>| {
        let mut ploidy = vec![0; rows.len()];
        for domain in plan.domains_over(&rows) {
            ploidy[domain.rows.start.saturating_sub(rows.start)..domain.rows.end.min(rows.end) - rows.start]
                .fill(domain.ploidy);
        }
        let signal = [
            optional("observed", &tracks.observed, &rows),
            optional("expected", &tracks.expected, &rows),
            optional("control_observed", &tracks.control_observed, &rows),
            optional("control_expected", &tracks.control_expected, &rows),
            Some(Column::new("mask", mask[rows.clone()].iter().map(|&mask| mask as u8))),
            Some(Column::new("ploidy", ploidy)),
            optional("gc_percent", gc_percent, &rows),
        ];
        let places = window_columns(&plan.layout, &rows).into_iter();
        places
            .chain(signal.into_iter().flatten())
            .chain(junctions::columns(&tracks.junctions, &plan.layout, &rows))
            .collect()
    };
    table::write(sink, KIND, &Description { identity: identity(prior)?, inputs, plan }, plan.layout.rows(), block)
}

/// An open prior file, of which only the plan has been read.
pub struct Reader {
    pub plan: Plan,
    pub identity: String,
    table: Table,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self> {
        let (table, Description { identity, plan, .. }) = Table::open(path, KIND)?;
        Ok(Self { plan, identity, table })
    }

    pub fn tracks(&self, rows: Range<usize>) -> Result<Tracks> {
        let column = |name| read_optional(&self.table, name, &rows);
        Ok(Tracks {
            first_row: rows.start,
            observed: column("observed")?,
            expected: column("expected")?,
            control_observed: column("control_observed")?,
            control_expected: column("control_expected")?,
            junctions: junctions::read(&self.table, &self.plan.layout, &rows)?,
        })
    }

    /// Everything in the file.
    pub fn into_prior(self) -> Result<Prior> {
        let rows = 0..self.plan.layout.rows();
        let mask: Option<_> = self
            .table
            .column::<u8>("mask")?
            .into_iter()
            .map(|code| Mask::ALL.get(usize::from(code)).copied())
            .collect();
        Ok(Prior {
            mask: mask.context("a mask is not known").in_file(&self.table.path)?,
            gc_percent: read_optional(&self.table, "gc_percent", &rows)?,
            tracks: self.tracks(rows)?,
            plan: self.plan,
        })
    }
}
