//! Writes copy number as a bedGraph track.

use std::io::Write;

use anyhow::Result;
use cnveyor_model::genome::{Contig, Span};

use crate::text::cell;

/// Writes bins with their copy number in hundredths, under a line that sets up IGV's view around `ploidy`.
pub fn write(
    sink: &mut impl Write,
    sample: &str,
    ploidy: u8,
    contigs: &[Contig],
    bins: impl Iterator<Item = (Span, u32)>,
) -> Result<()> {
    // A track line has no escapes, and browsers show a track's name as HTML.
    let name = sample.replace(|c: char| c.is_control() || "\"'<>&=\\".contains(c), "_");
    let top = 3 * u32::from(ploidy);
    writeln!(
        sink,
        "track type=bedGraph name=\"{name} copy number\" graphType=points viewLimits=0:{top} autoScale=off \
         yLineMark={ploidy} yLineOnOff=on color=70,70,70"
    )?;
    for (Span { contig, start, end }, value) in bins {
        writeln!(sink, "{}\t{start}\t{end}\t{}.{:02}", cell(&contigs[contig].name), value / 100, value % 100)?;
    }
    Ok(())
}
