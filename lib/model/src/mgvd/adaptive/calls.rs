//! Joins each carrier's adjacent zones into its calls.

use crate::mgvd::cohort::Cohort;
use crate::mgvd::zone::{Call, Zone};

/// Each sample's runs of adjacent zones with one copy number. A call has the genotype of its longest zone.
pub fn calls(cohort: &Cohort, zones: &[Zone], min_probes: usize) -> Vec<Call> {
    let mut calls: Vec<Call> = Vec::new();
    // Each sample's last call, with the probes of that call's longest zone.
    let mut open: Vec<Option<(usize, usize)>> = vec![None; cohort.samples.len()];
    for Zone { segment, genotypes, .. } in zones {
        let starts_run = cohort.run_at(segment.rows.start).rows.start == segment.rows.start;
        for (sample, (open, &genotype)) in open.iter_mut().zip(genotypes).enumerate() {
            let reaching = open.filter(|&(call, _)| !starts_run && calls[call].segment.rows.end == segment.rows.start);
            // A zone in which the sample has no value does not break its call.
            match reaching
                .filter(|&(call, _)| genotype.copies.is_none() || genotype.copies == calls[call].genotype.copies)
            {
                Some((call, longest)) => {
                    calls[call].segment.extend_to(segment);
                    if genotype.is_carrier() && segment.rows.len() > longest {
                        (calls[call].genotype, *open) = (genotype, Some((call, segment.rows.len())));
                    }
                }
                None if genotype.is_carrier() => {
                    *open = Some((calls.len(), segment.rows.len()));
                    calls.push(Call { segment: segment.clone(), sample, genotype });
                }
                None => {}
            }
        }
    }
    calls.retain(|call| call.segment.rows.len() >= min_probes);
    calls
}
