//! Compares rules with peers.

fn main() {}
