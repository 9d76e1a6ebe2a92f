fn main() -> std::process::ExitCode {
    cnveyor::program::run(cnveyor::front_door::run)
}
