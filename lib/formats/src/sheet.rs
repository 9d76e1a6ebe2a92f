//! Sample sheets: the one that a user writes, and the clean one that the workflows read.
//!
//! Names become file names, and names and paths pass through workflow engines that build shell commands, so whatever
//! an engine might expand is refused here, once.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use cnveyor_model::karyotype::Sex;
use cnveyor_model::limits::SAMPLES;

use crate::input::InFile;
use crate::text::{Row, Text, is_missing};

const COLUMNS: [&str; 4] = ["sample", "input", "control", "sex"];
/// Leaves room for the longest suffix within a file name's 255 bytes.
const NAME_BYTES: usize = 200;
/// Nextflow and Snakemake expand these in a path, even when a workflow quotes it.
const EXPANDED: &str = "$`\"\\*?[]{}";

/// One file to read depth from.
#[derive(Debug, PartialEq, Eq)]
pub struct Entry {
    pub sample: String,
    pub input: PathBuf,
    /// The name of another entry.
    pub control: Option<String>,
    pub sex: Option<Sex>,
    /// False for a file that is only some sample's control.
    pub called: bool,
    pub line: usize,
}

/// A checked sample sheet.
pub struct Sheet {
    pub entries: Vec<Entry>,
    /// The headings of the columns that were not read.
    pub ignored: Vec<String>,
}

/// Where each of [`COLUMNS`] is.
struct Header {
    positions: [Option<usize>; 4],
    width: usize,
    ignored: Vec<String>,
}

impl Header {
    /// `None` for a title or a note above the header.
    fn of(row: &Row) -> Result<Option<Self>> {
        let heading = |field| String::from_utf8_lossy(field).trim_start_matches('#').trim().to_lowercase();
        let headings: Vec<_> = row.fields().map(heading).collect();
        let positions = COLUMNS.map(|name| headings.iter().position(|heading| heading == name));
        if positions[..2].contains(&None) {
            return Ok(None);
        }
        for name in COLUMNS {
            ensure!(headings.iter().filter(|&heading| heading == name).count() < 2, "two columns are named {name}");
        }
        let width = headings.iter().rposition(|heading| !heading.is_empty()).map_or(0, |last| last + 1);
        let ignored = headings.into_iter().filter(|heading| !heading.is_empty() && !COLUMNS.contains(&&**heading));
        Ok(Some(Self { positions, width, ignored: ignored.collect() }))
    }

    /// The row's entry, whose control is still as written.
    fn entry(&self, row: &Row, locate: &impl Fn(&str) -> Result<PathBuf>) -> Result<Entry> {
        ensure!(
            row.fields().skip(self.width).all(<[u8]>::is_empty),
            "it has more columns than the header; put quotes around a value that holds the separator"
        );
        let [sample, input, control, sex] =
            self.positions.map(|column| column.filter(|&column| column < row.width()).map_or(Ok(""), |c| row.text(c)));
        let (sample, input, control) = (sample?, input?, control?);
        check_name(sample)?;
        ensure!(!is_missing(input.as_bytes()), "sample {sample} has no input");
        Ok(Entry {
            sample: sample.to_owned(),
            input: locate(input)?,
            control: (!is_missing(control.as_bytes())).then(|| control.to_owned()),
            sex: parse_sex(sex?)?,
            called: true,
            line: row.line,
        })
    }
}

fn check_name(name: &str) -> Result<()> {
    ensure!(!name.is_empty(), "the sample has no name");
    ensure!(name.len() <= NAME_BYTES, "the sample's name is over the limit of {NAME_BYTES} bytes");
    let allowed = |at, c: char| c.is_alphanumeric() || (at > 0 && "._-".contains(c));
    match name.char_indices().find(|&(at, c)| !allowed(at, c)) {
        None => Ok(()),
        Some((_, c)) => bail!(
            "the sample name {name:?} has {c:?}; names become file names, so start with a letter or a digit, \
             and use only those, '.', '_' and '-'"
        ),
    }
}

fn check_path(path: &Path) -> Result<()> {
    let text = path.to_str().with_context(|| format!("the path {path:?} is not UTF-8"))?;
    match text.chars().find(|&c| c.is_control() || EXPANDED.contains(c)) {
        None => Ok(()),
        Some(c) => bail!(
            "the path {text:?} has {c:?}, which a workflow engine would expand; \
             write the path in full, or link to the file under a plainer name"
        ),
    }
}

/// `None` where the sex is to be inferred.
pub(crate) fn parse_sex(text: &str) -> Result<Option<Sex>> {
    match text.to_lowercase().as_str() {
        "male" | "m" | "xy" => Ok(Some(Sex::Male)),
        "female" | "f" | "xx" => Ok(Some(Sex::Female)),
        other if is_missing(other.as_bytes()) || ["unknown", "u", "auto"].contains(&other) => Ok(None),
        // Numeric codes are not guessed: 1 is male in a PED file, and female in many other tables.
        _ => bail!("the sex {text:?} is not known; write male or female, or leave it empty to have it inferred"),
    }
}

/// Turns each control into the name of an entry, adding one for each file that is no sample's input.
fn link_controls(entries: &mut Vec<Entry>, locate: &impl Fn(&str) -> Result<PathBuf>) -> Result<()> {
    let by_name: HashMap<_, _> = entries.iter().enumerate().map(|(at, entry)| (entry.sample.clone(), at)).collect();
    let mut by_input: HashMap<_, _> = entries.iter().enumerate().map(|(at, entry)| (entry.input.clone(), at)).collect();
    for case in 0..entries.len() {
        let Some(written) = entries[case].control.take() else { continue };
        let line = entries[case].line;
        let control = if let Some(&named) = by_name.get(&written) {
            named
        } else {
            let input = locate(&written).with_context(|| {
                format!("line {line}: the control {written:?} is neither a sample of this sheet nor a usable file")
            })?;
            *by_input.entry(input.clone()).or_insert_with(|| {
                let sample = format!("{}.control", entries[case].sample);
                entries.push(Entry { sample, input, control: None, sex: None, called: false, line });
                entries.len() - 1
            })
        };
        ensure!(entries[control].input != entries[case].input, "line {line}: the control is the sample's own input");
        entries[case].control = Some(entries[control].sample.clone());
    }
    Ok(())
}

/// Some file systems ignore case, so names must differ in more than that.
fn check_distinct(entries: &[Entry]) -> Result<()> {
    let mut lines = HashMap::new();
    for Entry { sample, line, .. } in entries {
        if let Some(first) = lines.insert(sample.to_lowercase(), line) {
            bail!("lines {first} and {line} both use the name {sample}, ignoring case; give each sample its own");
        }
    }
    Ok(())
}

/// Reads a user's sheet. `locate` turns a path as written into the path to use.
pub fn read(text: Text, locate: impl Fn(&Path) -> Result<PathBuf>) -> Result<Sheet> {
    let locate = |written: &str| {
        check_path(Path::new(written))?;
        locate(Path::new(written)).and_then(|path| check_path(&path).map(|()| path))
    };
    let (path, mut header, mut entries) = (text.path.clone(), None, Vec::new());
    text.for_each_row(|row| {
        match &header {
            None => header = Header::of(row)?,
            // Not `is_comment`, which would drop a sample named "track".
            Some(_) if row.field(0).starts_with(b"#") => {}
            Some(header) => entries.push(header.entry(row, &locate)?),
        }
        ensure!(entries.len() <= SAMPLES, "the sheet is over the limit of {SAMPLES} samples");
        Ok(())
    })?;
    let finish = || {
        let Header { ignored, .. } = header.context(
            "no header with the columns sample and input; if there is one, a value may hold ';', '|' or a tab \
             that was taken for the separator",
        )?;
        ensure!(!entries.is_empty(), "the sheet has no samples");
        link_controls(&mut entries, &locate)?;
        check_distinct(&entries)?;
        Ok(Sheet { entries, ignored })
    };
    finish().in_file(&path)
}

/// Writes the clean sheet: tab-separated and unquoted, with `.` for no value, since `read` in a shell skips empty cells.
pub fn write(sink: &mut impl Write, entries: &[Entry]) -> Result<()> {
    writeln!(sink, "{}\tcalled", COLUMNS.join("\t"))?;
    for entry in entries {
        let (control, sex) =
            (entry.control.as_deref().unwrap_or("."), entry.sex.map_or(".".into(), |sex| sex.to_string()));
        let called = if entry.called { "yes" } else { "no" };
        writeln!(sink, "{}\t{}\t{control}\t{sex}\t{called}", entry.sample, entry.input.display())?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use proptest::prelude::*;

    use super::*;
    use crate::input::Input;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_value_is_kept_exactly_or_refused(name in "[a-c][a-c1 ;$'._-]{0,3}[a-c]", path in "[a-c][a-c/ ,;$`'&(*]{0,6}m") {
            let text = format!("sample\tinput\n{name}\t{path}\n");
            let text = Text::new(Input::from_reader(Path::new("t"), Cursor::new(text)).unwrap()).unwrap();
            let is_plain = !name.contains([' ', ';', '$', '\'']) && !path.contains(['$', '`', '*']);
            let found = read(text, |path| Ok(path.into())).ok().map(|mut sheet| sheet.entries.remove(0));
            prop_assert_eq!(found.map(|entry| (entry.sample, entry.input)), is_plain.then(|| (name, path.into())));
        }
    }
}
