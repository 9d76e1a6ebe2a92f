//! Unnamed temporary files.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bytemuck::Pod;

/// A temporary array of values, which threads read and write at once.
pub struct Scratch {
    file: File,
    folder: PathBuf,
}

impl Scratch {
    /// It lies beside `output`, since `/tmp` on a cluster is often small or in memory.
    pub fn beside(output: &Path) -> Result<Self> {
        let folder = std::path::absolute(output)?.parent().context("the output is not a file name")?.to_owned();
        Ok(Self { file: tempfile::tempfile_in(&folder).with_context(|| describe(&folder))?, folder })
    }

    pub fn write<T: Pod>(&self, index: usize, values: &[T]) -> Result<()> {
        let written = self.file.write_all_at(bytemuck::cast_slice(values), (index * size_of::<T>()) as u64);
        written.with_context(|| describe(&self.folder))
    }

    pub fn read<T: Pod>(&self, index: usize, values: &mut [T]) -> Result<()> {
        let read = self.file.read_exact_at(bytemuck::cast_slice_mut(values), (index * size_of::<T>()) as u64);
        read.with_context(|| describe(&self.folder))
    }
}

fn describe(folder: &Path) -> String {
    format!("a temporary file in {}", folder.display())
}
