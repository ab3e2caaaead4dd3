//! Relations derived by crepe rules.
