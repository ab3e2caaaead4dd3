//! The `ludolog` program.

fn main() {}
