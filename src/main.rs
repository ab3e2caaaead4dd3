//! The `ludolog` program.

fn main() -> std::process::ExitCode {
    ludolog::cli::main()
}
