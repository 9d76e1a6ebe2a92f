//! Puts the parts in order, and names any that are missing, repeated or foreign.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use cnveyor_formats::part::{self, Origin};
use cnveyor_formats::{depth, prior, table};
use cnveyor_model::posterior::Posterior;
use cnveyor_model::ranges::{intersection, stretches_where};
use cnveyor_model::sampler::Settings;
use cnveyor_model::shard::Shard;
use rayon::prelude::*;

struct Part<'a> {
    path: &'a Path,
    origin: Origin,
    posteriors: Vec<Posterior>,
}

fn numbered(sections: &Range<usize>) -> String {
    if sections.len() == 1 { sections.end.to_string() } else { format!("{}-{}", sections.start + 1, sections.end) }
}

/// What to run again: shards if the parts are shards of one count, and sections otherwise.
fn missing(parts: &[Part], count: usize) -> Option<String> {
    let mut is_present = vec![false; count];
    parts.iter().for_each(|part| is_present[part.origin.sections.clone()].fill(true));
    let sections: Vec<_> =
        stretches_where(0..count, |section| !is_present[section]).map(|range| numbered(&range)).collect();
    let shard_count = |part: &Part| part.origin.shard.map(|shard| shard.count);
    let shards =
        parts.first().and_then(shard_count).filter(|&n| parts.iter().all(|part| shard_count(part) == Some(n))).map(
            |n| {
                let all = (1..=n).map(|index| Shard { index, count: n });
                let absent: Vec<_> = all
                    .filter(|shard| is_present[shard.share(count)].contains(&false))
                    .map(|shard| shard.to_string())
                    .collect();
                format!(", which are in shard {}", absent.join(", "))
            },
        );
    (!sections.is_empty())
        .then(|| format!("missing: section {} of {count}{}", sections.join(", "), shards.unwrap_or_default()))
}

/// The posterior of every section, in order, and the settings that they share.
pub(super) fn gather(
    prior_path: &Path,
    prior: &prior::Reader,
    paths: &[PathBuf],
) -> Result<(Settings, Vec<Posterior>)> {
    // `S.*.parquet` also matches the files of the other stages.
    let is_neighbour = |path: &Path| {
        let kinds = [depth::KIND, prior::KIND, cnveyor_formats::calls::parquet::KIND];
        table::kind_of(path).is_ok_and(|kind| kinds.iter().any(|known| Some(known.name) == kind.as_deref()))
    };
    let (neighbours, paths): (Vec<_>, Vec<_>) = paths.par_iter().partition(|path| is_neighbour(path));
    let read =
        paths.par_iter().map(|path| part::read(path).map(|(origin, posteriors)| Part { path, origin, posteriors }));
    let (mut parts, mut problems) = (Vec::new(), Vec::new());
    for part in read.collect::<Vec<_>>() {
        match part {
            Ok(part) if part.origin.prior == prior.identity => parts.push(part),
            Ok(part) => problems.push(format!("foreign: {} was made from another prior file", part.path.display())),
            Err(error) => problems.push(format!("{error:#}")),
        }
    }
    parts.sort_by_key(|part| (part.origin.sections.start, part.origin.sections.end));
    let mut furthest: Option<&Part> = None;
    for part in parts.iter().filter(|part| !part.posteriors.is_empty()) {
        if let Some(earlier) = furthest {
            let (both, names) = (
                intersection(&earlier.origin.sections, &part.origin.sections),
                [earlier, part].map(|p| p.path.display()),
            );
            problems.extend(
                (!both.is_empty())
                    .then(|| format!("repeated: section {} is in {} and in {}", numbered(&both), names[0], names[1])),
            );
            problems.extend((earlier.origin.settings != part.origin.settings).then(|| {
                format!("foreign: {} was sampled with another seed or other limits than {}", names[1], names[0])
            }));
        }
        furthest = furthest.into_iter().chain([part]).max_by_key(|part| part.origin.sections.end);
    }
    if let Some(missing) = missing(&parts, prior.plan.sections().len()) {
        problems.push(missing);
        problems.extend(
            neighbours
                .iter()
                .map(|path| format!("{} is not a part file, which `sample-section` makes", path.display())),
        );
    }
    ensure!(
        problems.is_empty(),
        "{}: the parts do not make up this prior\n  {}",
        prior_path.display(),
        problems.join("\n  ")
    );
    let settings = furthest.map(|part| part.origin.settings.clone()).unwrap_or_default();
    Ok((settings, parts.into_iter().flat_map(|part| part.posteriors).collect()))
}
