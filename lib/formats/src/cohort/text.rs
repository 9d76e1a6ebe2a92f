//! A cohort's results as tab-separated text.

use std::cmp::Ordering::{Greater, Less};
use std::io::Write;

use anyhow::Result;
use cnveyor_model::genome::Span;
use cnveyor_model::mgvd::cohort::Cohort;
use cnveyor_model::mgvd::zone::{Call, Genotype, Zone};

use crate::text::cell;

/// The name of the zone at `index`, the same in every output.
pub fn zone_id(index: usize) -> String {
    format!("zone{}", index + 1)
}

fn write_span(sink: &mut impl Write, cohort: &Cohort, span: &Span) -> Result<()> {
    Ok(write!(sink, "{}\t{}\t{}", cell(&cohort.contigs[span.contig].name), span.start, span.end)?)
}

pub fn write_zones(sink: &mut impl Write, cohort: &Cohort, zones: &[Zone]) -> Result<()> {
    writeln!(sink, "#contig\tstart\tend\tcopy_number\tzone\tfrequency\tlosses\tgains\tprobes\tscore")?;
    for (index, zone) in zones.iter().enumerate() {
        write_span(sink, cohort, &zone.segment.span)?;
        write!(sink, "\t{}\t{}\t{:.4}", zone.commonest_copies(), zone_id(index), zone.frequency())?;
        writeln!(
            sink,
            "\t{}\t{}\t{}\t{:.2}",
            zone.count(Less),
            zone.count(Greater),
            zone.segment.rows.len(),
            zone.score
        )?;
    }
    Ok(())
}

pub fn write_carriers(sink: &mut impl Write, cohort: &Cohort, calls: &[Call]) -> Result<()> {
    writeln!(sink, "#contig\tstart\tend\tcopy_number\tsample\tconfidence\tlog2_ratio\tstandard_error\tploidy\tprobes")?;
    for Call { segment, sample, genotype } in calls {
        let Genotype { level, standard_error, ploidy, copies, confidence, .. } = genotype;
        write_span(sink, cohort, &segment.span)?;
        write!(sink, "\t{}\t{}\t{confidence:.4}", copies.unwrap_or_default(), cell(&cohort.samples[*sample]))?;
        writeln!(sink, "\t{level:.3}\t{standard_error:.3}\t{ploidy}\t{}", segment.rows.len())?;
    }
    Ok(())
}

/// A row for each zone, and a column of copy numbers for each sample.
pub fn write_copies(sink: &mut impl Write, cohort: &Cohort, zones: &[Zone]) -> Result<()> {
    write!(sink, "contig\tstart\tend\tzone")?;
    cohort.samples.iter().try_for_each(|sample| write!(sink, "\t{}", cell(sample)))?;
    writeln!(sink)?;
    for (index, zone) in zones.iter().enumerate() {
        write_span(sink, cohort, &zone.segment.span)?;
        write!(sink, "\t{}", zone_id(index))?;
        for genotype in &zone.genotypes {
            match genotype.copies {
                Some(copies) => write!(sink, "\t{copies}")?,
                None => write!(sink, "\tNA")?,
            }
        }
        writeln!(sink)?;
    }
    Ok(())
}
