//! `cnveyor sheet`.

use crate::workspace::Workspace;

const HEADER: &str = "sample\tinput\tcontrol\tsex\tcalled\n";

fn with_inputs() -> Workspace {
    let work = Workspace::new();
    std::fs::create_dir(work.path("run 1")).unwrap();
    ["a.bam", "b.bam", "n.bam", "run 1/it's.bam"].iter().for_each(|name| work.write(name, "reads"));
    work
}

#[test]
fn each_control_is_read_once_whether_named_or_given_by_path() {
    let work = with_inputs();
    work.write("s.csv", "sample,input,control,sex\nA,a.bam,n.bam,M\nB,b.bam,n.bam,\nC,c.bam,A,XX\nNA,d.bam,b.bam,NA\n");
    assert!(work.run("cnveyor sheet s.csv --keep-paths -o clean.tsv").contains("samples: 4, of which 4"));
    let rows = "A\ta.bam\tA.control\tmale\tyes\nB\tb.bam\tA.control\t.\tyes\nC\tc.bam\tA\tfemale\tyes\n\
                NA\td.bam\tB\t.\tyes\nA.control\tn.bam\t.\t.\tno\n";
    assert_eq!(work.read("clean.tsv"), format!("{HEADER}{rows}"));
}

#[test]
fn paths_start_from_the_folder_of_the_sheet() {
    let work = with_inputs();
    std::fs::create_dir(work.path("sheets")).unwrap();
    work.write("sheets/s.tsv", "sample\tinput\ntrack\t../run 1/it's.bam\n");
    work.run("cnveyor sheet sheets/s.tsv -o clean.tsv");
    let input = work.path("sheets").canonicalize().unwrap().join("../run 1/it's.bam");
    assert_eq!(work.read("clean.tsv"), format!("{HEADER}track\t{}\t.\t.\tyes\n", input.display()));
}

#[test]
fn a_sheet_saved_by_a_spreadsheet_gives_the_clean_result() {
    let work = with_inputs();
    let saved = "\u{feff}Batch 7;;;;\r\n;;;;\r\nSex;\"Input\";Notes;Sample ;\r\nFemale;\"run 1/it's.bam\";\"x; y\";007;\r\n\
                 #m;a.bam;;failed;\r\n;b.bam;;Müller;\r\n;;;;\r\n";
    let utf16: Vec<_> = saved.replace(';', "\t").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [saved.as_bytes(), &utf16] {
        work.write("s.csv", bytes);
        assert!(work.run("cnveyor sheet s.csv --keep-paths -o clean.tsv").contains("ignoring the columns [\"notes\"]"));
        let rows = "007\trun 1/it's.bam\t.\tfemale\tyes\nMüller\tb.bam\t.\t.\tyes\n";
        assert_eq!(work.read("clean.tsv"), format!("{HEADER}{rows}"));
    }
}

#[test]
fn a_bad_row_is_refused_with_its_line_and_cause() {
    let work = with_inputs();
    for (row, cause) in [
        ("x;id,b.bam", "has ';'"),
        ("$(id),b.bam", "has '$'"),
        ("o'neil,b.bam", "has '\\''"),
        ("\"a\"\"b\",b.bam", "has '\"'"),
        ("../B,b.bam", "has '.'"),
        ("-o,b.bam", "has '-'"),
        (",b.bam", "no name"),
        ("a,b.bam", "both use the name a"),
        ("B", "no input"),
        ("B,$HOME/b.bam", "would expand"),
        ("B,*.bam", "would expand"),
        ("B,absent.bam", "absent.bam: No such file"),
        ("B,run 1", "not a regular file"),
        ("B,b.bam,Z", "neither a sample of this sheet nor a usable file"),
        ("B,b.bam,B", "own input"),
        ("B,b.bam,./b.bam", "own input"),
        ("B,b.bam,,1", "write male or female"),
        ("B,b.bam,,m,x", "more columns than the header"),
    ] {
        work.write("s.csv", format!("sample,input,control,sex\nA,a.bam,,\n{row}\n"));
        work.refuses("cnveyor sheet s.csv -o clean.tsv", &["s.csv: line", " 3", cause]);
    }
}

#[test]
fn a_bad_sheet_is_refused_and_no_input_is_overwritten() {
    let work = with_inputs();
    for (sheet, output, cause) in [
        ("", "clean.tsv", "no header"),
        ("A,a.bam\n", "clean.tsv", "no header"),
        ("sample,input\n", "clean.tsv", "no samples"),
        ("sample,input,Input\nA,a.bam,b.bam\n", "clean.tsv", "two columns are named input"),
        ("sample,input,control\nA,a.bam,n.bam\nA.control,b.bam,\n", "clean.tsv", "both use the name A.control"),
        ("sample,input\nA,a.bam\n", "a.bam", "also an input"),
        ("sample,input\nA,a.bam\n", "s.csv", "also an input"),
    ] {
        work.write("s.csv", sheet);
        work.refuses(&format!("cnveyor sheet s.csv -o {output}"), &[cause]);
    }
}
