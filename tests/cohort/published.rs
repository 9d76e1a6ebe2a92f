//! `--model published`, its thresholds, and the search for them.

use cnveyor_model::mgvd::Model;

use super::fixture::{Matrix, rows};

#[test]
fn tuning_prints_the_table_and_its_thresholds_can_be_used_again() {
    let matrix = Matrix::standard();
    let workspace = matrix.workspace();
    workspace.write("known.bed", matrix.truth.iter().map(|call| call[..3].join("\t") + "\n").collect::<String>());
    let printed = workspace.output("cnveyor cohort m.tsv --model published --tune known.bed -o tuned").stdout;
    assert_eq!(printed, workspace.bytes("tuned.thresholds.tsv"));
    let table = rows(&workspace.read("tuned.thresholds.tsv"));
    assert_eq!(table[0][5..], ["f1", "base_f1", "bases_found", "percent_of_contig"]);
    let zones = rows(&workspace.read("tuned.zones.bed"));
    for (row, contig) in table[1..].iter().zip(["chr1", "chr2", "chr10"]) {
        let own = zones.iter().filter(|zone| zone[0] == contig);
        let bases: u32 = own.map(|zone| zone[2].parse::<u32>().unwrap() - zone[1].parse::<u32>().unwrap()).sum();
        assert_eq!([&row[0], &row[5], &row[7]], [contig, "1.000", &bases.to_string()]);
    }
    assert_eq!(zones.len(), 5);
    workspace.run("cnveyor cohort m.tsv --model published --thresholds tuned.thresholds.tsv -o again");
    assert_eq!(workspace.bytes("again.zones.parquet"), workspace.bytes("tuned.zones.parquet"));
}

#[test]
fn the_preset_is_table_1_and_a_flag_overrides_it() {
    let workspace = Matrix::noise(4, &[("chr5", 50), ("chr14", 50), ("chrX", 50), ("other", 50)], 0.1).workspace();
    workspace.run("cnveyor cohort m.tsv --model published --preset table1 --theta-outlier 3 -w 3 -k 2 -o o");
    let (description, _) = cnveyor_formats::cohort::zones::read(&workspace.path("o.zones.parquet")).unwrap();
    let Model::Published(table) = &description.model else { panic!("{:?}", description.model) };
    let used = [0, 1, 2, 3].map(|contig| table.of(contig)).map(|own| [own.pcc, own.dist, own.cnvz, own.outlier]);
    assert_eq!(used, [[0.75, 0.055, 0.4, 3.0], [0.8, 0.075, 0.3, 3.0], [0.8, 0.045, 0.6, 3.0], [0.8, 0.085, 0.5, 3.0]]);
    assert_eq!((description.cohort.width, description.k), (3, 2));
}

#[test]
fn a_threshold_that_would_be_ignored_or_is_impossible_is_refused() {
    let workspace = Matrix::noise(4, &[("1", 50)], 0.1).workspace();
    for flag in ["--theta-dist 0.1", "--theta-cnvz 0.4", "--preset table1", "--tune m.tsv"] {
        workspace.refuses(&format!("cnveyor cohort m.tsv {flag} -o o"), &["--model published"]);
    }
    workspace.refuses("cnveyor cohort m.tsv --model published --theta-pcc 80 -o o", &["between -1 and 1"]);
    workspace.refuses("cnveyor cohort m.tsv --model published --theta-cnvz 4 -o o", &["theta-outlier"]);
    assert_eq!(workspace.command("cnveyor cohort m.tsv --width 4 -o o").output().unwrap().status.code(), Some(2));
}
