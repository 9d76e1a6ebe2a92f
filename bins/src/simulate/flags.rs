//! The flags that describe a simulated sample.

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum, value_parser};
use cnveyor_model::genome::{Contig, Names};
use cnveyor_model::limits::{CONTIGS, PLOIDY};
use cnveyor_model::simulate::{Design, Event, Sample, Truth, human_contigs, paper_events, random_events};

use crate::values::{bases, between};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Preset {
    /// 150 bp pairs with 450 bp inserts at 30x, on 5 Mb
    Short,
    /// Single reads of about 15 kb at 30x, on 5 Mb
    Long,
    /// The design of CONY's Tables S2 and S3: 70 bp pairs with 500 bp inserts at 2.2x, on 60 Mb, with 40 events
    Paper,
}

#[derive(Args)]
pub struct Flags {
    /// The defaults of the other flags
    #[arg(long, value_enum, default_value = "short")]
    preset: Preset,
    /// `human` (GRCh38's lengths), NAME:LENGTH,... or COUNTxLENGTH
    #[arg(long, value_parser = genome)]
    genome: Option<Genome>,
    /// The sex chromosomes, such as XY or XXY, for contigs called chrX and chrY
    #[arg(long, default_value = "XX", value_parser = sex_chromosomes)]
    sex: (u8, u8),
    /// The copies of the autosomes
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u8).range(1..=PLOIDY.into()))]
    ploidy: u8,
    /// Random events of 1 kb to --max-size, on the autosomes [default: 20, or the paper's 40]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=1_000_000))]
    events: Option<u32>,
    /// The length of the longest random event
    #[arg(long, value_name = "BASES", default_value = "100kb", value_parser = bases)]
    max_size: u32,
    /// One more event, as REGION=COPIES or REGION=COPIES@SHARE_OF_CELLS; may be repeated
    #[arg(long)]
    event: Vec<String>,
    /// Mean depth
    #[arg(long, value_parser = between(0.001..=1e6))]
    coverage: Option<f64>,
    /// The strength of GC bias, where 1 is typical [default: 1, or 0 for the paper's design and long reads]
    #[arg(long, value_name = "STRENGTH", value_parser = between(0.0..=10.0))]
    gc_bias: Option<f64>,
    /// The standard deviation of waves in log depth, correlated over 30 and 500 kb
    #[arg(long, value_name = "SD", default_value_t = 0.0, value_parser = between(0.0..=1.0))]
    waves: f64,
    /// The standard deviation of log depth from one 100 bp stretch to the next
    #[arg(long, value_name = "SD", default_value_t = 0.0, value_parser = between(0.0..=1.0))]
    overdispersion: f64,
    /// The share of pairs whose reads come from two places
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, value_parser = between(0.0..=1.0))]
    chimeras: f64,
    /// The seed of the random numbers. The reference does not depend on it
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

#[derive(Clone)]
struct Genome(Vec<Contig>);

fn genome(text: &str) -> Result<Genome, String> {
    if text == "human" {
        return Ok(Genome(human_contigs()));
    }
    if let Some((count, length)) =
        text.split_once('x').and_then(|(count, length)| Some((count.parse::<usize>().ok()?, length)))
    {
        let (length, count) = (
            bases(length)?,
            Some(count).filter(|count| (1..=CONTIGS).contains(count)).ok_or("too many or too few contigs")?,
        );
        return Ok(Genome((1..=count).map(|number| Contig { name: format!("chr{number}"), length }).collect()));
    }
    let contig = |entry: &str| {
        let is_name = |(name, _): &(&str, &str)| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_graphic());
        let (name, length) =
            entry.rsplit_once(':').filter(is_name).ok_or("expected human, NAME:LENGTH,... or COUNTxLENGTH")?;
        Ok(Contig { name: name.into(), length: bases(length)? })
    };
    text.split(',').map(contig).collect::<Result<_, _>>().map(Genome)
}

fn sex_chromosomes(text: &str) -> Result<(u8, u8), &'static str> {
    let [x, y] = ['X', 'Y'].map(|letter| text.to_ascii_uppercase().matches(letter).count());
    (x > 0 && x + y == text.len() && text.len() <= 5)
        .then_some((x as u8, y as u8))
        .ok_or("expected X, XX, XY, XXY or the like")
}

fn event(text: &str, sample: &Sample) -> Result<Event> {
    let parse = || {
        let (region, rest) = text.rsplit_once('=')?;
        let (copies, cells) = rest.split_once('@').unwrap_or((rest, "1"));
        Some((
            region,
            copies.parse::<u8>().ok()?,
            cells.parse::<f64>().ok().filter(|&cells| cells > 0.0 && cells <= 1.0)?,
        ))
    };
    let (region, copies, cells) =
        parse().with_context(|| format!("--event {text}: expected REGION=COPIES or REGION=COPIES@SHARE"))?;
    let span = Names::new(&sample.contigs).region(region)?;
    let own = sample.copies(span.contig);
    ensure!(own > 0 && copies != own, "--event {text}: the sample has {own} copies there");
    Ok(Event { span, change: i32::from(copies) - i32::from(own), cells })
}

impl Flags {
    pub fn design(&self) -> Result<(Design, Truth)> {
        let (length, coverage, read_bp, insert_bp, gc_bias) = match self.preset {
            Preset::Short => (5_000_000, 30.0, 150, Some(450), 1.0),
            Preset::Long => (5_000_000, 30.0, 15_000, None, 0.0),
            Preset::Paper => (60_000_000, 2.2, 70, Some(500), 0.0),
        };
        let contigs =
            self.genome.clone().map_or_else(|| vec![Contig { name: "chr1".into(), length }], |genome| genome.0);
        let sample = Sample { contigs, ploidy: self.ploidy, x_copies: self.sex.0, y_copies: self.sex.1 };
        let chosen = self.event.iter().map(|text| event(text, &sample)).collect::<Result<_>>()?;
        let random = match (self.events, self.preset) {
            (None, Preset::Paper) => paper_events(),
            (count, _) => random_events(count.unwrap_or(20), self.max_size, self.ploidy, self.seed),
        };
        let (events, truth) = sample.place(chosen, random, self.seed)?;
        let Self { waves, overdispersion, chimeras, seed, .. } = *self;
        let design = Design {
            copies: (0..sample.contigs.len()).map(|contig| sample.copies(contig)).collect(),
            contigs: sample.contigs,
            coverage: self.coverage.unwrap_or(coverage) * 2.0 / f64::from(self.ploidy),
            gc_bias: self.gc_bias.unwrap_or(gc_bias),
            events,
            read_bp,
            insert_bp,
            waves,
            overdispersion,
            chimeras,
            seed,
        };
        Ok((design, truth))
    }
}
