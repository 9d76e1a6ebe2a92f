//! `cnveyor sheet`: the first step of every workflow.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use cnveyor_formats::input::InFile;
use cnveyor_formats::output::Outputs;
use cnveyor_formats::sheet;
use cnveyor_formats::text::Text;

/// Check a sample sheet, and write the clean one that the workflows read
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cnveyor sheet samples.csv -o samples.clean.tsv")]
pub struct Args {
    /// Table with the columns sample and input, and optionally control and sex. Paths start from its folder
    sheet: PathBuf,
    /// The clean sheet: tab-separated, with one row for each file to read
    #[arg(long, short, value_name = "TSV")]
    output: PathBuf,
    /// Leave paths as written and do not look for the files, for an engine that finds or makes them
    #[arg(long)]
    keep_paths: bool,
}

/// The absolute path of an input, which must exist. Links are kept, because an index lies beside the link.
fn find(folder: &Path, written: &Path) -> Result<PathBuf> {
    let path = std::path::absolute(folder.join(written))?;
    ensure!(path.metadata().in_file(&path)?.is_file(), "{}: not a regular file", path.display());
    Ok(path)
}

pub fn run(args: Args) -> Result<()> {
    let folder = args.sheet.parent().unwrap_or(Path::new(""));
    let locate = |written: &Path| if args.keep_paths { Ok(written.into()) } else { find(folder, written) };
    let sheet::Sheet { entries, ignored } = sheet::read(Text::open(&args.sheet)?, locate)?;
    if !ignored.is_empty() {
        log::warn!("{}: ignoring the columns {ignored:?}", args.sheet.display());
    }
    let mut readers = HashMap::new();
    for entry in &entries {
        if let Some(first) = readers.insert(&entry.input, &entry.sample) {
            log::warn!("{}: {first} and {} have the same input", args.sheet.display(), entry.sample);
        }
    }
    let mut outputs = Outputs::plan(readers.into_keys().chain([&args.sheet]), [&args.output])?;
    outputs.write(&args.output, |sink| sheet::write(sink, &entries))?;
    outputs.commit()?;
    let samples = entries.iter().filter(|entry| entry.called).count();
    let pairs = entries.iter().filter(|entry| entry.control.is_some()).count();
    log::info!("samples: {samples}, of which {pairs} with a control");
    Ok(())
}
