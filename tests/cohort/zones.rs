//! What the default model finds, and how it is written.

use super::fixture::{Matrix, assert_calls, rows, truth};

fn carriers(matrix: &Matrix, flags: &str) -> String {
    let workspace = matrix.workspace();
    workspace.run(&format!("cnveyor cohort m.tsv -o o {flags}"));
    workspace.read("o.carriers.bed")
}

#[test]
fn the_planted_zones_are_in_every_output() {
    let matrix = Matrix::standard();
    let workspace = matrix.workspace();
    workspace.run("cnveyor cohort m.tsv -o o");
    assert_calls(&workspace.read("o.carriers.bed"), &matrix.truth, 200);
    assert!(rows(&workspace.read("o.carriers.bed")).iter().all(|call| call[5].parse::<f32>().unwrap() > 0.9));

    let zones = rows(&workspace.read("o.zones.bed"));
    let summary: Vec<_> = zones.iter().map(|zone| zone[3..8].join(" ")).collect();
    let expected =
        ["1 zone1 0.0833 1 0", "1 zone2 0.3333 4 0", "3 zone3 0.2500 0 3", "1 zone4 0.2500 2 1", "3 zone5 0.1667 0 2"];
    assert_eq!(summary, expected);
    let copies = rows(&workspace.read("o.copies.tsv"));
    assert_eq!(copies[0][4..], matrix.samples);
    assert_eq!(copies[2][4..].concat(), "011222212222");

    let (description, stored) = cnveyor_formats::cohort::zones::read(&workspace.path("o.zones.parquet")).unwrap();
    assert!(description.cohort.noise.sd.iter().all(|sd| (sd - 0.12).abs() < 0.01));
    let genotype = stored[1].genotypes[0];
    assert_eq!((genotype.copies, genotype.cluster, genotype.ploidy), (Some(0), Some(0), 2));
    assert!((genotype.level + 2.5).abs() < 0.1 && (0.005..0.03).contains(&genotype.standard_error), "{genotype:?}");
}

#[test]
fn the_vcf_has_a_record_for_each_direction_with_its_allele_frequency() {
    let workspace = Matrix::standard().workspace();
    let contig = |name: &str, length: usize| format!(">{name}\n{}\n", "G".repeat(length));
    workspace.write("g.fa", [contig("chr1", 500_000), contig("chr2", 150_000), contig("chr10", 260_000)].concat());
    workspace.run("mgvd-smooth m.tsv -o s");
    workspace.run("mgvd-segment s -o g");
    workspace.run("mgvd-cluster s g -o c");
    workspace.run("mgvd-score c -o z --vcf o.vcf --reference g.fa");
    let records = rows(&workspace.read("o.vcf"));
    let ids: Vec<_> = records.iter().map(|record| record[2].as_str()).collect();
    assert_eq!(ids, ["zone1_DEL", "zone2_DEL", "zone3_DUP", "zone4_DEL", "zone4_DUP", "zone5_DUP"]);
    assert!(records.iter().all(|record| record[3] == "G"));
    assert!(records[1][7].contains(";NS=12;CARRIERS=4;AF=0.208333;"), "{}", records[1][7]);
    let genotypes =
        |record: usize, samples: [usize; 3]| samples.map(|sample| records[record][9 + sample][..5].to_owned());
    assert_eq!(genotypes(1, [0, 1, 3]), ["1/1:0", "0/1:1", "0/0:2"]);
    assert_eq!(genotypes(4, [8, 9, 11]), ["0/0:1", "./1:3", "0/0:2"]);
}

#[test]
fn noise_outliers_probe_effects_and_shared_waves_make_no_zone() {
    let mut matrix = Matrix::noise(30, &[("1", 20_000)], 0.2);
    for (row, probe) in matrix.probes.iter_mut().enumerate() {
        let wave = 0.15 * (row as f32 / 90.0).sin();
        let effect = if (5000..5040).contains(&row) { -0.8 } else { 0.0 };
        probe.values.iter_mut().enumerate().for_each(|(i, value)| *value += effect + wave * (i as f32 / 8.0 - 1.0));
        probe.values[row % 30] += if row % 41 == 0 { 3.0 - (row % 7) as f32 } else { 0.0 };
    }
    assert_calls(&carriers(&matrix, ""), &[], 0);
}

#[test]
fn the_normal_cluster_is_not_the_largest() {
    let mut matrix = Matrix::noise(20, &[("1", 3000)], 0.15);
    matrix.plant("1", 500..560, &(2..20).map(|sample| (sample, 1)).collect::<Vec<_>>());
    matrix.plant("1", 1500..1560, &(3..20).map(|sample| (sample, usize::from(sample < 8))).collect::<Vec<_>>());
    assert_calls(&carriers(&matrix, ""), &matrix.truth, 100);
}

#[test]
fn a_trisomy_is_one_call_across_other_samples_zones_and_missing_values() {
    let mut matrix = Matrix::noise(3, &[("1", 9000), ("2", 9000), ("3", 5000)], 0.12);
    matrix.plant("3", 0..5000, &[(0, 3)]);
    matrix.plant("3", 1000..1020, &[(1, 1)]);
    matrix.shift("3", &(990..1030), 0, f32::NAN);
    matrix.probes.iter_mut().step_by(7).for_each(|probe| probe.values[2] = f32::NAN);
    assert_calls(&carriers(&matrix, ""), &matrix.truth, 200);
}

#[test]
fn copy_numbers_are_right_without_compression_or_noise() {
    let mut matrix = Matrix::noise(8, &[("1", 2000)], 0.0);
    for (sample, level) in [(0, 0.585), (1, 0.585), (2, 1.0), (3, 1.585)] {
        matrix.shift("1", &(100..150), sample, level);
    }
    (4..7).for_each(|sample| matrix.shift("1", &(900..950), sample, -1.0));
    let copies: Vec<_> = rows(&carriers(&matrix, "")).into_iter().map(|call| call[3].clone()).collect();
    assert_eq!(copies, ["3", "3", "4", "6", "1", "1", "1"]);
}

#[test]
fn men_and_women_differ_in_ploidy_and_not_by_a_zone() {
    let mut matrix = Matrix::noise(10, &[("chr1", 4000), ("chrX", 1500), ("chrY", 400), ("chrM", 50)], 0.12);
    (0..4).for_each(|man| matrix.shift("chrX", &(0..1500), man, -0.75));
    (4..10).for_each(|woman| matrix.shift("chrY", &(0..400), woman, -2.0));
    matrix.shift("chrM", &(0..50), 2, 1.0);
    matrix.shift("chrX", &(200..260), 0, 0.75);
    matrix.shift("chrX", &(700..760), 9, -0.75);
    assert_calls(&carriers(&matrix, ""), &truth(&["chrX 20000 26000 2 S0", "chrX 70000 76000 1 S9"]), 200);

    let workspace = matrix.workspace();
    workspace.write("sheet.csv", "Sample,age,Sex\nS1,30,female\nS2,31,.\nother,32,male\n");
    workspace.run("cnveyor cohort m.tsv --sample-sheet sheet.csv --region chrX -o o");
    assert!(workspace.read("o.carriers.bed").contains("chrX\t0\t150000\t1\tS1\t"));
    workspace.write("sheet.csv", "sample,sex\nS1,2\n");
    workspace.refuses("cnveyor cohort m.tsv --sample-sheet sheet.csv -o p", &["sheet.csv", "line 2", "male or female"]);
}

#[test]
fn excluded_probes_and_other_regions_are_not_called() {
    let matrix = Matrix::standard();
    let workspace = matrix.workspace();
    workspace.write("x.bed", "chr1\t0\t100000\nchr2\t0\t150000\n");
    workspace.run("cnveyor cohort m.tsv --exclude x.bed -o o");
    assert_calls(&workspace.read("o.carriers.bed"), &[&matrix.truth[1..8], &matrix.truth[11..]].concat(), 200);
    workspace.run("cnveyor cohort m.tsv --region chr1:150,001-300,000 -o o");
    assert_calls(&workspace.read("o.carriers.bed"), &matrix.truth[1..5], 200);
    workspace.write("x.bed", "1\t0\t100000\n");
    workspace.refuses("cnveyor cohort m.tsv --exclude x.bed -o p", &["x.bed", "no contig name matches"]);
}

#[test]
fn names_stay_text_in_a_spreadsheet() {
    let mut matrix = Matrix::standard();
    matrix.samples[4] = "=1+1".into();
    let workspace = matrix.workspace();
    workspace.run("cnveyor cohort m.tsv -o o");
    assert!(["o.carriers.bed", "o.copies.tsv"].iter().all(|name| workspace.read(name).contains("\t'=1+1\t")));
}
