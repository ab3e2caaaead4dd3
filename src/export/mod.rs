//! Relations as files.
