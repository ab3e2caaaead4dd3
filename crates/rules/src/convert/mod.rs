//! Turns the host's `serde` types into values and back.
//!
//! At the top level a tuple, a struct or a sequence is a row, and anything else is a row of one
//! column. Below it a struct or an enum variant is a compound named in `snake_case`.

mod de;
mod ser;
mod sorted;

pub(super) use de::{from_row, from_value};
pub(super) use ser::{Columns, to_row};
pub use sorted::Sorted;

/// Why a conversion failed.
#[derive(Debug)]
pub(super) struct Mismatch(String);

impl std::fmt::Display for Mismatch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Mismatch {}

impl serde::ser::Error for Mismatch {
    fn custom<T: std::fmt::Display>(message: T) -> Self {
        Self(message.to_string())
    }
}

impl serde::de::Error for Mismatch {
    fn custom<T: std::fmt::Display>(message: T) -> Self {
        Self(message.to_string())
    }
}

/// What is between the quotes of a name such as `'Fire'`.
fn unquoted(name: &str) -> Option<&str> {
    name.strip_prefix('\'')?.strip_suffix('\'')
}

/// `FireBall` as `fire_ball`. A name that no type would have was chosen with `rename`, and is kept.
fn snake_case(name: &str) -> String {
    if !name.starts_with(char::is_uppercase)
        || name.contains(|c: char| !c.is_alphanumeric() && c != '_')
    {
        let name = unquoted(name).unwrap_or(name);
        return name.to_owned();
    }
    let (mut snake, mut after_small) = (String::new(), false);
    for c in name.chars() {
        snake.extend((c.is_uppercase() && after_small).then_some('_'));
        snake.extend(c.to_lowercase());
        after_small = c.is_lowercase() || c.is_ascii_digit();
    }
    snake
}

/// Whether two names differ at most in case and underscores.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|&c| c != '_').flat_map(char::to_lowercase)
    }
    letters(a).eq(letters(b))
}

/// Whether two labels differ at most in case and punctuation, as `Sp. Atk` and `sp_atk` do.
pub(super) fn same_label(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
    }
    letters(a).eq(letters(b))
}

/// Where each of the `wanted` names is among the `offered` ones, if all are. Otherwise they go by
/// position, which is a mistake if a name is on both sides but not in the same place. `what` is what
/// one that is not a declared column is called.
pub(super) fn arrange(
    offered: &[impl AsRef<str>],
    wanted: &[impl AsRef<str>],
    what: &str,
) -> Result<Option<Vec<usize>>, Mismatch> {
    let find = |name: &str| offered.iter().position(|other| same_label(other.as_ref(), name));
    let found: Vec<_> = wanted.iter().map(|name| find(name.as_ref())).collect();
    let missing = found.iter().position(Option::is_none);
    match (missing, (0..found.len()).find(|&at| found[at].is_some_and(|place| place != at))) {
        (None, _) => Ok(found.into_iter().collect()),
        (Some(_), None) => Ok(None),
        (Some(missing), Some(moved)) => {
            let [missing, moved] = [missing, moved].map(|at| wanted[at].as_ref());
            Err(Mismatch(format!(
                "`{moved}` is in another place than its column, and `{missing}` has no match by \
                 name; name every {what} after its column"
            )))
        }
    }
}
