//! Finds the name that was probably meant.

/// The first of `names` that is fewest edits from `written`, ignoring case, if any is near.
#[doc(hidden)]
pub fn nearest<'a>(written: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Edit distance is quadratic, and nobody misspells a name this long.
    if written.len() > 200 {
        return None;
    }
    let written = written.to_lowercase();
    let allowed = written.chars().count().div_ceil(3);
    let plausible = names.into_iter().filter(|name| name.len().abs_diff(written.len()) <= allowed);
    let scored = plausible.map(|name| (strsim::osa_distance(&written, &name.to_lowercase()), name));
    let near = scored.filter(|&(edits, name)| edits <= allowed && edits < name.chars().count());
    near.min_by_key(|&(edits, _)| edits).map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn suggests_only_what_is_near() {
        let names = ["pikachu", "raichu", "x"];
        assert_eq!(nearest("Pikchu", names), Some("pikachu"));
        assert_eq!(nearest("zebra", names), None);
        assert_eq!(nearest("y", names), None);
    }
}
