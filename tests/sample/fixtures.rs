//! Small inputs that a test can describe in a line, and readers of the outputs.

use std::fmt::Write as _;
use std::io::{Read, Write};
use std::ops::Range;

use cnveyor_model::depth::Depth;
use cnveyor_model::sampler::generator;
use rand::RngExt;
use rand_distr::Poisson;

use crate::workspace::Workspace;

/// Poisson counts in 1 kb windows. Each event is a contig, bases, and a ratio.
pub fn table(seed: u64, contigs: &[(&str, u32)], events: &[(&str, Range<u32>, f64)]) -> String {
    let (mut rng, mut text) = (generator(seed, "table", &[]), String::new());
    for &(name, length) in contigs {
        for start in (0..length).step_by(1000) {
            let ratio: f64 = events
                .iter()
                .filter(|event| event.0 == name && event.1.contains(&start))
                .map(|event| event.2)
                .product();
            let count = Poisson::new(100.0 * ratio).map_or(0.0, |counts| rng.sample(counts));
            writeln!(text, "{name}\t{start}\t{}\t{count}", length.min(start + 1000)).unwrap();
        }
    }
    text
}

pub fn sam_header(contigs: &[(&str, u32)]) -> String {
    contigs.iter().map(|(name, length)| format!("@SQ\tSN:{name}\tLN:{length}\n")).collect()
}

/// Single 100 bp reads at random places, `per_kb` of them in a kilobase, with `rest` after the QUAL field.
pub fn reads(contig: &str, bases: Range<u32>, per_kb: u32, mapq: u8, rest: &str) -> String {
    let mut rng = generator(bases.start.into(), contig, &[per_kb.into()]);
    let read =
        |_| format!("r\t0\t{contig}\t{}\t{mapq}\t100M\t*\t0\t0\t*\t*{rest}\n", rng.random_range(bases.clone()) + 1);
    (0..bases.len() as u64 * u64::from(per_kb) / 1000).map(read).collect()
}

pub fn gunzip(bytes: &[u8]) -> Vec<u8> {
    let mut inflated = Vec::new();
    flate2::read::MultiGzDecoder::new(bytes).read_to_end(&mut inflated).unwrap();
    inflated
}

/// BGZF in blocks of `block_bytes`, whatever the records are, and the offset of each block.
pub fn bgzip(bytes: &[u8], block_bytes: usize) -> (Vec<u8>, Vec<usize>) {
    let builder = noodles_bgzf::io::writer::Builder::default()
        .set_compression_level(noodles_bgzf::io::writer::CompressionLevel::FAST);
    let (mut writer, mut offsets) = (builder.build_from_writer(Vec::new()), Vec::new());
    for block in bytes.chunks(block_bytes) {
        writer.write_all(block).and_then(|()| writer.flush()).unwrap();
        offsets.push(writer.position() as usize);
    }
    (writer.finish().unwrap(), offsets)
}

/// A row of a BED file of calls or of truth.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub contig: String,
    pub start: u32,
    pub end: u32,
    pub copies: f64,
}

impl Workspace {
    pub fn bed(&self, name: &str) -> Vec<Row> {
        let row = |line: &str| {
            let fields: Vec<_> = line.split('\t').collect();
            Row {
                contig: fields[0].into(),
                start: fields[1].parse().unwrap(),
                end: fields[2].parse().unwrap(),
                copies: fields[3].parse().unwrap(),
            }
        };
        self.read(name).lines().filter(|line| !line.starts_with('#')).map(row).collect()
    }

    /// Runs `cnveyor call` with the prefix `out`, and returns the passing calls.
    pub fn call(&self, arguments: &str) -> Vec<Row> {
        self.run(&format!("cnveyor call {arguments} -o out"));
        self.bed("out.bed")
    }

    /// Runs `depth`, and returns what it wrote.
    pub fn depth(&self, arguments: &str) -> Depth {
        self.run(&format!("depth {arguments} -o out.depth.parquet"));
        cnveyor_formats::depth::read(&self.path("out.depth.parquet"), true).unwrap()
    }

    pub fn vcf(&self, name: &str) -> String {
        String::from_utf8(gunzip(&self.bytes(name))).unwrap()
    }
}

/// Asserts that the calls are these and no others, with each end within `slack_bp`.
#[track_caller]
pub fn assert_calls(calls: &[Row], expected: &[(&str, Range<u32>, f64)], slack_bp: u32) {
    let fits = |(call, (contig, bases, copies)): (&Row, &(&str, Range<u32>, f64))| {
        call.contig == *contig
            && call.start.abs_diff(bases.start).max(call.end.abs_diff(bases.end)) <= slack_bp
            && (call.copies - copies).abs() < 0.1
    };
    assert!(
        calls.len() == expected.len() && calls.iter().zip(expected).all(fits),
        "called {calls:?}, expected {expected:?}"
    );
}
