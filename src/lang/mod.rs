//! Rules loaded at run time.
