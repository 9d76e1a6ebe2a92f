//! How reads are counted, whatever the file's shape.

use std::fs::File;

use cnveyor_model::depth::in_fragments;

use super::fixtures::{assert_calls, bgzip, gunzip, reads, sam_header};
use crate::workspace::Workspace;

#[test]
fn each_measure_of_a_few_reads() {
    let work = Workspace::new();
    let records = [
        "pair 99 c 11 60 50M = 261 300",
        "pair 147 c 261 5 50M = 11 -300",
        "far 97 c 401 60 50M = 901 550",
        "gapped 0 c 591 60 5S10M100D20M3I10M * 0 0",
        "duplicate 1024 c 801 60 50M * 0 0",
        "secondary 256 c 801 60 50M * 0 0",
        "supplementary 2048 c 801 60 50M * 0 0",
        "failed 512 c 801 60 50M * 0 0",
        "unmapped 4 c 801 0 * * 0 0",
    ];
    work.write(
        "s.sam",
        sam_header(&[("c", 1000), ("unused", 500)]) + &records.map(|r| r.replace(' ', "\t") + "\t*\t*\n").concat(),
    );
    let depth = work.depth("s.sam");
    assert_eq!(depth.sample, "s");
    assert_eq!(depth.fragments, [0.0, 1.0, 0.0, 0.0, 0.5, 0.0, 1.0, 0.0, 0.0, 0.0]);
    assert_eq!(depth.low_mapq_units.range(0..3).map(in_fragments).collect::<Vec<_>>(), [0.0, 1.0, 0.0]);
    assert_eq!(depth.reads.iter().collect::<Vec<_>>(), [1, 0, 1, 0, 1, 0, 1, 0, 0, 0]);
    assert_eq!(depth.bases.iter().collect::<Vec<_>>(), [50, 0, 40, 10, 50, 10, 0, 30, 0, 0]);
}

#[test]
fn a_pile_up_is_counted_in_full() {
    let work = Workspace::new();
    let pile = reads("c", 200..201, 70_000_000, 0, "");
    work.write("s.sam", sam_header(&[("unused", 500), ("c", 400)]) + &pile);
    let depth = work.depth("s.sam");
    assert_eq!(depth.fragments, [0.0, 0.0, 70_000.0, 0.0]);
    assert_eq!(depth.low_mapq_units.iter().map(in_fragments).collect::<Vec<_>>(), depth.fragments);
    assert_eq!(depth.reads.iter().collect::<Vec<_>>(), [0, 0, 70_000, 0]);
    assert_eq!(depth.bases.iter().collect::<Vec<_>>(), [0, 0, 7_000_000, 0]);
}

#[test]
fn gc_and_n_come_from_a_plain_or_bgzipped_reference() {
    let work = Workspace::new();
    work.write("s.sam", sam_header(&[("c", 250)]) + &reads("c", 0..100, 50, 60, ""));
    let fasta = format!(">c note\r\n{}\r\n{}\r\n{}\r\n", "gcAT".repeat(25), "NNNG".repeat(25), "AAAAC".repeat(10));
    work.write("r.fa.gz", bgzip(fasta.as_bytes(), 70).0);
    work.write("r.fa", fasta);
    for reference in ["r.fa", "r.fa.gz"] {
        let depth = work.depth(&format!("s.sam --reference {reference}"));
        assert_eq!((depth.gc_percent, depth.n_percent), (vec![50, 100, 20], vec![0, 75, 0]));
    }
}

#[test]
fn records_may_run_across_blocks_and_come_through_a_pipe() {
    let work = Workspace::new();
    for (preset, coverage) in [("short", 20), ("long", 10)] {
        work.run(&format!("cnveyor simulate --preset {preset} --genome 1x2Mb --coverage {coverage} --events 4 -o s"));
        let clean = work.depth("s.bam --reference s.fa -t 1");
        work.write("odd.bam", bgzip(&gunzip(&work.bytes("s.bam")), 777).0);
        assert!(work.bytes("odd.bam").len() > 3 << 20, "the test needs several batches");
        assert_eq!(work.depth("odd.bam --reference s.fa -t 3"), clean);
        let piped = work
            .command("depth - --reference s.fa -q -o piped.parquet")
            .stdin(File::open(work.path("odd.bam")).unwrap())
            .status();
        assert!(piped.unwrap().success());
        assert_eq!(work.depth("piped.parquet"), clean);
        work.run(&format!(
            "cnveyor simulate --preset {preset} --genome 1x2Mb --coverage {coverage} --events 4 --format depth -o s"
        ));
        assert_eq!(work.depth("s.depth.parquet"), clean);
    }
}

#[test]
fn bytes_that_look_like_a_record_do_not_mislead_a_thread() {
    let record = |start: i32, tail: &[u8]| {
        let fixed = [0, start, 2 | 60 << 8, 1, 0, -1, -1, 0].map(i32::to_le_bytes).concat();
        let body = [&fixed[..], b"r\0", &(100u32 << 4).to_le_bytes(), tail].concat();
        [&(body.len() as u32).to_le_bytes()[..], &body].concat()
    };
    let mut bam =
        [&b"BAM\x01"[..], &[0, 1, 2].map(u32::to_le_bytes).concat(), b"c\0", &1_000_000u32.to_le_bytes()].concat();
    // Each read carries a tag full of decoy records, at places that do not compress.
    for read in 0..300u32 {
        let decoys =
            (0..4000).flat_map(|i: u32| record(((read * 4000 + i).wrapping_mul(2_654_435_761) % 900_000) as i32, &[]));
        let decoys: Vec<_> = decoys.collect();
        bam.extend(record(5, &[b"XXBC", &(decoys.len() as u32).to_le_bytes()[..], &decoys].concat()));
    }
    let work = Workspace::new();
    work.write("s.bam", bgzip(&bam, 60_001).0);
    assert!(work.bytes("s.bam").len() > 3 << 20, "the test needs several batches");
    let depth = work.depth("s.bam -t 2");
    assert_eq!((depth.reads.iter().next(), depth.reads.iter().sum::<u32>()), (Some(300), 300));
}

#[test]
fn one_sample_may_be_in_several_files_and_one_file_may_hold_several() {
    let work = Workspace::new();
    let header = |groups: &[&str]| {
        sam_header(&[("c", 50_000)])
            + &groups.iter().map(|g| format!("@RG\tID:{g}\tSM:{}\n", &g[..1])).collect::<String>()
    };
    let [a1, a2, b] = [("a1", 30), ("a2", 40), ("b", 50)]
        .map(|(group, depth)| reads("c", 0..49_000, depth, 60, &format!("\tRG:Z:{group}")));
    work.write("a1.sam", header(&["a1"]) + &a1);
    work.write("a2.sam", header(&["a2"]) + &a2);
    work.write("b.sam", header(&["b"]) + &b);
    work.write("all.sam", header(&["a1", "b", "a2"]) + &a2 + &b + &a1);
    assert_eq!(work.depth("all.sam --sample a"), work.depth("a1.sam a2.sam"));
    work.refuses("depth all.sam -o x.parquet", &["all.sam", "several samples (a, b)", "--sample"]);
    work.refuses("depth all.sam --sample c -o x.parquet", &["no sample is called c"]);
    work.refuses("depth a1.sam b.sam -o x.parquet", &["several samples (a, b)"]);
    work.refuses("depth a1.sam ./a1.sam -o x.parquet", &["given twice"]);
}

#[test]
fn a_junction_that_depth_contradicts_makes_no_call() {
    let pair = |i: u32, forward: u32, reverse: u32, proper: u32| {
        let length = reverse + 100 - forward;
        let mates = [(97, forward, reverse, length as i32), (145, reverse, forward, -(length as i32))];
        mates
            .map(|(flags, own, mate, span)| {
                format!("p{i}\t{}\tc\t{own}\t60\t100M\t=\t{mate}\t{span}\t*\t*\n", flags + proper)
            })
            .concat()
    };
    let ordinary = (0..45_000).map(|i| pair(i, 1 + i * 7919 % 299_000, 300 + i * 7919 % 299_000 + i % 40, 2));
    // As from a copy of the far end, inserted at the near one.
    let discordant = (0..20).map(|i| pair(i, 99_700 + 10 * i, 105_000 + 10 * i, 0));
    let work = Workspace::new();
    work.write("s.sam", sam_header(&[("c", 300_000)]) + &ordinary.chain(discordant).collect::<String>());
    assert!(
        matches!(work.depth("s.sam").junctions[..], [junction] if junction.pairs == 20 && junction.ln_odds() > 0.0)
    );
    assert_calls(&work.call("s.sam"), &[], 0);
}

#[test]
fn what_is_not_an_alignment_is_refused_with_its_line() {
    let work = Workspace::new();
    let header = sam_header(&[("c", 1000)]);
    for (records, cause) in [
        ("", "no aligned reads"),
        ("r\t0\td\t1\t60\t5M\t*\t0\t0\t*\t*\n", "line 2: the header does not list d"),
        ("r\t0\tc\t1\t60\t5Q\t*\t0\t0\t*\t*\n", "line 2: the CIGAR"),
        ("r\t0\tc\t1\t60\t5M\t*\t0\t0\t*\t*", "truncated"),
    ] {
        work.write("s.sam", header.clone() + records);
        work.refuses("depth s.sam -o x.parquet", &["s.sam", cause]);
    }
    work.write("s.sam", sam_header(&[("c", 2_000_000_000)]));
    work.refuses("depth s.sam --window 1 -o x.parquet", &["over the limit", "--window"]);
}
