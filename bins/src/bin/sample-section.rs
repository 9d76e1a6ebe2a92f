fn main() -> std::process::ExitCode {
    cnveyor::program::run(cnveyor::sample_section::run)
}
