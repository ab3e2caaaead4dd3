//! Holds the crate to its release, commit ec33c66: a program that follows its manual keeps working.
//!
//! Nothing here is regenerated, and `BLESS` has no effect. When a check fails, mend the product.
//! The one reason to edit a recorded output is that it was a wrong result.

#[cfg(all(unix, feature = "cli", feature = "parquet", feature = "workbooks"))]
mod commands;
#[cfg(all(unix, feature = "cli", feature = "parquet", feature = "workbooks"))]
#[path = "../common/mod.rs"]
mod common;
mod stored;

/// Users' code, which sees only what the crate makes public.
#[cfg(feature = "solver")]
#[allow(deprecated, reason = "a deprecated name still works")]
mod rust {
    mod hilltop;
    mod manual;
    mod reference;
}
