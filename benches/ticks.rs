//! Compares ticks with peers.

fn main() {}
