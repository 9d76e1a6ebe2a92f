//! The report and the files beside it. What a browser makes of the page is checked in `browser/`.

use std::fmt::Write;

use serde_json::Value;

use crate::workspace::Workspace;

const EVENTS: &str = "--event chr1:200001-250000=1 --event chr1:600001-601200=0 --event chr2:300001-330000=3";
const GENES: &str = "chr1\t190000\t210000\tLEFT\nchr1\t260000\t270000\tNEAR\nchr2\t900000\t910000\tFAR\n";

/// A sample `s` with three events, and its stages as far as the calls.
fn staged() -> Workspace {
    let folder = Workspace::new();
    folder.write("genes.bed", GENES);
    folder.run(&format!("cnveyor simulate --genome 2x1Mb --events 0 {EVENTS} --format depth -o s"));
    folder.run("prior s.depth.parquet -o s.prior.parquet");
    folder.run("sample-section s.prior.parquet -o s.part.parquet");
    folder.run("merge-sections s.prior.parquet s.part.parquet -o s.calls.parquet");
    folder
}

/// Twelve samples, of which `S0` to `S2` have a loss and `S11` is noisy, and their stages as far as the zones.
fn staged_cohort() -> Workspace {
    let (folder, mut state) = (Workspace::new(), 1_u64);
    let mut uniform = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 40) as f64 / f64::from(1 << 24) - 0.5
    };
    let mut matrix = (0..12).fold("contig\tstart\tend".to_owned(), |header, sample| format!("{header}\tS{sample}"));
    // The loss lies across the edge between two tiles of the matrix.
    for probe in 0..5000 {
        write!(matrix, "\nchr1\t{}\t{}", 1000 * probe, 1000 * probe + 1000).unwrap();
        for sample in 0..12 {
            let level = if sample < 3 && (4080..4120).contains(&probe) { -1.0 } else { 0.0 };
            let noise = (uniform() + uniform() + uniform()) * if sample == 11 { 0.7 } else { 0.2 };
            write!(matrix, "\t{:.3}", level + noise).unwrap();
        }
    }
    folder.write("matrix.tsv", matrix);
    folder.run("mgvd-smooth matrix.tsv -o smooth.parquet");
    folder.run("mgvd-segment smooth.parquet -o segments.parquet");
    folder.run("mgvd-cluster smooth.parquet segments.parquet -o clusters.parquet");
    folder.run("mgvd-score clusters.parquet -o zones.parquet");
    folder
}

/// The data that a page draws.
fn page_data(folder: &Workspace, name: &str) -> Value {
    let page = folder.read(name);
    let rest = page.split_once("id=\"data\">").unwrap().1;
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

fn assert_same(folder: &Workspace, suffixes: &[&str]) {
    for suffix in suffixes {
        assert!(folder.bytes(&format!("staged{suffix}")) == folder.bytes(&format!("whole{suffix}")), "{suffix}");
    }
}

#[test]
fn a_staged_sample_gives_the_files_of_one_process() {
    let folder = staged();
    folder.run("cnveyor report s.prior.parquet s.calls.parquet --genes genes.bed --threads 1 -o staged.html");
    folder.run("cnveyor call s.depth.parquet --genes genes.bed --threads 3 -o whole");
    assert_same(&folder, &[".html", ".copies.bedgraph", "_mqc.json"]);

    let data = page_data(&folder, "staged.html");
    assert_eq!(data["verdict"]["grade"], "good");
    assert_eq!(items(&data["calls"]).iter().map(|call| &call["copy_number"]).collect::<Vec<_>>(), [1, 0, 3]);
    assert_eq!(items(&data["genes"]).iter().map(|gene| &gene["name"]).collect::<Vec<_>>(), ["LEFT", "NEAR"]);
    let summary: Value = serde_json::from_str(&folder.read("staged_mqc.json")).unwrap();
    assert_eq!([&summary["data"]["s"]["losses"], &summary["data"]["s"]["gains"]], [2.0, 1.0]);
}

#[test]
fn a_staged_cohort_gives_the_files_of_one_process() {
    let folder = staged_cohort();
    folder.run("cnveyor report smooth.parquet zones.parquet --threads 1 -o staged.html");
    folder.run("cnveyor cohort matrix.tsv --threads 3 -o whole");
    assert_same(&folder, &[".html", "_mqc.json"]);
}

#[test]
fn a_cohort_shows_its_carriers_probes_and_its_noisy_sample() {
    let folder = staged_cohort();
    folder.run("cnveyor report smooth.parquet zones.parquet -o c.html");
    let data = page_data(&folder, "c.html");
    let flagged = items(&data["samples"]).iter().filter(|sample| !items(&sample["flags"]).is_empty());
    assert_eq!(flagged.map(|sample| &sample["name"]).collect::<Vec<_>>(), ["S11"]);
    let near = &data["zones"][0]["near"];
    assert_eq!(near["groups"][0][0], -1);
    for (offset, level) in items(&near["offsets"]).iter().zip(items(&near["groups"][0][1])) {
        let is_inside = (4_080_000..4_120_000).contains(&(near["start"].as_u64().unwrap() + offset.as_u64().unwrap()));
        assert_eq!(level.as_i64().unwrap() < -50, is_inside, "{offset}");
    }
}

#[test]
fn the_track_is_in_order_and_has_each_events_copy_number() {
    let folder = staged();
    folder.run("cnveyor report s.prior.parquet s.calls.parquet -o s.html");
    let track = folder.read("s.copies.bedgraph");
    assert!(track.starts_with("track type=bedGraph name=\"s copy number\""));
    let fields = track.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>());
    let bins: Vec<_> = fields.map(|f| (f[0], [1, 2, 3].map(|column| f[column].parse::<f64>().unwrap()))).collect();
    assert!(bins.windows(2).all(|pair| (pair[0].0, pair[0].1[1]) <= (pair[1].0, pair[1].1[0])));
    for (contig, start, end, copies) in [
        ("chr1", 0.0, 200e3, 2.0),
        ("chr1", 200e3, 250e3, 1.0),
        ("chr1", 600e3, 601.2e3, 0.0),
        ("chr2", 300e3, 330e3, 3.0),
    ] {
        let inside: Vec<_> =
            bins.iter().filter(|bin| bin.0 == contig && bin.1[0] >= start && bin.1[1] <= end).collect();
        let mean = inside.iter().map(|bin| bin.1[2]).sum::<f64>() / inside.len() as f64;
        assert!((mean - copies).abs() < 0.2, "{contig}:{start}: {mean}");
    }
}

#[test]
fn a_region_run_shows_the_region_and_not_its_baseline() {
    let folder = staged();
    folder.run("cnveyor call s.depth.parquet --region chr1:150001-300000 -o r");
    let pieces = &page_data(&folder, "r.html")["axis"]["pieces"];
    assert_eq!(*pieces, serde_json::json!([{"contig": 0, "start": 150_000, "end": 300_000}]));
    assert!(folder.read("r.copies.bedgraph").lines().last().unwrap().contains("\t300000\t"));
}

#[test]
fn a_region_is_drawn_alone_with_its_genes() {
    let folder = staged();
    let before = folder.listing().len();
    folder
        .run("cnveyor report s.prior.parquet s.calls.parquet --genes genes.bed --region chr1:150,001-300,000 -o f.svg");
    let figure = folder.read("f.svg");
    assert!(["chr1:150,001-300,000", "Position on chr1 (kb)", "LEFT"].iter().all(|text| figure.contains(text)));
    assert!(!figure.contains("FAR") && figure.matches("<circle").count() > 100);
    assert_eq!(folder.listing().len(), before + 1);

    let folder = staged_cohort();
    folder.run("cnveyor report smooth.parquet zones.parquet --region chr1:4000001-4200000 -o f.svg");
    let figure = folder.read("f.svg");
    assert!(figure.contains("3 of 12 samples") && figure.contains("S2") && !figure.contains("S3"));
}

#[test]
fn files_that_do_not_belong_together_are_refused() {
    let (folder, cohort) = (staged(), staged_cohort());
    folder.run("prior s.depth.parquet --section-length 200kb -o other.parquet");
    folder.write("zones.parquet", cohort.bytes("zones.parquet"));
    folder.write("numbers.bed", GENES.replace("chr", ""));
    folder.write("longer.bed", "chr1\t5\t2000000\tA\n");
    for (arguments, phrases) in [
        ("other.parquet s.calls.parquet -o r.html", ["s.calls.parquet", "was not made from other.parquet"]),
        ("s.calls.parquet s.prior.parquet -o r.html", ["s.calls.parquet", "prior"]),
        ("s.prior.parquet zones.parquet -o r.html", ["zones.parquet", "calls"]),
        ("s.prior.parquet s.calls.parquet --genes numbers.bed -o r.html", ["numbers.bed", "no contig name matches"]),
        ("s.prior.parquet s.calls.parquet --genes longer.bed -o r.html", ["longer.bed", "another assembly"]),
        ("s.prior.parquet s.calls.parquet --region chr9 -o r.svg", ["chr9", "no such contig"]),
    ] {
        folder.refuses(&format!("cnveyor report {arguments}"), &phrases);
    }
    cohort.write("matrix.tsv", cohort.read("matrix.tsv").replace("S7", "T7"));
    cohort.run("mgvd-smooth matrix.tsv -o other.parquet");
    cohort.refuses("cnveyor report other.parquet zones.parquet -o r.html", &["was not made from other.parquet"]);
}

#[test]
fn an_output_of_the_wrong_kind_is_bad_usage() {
    for ending in ["-o r.svg", "--region chr1 -o r.html", "-o r"] {
        let output = Workspace::new().command(&format!("cnveyor report a b {ending}")).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{ending}");
    }
}
