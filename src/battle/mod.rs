//! Fights and rankings.
