//! Calls as BED and as SEG.

use std::io::Write;

use anyhow::Result;
use cnveyor_model::calls::{Call, Stretch};
use cnveyor_model::prior::Plan;

use crate::text::cell;

/// `DEL` or `DUP`.
pub fn kind(call: &Call) -> &'static str {
    if call.is_gain() { "DUP" } else { "DEL" }
}

/// The passing calls. A mosaic call's copy number is fractional.
pub fn write_bed(sink: &mut impl Write, plan: &Plan, calls: &[Call]) -> Result<()> {
    writeln!(sink, "#contig\tstart\tend\tcopy_number\ttype\tlog2_ratio\tprobability\tploidy\tpairs\tsplit_reads")?;
    for call @ Call { span, log2_ratio, probability, ploidy, pairs, split_reads, .. } in
        calls.iter().filter(|call| call.passes())
    {
        let copies = if call.is_mosaic { format!("{:.2}", call.copies) } else { call.copy_number.to_string() };
        write!(
            sink,
            "{}\t{}\t{}\t{copies}\t{}",
            cell(&plan.layout.contigs[span.contig].name),
            span.start,
            span.end,
            kind(call)
        )?;
        writeln!(sink, "\t{log2_ratio:.3}\t{probability:.3}\t{ploidy}\t{pairs}\t{split_reads}")?;
    }
    Ok(())
}

/// Positions are 1-based and inclusive, and the columns have DNAcopy's names.
pub fn write_seg(sink: &mut impl Write, plan: &Plan, stretches: &[Stretch]) -> Result<()> {
    writeln!(sink, "ID\tchrom\tloc.start\tloc.end\tnum.mark\tseg.mean")?;
    for Stretch { span, windows, log2_ratio } in stretches {
        let (sample, contig) = (cell(&plan.sample), cell(&plan.layout.contigs[span.contig].name));
        writeln!(sink, "{sample}\t{contig}\t{}\t{}\t{windows}\t{log2_ratio:.4}", span.start + 1, span.end)?;
    }
    Ok(())
}
