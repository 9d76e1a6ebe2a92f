//! Depth tables and BED files, as programs and people write them.

use super::fixtures::{bgzip, table};
use crate::workspace::Workspace;

fn rows(text: &str) -> impl Iterator<Item = Vec<&str>> {
    text.lines().map(|line| line.split('\t').collect())
}

#[test]
fn every_shape_of_a_table_gives_the_same_depth() {
    let work = Workspace::new();
    let clean = table(1, &[("chr1", 30_000)], &[]);
    work.write("s.bed", &clean);
    let expected = work.depth("s.bed");
    let each = |row: &dyn Fn(&[&str]) -> String| rows(&clean).map(|fields| row(&fields) + "\n").collect::<String>();
    let next = |text: &str| text.parse::<u32>().unwrap() + 1;
    for text in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        format!("My run, lane 2\n\nChrom;Start;End;Count\n{}", clean.replace('\t', ";").replace('\n', "\n;;;\n")),
        format!("track type=bedGraph name=x\n# note\n{}", clean.replace('\t', " ")),
        each(&|f| format!("\"{}\",{},{},{}", f[0], f[1], f[2], f[3])),
        each(&|f| format!("{}\t{}\t{}\tname\t{}", f[0], f[1], f[2], f[3])),
        each(&|f| format!("{}\t{}\t{}\t{}", f[0], next(f[1]), f[2], f[3])),
        format!("{clean}Total\t435000\t465000\t3000\n"),
        clean.lines().rev().map(|line| format!("{line}\n")).collect(),
        "fixedStep chrom=chr1 start=1 step=1000 span=1000\n".to_owned() + &each(&|f| f[3].into()),
        "variableStep chrom=chr1 span=1000\n".to_owned() + &each(&|f| format!("{} {}", next(f[1]), f[3])),
    ] {
        work.write("s.txt", &text);
        assert_eq!(work.depth("s.txt"), expected, "{text}");
    }
    work.write("s.bed.gz", bgzip(clean.as_bytes(), 100).0);
    assert_eq!(work.depth("s.bed.gz"), expected);
}

#[test]
fn only_the_header_names_the_sample_and_its_order_must_be_the_usual_one() {
    let (work, clean) = (Workspace::new(), table(1, &[("chr1", 30_000)], &[]));
    work.write("s.tsv", format!("chrom\tstart\tend\tA\n-\tbp\tbp\tfragments\n{clean}"));
    assert_eq!(work.depth("s.tsv").sample, "A");
    work.write("s.tsv", format!("chrom\tstart\tend\tA\n{}", clean.replacen("\t0\t", "\tNaN\t", 1)));
    work.refuses("depth s.tsv -o x.parquet", &["s.tsv", "line 2", "NaN"]);
    work.write("s.tsv", format!("chrom\tA\tstart\tend\n{clean}"));
    work.refuses("depth s.tsv -o x.parquet", &["s.tsv", "the order must be"]);
}

#[test]
fn values_are_counts_or_mean_depth_in_windows_or_by_base() {
    let work = Workspace::new();
    work.write("s.bed", "c;0;300;2,5\nc;300;900;4\nc;900;1200;NA\n");
    let depth = work.depth("s.bed");
    assert_eq!((depth.layout.window_bp, &depth.fragments[..3]), (300, &[2.5, 4.0, 4.0][..]));
    assert!(depth.fragments[3].is_nan());
    work.write("s.bed", "c\t0\t600\t5\nc\t600\t1200\t7\n");
    assert_eq!(work.depth("s.bed").fragments, [5.0, 7.0]);
    assert_eq!(work.depth("s.bed --values depth").fragments, [10.0, 14.0]);
    assert_eq!(work.depth("s.bed --window 1200").fragments, [12.0]);
    work.refuses("depth s.bed --window 1000 -o x.parquet", &["s.bed", "multiple"]);
    work.write("s.bed", "c\t0\t7\t300\nc\t7\t13\t50\nc\t299\t302\t600\n");
    assert_eq!(work.depth("s.bed --window 300").fragments, [10.0, 4.0]);
}

#[test]
fn a_column_is_chosen_by_name() {
    let work = Workspace::new();
    work.write("s.tsv", "#Chr\tStart\tEnd\tAnn\tBob\nc\t0\t100\t1\t2\nc\t100\t200\t3\t4\n");
    let depth = work.depth("s.tsv --sample Bob");
    assert_eq!((depth.sample.as_str(), depth.fragments), ("Bob", vec![2.0, 4.0]));
    work.refuses("depth s.tsv -o x.parquet", &["s.tsv", "Ann, Bob", "--sample"]);
}

#[test]
fn tracks_are_averaged_over_the_windows() {
    let work = Workspace::new();
    work.write("s.bed", "c\t0\t200\t5\nc\t200\t400\t7\n");
    work.write("gc.wig", "fixedStep chrom=c start=1 step=100 span=100\n0.3\n0.5\n-1\n-1\n");
    work.write("map.bedgraph", "c\t0\t33\t1\nc\t33\t250\t0.5\nc\t399\t400\t0\n");
    let depth = work.depth("s.bed --gc gc.wig --mappability map.bedgraph");
    assert_eq!(
        (depth.gc_percent, depth.n_percent, depth.mappability_percent),
        (vec![40, 0], vec![0, 100], vec![58, 13])
    );
}

#[test]
fn a_bad_table_is_refused_with_its_cause() {
    let work = Workspace::new();
    for (text, cause) in [
        ("", "empty"),
        ("hello\n", "no row has a contig"),
        ("c\t0\t100\t1\nc\t100\t200\t1\nc\t200\t300\tmany\n", "line 3: \"many\""),
        ("c\t0\t100\t1\nc\t100\t200\n", "line 2"),
        ("c\t0\t100\t1\nc\t50\t150\t1\n", "must not overlap"),
        ("c\t0\t100\t-0.2\nc\t100\t200\t0.1\n", "cnveyor cohort"),
        ("c\t0\t100\t1\nc\t100\t9999999999\t1\n", "over the limit"),
        ("c\t0\t10\t1\nc\t10\t2050003000\t1\n", "the row that ends at 2050003000"),
        (&"x".repeat(20 << 20), "over the limit"),
    ] {
        work.write("s.bed", text);
        work.refuses("depth s.bed -o x.parquet", &["s.bed", cause]);
    }
}
