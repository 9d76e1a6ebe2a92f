//! A cohort that comes as a matrix of log2 ratios.

use std::path::Path;

use anyhow::{Result, ensure};
use clap::Args;
use cnveyor_formats::cohort::matrix::{self, Matrix, Naming, Unit};
use cnveyor_formats::cohort::spool::Spool;
use cnveyor_formats::input::{InFile, Input};
use cnveyor_model::genome::{Span, listed, union};
use cnveyor_model::karyotype::{Role, roles};
use cnveyor_model::layout::Layout;
use cnveyor_model::mgvd::cohort::{Baseline, Cohort};
use cnveyor_model::mgvd::{sex, survey};

use super::{InputFlags, Sheet, log_sexes};
use crate::values::one_of;

#[derive(Args)]
#[command(next_help_heading = "Columns of a matrix [default: told from the header]")]
pub struct ColumnFlags {
    /// The column of contig names
    #[arg(long, value_name = "NAME")]
    contig_column: Option<String>,
    /// The column of starts, from 0
    #[arg(long, value_name = "NAME")]
    start_column: Option<String>,
    /// The column of ends
    #[arg(long, value_name = "NAME")]
    end_column: Option<String>,
    /// The column of single positions, from 1
    #[arg(long, value_name = "NAME", conflicts_with_all = ["start_column", "end_column"])]
    position_column: Option<String>,
    /// The unit of the positions
    #[arg(long, value_name = "UNIT", ignore_case = true, value_parser = one_of(&Unit::NAMES))]
    position_unit: Option<Unit>,
    /// Take only these columns as samples
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    samples: Vec<String>,
    /// Columns that are not samples
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    ignore_columns: Vec<String>,
}

impl ColumnFlags {
    /// Whether a column may be a sample.
    pub fn admits(&self, name: &String) -> bool {
        (self.samples.is_empty() || self.samples.contains(name)) && !self.ignore_columns.contains(name)
    }

    fn naming(&self) -> Naming {
        Naming {
            contig: self.contig_column.clone(),
            start: self.start_column.clone(),
            end: self.end_column.clone(),
            position: self.position_column.clone(),
            unit: self.position_unit,
            samples: self.samples.clone(),
            ignored: self.ignore_columns.clone(),
        }
    }
}

pub fn read(flags: &InputFlags, input: Input, sheet: &Sheet, output: &Path) -> Result<(Cohort, Spool)> {
    ensure!(
        flags.depth.gc.is_none()
            && flags.depth.mappability.is_none()
            && flags.depth.window.or(flags.probe_length).is_none(),
        "--gc, --mappability, --window and --probe-length are for sequenced samples, not for a matrix of ratios"
    );
    let path = input.path.clone();
    let mut matrix = matrix::read(input, &flags.columns.naming(), output)?;
    let layout = Layout::new(matrix.contigs.clone(), false, 1, &[])?;
    let options = flags.expectation.options(&layout)?;
    ensure!(options.expected_copies.is_empty(), "for a matrix of ratios, --ploidy takes only a number");
    let is_left_out = |&(_, role): &(usize, Role)| role == Role::Minor && !options.all_contigs;
    let minor: Vec<_> = roles(&layout).into_iter().enumerate().filter(is_left_out).map(|(contig, _)| contig).collect();
    if !minor.is_empty() {
        log::info!(
            "not called, as minor contigs: {}",
            listed(minor.iter().map(|&contig| &layout.contigs[contig].name))
        );
    }
    let whole = minor.into_iter().map(|contig| Span { contig, start: 0, end: u32::MAX });
    matrix.exclude(&union(whole.chain(options.exclude).collect())).in_file(&path)?;

    let Matrix { samples, contigs, contig_rows, mut spool } = matrix;
    let given: Vec<_> = samples.iter().map(|sample| sheet.sex(sample, options.sex)).collect();
    let mut cohort = Cohort {
        digest: spool.digest(),
        runs: sex::runs(&contigs, &contig_rows, &mut spool, options.ploidy)?,
        baselines: vec![Baseline { ploidy: vec![options.ploidy; samples.len()], centres: Vec::new() }],
        samples,
        contigs,
        ..Default::default()
    };
    let positive = survey::measure(&mut cohort, &spool).in_file(&path)?;
    ensure!(
        positive.is_empty() || !flags.columns.samples.is_empty(),
        "{}: no value is negative in {}, so it is ambiguous whether they are log2 ratios; take the log2 of plain \
         ratios, give --values for depths, name other columns in --ignore-columns, or name the samples in --samples",
        path.display(),
        listed(positive.iter().map(|&sample| &cohort.samples[sample]))
    );
    sex::add_baselines(&mut cohort, &spool, &given)?.inspect(|sexes| log_sexes(sexes));
    Ok((cohort, spool))
}
