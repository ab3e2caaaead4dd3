//! Values, source text and diagnostics.
