//! The part table: the posteriors of some sections, one row for each life of a segment.

use std::io::Write;
use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use cnveyor_model::layout::Layout;
use cnveyor_model::posterior::{Diagnostics, Life, Posterior};
use cnveyor_model::sampler::Settings;
use cnveyor_model::shard::Shard;
use serde::{Deserialize, Serialize};

use crate::table::{self, Column, Kind, Table};

pub const KIND: Kind = Kind { name: "part", made_by: "sample-section" };

/// Which job made a part.
#[derive(Clone, Serialize, Deserialize)]
pub struct Origin {
    /// The prior's identity.
    pub prior: String,
    pub settings: Settings,
    pub shard: Option<Shard>,
    /// Indices of the plan's sections.
    pub sections: Range<usize>,
}

#[derive(Serialize, Deserialize)]
struct Description {
    origin: Origin,
    diagnostics: Vec<Diagnostics>,
}

const NUMBERS: [&str; 6] = ["section", "first_window", "windows", "state", "first_draw", "draws"];

pub fn write(sink: impl Write + Send, origin: Origin, layout: &Layout, posteriors: &[Posterior]) -> Result<()> {
    let lives: Vec<_> = origin
        .sections
        .clone()
        .zip(posteriors)
        .flat_map(|(section, p)| p.lives.iter().map(move |life| (section, life)))
        .collect();
    let block = |rows: Range<usize>| {
        let spans: Vec<_> = lives[rows.clone()].iter().map(|(_, life)| layout.span(&life.rows)).collect();
        let contigs = spans
            .chunk_by(|a, b| a.contig == b.contig)
            .map(|run| (layout.contigs[run[0].contig].name.as_str(), run.len()));
        let numbers = |(section, life): &(usize, &Life)| {
            [section + 1, life.rows.start, life.rows.len(), life.state, life.draws.start, life.draws.len()]
        };
        let column = |(field, name): (usize, &&str)| {
            Column::new(name, lives[rows.clone()].iter().map(|life| numbers(life)[field] as u32))
        };
        let places = [
            Column::labels("contig", contigs),
            Column::new("start", spans.iter().map(|s| s.start)),
            Column::new("end", spans.iter().map(|s| s.end)),
        ];
        places.into_iter().chain(NUMBERS.iter().enumerate().map(column)).collect()
    };
    let description =
        Description { origin, diagnostics: posteriors.iter().map(|posterior| posterior.diagnostics).collect() };
    table::write(sink, KIND, &description, lives.len(), block)
}

pub fn read(path: &Path) -> Result<(Origin, Vec<Posterior>)> {
    let (table, Description { origin, diagnostics }) = Table::open(path, KIND)?;
    let mut posteriors: Vec<_> =
        diagnostics.into_iter().map(|diagnostics| Posterior { lives: Vec::new(), diagnostics }).collect();
    for (index, rows) in table.block_rows().iter().enumerate() {
        let block = table.block(index, &NUMBERS)?;
        let columns = NUMBERS.iter().map(|name| block.get::<u32>(name)).collect::<Result<Vec<_>>>()?;
        for numbers in (0..rows.len()).map(|row| std::array::from_fn(|field| columns[field][row] as usize)) {
            let [section, first_window, windows, state, first_draw, draws] = numbers;
            let life =
                Life { rows: first_window..first_window + windows, state, draws: first_draw..first_draw + draws };
            posteriors[section - 1 - origin.sections.start].lives.push(life);
        }
    }
    Ok((origin, posteriors))
}
