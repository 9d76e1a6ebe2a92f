//! The four stages, run apart.

use crate::workspace::Workspace;

const OUTPUTS: &str = "-o m.calls.parquet --vcf m.vcf.gz --bed m.bed --seg m.seg";

fn prepared() -> Workspace {
    let work = Workspace::new();
    work.run("cnveyor simulate --genome 2x1200kb --coverage 8 --events 14 --max-size 20kb -o s");
    work.run("depth s.bam --reference s.fa -o s.depth.parquet");
    work.run("prior s.depth.parquet -o s.prior.parquet");
    work
}

fn shards(work: &Workspace, indices: impl Iterator<Item = u32>, count: u32) -> String {
    let part = |index| {
        work.run(&format!("sample-section s.prior.parquet --shard {index}/{count} -t 1 -o {index}of{count}.parquet"));
        format!("{index}of{count}.parquet ")
    };
    indices.map(part).collect()
}

#[test]
fn threads_shards_and_stages_do_not_change_a_byte() {
    let work = prepared();
    work.run("cnveyor call s.bam --reference s.fa -t 1 -o one");
    work.run("cnveyor call s.bam --reference s.fa -t 3 -o three");
    assert!(work.bed("one.bed").len() >= 10);
    let assert_same = |prefix: &str| {
        for suffix in ["calls.parquet", "vcf.gz", "vcf.gz.tbi", "bed", "seg"] {
            assert!(
                work.bytes(&format!("one.{suffix}")) == work.bytes(&format!("{prefix}.{suffix}")),
                "{prefix}.{suffix}"
            );
        }
    };
    assert_same("three");
    for count in [1, 7, 40] {
        let parts = shards(&work, (1..=count).rev(), count);
        work.run(&format!(
            "merge-sections s.prior.parquet {parts} s.depth.parquet s.prior.parquet --reference s.fa {OUTPUTS}"
        ));
        assert_same("m");
    }
}

#[test]
fn missing_repeated_and_foreign_parts_are_named() {
    let work = prepared();
    let merge = |parts: &str| format!("merge-sections s.prior.parquet {parts} {OUTPUTS}");
    let parts = shards(&work, [1, 3].into_iter(), 3);
    work.refuses(&merge(&parts), &["missing: section 3-4 of 6", "shard 2/3"]);
    let parts = parts + &shards(&work, 2..=2, 3);
    work.run("sample-section s.prior.parquet --section 4 -o four.parquet");
    work.refuses(&merge(&format!("{parts} four.parquet")), &["repeated: section 4", "2of3.parquet", "four.parquet"]);
    work.run("sample-section s.prior.parquet --shard 2/3 --seed 9 -o seed.parquet");
    work.refuses(&merge("1of3.parquet seed.parquet 3of3.parquet"), &["seed.parquet", "another seed"]);
    work.run("prior s.depth.parquet --no-junctions -o other.prior.parquet");
    work.run("sample-section other.prior.parquet --shard 2/3 -o other.parquet");
    work.refuses(&merge("1of3.parquet other.parquet 3of3.parquet"), &["foreign: other.parquet", "shard 2/3"]);
    work.refuses("sample-section s.prior.parquet --section 7 -o x.parquet", &["no section 7", "it has 6"]);
}

#[test]
fn a_file_of_the_wrong_kind_or_version_says_what_is_needed() {
    let work = prepared();
    work.refuses(
        "sample-section s.depth.parquet -o x.parquet",
        &["s.depth.parquet", "this is a depth file", "`prior` makes"],
    );
    work.refuses("prior s.bam -o x.parquet", &["s.bam", "not a Parquet file", "`depth` makes"]);
    let (mut bytes, key) = (work.bytes("s.depth.parquet"), b"cnveyor.format_version");
    let value = bytes.windows(key.len()).position(|window| window == key).unwrap() + key.len() + 2;
    bytes[value] = b'9';
    work.write("newer.parquet", bytes);
    work.refuses("prior newer.parquet -o x.parquet", &["newer.parquet", "format version is 9", "newer cnveyor"]);
}

#[test]
fn a_section_that_reaches_the_limit_is_flagged() {
    let work = prepared();
    let log = work.run("cnveyor call s.depth.parquet --model published --max-iterations 50 -o out");
    assert!(log.contains("6 of 6 sections stopped") && work.vcf("out.vcf.gz").contains(";UNCONVERGED"), "{log}");
}

#[test]
fn bad_usage_exits_with_2() {
    let work = Workspace::new();
    for line in [
        "sample-section p --shard 0/4 -o x",
        "depth s.bam --window 0 -o x",
        "cnveyor call s.bam --min-probability 2 -o x",
        "prior",
    ] {
        assert_eq!(work.command(line).output().unwrap().status.code(), Some(2), "{line}");
    }
}
