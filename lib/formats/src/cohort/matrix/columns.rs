//! Tells from a matrix's header which columns place a probe and which are samples.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};
use cnveyor_model::genome::listed;

const CONTIG_NAMES: &str = "chrom chr chromosome contig seqnames seqname seqid chrname chromosomename scaffold";
const START_NAMES: &str = "start chromstart chrstart startpos startposition begin locstart probestart from";
const END_NAMES: &str = "end stop chromend chrend endpos endposition locend probeend to";
const POSITION_NAMES: &str = "pos position maploc mapinfo location coordinate physicalposition chrpos genomicposition";
/// Columns that may hold numbers, and are never samples. A nameless one is the index that R and pandas write.
const ANNOTATION_NAMES: &str = "id name probe probeid probename featurenum marker snp clone bac target gene index \
    indexlevel0 unnamed0 row ord order strand width length size gc gccontent pctgc percentgc mappability weight";

/// The unit of a matrix's positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Bases,
    Kilobases,
    Megabases,
}

impl Unit {
    pub const NAMES: [(&str, Self); 3] = [("bp", Self::Bases), ("kb", Self::Kilobases), ("mb", Self::Megabases)];

    pub(super) fn bases(self) -> f64 {
        match self {
            Self::Bases => 1.0,
            Self::Kilobases => 1e3,
            Self::Megabases => 1e6,
        }
    }
}

/// What the user says of the columns. Whatever is left out is told from the header.
#[derive(Clone, Debug, Default)]
pub struct Naming {
    pub contig: Option<String>,
    pub start: Option<String>,
    pub end: Option<String>,
    pub position: Option<String>,
    pub unit: Option<Unit>,
    pub samples: Vec<String>,
    pub ignored: Vec<String>,
}

/// What a column's first values look like.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    Ratios,
    /// Whole numbers, none of them negative.
    Counts,
    Text,
}

/// The columns that place a probe.
#[derive(Clone, Copy)]
pub(super) struct Placing {
    pub contig: usize,
    pub start: usize,
    pub end: Option<usize>,
    /// Whether `start` is a lone position, which counts from 1.
    pub is_position: bool,
    pub unit: Unit,
}

/// A name's letters and digits in lower case, and the unit with which it ends: `Pos (kb)` is `pos`, in kilobases.
fn key(name: &str) -> (String, Option<Unit>) {
    let key: String = name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();

    match Unit::NAMES.into_iter().find_map(|(suffix, unit)| Some((key.strip_suffix(suffix)?, unit))) {
        Some(("", unit)) => ("pos".into(), Some(unit)),
        Some((stem, unit)) => (stem.into(), Some(unit)),
        None => (key, None),
    }
}

fn is_among(name: &str, usual: &str) -> bool {
    let (key, _) = key(name);
    usual.split(' ').any(|usual| usual == key)
}

fn is_named(name: &str, given: &str) -> bool {
    name.trim_start_matches('#').eq_ignore_ascii_case(given.trim_start_matches('#'))
}

impl Naming {
    /// Whether a row of a text file is its header, not a title.
    pub(super) fn is_header(&self, names: &[String]) -> bool {
        let has = |given: &Option<String>, usual| {
            names.iter().any(|name| given.as_ref().map_or_else(|| is_among(name, usual), |given| is_named(name, given)))
        };
        has(&self.contig, CONTIG_NAMES) && (has(&self.start, START_NAMES) || has(&self.position, POSITION_NAMES))
    }

    pub(super) fn placing(&self, names: &[String]) -> Result<Placing> {
        let find = |given: &Option<String>, usual, role: &str| {
            let fits = |name: &String| match given {
                Some(given) => is_named(name, given),
                None => is_among(name, usual) && !self.ignored.contains(name) && !self.samples.contains(name),
            };
            let found: Vec<_> = (0..names.len()).filter(|&column| fits(&names[column])).collect();
            let candidates = listed(found.iter().map(|&column| &names[column]));
            ensure!(found.len() < 2, "the {role} is ambiguous: it may be {candidates}; name one with --{role}-column");
            if let Some(given) = given {
                ensure!(!found.is_empty(), "--{role}-column {given}: the columns are {}", listed(names));
            }
            Ok(found.first().copied())
        };
        let unknown =
            |role, flags| format!("no column is known as the {role}, among {}; name it with {flags}", listed(names));
        let contig =
            find(&self.contig, CONTIG_NAMES, "contig")?.with_context(|| unknown("contig", "--contig-column"))?;
        let (start, end, is_position) = match self.position.is_none().then(|| find(&self.start, START_NAMES, "start")) {
            Some(Ok(None)) | None => {
                let flags = "--position-column, or --start-column and --end-column";
                (
                    find(&self.position, POSITION_NAMES, "position")?.with_context(|| unknown("position", flags))?,
                    None,
                    true,
                )
            }
            Some(start) => (start?.unwrap_or_default(), find(&self.end, END_NAMES, "end")?, false),
        };
        Ok(Placing { contig, start, end, is_position, unit: self.unit.or(key(&names[start]).1).unwrap_or(Unit::Bases) })
    }

    /// The samples' columns, in the file's order.
    pub(super) fn sample_columns(
        &self,
        names: &[String],
        contents: &[Content],
        placing: &Placing,
    ) -> Result<Vec<usize>> {
        let present: HashSet<_> = names.iter().collect();
        if let Some(absent) = self.samples.iter().chain(&self.ignored).find(|name| !present.contains(name)) {
            bail!("no column is named {absent}; the columns are {}", listed(names));
        }
        let is_place = |column| [Some(placing.contig), Some(placing.start), placing.end].contains(&Some(column));
        let others = (0..names.len()).filter(|&column| !is_place(column) && !self.ignored.contains(&names[column]));
        if !self.samples.is_empty() {
            let wanted: HashSet<_> = self.samples.iter().collect();
            return Ok(others.filter(|&column| wanted.contains(&names[column])).collect());
        }
        let is_sample = |&column: &usize| {
            let usual = [CONTIG_NAMES, START_NAMES, END_NAMES, POSITION_NAMES, ANNOTATION_NAMES];
            let name = &names[column];
            contents[column] != Content::Text && !name.is_empty() && !usual.iter().any(|usual| is_among(name, usual))
        };
        let (samples, annotations): (Vec<_>, Vec<_>) = others.partition(is_sample);
        let doubtful = samples.iter().filter(|&&column| contents[column] == Content::Counts);
        let doubtful: Vec<_> = doubtful.map(|&column| &names[column]).collect();
        ensure!(
            doubtful.is_empty(),
            "it is ambiguous whether {} are samples, for they hold whole numbers and not log2 ratios; \
             name such columns in --ignore-columns, or the samples in --samples, or give --values if these are depths",
            listed(doubtful)
        );
        let nameless = |column: usize| names[column].is_empty() && contents[column] == Content::Ratios;
        if let Some(column) = annotations.iter().find(|&&column| nameless(column)) {
            bail!("column {} holds ratios, and has no name in the header", column + 1);
        }
        let named: Vec<_> = annotations.iter().map(|&column| &names[column]).filter(|name| !name.is_empty()).collect();
        if !named.is_empty() {
            log::info!(
                "Not taken as samples: {}",
                named.iter().map(|name| name.as_str()).collect::<Vec<_>>().join(", ")
            );
        }
        Ok(samples)
    }
}
