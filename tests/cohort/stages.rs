//! The four executables, scattered and gathered.

use super::fixture::{Matrix, rows};
use crate::workspace::Workspace;

/// Smooths `m.tsv` into `s`, and makes `g.NAME` and `c.NAME` for each `(name, flags)`.
fn scatter(workspace: &Workspace, parts: &[(&str, &str)]) {
    workspace.run("mgvd-smooth m.tsv -o s");
    for (name, flags) in parts {
        workspace.run(&format!("mgvd-segment s {flags} -o g.{name}"));
        workspace.run(&format!("mgvd-cluster s g.{name} -o c.{name}"));
    }
}

#[test]
fn staged_scattered_and_whole_runs_agree_to_the_byte_on_any_threads() {
    let mut matrix = Matrix::standard();
    matrix.probes.iter_mut().skip(4000).step_by(50).for_each(|probe| probe.values[1] = f32::NAN);
    let workspace = matrix.workspace();
    for model in ["--model adaptive", "--model published --theta-pcc 0.3 --theta-dist 0.05"] {
        let scopes = [
            "",
            "--shard 1/4",
            "--shard 2/4",
            "--shard 3/4",
            "--shard 4/4",
            "--region chr1",
            "--region chr2",
            "--region chr10",
        ];
        let flags = scopes.map(|scope| format!("{model} {scope}"));
        scatter(
            &workspace,
            &["all", "1", "2", "3", "4", "a", "b", "c"]
                .into_iter()
                .zip(flags.iter().map(String::as_str))
                .collect::<Vec<_>>(),
        );
        workspace.run("mgvd-cluster s g.all --shard 1/2 -o c.x --threads 1");
        workspace.run("mgvd-cluster s g.all --shard 2/2 -o c.y --threads 3");
        workspace.run(&format!("cnveyor cohort m.tsv {model} --threads 1 -o one"));
        workspace.run(&format!("cnveyor cohort m.tsv {model} --threads 5 -o five"));
        assert_eq!(workspace.bytes("one.zones.parquet"), workspace.bytes("five.zones.parquet"));
        assert!(rows(&workspace.read("one.zones.bed")).len() >= 3, "{}", workspace.read("one.zones.bed"));
        for parts in ["c.all", "c.3 c.1 c.4 c.2", "c.c c.a c.b", "c.y c.x"] {
            workspace.run(&format!(
                "mgvd-score {parts} -o z.zones.parquet --zones z.zones.bed --carriers z.carriers.bed --vcf z.vcf.gz"
            ));
            for suffix in ["zones.parquet", "zones.bed", "carriers.bed", "vcf.gz"] {
                assert!(
                    workspace.bytes(&format!("z.{suffix}")) == workspace.bytes(&format!("one.{suffix}")),
                    "{model} {parts} {suffix}"
                );
            }
        }
    }
}

#[test]
fn missing_repeated_and_foreign_parts_are_refused_by_name() {
    let mut matrix = Matrix::standard();
    let workspace = matrix.workspace();
    let regions = [("a", "--region chr1"), ("b", "--region chr2"), ("p", "--shard 3/3 --model published")];
    scatter(&workspace, &[[("1", "--shard 1/3"), ("2", "--shard 2/3"), ("3", "--shard 3/3")], regions].concat());
    workspace.run("mgvd-segment s --shard 2/2 -o g.half");
    workspace.run("mgvd-cluster s g.half -o c.half");
    workspace.refuses("mgvd-score c.1 c.3 -o z", &["missing", "shard 2/3"]);
    workspace.refuses("mgvd-score c.1 c.2 c.3 c.2 -o z", &["shard 2/3 is repeated", "c.2"]);
    workspace.refuses("mgvd-score c.1 c.half -o z", &["c.half", "another scatter"]);
    workspace.refuses("mgvd-score c.1 c.2 c.p -o z", &["c.p", "other settings"]);
    workspace.refuses("mgvd-score c.a c.b -o z", &["missing", "chr10", "--partial"]);
    workspace.refuses("mgvd-score c.a c.1 c.2 c.3 -o z", &["repeated", "c.a", "c.1"]);
    workspace.refuses("mgvd-score c.1 c.2 c.3 --model published -o z", &["another --model"]);
    workspace.refuses("mgvd-cluster s g.b --region chr1 -o z", &["g.b", "region chr2"]);
    assert!(workspace.run("mgvd-score c.a c.b --partial -o z").contains("only 6500 of the 9000 probes"));
    workspace.run("mgvd-score c.b -o z");

    matrix.probes[8000].values[3] += 0.001;
    workspace.write("m.tsv", matrix.tsv());
    scatter(&workspace, &[("other", "--shard 3/3")]);
    workspace.refuses("mgvd-score c.1 c.2 c.other -o y", &["c.other", "another cohort"]);
    workspace.refuses("mgvd-cluster s g.1 -o y", &["g.1", "another cohort"]);
}

#[test]
fn a_table_of_the_wrong_kind_is_refused_with_what_makes_the_right_one() {
    let workspace = Matrix::standard().workspace();
    scatter(&workspace, &[("all", "")]);
    workspace.refuses("mgvd-segment m.tsv -o z", &["m.tsv", "mgvd-smooth"]);
    workspace.refuses("mgvd-cluster g.all s -o z", &["this is a smooth file", "mgvd-segment"]);
    workspace.refuses("mgvd-score g.all -o z", &["g.all", "mgvd-cluster"]);
    workspace.refuses("mgvd-smooth s -o z", &["this is a smooth file"]);
    workspace.refuses("mgvd-segment s -o s", &["also an input"]);
}

#[test]
fn a_damaged_table_gives_an_error_or_the_same_result() {
    let mut matrix = Matrix::noise(4, &[("1", 600)], 0.1);
    matrix.plant("1", 200..250, &[(1, 1)]);
    let workspace = matrix.workspace();
    scatter(&workspace, &[("all", "")]);
    for (file, line) in
        [("s", "mgvd-segment d -o z"), ("g.all", "mgvd-cluster s d -o z"), ("c.all", "mgvd-score d -o z")]
    {
        let bytes = workspace.bytes(file);
        workspace.write("d", &bytes);
        workspace.run(line);
        let (clean, mut refused) = (workspace.bytes("z"), 0);
        for at in (0..bytes.len()).step_by(bytes.len() / 30) {
            let mut flipped = bytes.clone();
            flipped[at] ^= 0x10;
            for damaged in [&flipped[..], &bytes[..at]] {
                workspace.write("d", damaged);
                let output = workspace.command(line).output().unwrap();
                let log = String::from_utf8_lossy(&output.stderr);
                assert!(matches!(output.status.code(), Some(0 | 1)) && !log.contains("a bug"), "{file} at {at}: {log}");
                assert!(workspace.bytes("z") == clean, "{file} at {at}");
                refused += usize::from(!output.status.success());
            }
        }
        assert!(refused > 40, "{file}: {refused}");
    }
}
