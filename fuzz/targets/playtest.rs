//! Fuzzes with the driver that `cargo test --test fuzzed` replays.

#![no_main]

#[path = "../../tests/fuzzed/playtest.rs"]
mod driver;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Err(error) = driver::drive(bytes) {
        assert!(!error.to_string().is_empty());
    }
});
