fn main() -> std::process::ExitCode {
    cnveyor::program::run(cnveyor::prior::run)
}
