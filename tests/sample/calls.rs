//! What is called, on samples whose truth is known.

use super::fixtures::{assert_calls, table};
use crate::workspace::Workspace;

const SIMULATE: &str = "cnveyor simulate --format depth --events 0";

fn event_f1(work: &Workspace, truth: &str, calls: &str) -> f64 {
    let printed = work.output(&format!("cnveyor evaluate {truth} {calls} --json")).stdout;
    serde_json::from_slice::<serde_json::Value>(&printed).unwrap()["events"]["f1"].as_f64().unwrap()
}

#[test]
fn the_demo_finds_its_events() {
    let work = Workspace::new();
    assert!(work.run("cnveyor demo -o d").contains("sex male"));
    assert!(event_f1(&work, "d/demo.truth.bed", "d/demo.vcf.gz") > 0.95);
    assert!(work.path("d/demo.html").exists() && work.path("d/demo.vcf.gz.tbi").exists());
}

#[test]
fn events_across_a_seam_or_longer_than_a_section_are_one_call() {
    let work = Workspace::new();
    work.run(&format!("{SIMULATE} --genome 1x6Mb --event chr1:490001-510000=1 --event chr1:1200001-2600000=3 --event chr1:3500001-3540000=0 -o s"));
    let expected =
        [("chr1", 490_000..510_000, 1.0), ("chr1", 1_200_000..2_600_000, 3.0), ("chr1", 3_500_000..3_540_000, 0.0)];
    for length in ["20kb", "500kb"] {
        assert_calls(&work.call(&format!("s.depth.parquet --no-junctions --section-length {length}")), &expected, 1500);
    }
}

#[test]
fn junctions_find_small_events_and_fix_their_ends() {
    let work = Workspace::new();
    work.run(&format!("{SIMULATE} --genome 1x2Mb --event chr1:300124-300623=1 --event chr1:900456-901255=3 --event chr1:1500078-1520077=6 -o s"));
    let expected =
        [("chr1", 300_123..300_623, 1.0), ("chr1", 900_455..901_255, 3.0), ("chr1", 1_500_077..1_520_077, 6.0)];
    assert_calls(&work.call("s.depth.parquet"), &expected, 0);
    assert_eq!(work.vcf("out.vcf.gz").matches(";PRECISE;CIPOS=0,0;CIEND=0,0;").count(), 3);
    work.call("s.depth.parquet --no-junctions");
    assert!(!work.vcf("out.vcf.gz").contains(";PRECISE"));
}

#[test]
fn chimeras_and_waves_make_no_call() {
    let work = Workspace::new();
    work.run(&format!("{SIMULATE} --genome 1x8Mb --chimeras 0.01 --waves 0.08 --overdispersion 0.2 -o s"));
    assert_calls(&work.call("s.depth.parquet"), &[], 0);
    assert!(work.vcf("out.vcf.gz").contains("#CHROM"));
}

#[test]
fn a_control_cancels_what_it_shares_whatever_its_depth_and_gc_bias() {
    let work = Workspace::new();
    let shared = "--genome 1x3Mb --event chr1:500001-540000=0 --event chr1:1000001-1030000=1";
    work.run(&format!("{SIMULATE} {shared} --event chr1:2000001-2050000=3 --gc-bias 2 -o case"));
    work.run(&format!("{SIMULATE} {shared} --coverage 12 --gc-bias 0 --seed 2 -o control"));
    assert_calls(
        &work.call("case.depth.parquet --control control.depth.parquet"),
        &[("chr1", 2_000_000..2_050_000, 3.0)],
        500,
    );
    assert!(work.vcf("out.vcf.gz").contains("relative to control"));
    work.refuses("cnveyor call case.depth.parquet --control case.depth.parquet -o bad", &["same reads"]);
}

#[test]
fn the_published_model_finds_large_events_with_either_measure() {
    let work = Workspace::new();
    work.run(&format!("{SIMULATE} --genome 1x4Mb --event chr1:700001-800000=1 --event chr1:2000001-2100000=3 -o s"));
    work.run(&format!("{SIMULATE} --genome 1x4Mb --seed 2 -o control"));
    for flags in ["", "--measure representative-position", "--control control.depth.parquet"] {
        let mut calls = work.call(&format!("s.depth.parquet --model published {flags}"));
        calls.retain(|call| call.end - call.start >= 10_000);
        assert_calls(&calls, &[("chr1", 700_000..800_000, 1.0), ("chr1", 2_000_000..2_100_000, 3.0)], 3000);
    }
}

#[test]
fn a_trisomy_and_a_mosaic_loss_are_one_call_each_among_waves() {
    let work = Workspace::new();
    let events = "--event chr3=3 --event chr1:20000001-40000000=1@0.4 --event chr2:10000001-15000000=1";
    work.run(&format!(
        "{SIMULATE} --genome chr1:90Mb,chr2:80Mb,chr3:20Mb {events} --coverage 0.5 --waves 0.04 --window 1kb -o s"
    ));
    let expected =
        [("chr1", 20_000_000..40_000_000, 1.6), ("chr2", 10_000_000..15_000_000, 1.0), ("chr3", 0..20_000_000, 3.0)];
    assert_calls(&work.call("s.depth.parquet"), &expected, 600_000);
    assert_eq!(work.vcf("out.vcf.gz").matches(";MOSAIC").count(), 1);
}

#[test]
fn ploidy_may_be_a_number_or_a_bed() {
    let work = Workspace::new();
    work.write(
        "s.bed",
        table(1, &[("a", 2_000_000), ("z", 400_000)], &[("a", 100_000..120_000, 2.0), ("z", 0..400_000, 0.5)]),
    );
    work.write("ploidy.bed", "z\t0\t400000\t1\n");
    assert_calls(&work.call("s.bed --ploidy ploidy.bed"), &[("a", 100_000..120_000, 4.0)], 0);
    assert_calls(&work.call("s.bed --ploidy 1 --region a"), &[("a", 100_000..120_000, 2.0)], 0);
    assert!(work.vcf("out.vcf.gz").contains("\t1:2:"));
}

#[test]
fn a_panel_removes_an_artefact_and_keeps_a_common_deletion() {
    let work = Workspace::new();
    for person in 0..10 {
        let deletion = ("c", 900_000..930_000, if person < 7 { 0.5 } else { 1.0 });
        work.write(
            &format!("{person}.bed"),
            table(person, &[("c", 3_000_000)], &[("c", 300_000..330_000, 1.6), deletion]),
        );
    }
    assert_eq!(work.call("0.bed").len(), 2);
    let panel = (0..10).map(|person| format!("{person}.bed")).collect::<Vec<_>>().join(" ");
    assert_calls(&work.call(&format!("0.bed --panel {panel}")), &[("c", 900_000..930_000, 1.0)], 1000);
}

#[test]
fn sites_are_genotyped_from_a_bed_or_a_vcf() {
    let work = Workspace::new();
    work.write("s.bed", table(1, &[("c", 1_000_000)], &[("c", 100_000..103_000, 0.5), ("c", 500_000..520_000, 2.0)]));
    work.write("gaps.bed", "c\t800000\t900000\n");
    work.write(
        "sites.bed",
        "c\t810000\t820000\tmasked\nc\t100000\t103000\tloss1\nc\t200000\t300000\tnormal\nc\t500000\t520000\tgain1\n",
    );
    work.run("depth s.bed -o s.depth.parquet");
    work.run("prior s.depth.parquet --exclude gaps.bed -o s.prior.parquet");
    work.run("cnveyor genotype s.prior.parquet --sites sites.bed -o bed.vcf");
    work.run("cnveyor genotype s.prior.parquet --sites bed.vcf -o vcf.vcf");
    let vcf = work.read("bed.vcf");
    let records = vcf.lines().filter(|line| !line.starts_with('#')).map(|line| line.split('\t').collect::<Vec<_>>());
    let summary: Vec<_> = records.map(|fields| format!("{} {} {}", fields[2], fields[4], &fields[9][..5])).collect();
    assert_eq!(summary, ["loss1 <DEL> 0/1:1", "normal <DEL> 0/0:2", "gain1 <DUP> ./1:4", "masked <DEL> ./.:."]);
    assert_eq!(work.read("vcf.vcf"), vcf);
}
