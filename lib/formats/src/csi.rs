//! CSI indexes, which hold contigs of any length.

use std::path::Path;

use anyhow::Result;
use noodles_csi::binning_index::Indexer;
use noodles_csi::binning_index::index::reference_sequence::index::BinnedIndex;

use crate::output::{Outputs, with_suffix};

pub fn indexer() -> Indexer<BinnedIndex> {
    Indexer::new(14, 6).expect("six levels of 16 kb bins are a valid scheme")
}

/// Writes the index beside the file in `path`.
pub fn write(outputs: &mut Outputs, path: &Path, index: &noodles_csi::Index) -> Result<()> {
    outputs.write(&with_suffix(path, ".csi"), |sink| {
        let mut writer = noodles_csi::io::Writer::new(sink);
        writer.write_index(index)?;
        Ok(writer.into_inner().finish().map(drop)?)
    })
}
