//! Output files, which appear under their final names together, and only when all are complete.

use std::collections::HashSet;
use std::fs::{self, File, Permissions};
use std::io::{BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::{NamedTempFile, TempPath};

use crate::input::InFile;

/// The sink that a format writes to.
pub type Sink = BufWriter<File>;

/// The outputs of one command. Dropping it before [`Outputs::commit`] leaves earlier files as they were.
pub struct Outputs {
    inputs: Vec<PathBuf>,
    staged: Vec<(TempPath, PathBuf)>,
}

impl Outputs {
    /// Checks, before any work, that `outputs` can be written and that none is an input or another output.
    pub fn plan(
        inputs: impl IntoIterator<Item = impl AsRef<Path>>,
        outputs: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<Self> {
        let plan = Self { inputs: inputs.into_iter().map(|path| path.as_ref().into()).collect(), staged: Vec::new() };
        let mut seen = HashSet::new();
        for path in outputs {
            let (_probe, target) = plan.stage(path.as_ref()).in_file(path.as_ref())?;
            ensure!(seen.insert(target), "{}: two outputs have this path", path.as_ref().display());
        }
        Ok(plan)
    }

    /// A temporary file beside the place that `path` leads to, and that place.
    fn stage(&self, path: &Path) -> Result<(NamedTempFile, PathBuf)> {
        let target = if path.exists() {
            ensure!(path.is_file(), "an output must be a regular file");
            let is_input = self.inputs.iter().any(|input| same_file::is_same_file(input, path).unwrap_or(false));
            ensure!(!is_input, "this output is also an input; choose another name");
            path.canonicalize()?
        } else {
            let absolute = std::path::absolute(path)?;
            let (folder, name) = absolute.parent().zip(absolute.file_name()).context("not a file name")?;
            fs::create_dir_all(folder)?;
            folder.canonicalize()?.join(name)
        };
        let folder = target.parent().context("not a file name")?;
        let mut builder = tempfile::Builder::new();
        let file = builder.prefix(".cnveyor-").permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
        Ok((file, target))
    }

    /// Starts one output, for a caller that streams. It must be ended with [`close`].
    pub fn create(&mut self, path: &Path) -> Result<Sink> {
        let (file, target) = self.stage(path).in_file(path)?;
        let (file, temporary) = file.into_parts();
        self.staged.push((temporary, target));
        Ok(BufWriter::with_capacity(1 << 18, file))
    }

    /// Writes one output whole.
    pub fn write<T>(&mut self, path: &Path, content: impl FnOnce(&mut Sink) -> Result<T>) -> Result<T> {
        let mut sink = self.create(path)?;
        content(&mut sink).and_then(|value| close(sink).map(|()| value)).in_file(path)
    }

    /// Gives every output its final name.
    pub fn commit(self) -> Result<()> {
        self.staged.into_iter().try_for_each(|(temporary, target)| temporary.persist(&target).in_file(&target))
    }
}

/// Ends an output. A network file system may report a full disk only when asked to sync.
pub fn close(mut sink: Sink) -> Result<()> {
    sink.flush()?;
    Ok(sink.get_ref().sync_data()?)
}

/// `prefix` followed by `suffix`, such as `.vcf.gz`.
pub fn with_suffix(prefix: &Path, suffix: &str) -> PathBuf {
    let mut name = prefix.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_command_leaves_the_earlier_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("calls.bed");
        fs::write(&path, "earlier").unwrap();
        let mut outputs = Outputs::plan([""; 0], [&path]).unwrap();
        outputs.write(&path, |sink| Ok(sink.write_all(b"later")?)).unwrap();
        drop(outputs);
        assert_eq!(fs::read_to_string(&path).unwrap(), "earlier");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
