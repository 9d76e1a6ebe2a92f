//! Thresholds for each contig, as text. It has the columns of the paper's Table 1.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use cnveyor_model::genome::{Contig, Names};
use cnveyor_model::mgvd::published::tune::Trial;
use cnveyor_model::mgvd::published::{ThresholdTable, Thresholds};

use crate::text::{Text, cell};

const COLUMNS: [&str; 5] = ["contig", "theta_pcc", "theta_dist", "theta_cnvz", "theta_outlier"];

pub fn write(sink: &mut impl Write, contigs: &[Contig], trials: &[Trial]) -> Result<()> {
    writeln!(sink, "{}\tf1\tbase_f1\tbases_found\tpercent_of_contig", COLUMNS.join("\t"))?;
    for Trial { contig, thresholds: Thresholds { pcc, dist, cnvz, outlier }, f1, base_f1, bases_found } in trials {
        let Contig { name, length } = &contigs[*contig];
        let percent = 100.0 * *bases_found as f64 / f64::from(*length);
        writeln!(
            sink,
            "{}\t{pcc}\t{dist}\t{cnvz}\t{outlier}\t{f1:.3}\t{base_f1:.3}\t{bases_found}\t{percent:.2}",
            cell(name)
        )?;
    }
    Ok(())
}

/// A contig that the file does not list has the default thresholds.
pub fn read(path: &Path, contigs: &[Contig]) -> Result<ThresholdTable> {
    let (names, mut table, mut columns) = (Names::new(contigs), ThresholdTable::default(), None);
    Text::open(path)?.for_each_row(|row| {
        let Some(columns) = &columns else {
            let find = |name: &&str| row.fields().position(|field| field.eq_ignore_ascii_case(name.as_bytes()));
            columns = COLUMNS.iter().map(find).collect::<Option<Vec<_>>>();
            return Ok(());
        };
        if row.is_comment() {
            return Ok(());
        }
        let name = row.text(columns[0])?;
        let contig =
            names.get(name).with_context(|| format!("no contig is named {name}; the cohort has {}", names.listed()))?;
        let value = |index: usize| {
            anyhow::Ok(row.number(columns[index])?.with_context(|| format!("{} is missing", COLUMNS[index]))? as f32)
        };
        let thresholds = Thresholds { pcc: value(1)?, dist: value(2)?, cnvz: value(3)?, outlier: value(4)? };
        thresholds.check()?;
        ensure!(table.contigs.insert(contig, thresholds).is_none(), "{name} is listed twice");
        Ok(())
    })?;
    ensure!(!table.contigs.is_empty(), "{}: expected rows under the header {}", path.display(), COLUMNS.join(", "));
    Ok(table)
}
