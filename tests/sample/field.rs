//! What users of other callers run into.

use std::time::{Duration, SystemTime};

use super::fixtures::{assert_calls, reads, sam_header, table};
use crate::workspace::Workspace;

#[test]
fn contig_names_are_opaque() {
    let work = Workspace::new();
    for name in ["NC_000001.11", "HLA-A*01:01", "1", "chr1"] {
        work.write("s.bed", table(1, &[(name, 600_000)], &[(name, 100_000..120_000, 0.5)]));
        assert_calls(&work.call(&format!("s.bed --region {name}:1-200000")), &[(name, 100_000..120_000, 1.0)], 0);
    }
}

#[test]
fn other_names_or_lengths_are_refused_with_both_sides() {
    let work = Workspace::new();
    let sam = |name: &str, length: u32| sam_header(&[(name, length)]) + &reads(name, 0..length - 100, 100, 60, "");
    let fasta = |name: &str, length: usize| format!(">{name}\n{}\n", "ACGT".repeat(length / 4));
    work.write("s.sam", sam("chr1", 40_000));
    for (file, content, flag, sides) in [
        ("r.fa", fasta("1", 40_000), "--reference", ["has chr1", "has 1"]),
        ("r.fa", fasta("chr1", 50_000), "--reference", ["50000", "40000"]),
        ("x.bed", "1\t0\t10\n".into(), "--exclude", ["has chr1", "has 1"]),
        ("x.bed", "chr1\t0\t50000\n".into(), "--exclude", ["50000", "40000"]),
        ("o.sam", sam("1", 40_000), "--control", ["has chr1", "has 1"]),
        ("o.sam", sam("chr1", 50_000), "--panel", ["50000", "40000"]),
    ] {
        work.write(file, content);
        work.refuses(&format!("cnveyor call s.sam {flag} {file} -o out"), &[file, sides[0], sides[1]]);
    }
    work.write("r.fa", fasta("chr1", 40_000));
    work.write("r.fa.fai", "chr1\t30000\t6\t30000\t30001\n");
    work.refuses("cnveyor call s.sam --reference r.fa -o out", &["r.fa", ".fai", "30000", "40000"]);
}

#[test]
fn minor_contigs_are_out_of_the_baseline_and_the_calls() {
    let work = Workspace::new();
    let contigs = [
        ("chr1", 900_000),
        ("chr1_KI270706v1_random", 400_000),
        ("chrUn_JTFH01000001v1_decoy", 400_000),
        ("chrM", 16_569),
    ];
    work.write(
        "s.bed",
        table(
            1,
            &contigs,
            &[(contigs[1].0, 0..400_000, 0.5), (contigs[2].0, 0..400_000, 0.5), ("chrM", 0..16_569, 200.0)],
        ),
    );
    assert!(work.run("cnveyor call s.bed -o out").contains("chrM"));
    assert_calls(&work.bed("out.bed"), &[], 0);
    assert_eq!(work.call("s.bed --all-contigs").len(), 3);
}

#[test]
fn gaps_slices_and_repeats_are_never_deletions() {
    let work = Workspace::new();
    let covered = |bases, per_kb, mapq| reads("chr1", bases, per_kb, mapq, "");
    let slice = covered(5_000_000..5_100_000, 200, 60)
        + &covered(5_100_000..5_120_000, 100, 0)
        + &covered(5_120_000..5_200_000, 200, 60);
    work.write(
        "slice.sam",
        sam_header(&[("chr1", 248_956_422), ("chr2", 242_193_529)]) + &slice + &covered(7_000_000..7_100_000, 200, 60),
    );
    assert_calls(&work.call("slice.sam --window 500"), &[], 0);

    work.write(
        "s.sam",
        sam_header(&[("chr1", 300_000)]) + &covered(0..99_900, 200, 60) + &covered(130_000..299_900, 200, 60),
    );
    assert_calls(&work.call("s.sam"), &[], 0);
    assert!(work.vcf("out.vcf.gz").contains("\tPossibleGap\t"));
    for (middle, expected) in [("NNNN", &[][..]), ("ACGT", &[("chr1", 100_000..130_000, 0.0)][..])] {
        work.write(
            "r.fa",
            format!(">chr1\n{}{}{}\n", "ACGT".repeat(25_000), middle.repeat(7_500), "ACGT".repeat(42_500)),
        );
        assert_calls(&work.call("s.sam --reference r.fa"), expected, 200);
    }
}

#[test]
fn x_y_and_the_pseudoautosomal_regions_follow_the_sex() {
    let work = Workspace::new();
    let simulate = "cnveyor simulate --genome chr21:46709983,chrX:156040895,chrY:57227415 --coverage 0.5 --window 5kb --events 0 --format depth";
    for (chromosomes, sex, expected) in
        [("XX", "female", &[][..]), ("XXY", "male", &[("chrX", 0..156_040_895, 2.0)]), ("XY", "male", &[])]
    {
        work.run(&format!("{simulate} --sex {chromosomes} -o s"));
        assert!(
            work.run("cnveyor call s.depth.parquet -o out").contains(&format!("sex {sex} ({chromosomes} by depth)"))
        );
        assert_calls(&work.bed("out.bed"), expected, 400_000);
    }
    assert_calls(&work.call("s.depth.parquet --sex Female"), &[("chrX", 2_781_479..155_701_382, 1.0)], 400_000);
}

#[test]
fn a_region_gets_the_calls_of_a_full_run_and_keeps_its_own_event() {
    let work = Workspace::new();
    work.run(
        "cnveyor simulate --genome 3x1Mb --coverage 10 --events 9 --max-size 20kb --event chr2:400001-600000=1 -o s",
    );
    work.depth("s.bam");
    let mut all = work.call("out.depth.parquet");
    all.retain(|call| call.contig == "chr2");
    assert_eq!(work.call("out.depth.parquet --region chr2"), all);
    let inside = work.call("s.bam --region chr2:450001-550000");
    assert!(
        matches!(&inside[..], [call] if call.copies == 1.0 && call.start <= 450_000 && call.end >= 550_000),
        "{inside:?}"
    );
}

#[test]
fn an_index_may_be_named_either_way_or_be_absent_or_stale() {
    let work = Workspace::new();
    work.run("cnveyor simulate --genome 1x45Mb --coverage 0.2 --events 0 --seed 2 -o other");
    work.run("cnveyor simulate --genome 1x45Mb --coverage 0.3 --events 0 -o s");
    let depth = || work.depth("s.bam --region chr1:10000001-14500000");
    let indexed = depth();
    assert!(indexed.layout.rows() < 300_000);
    std::fs::rename(work.path("s.bam.csi"), work.path("s.csi")).unwrap();
    assert_eq!(depth(), indexed);
    std::fs::remove_file(work.path("s.csi")).unwrap();
    assert_eq!(depth(), indexed);
    std::fs::rename(work.path("other.bam.csi"), work.path("s.bam.csi")).unwrap();
    std::fs::File::open(work.path("s.bam.csi"))
        .unwrap()
        .set_modified(SystemTime::now() - Duration::from_secs(3600))
        .unwrap();
    assert_eq!(depth(), indexed);
}

#[test]
fn many_scaffolds_and_a_very_long_chromosome() {
    let work = Workspace::new();
    let names: Vec<_> = (0..20_000).map(|number| format!("scaffold_{number}")).collect();
    let contigs: Vec<_> = names.iter().map(|name| (name.as_str(), 5000)).chain([("last", 100_000)]).collect();
    work.write("s.bed", table(1, &contigs, &[("last", 30_000..50_000, 0.5)]));
    assert_calls(&work.call("s.bed"), &[("last", 30_000..50_000, 1.0)], 0);
    work.run("cnveyor simulate --genome 1x600Mb --coverage 0.1 --window 10kb --events 0 --event chr1:590000001-592000000=0 --format depth -o long");
    assert_calls(&work.call("long.depth.parquet"), &[("chr1", 590_000_000..592_000_000, 0.0)], 20_000);
    assert!(work.path("out.vcf.gz.csi").exists());
}

#[test]
fn a_pile_up_is_one_gain_and_spoils_nothing() {
    let work = Workspace::new();
    let pile = reads("c", 200_000..200_300, 1_000_000, 60, "");
    work.write("s.sam", sam_header(&[("c", 400_000)]) + &reads("c", 0..399_900, 200, 60, "") + &pile);
    let calls = work.call("s.sam");
    assert!(matches!(&calls[..], [call] if call.copies > 5000.0 && call.end - call.start < 1000), "{calls:?}");
}

#[test]
fn a_gc_content_far_from_all_others_is_masked_and_not_called() {
    let work = Workspace::new();
    let gc = |window: u32| if (300..303).contains(&window) { 1 } else { 35 + window % 11 };
    let events = [("c", 300_000..303_000, 0.05), ("c", 600_000..603_000, 0.05)];
    work.write("s.bed", table(1, &[("c", 1_000_000)], &events));
    work.write(
        "gc.bed",
        (0..1000).map(|w| format!("c\t{}\t{}\t{}\n", w * 1000, w * 1000 + 1000, gc(w))).collect::<String>(),
    );
    assert_calls(&work.call("s.bed --gc gc.bed"), &[("c", 600_000..603_000, 0.0)], 0);
}

#[test]
fn a_rare_gc_content_borrows_from_its_neighbours() {
    let work = Workspace::new();
    let gc = |window: u32| if window == 700 { 71 } else { [40, 70][window as usize / 100 % 2] };
    let rich: Vec<_> = (0..1000).filter(|&w| gc(w) > 50).map(|w| ("c", w * 1000..w * 1000 + 1, 0.4)).collect();
    work.write("s.bed", table(1, &[("c", 1_000_000)], &rich));
    work.write(
        "gc.wig",
        (0..1000).fold("fixedStep chrom=c start=1 step=1000\n".to_owned(), |text, w| text + &format!("{}\n", gc(w))),
    );
    work.depth("s.bed --gc gc.wig");
    work.run("prior out.depth.parquet -o p.parquet");
    let tracks = cnveyor_formats::prior::Reader::open(&work.path("p.parquet")).unwrap().tracks(700..701).unwrap();
    assert!((tracks.expected[0] - 40.0).abs() < 3.0, "{tracks:?}");
    assert_calls(&work.call("out.depth.parquet"), &[], 0);
}

#[test]
fn shallow_data_and_long_reads_give_no_flood_of_calls() {
    let work = Workspace::new();
    for (design, slack_bp) in [("--coverage 0.1", 100_000), ("--preset long --no-junctions", 20_000)] {
        work.run(&format!(
            "cnveyor simulate --genome 1x30Mb {design} --events 0 --event chr1:9000001-11000000=1 --format depth -o s"
        ));
        assert_calls(&work.call("s.depth.parquet"), &[("chr1", 9_000_000..11_000_000, 1.0)], slack_bp);
    }
}

#[test]
fn an_exome_is_refused() {
    let work = Workspace::new();
    let exons: String = (0..100).map(|exon| reads("c", exon * 9000..exon * 9000 + 250, 800, 60, "")).collect();
    work.write("s.sam", sam_header(&[("c", 1_000_000)]) + &exons + &reads("c", 0..999_000, 3, 60, ""));
    work.refuses("cnveyor call s.sam -o out", &["s.sam", "exome or panel"]);
}

#[test]
fn type_copy_number_and_ratio_agree_even_in_filtered_calls() {
    let work = Workspace::new();
    work.run("cnveyor simulate --genome 1x20Mb --coverage 3 --events 150 --waves 0.1 --overdispersion 0.4 --event chr1:1-5000000=3 --format depth -o s");
    work.call("s.depth.parquet");
    let calls = cnveyor_formats::calls::parquet::read(&work.path("out.calls.parquet")).unwrap().1.calls;
    assert!(calls.len() > 50 && calls.iter().any(|call| !call.passes()));
    for call in calls {
        assert!(call.copy_number != call.ploidy && call.is_gain() == (call.log2_ratio > 0.0), "{call:?}");
        assert!((call.start_interval.0..=call.start_interval.1).contains(&call.span.start), "{call:?}");
    }
}

/// The values are this release's, recorded. A machine that gives others has arithmetic that the calls depend on.
#[test]
fn every_machine_makes_the_same_draws() {
    let work = Workspace::new();
    work.write(
        "s.bed",
        (0..600u32)
            .map(|i| format!("c\t{}\t{}\t{}\n", i * 1000, i * 1000 + 1000, 16 + i * i % 9 - 8 * u32::from(i / 7 == 30)))
            .collect::<String>(),
    );
    work.call("s.bed --min-probability 0.1");
    assert_eq!(work.read("out.bed").lines().nth(1), Some("c\t210000\t217000\t1\tDEL\t-0.801\t0.584\t2\t0\t0"));
}
