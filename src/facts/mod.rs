//! The validated fact base.
