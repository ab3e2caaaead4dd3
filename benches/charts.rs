//! Compares charts with peers.

fn main() {}
