//! Compares grids with peers.

fn main() {}
