//! Reads a linear program, prints it, reads that again and solves it.

use ludolog::lp::Model;
use ludolog::{Result, Source};
use std::time::Duration;

/// The bytes are an LP file.
pub fn drive(bytes: &[u8]) -> Result<()> {
    let mut model = Model::parse(Source::from_bytes("model.lp", bytes.to_vec())?)?;
    assert!(model.warnings().iter().all(|warning| !warning.to_string().is_empty()));
    let printed = model.to_string();
    let again = Model::parse(printed.as_str());
    let again = again.unwrap_or_else(|error| panic!("cannot read back:\n{error}\n{printed}"));
    assert_eq!(again.to_string(), printed);
    let solution = model.time_limit(Duration::from_millis(20)).solve()?;
    assert!(solution.values.iter().all(|(_, value)| !value.is_nan()), "{solution:?}");
    Ok(())
}
