//! Who dominates, and what a patch changes.
