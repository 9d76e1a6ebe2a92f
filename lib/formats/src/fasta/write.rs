//! Writes a simulated reference.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use cnveyor_model::genome::Contig;

use crate::output::{Outputs, with_suffix};

/// Writes `path` and its `.fai`.
pub fn write(
    outputs: &mut Outputs,
    path: &Path,
    contigs: &[Contig],
    sequence: impl Fn(&Contig) -> Vec<u8>,
) -> Result<()> {
    const LINE_BASES: usize = 60;
    let (mut index, mut offset) = (String::new(), 0);
    outputs.write(path, |sink| {
        for contig @ Contig { name, length } in contigs {
            writeln!(sink, ">{name}")?;
            offset += name.len() + 2;
            index += &format!("{name}\t{length}\t{offset}\t{LINE_BASES}\t{}\n", LINE_BASES + 1);
            for line in sequence(contig).chunks(LINE_BASES) {
                sink.write_all(line)?;
                sink.write_all(b"\n")?;
                offset += line.len() + 1;
            }
        }
        Ok(())
    })?;
    outputs.write(&with_suffix(path, ".fai"), |sink| Ok(sink.write_all(index.as_bytes())?))
}
