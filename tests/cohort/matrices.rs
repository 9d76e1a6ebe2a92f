//! Matrices as users bring them.

use std::io::Write;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, Int64Array, RecordBatch, StringArray};
use parquet::arrow::ArrowWriter;
use parquet::file::properties::WriterProperties;
use rand::SeedableRng;
use rand::seq::SliceRandom;

use super::fixture::{Matrix, SPACING_BP, assert_calls, rows};

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

/// As pandas would write it: wide types, and nulls for what is missing.
fn parquet(matrix: &Matrix) -> Vec<u8> {
    let probes = || matrix.probes.iter();
    let position =
        |offset: u32| Arc::new(Int64Array::from_iter_values(probes().map(|probe| (probe.start + offset).into())));
    let contigs = Arc::new(StringArray::from_iter_values(probes().map(|probe| &probe.contig)));
    let mut columns: Vec<(&str, ArrayRef)> =
        vec![("probe", contigs.clone()), ("Chromosome", contigs), ("Start", position(0))];
    for (i, name) in matrix.samples.iter().enumerate() {
        let values = probes().map(|probe| Some(f64::from(probe.values[i])).filter(|value| !value.is_nan()));
        columns.push((name, Arc::new(values.collect::<Float64Array>())));
    }
    columns.push(("End", position(SPACING_BP)));
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let properties = WriterProperties::builder().set_max_row_group_row_count(Some(2000)).build();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties)).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn every_way_to_save_a_matrix_gives_the_same_zones() {
    let mut matrix = Matrix::standard();
    matrix.probes.iter_mut().step_by(31).for_each(|probe| probe.values[11] = f32::NAN);
    let (workspace, tsv) = (matrix.workspace(), matrix.tsv());
    workspace.run("cnveyor cohort m.tsv -o clean");
    let (mut shuffled, mut lexical) = (matrix.clone(), matrix.clone());
    shuffled.probes.shuffle(&mut rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1));
    lexical.probes.sort_by(|a, b| a.contig.cmp(&b.contig));
    let place =
        |probe: &super::fixture::Probe| format!("{}\t{}\t{}", probe.contig, probe.start, probe.start + SPACING_BP);
    let annotated =
        matrix.text("ID\tGC\t#Chr\tStart (bp)\tStop\tnote", |probe| format!("17\t0.41\t{}\tok", place(probe)));
    let forms: [(&str, Vec<u8>, &str); 12] = [
        ("gzip", gzip(&tsv), ""),
        ("csv", tsv.replace('\t', ",").replace("NA", "").into(), ""),
        (
            "spreadsheet",
            format!("\u{feff}My cohort\n\n{}", tsv.replace('\t', ";").replace('.', ",")).replace('\n', "\r\n").into(),
            "",
        ),
        ("trailing tabs", tsv.replace('\n', "\t\n").into(), ""),
        ("shuffled", shuffled.tsv().into(), ""),
        ("lexical", lexical.tsv().into(), ""),
        ("annotated", annotated.clone().into(), ""),
        ("ignored", annotated.replace("GC", "quality").into(), "--ignore-columns quality"),
        (
            "row names",
            matrix.text("chrom\tstart\tend", |probe| format!("\"{}\"\t{}", probe.start, place(probe))).into(),
            "",
        ),
        ("other names", matrix.text("a\tb\tc", place).into(), "--contig-column a --start-column b --end-column c"),
        ("unplaced", format!("{tsv}NA\tNA\tNA{0}\nTotal\t5\t9{0}\n", "\t0.1".repeat(12)).into(), ""),
        ("parquet", parquet(&matrix), ""),
    ];
    for (name, bytes, flags) in forms {
        workspace.write("form", bytes);
        workspace.run(&format!("cnveyor cohort form {flags} -o o"));
        assert!(workspace.bytes("o.zones.parquet") == workspace.bytes("clean.zones.parquet"), "{name}");
    }
    let piped = workspace
        .command("cnveyor cohort - -q -o piped")
        .stdin(std::fs::File::open(workspace.path("m.tsv")).unwrap())
        .status();
    assert!(
        piped.unwrap().success() && workspace.bytes("piped.zones.parquet") == workspace.bytes("clean.zones.parquet")
    );
}

#[test]
fn a_single_position_is_read_in_its_unit() {
    let matrix = Matrix::standard();
    let workspace = matrix.workspace();
    let in_kb = |header| matrix.text(header, |probe| format!("{}\t{}", probe.contig, f64::from(probe.start) / 1000.0));
    let in_bases = matrix.text("chr\tposition", |probe| format!("{}\t{}", probe.contig, probe.start + 1));
    for (text, flags) in
        [(in_bases, ""), (in_kb("chr\tpos_kb"), ""), (in_kb("chr\tx"), "--position-column x --position-unit kb")]
    {
        workspace.write("p.tsv", text);
        workspace.run(&format!("cnveyor cohort p.tsv {flags} -o o"));
        assert_calls(&workspace.read("o.carriers.bed"), &matrix.truth, 1100);
    }
    workspace.write("p.tsv", in_kb("chr\tpos"));
    workspace.refuses("cnveyor cohort p.tsv -o p", &["line 3", "0.1", "position"]);
}

#[test]
fn what_is_ambiguous_or_wrong_is_refused_with_its_cause() {
    let matrix = Matrix::noise(4, &[("1", 300)], 0.2);
    let (workspace, tsv) = (matrix.workspace(), matrix.tsv());
    let with = |header: &str, value: &str| {
        matrix.text(&format!("chr\tpos\t{header}"), |probe| format!("1\t{}\t{value}", probe.start))
    };
    let mut ratios = matrix.clone();
    ratios.probes.iter_mut().flat_map(|probe| &mut probe.values).for_each(|value| *value = value.exp2());
    let gzipped = gzip(&tsv);
    let cases: [(Vec<u8>, &[&str]); 15] = [
        (Vec::new(), &["empty"]),
        (tsv.lines().next().unwrap().into(), &["no probe"]),
        (tsv.split_once('\n').unwrap().1.into(), &["header", "cnveyor call"]),
        (tsv.replace("start", "where").into(), &["--position-column"]),
        (with("location", "5").into(), &["ambiguous", "pos, location"]),
        (with("reads", "52").into(), &["ambiguous", "reads", "--ignore-columns"]),
        (with("quality", "0.93").into(), &["ambiguous", "quality"]),
        (with("S9", "NA").into(), &["no values for S9"]),
        (with("S2", "0.1").into(), &["two samples are named S2"]),
        (ratios.tsv().into(), &["log2"]),
        (format!("{tsv}1\t9\t10\t0.1\toops\t0\t0\n").into(), &["line 302", "sample S1", "oops"]),
        (format!("{tsv}1\t9\t10\t0.1\t812.5\t0\t0\n").into(), &["line 302", "812.5 is not a log2 ratio"]),
        (format!("{tsv}1\t9\t10\t0.1").into(), &["line 302", "4 columns"]),
        (format!("{tsv}1\t9\t2\t0\t0\t0\t0").into(), &["line 302", "after the end"]),
        (gzipped[..gzipped.len() - 9].into(), &[]),
    ];
    for (bytes, phrases) in cases {
        workspace.write("bad.tsv", bytes);
        workspace.refuses("cnveyor cohort bad.tsv -o o", &[&["bad.tsv"], phrases].concat());
    }
    workspace.refuses("mgvd-smooth m.tsv --samples S0,S1 -o o", &["at least 3 samples", "cnveyor call"]);
    workspace.refuses("mgvd-smooth m.tsv --samples S0,S1,s7 -o o", &["no column is named s7"]);
    let bytes = parquet(&matrix);
    workspace.write("cut.parquet", &bytes[..bytes.len() / 2]);
    workspace.refuses("mgvd-smooth cut.parquet -o o", &["cut.parquet", "truncated"]);
    workspace.write("wide.tsv", Matrix::noise(20_001, &[("1", 2)], 0.2).tsv());
    workspace.refuses("mgvd-smooth wide.tsv -o o", &["over the limit of 20000"]);
}

#[test]
fn a_tiny_matrix_and_one_of_many_scaffolds_are_called() {
    for probes in [1, 2, 7] {
        let workspace = Matrix::noise(3, &[("1", probes)], 0.0).workspace();
        for model in ["adaptive", "published"] {
            workspace.run(&format!("cnveyor cohort m.tsv --model {model} -o o"));
            assert!(rows(&workspace.read("o.zones.bed")).is_empty());
        }
    }
    let names: Vec<_> = (0..3000).map(|index| format!("scaffold{index}")).collect();
    let mut matrix = Matrix::noise(
        6,
        &names.iter().zip((1..9).cycle()).map(|(name, probes)| (name.as_str(), probes)).collect::<Vec<_>>(),
        0.1,
    );
    matrix.plant("scaffold1207", 0..8, &[(2, 1), (3, 0)]);
    let workspace = matrix.workspace();
    workspace.run("cnveyor cohort m.tsv -o o");
    assert_calls(&workspace.read("o.carriers.bed"), &matrix.truth, 0);
}
