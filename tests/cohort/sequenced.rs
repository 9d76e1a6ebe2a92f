//! Cohorts of sequenced samples.

use rand::{RngExt, SeedableRng};
use rand_distr::Poisson;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::fixture::{assert_calls, truth};
use crate::workspace::Workspace;

const CONTIGS: [(&str, u32); 3] = [("chr1", 3000), ("chrX", 800), ("chrY", 300)];
const CALLS: [&str; 5] = [
    "chr1 500000 530000 0 S0",
    "chr1 500000 530000 1 S3",
    "chr1 500000 530000 1 S4",
    "chr1 2000000 2100000 3 S5",
    "chrX 300000 340000 2 S1",
];

/// Counts in windows of 1 kb, at a depth of each sample's own. The first three samples are men.
fn counts(sample: usize) -> Vec<(&'static str, u32, u32)> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(sample as u64);
    let own: Vec<_> = truth(&CALLS).into_iter().filter(|call| call[4] == format!("S{sample}")).collect();
    let windows =
        CONTIGS.into_iter().flat_map(|(contig, windows)| (0..windows).map(move |window| (contig, 1000 * window)));
    let count = |(contig, start): (&'static str, u32)| {
        let holds = |call: &&Vec<String>| {
            call[0] == contig && (call[1].parse().unwrap()..call[2].parse().unwrap()).contains(&start)
        };
        let expected = match (contig, sample < 3) {
            ("chrX" | "chrY", true) => 1.0,
            ("chrY", false) => 0.0,
            _ => 2.0,
        };
        let copies = own.iter().find(holds).map_or(expected, |call| call[3].parse().unwrap());
        // A stretch that maps badly in everyone is no variant.
        let mappability = if contig == "chr1" && (1_000_000..1_020_000).contains(&start) { 0.5 } else { 1.0 };
        let mean: f64 = copies * mappability * (20.0 + 5.0 * sample as f64) + 0.01;
        (contig, start, rng.sample(Poisson::new(mean).unwrap()) as u32)
    };
    windows.map(count).collect()
}

/// Writes `S0.bed` to `S6.bed`, and returns their names with `suffix` in place of `.bed`.
fn write_tables(workspace: &Workspace, suffix: &str) -> String {
    for sample in 0..7 {
        let line = |(contig, start, count)| format!("{contig}\t{start}\t{}\t{count}\n", start + 1000);
        workspace.write(&format!("S{sample}.bed"), counts(sample).into_iter().map(line).collect::<String>());
    }
    (0..7).map(|sample| format!("S{sample}{suffix} ")).collect()
}

#[test]
fn depth_tables_depth_files_and_one_wide_table_give_the_planted_calls() {
    let workspace = Workspace::new();
    let log = workspace.run(&format!("cnveyor cohort {} -o tables", write_tables(&workspace, ".bed")));
    assert!(log.contains("male: 3, female: 4"), "{log}");
    assert_calls(&workspace.read("tables.carriers.bed"), &truth(&CALLS), 2000);

    (0..7).for_each(|sample| drop(workspace.run(&format!("depth S{sample}.bed -o S{sample}.depth.parquet"))));
    workspace.run(&format!("mgvd-smooth {} -o s", write_tables(&workspace, ".depth.parquet")));
    workspace.run("mgvd-segment s -o g");
    workspace.run("mgvd-cluster s g -o c");
    workspace.run("mgvd-score c -o z");
    assert!(workspace.bytes("z") == workspace.bytes("tables.zones.parquet"));

    let all: Vec<_> = (0..7).map(counts).collect();
    let line = |(row, &(contig, start, _)): (usize, &(&str, u32, u32))| {
        format!(
            "{contig}\t{start}\t{}{}\n",
            start + 1000,
            all.iter().map(|own| format!("\t{}", own[row].2)).collect::<String>()
        )
    };
    workspace.write(
        "wide.tsv",
        format!(
            "chrom\tstart\tend\tS0\tS1\tS2\tS3\tS4\tS5\tS6\n{}",
            all[0].iter().enumerate().map(line).collect::<String>()
        ),
    );
    workspace.refuses("cnveyor cohort wide.tsv -o wide", &["--values"]);
    workspace.run("cnveyor cohort wide.tsv --values counts -o wide");
    assert!(workspace.bytes("wide.zones.parquet") == workspace.bytes("tables.zones.parquet"));

    // A long note on each row spreads the table over several chunks.
    let padded = workspace.read("wide.tsv").replace('\n', &format!("\t{}\n", "note".repeat(200)));
    assert!(padded.len() > 2 << 20);
    workspace.write("wide.tsv", padded);
    workspace.run("cnveyor cohort wide.tsv --values counts -o wide");
    assert!(workspace.bytes("wide.zones.parquet") == workspace.bytes("tables.zones.parquet"));
}

#[test]
fn a_sample_sheet_overrides_the_inferred_sex() {
    let workspace = Workspace::new();
    workspace.write("sheet.tsv", "sample\tinput\tsex\nS2\tS2.bed\tfemale\nS3\tS3.bed\t.\n");
    workspace.run(&format!(
        "cnveyor cohort {} --sample-sheet sheet.tsv --region chrX -o o",
        write_tables(&workspace, ".bed")
    ));
    assert_calls(&workspace.read("o.carriers.bed"), &truth(&[CALLS[4], "chrX 0 800000 1 S2"]), 2000);
}

#[test]
fn samples_that_make_no_cohort_are_refused() {
    let workspace = Workspace::new();
    write_tables(&workspace, "");
    workspace.refuses("cnveyor cohort S0.bed S1.bed -o o", &["at least 3 samples", "cnveyor call"]);
    workspace.refuses("cnveyor cohort S0.bed -o o", &["cnveyor call"]);
    workspace.refuses("cnveyor cohort S0.bed S1.bed S0.bed -o o", &["both hold the sample S0"]);
    workspace.write("S2.bed", workspace.read("S2.bed").replace("chr", ""));
    workspace.refuses("cnveyor cohort S0.bed S1.bed S2.bed -o o", &["S2.bed", "shares no window"]);
}

#[test]
fn alignments_give_what_their_depth_files_give() {
    let workspace = Workspace::new();
    for (name, event) in
        [("A", "--event chr1:200001-230000=1"), ("B", ""), ("C", "--event chr1:200001-230000=1"), ("D", "")]
    {
        workspace.run(&format!(
            "cnveyor simulate --genome 1x600kb --events 0 --coverage 10 {event} --seed {} -o {name}",
            name.as_bytes()[0]
        ));
        workspace.run(&format!("depth {name}.bam --reference A.fa -o {name}.parquet"));
    }
    workspace.run("cnveyor cohort A.bam B.bam C.bam D.bam --reference A.fa -o reads");
    workspace.run("cnveyor cohort A.parquet B.parquet C.parquet D.parquet -o files");
    assert!(workspace.bytes("reads.zones.parquet") == workspace.bytes("files.zones.parquet"));
    assert_calls(
        &workspace.read("reads.carriers.bed"),
        &truth(&["chr1 200000 230000 1 A", "chr1 200000 230000 1 C"]),
        2000,
    );
}
