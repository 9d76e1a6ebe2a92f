fn main() -> std::process::ExitCode {
    cnveyor::program::run(cnveyor::merge_sections::run)
}
