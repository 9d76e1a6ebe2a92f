//! `cnveyor evaluate`.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cnveyor_formats::vcf::read_variants;
use cnveyor_model::evaluate::{Accuracy, Detection, Event, evaluate};
use cnveyor_model::genome::{Interval, Span, listed};

use crate::values::{bases, between};

/// Score calls against a truth set
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cnveyor evaluate sim.truth.bed sim.vcf.gz --genome-size 60e6")]
pub struct Args {
    /// The true events: a VCF, or a BED file with the copy number in column 4
    truth: PathBuf,
    /// The calls, likewise. Filtered ones do not count
    calls: PathBuf,
    /// The bases that could be called, for false positive rates
    #[arg(long, value_name = "BASES", value_parser = between(1.0..=1e12))]
    genome_size: Option<f64>,
    /// Leave shorter events out of the event measures
    #[arg(long, value_name = "BASES", value_parser = bases)]
    min_size: Option<u32>,
    /// Print JSON instead of tables
    #[arg(long)]
    json: bool,
}

/// The events of a file. `contigs` numbers the names of both files.
fn read(path: &Path, contigs: &mut HashMap<String, usize>) -> Result<Vec<Event>> {
    let variants = read_variants(path)?;
    ensure!(
        variants.is_empty() || variants.iter().any(|variant| variant.is_gain.is_some()),
        "{}: nothing in it is a loss or a gain; a BED file needs a copy number, DEL or DUP in column 4",
        path.display()
    );
    let events = variants.into_iter().filter(|variant| variant.is_called).filter_map(|variant| {
        let (Interval { contig, start, end }, next) = (variant.interval, contigs.len());
        Some(Event {
            span: Span { contig: *contigs.entry(contig).or_insert(next), start, end },
            is_gain: variant.is_gain?,
        })
    });
    Ok(events.collect())
}

fn print(out: &mut impl Write, accuracy: &Accuracy) -> std::io::Result<()> {
    let percent = |share: Option<f64>| share.map_or("-".into(), |share| format!("{:.3}%", 100.0 * share));
    writeln!(
        out,
        "{:<12}{:>12}{:>12}{:>11}{:>11}{:>11}{:>11}",
        "", "true", "called", "recall", "precision", "F1", "FPR"
    )?;
    for (name, of) in
        [("loss bases", accuracy.loss_bases), ("gain bases", accuracy.gain_bases), ("events", accuracy.events)]
    {
        let [recall, precision, f1, rate] = [of.recall, of.precision, of.f1, of.false_positive_rate].map(percent);
        writeln!(out, "{name:<12}{:>12}{:>12}{recall:>11}{precision:>11}{f1:>11}{rate:>11}", of.truth, of.called)?;
    }
    accuracy.wrong_bases.iter().try_for_each(|&share| writeln!(out, "wrong bases: {}", percent(Some(share))))?;
    writeln!(out, "\n{:<12}{:>12}{:>12}{:>11}", "", "from bp", "true", "detected")?;
    for &Detection { is_gain, from_bp, truth, detected } in &accuracy.detection {
        let (name, rate) = (if is_gain { "gains" } else { "losses" }, percent(Some(detected as f64 / truth as f64)));
        writeln!(out, "{name:<12}{from_bp:>12}{truth:>12}{rate:>11}")?;
    }
    Ok(())
}

pub fn run(args: Args) -> Result<()> {
    let mut contigs = HashMap::new();
    let truth = read(&args.truth, &mut contigs)?;
    let true_contigs = contigs.len();
    let calls = read(&args.calls, &mut contigs)?;
    if !truth.is_empty() && !calls.is_empty() && calls.iter().all(|call| call.span.contig >= true_contigs) {
        let mut names: Vec<_> = contigs.iter().collect();
        names.sort_by_key(|(_, index)| **index);
        let [truth, calls] =
            [&names[..true_contigs], &names[true_contigs..]].map(|names| listed(names.iter().map(|name| name.0)));
        log::warn!("no contig is in both files: the truth has {truth}, and the calls have {calls}");
    }
    let accuracy = evaluate(&truth, &calls, args.genome_size.map(|bases| bases as u64), args.min_size.unwrap_or(0));
    let mut out = std::io::stdout().lock();
    let printed =
        if args.json { writeln!(out, "{}", serde_json::to_string(&accuracy)?) } else { print(&mut out, &accuracy) };
    printed.context("standard output")
}
