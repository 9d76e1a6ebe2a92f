//! The contigs and read groups of a header. Lines that are not needed are not judged.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::{Context, Result, bail, ensure};
use cnveyor_model::genome::{Contig, listed};
use cnveyor_model::limits;

struct ReadGroup {
    id: String,
    sample: Option<String>,
    library: String,
}

pub struct Header {
    pub contigs: Vec<Contig>,
    groups: Vec<ReadGroup>,
}

fn lines<'a>(text: &'a str, kind: &'a str) -> impl Iterator<Item = &'a str> {
    text.trim_end_matches('\0').lines().filter(move |line| line.starts_with(kind))
}

fn field<'a>(line: &'a str, tag: &str) -> Option<&'a str> {
    line.split('\t').find_map(|field| field.strip_prefix(tag))
}

impl Header {
    /// `contigs` are the binary list of a BAM file. Without it, they come from the text.
    pub(super) fn new(text: &[u8], contigs: Option<Vec<Contig>>) -> Result<Self> {
        let text = String::from_utf8_lossy(text);
        let contig = |line: &str| {
            let (name, length) =
                field(line, "SN:").zip(field(line, "LN:").and_then(|length| length.parse::<u64>().ok()))?;
            Some(Contig { name: name.into(), length: length.min(u32::MAX.into()) as u32 })
        };
        let from_text = || {
            lines(&text, "@SQ\t")
                .map(|line| contig(line).with_context(|| format!("no name or length in {line:?}")))
                .collect()
        };
        let contigs: Vec<_> = contigs.map_or_else(from_text, Ok)?;
        let mut names = HashSet::new();
        for Contig { name, length } in &contigs {
            ensure!(*length <= limits::CONTIG_BP, "{name} is over the limit of {} bases", limits::CONTIG_BP);
            ensure!(names.insert(name), "the header lists {name} twice");
        }
        let group = |line: &str| {
            let (sample, library) = (field(line, "SM:").map(Into::into), field(line, "LB:").unwrap_or_default().into());
            Some(ReadGroup { id: field(line, "ID:")?.into(), sample, library })
        };
        Ok(Self { groups: lines(&text, "@RG\t").filter_map(group).collect(), contigs })
    }

    /// The sample to count, if the header names any, and its read groups.
    /// `libraries` numbers the libraries across all the files of a sample.
    pub fn choose(&self, wanted: Option<&str>, libraries: &mut Vec<String>) -> Result<(Option<String>, Groups)> {
        let samples: BTreeSet<_> = self.groups.iter().filter_map(|group| group.sample.as_deref()).collect();
        let sample = match wanted {
            Some(wanted) if !samples.contains(wanted) => {
                bail!("no sample is called {wanted}; the header has {}", listed(samples))
            }
            None if samples.len() > 1 => {
                bail!("it holds several samples ({}); choose one with --sample", listed(samples))
            }
            _ => wanted.or(samples.first().copied()),
        };
        let mut number = |name: &str| {
            let index = libraries.iter().position(|known| known == name).unwrap_or_else(|| {
                libraries.push(name.into());
                libraries.len() - 1
            });
            index.min(u8::MAX.into()) as u8
        };
        let chosen = self.groups.iter().filter(|group| samples.len() < 2 || group.sample.as_deref() == sample);
        let mut by_id: HashMap<_, _> =
            chosen.map(|group| (group.id.clone().into_bytes(), number(&group.library))).collect();
        let otherwise = (samples.len() < 2).then(|| by_id.values().copied().min().unwrap_or_else(|| number("")));
        by_id.retain(|_, library| Some(*library) != otherwise);
        Ok((sample.map(Into::into), Groups { by_id, otherwise }))
    }
}

/// The library of each read group that is counted.
pub struct Groups {
    by_id: HashMap<Vec<u8>, u8>,
    /// For any other read. `None` leaves it out.
    otherwise: Option<u8>,
}

impl Groups {
    /// Whether the reads differ by their group.
    #[inline]
    pub(super) fn matter(&self) -> bool {
        !self.by_id.is_empty()
    }

    #[inline]
    pub(super) fn library<'r>(&self, group: impl FnOnce() -> Option<&'r [u8]>) -> Option<u8> {
        if self.matter() {
            group().and_then(|id| self.by_id.get(id).copied()).or(self.otherwise)
        } else {
            self.otherwise
        }
    }
}
