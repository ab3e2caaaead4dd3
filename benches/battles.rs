//! Compares battles with peers.

fn main() {}
