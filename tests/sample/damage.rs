//! A damaged input gives an error or the right result, and never another.

use super::fixtures::{bgzip, gunzip, table};
use crate::workspace::Workspace;

const PLACES: usize = 100;

/// Cuts the file at even steps and at `boundaries`, then flips a byte at even steps.
fn assert_never_misread(work: &Workspace, name: &str, boundaries: &[usize]) {
    let (clean, expected) = (work.bytes(name), work.depth(name));
    let places = || (0..PLACES).map(|place| clean.len() * place / PLACES).chain([clean.len() - 1]);
    for length in places().chain(boundaries.iter().copied()) {
        work.write(name, &clean[..length]);
        work.refuses(&format!("depth {name} -o cut.parquet"), &[name]);
    }
    for at in places() {
        let mut flipped = clean.clone();
        flipped[at] ^= 1 << (at % 8);
        work.write(name, flipped);
        if work.command(&format!("depth {name} -o flipped.parquet")).output().unwrap().status.success() {
            assert!(work.depth("flipped.parquet") == expected, "{name}: byte {at}");
        } else {
            work.refuses(&format!("depth {name} -o cut.parquet"), &[name]);
        }
    }
}

fn simulated(format: &str) -> Workspace {
    let work = Workspace::new();
    work.run(&format!(
        "cnveyor simulate --genome 1x100kb --coverage 5 --events 1 --max-size 2kb --format {format} -o s"
    ));
    work
}

#[test]
fn a_bam() {
    let work = simulated("bam");
    let (bytes, boundaries) = bgzip(&gunzip(&work.bytes("s.bam")), 20_000);
    work.write("cut.bam", &bytes[..boundaries[3]]);
    let piped = work
        .command("depth - -o cut.parquet")
        .stdin(std::fs::File::open(work.path("cut.bam")).unwrap())
        .output()
        .unwrap();
    assert!(piped.status.code() == Some(1) && String::from_utf8_lossy(&piped.stderr).contains("end-of-file marker"));
    work.write("s.bam", bytes);
    assert_never_misread(&work, "s.bam", &boundaries);
}

#[test]
fn a_bgzipped_table() {
    let work = Workspace::new();
    let (bytes, boundaries) = bgzip(table(1, &[("c", 300_000)], &[]).as_bytes(), 500);
    work.write("s.bed.gz", bytes);
    assert_never_misread(&work, "s.bed.gz", &boundaries);
}

#[test]
fn a_parquet_file() {
    assert_never_misread(&simulated("depth"), "s.depth.parquet", &[]);
}
