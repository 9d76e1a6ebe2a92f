//! The text outputs, and what is left when a run fails.

use std::io::Write;
use std::process::{Command, Stdio};

use super::fixtures::table;
use crate::workspace::Workspace;

fn called() -> Workspace {
    let work = Workspace::new();
    work.write("s.bed", table(1, &[("c", 600_000)], &[("c", 100_000..120_000, 0.5), ("c", 300_000..330_000, 1.5)]));
    work.write("r.fa", format!(">c\n{}\n", "ACGT".repeat(150_000)));
    work.run("cnveyor call s.bed --reference r.fa -o out");
    work
}

#[test]
fn the_vcf_and_the_seg_follow_their_conventions() {
    let work = called();
    let vcf = work.vcf("out.vcf.gz");
    assert!(vcf.starts_with("##fileformat=VCFv4.2\n"));
    assert!(
        vcf.contains("\nc\t100000\tcnv1\tT\t<DEL>\t30\tPASS\tSVTYPE=DEL;END=120000;SVLEN=-20000;IMPRECISE;")
            && vcf.contains("\t0/1:1:"),
        "{vcf}"
    );
    assert!(vcf.contains("<DUP>\t30\tPASS\tSVTYPE=DUP;END=330000;SVLEN=30000;") && vcf.contains("\t./1:3:"), "{vcf}");
    let seg = work.read("out.seg");
    let ratios: Vec<f64> = seg.lines().skip(1).map(|line| line.rsplit('\t').next().unwrap().parse().unwrap()).collect();
    assert!(
        ratios.len() == 5 && ratios.iter().zip([0.0, -1.0, 0.0, 0.58, 0.0]).all(|(a, b)| (a - b).abs() < 0.1),
        "{seg}"
    );
    assert!(seg.contains("\ns\tc\t100001\t120000\t20\t"), "{seg}");
}

#[test]
fn a_name_stays_text() {
    let work = called();
    assert!(work.command("cnveyor call s.bed -q -o out --sample-name").arg("=1+1\tx").status().unwrap().success());
    assert!(work.read("out.seg").lines().skip(1).all(|line| line.starts_with("'=1+1 x\tc\t")));
    assert!(work.vcf("out.vcf.gz").contains("FORMAT\t=1+1 x\n"));
}

#[test]
fn an_output_is_never_an_input_or_a_device() {
    let work = called();
    let before = work.bytes("s.bed");
    std::os::unix::fs::symlink("s.bed", work.path("link")).unwrap();
    for line in ["cnveyor call s.bed -o s", "depth s.bed -o ./s.bed", "depth s.bed -o link"] {
        work.refuses(line, &["also an input"]);
    }
    work.refuses("depth s.bed -o /dev/null", &["regular file"]);
    assert_eq!(work.bytes("s.bed"), before);
}

#[test]
fn a_failed_write_leaves_every_earlier_output() {
    let work = called();
    let contents = || work.listing().into_iter().map(|name| (work.bytes(&name), name)).collect::<Vec<_>>();
    let before = contents();
    // A limit on file size fails a write as a full disk does. The small outputs fit, and the report does not.
    let script = "trap '' XFSZ; ulimit -f 64; exec \"$0\" call s.bed --sample-name new -o out";
    let output = Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_cnveyor")])
        .current_dir(work.path(""))
        .output()
        .unwrap();
    assert!(
        output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("out.html"),
        "{output:?}"
    );
    assert!(contents() == before);
}

#[test]
fn a_signal_leaves_every_earlier_output() {
    let work = called();
    let (names, bed) = (work.listing(), work.bytes("out.bed"));
    for signal in ["-TERM", "-KILL"] {
        let mut child = work.command("cnveyor call - -o out").stdin(Stdio::piped()).spawn().unwrap();
        // More than a pipe holds, so the child is at work when this returns.
        child.stdin.as_mut().unwrap().write_all(table(2, &[("c", 20_000_000)], &[]).as_bytes()).unwrap();
        assert!(Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())]).status().unwrap().success());
        assert!(!child.wait().unwrap().success());
        assert_eq!((work.listing(), work.bytes("out.bed")), (names.clone(), bed.clone()));
    }
}

#[test]
fn a_closed_pipe_is_an_error_for_results_and_none_for_the_log() {
    let work = called();
    let closed = || std::io::pipe().unwrap().1;
    assert_eq!(
        work.command("cnveyor evaluate out.bed out.vcf.gz")
            .stdout(closed())
            .stderr(Stdio::null())
            .status()
            .unwrap()
            .code(),
        Some(1)
    );
    assert!(work.command("cnveyor call s.bed -o again").stderr(closed()).status().unwrap().success());
}
