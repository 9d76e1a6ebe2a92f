fn main() -> std::process::ExitCode {
    cnveyor::program::run(cnveyor::depth::run)
}
