//! Joins each carrier's adjacent zones into its calls.

use crate::mgvd::cluster::Clustered;
use crate::mgvd::zone::{Call, Zone};

/// Each sample's runs of zones with one copy number, along a chain of adjacent segments of which some are zones.
/// A call has the genotype of its longest zone, and is not broken by a segment in which its sample has no value.
pub fn calls<'a>(samples: usize, chain: impl Iterator<Item = (&'a Clustered, &'a Option<Zone>)>) -> Vec<Call> {
    let mut calls: Vec<Call> = Vec::new();
    // Each sample's open call, with the probes of that call's longest zone.
    let mut open: Vec<Option<(usize, usize)>> = vec![None; samples];
    for (Clustered { segment, counts, .. }, zone) in chain {
        for (sample, open) in open.iter_mut().enumerate().filter(|(sample, _)| counts[*sample] > 0) {
            let carried = zone.as_ref().map(|zone| zone.genotypes[sample]).filter(|genotype| genotype.is_carrier());
            *open = carried.map(|genotype| {
                match open.filter(|&(call, _)| calls[call].genotype.copies == genotype.copies) {
                    Some((call, longest)) => {
                        calls[call].segment.extend_to(segment);
                        if segment.rows.len() > longest {
                            calls[call].genotype = genotype;
                        }
                        (call, longest.max(segment.rows.len()))
                    }
                    None => {
                        calls.push(Call { segment: segment.clone(), sample, genotype });
                        (calls.len() - 1, segment.rows.len())
                    }
                }
            });
        }
    }
    calls
}
