//! Type combinations.
