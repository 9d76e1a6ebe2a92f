//! Keeps `docs/commands.md` equal to what `--help` prints.

use std::fmt::Write;

use crate::workspace::Workspace;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/commands.md");
const INTRODUCTION: &str = "# Commands

This page is what `--help` prints. `UPDATE_DOCS=1 cargo test reference` rewrites it.

The exit status is 0 when done, 1 for bad input or a failed read or write, and 2 for bad usage. Logs and progress go to
standard error. Missing output folders are made, and a file gets its name only when every output is complete.
";

#[test]
fn the_reference_equals_the_help() {
    let (work, mut page) = (Workspace::new(), INTRODUCTION.to_owned());
    for executable in cnveyor::front_door::executables() {
        let name = executable.get_name();
        assert!(
            String::from_utf8(work.output(&format!("{name} --version")).stdout)
                .unwrap()
                .contains(env!("CARGO_PKG_VERSION"))
        );
        let subcommands = executable.get_subcommands().map(|subcommand| format!("{name} {}", subcommand.get_name()));
        for command in std::iter::once(name.to_owned()).chain(subcommands) {
            let help = work.command(&format!("{command} --help")).env_remove("COLUMNS").output().unwrap().stdout;
            let help = String::from_utf8(help).unwrap();
            assert!(["Example", "--threads", "--quiet"].iter().all(|part| help.contains(part)), "{command}: {help}");
            let lines: Vec<_> = help.lines().map(str::trim_end).collect();
            write!(page, "\n## {command}\n\n```text\n{}\n```\n", lines.join("\n")).unwrap();
        }
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(PAGE, &page).unwrap();
    }
    assert!(std::fs::read_to_string(PAGE).unwrap() == page, "run `UPDATE_DOCS=1 cargo test reference`");
}
