//! Finds the name that was probably meant.

/// The first of `names` that is fewest edits from `written`, ignoring case, if any is near.
#[doc(hidden)]
pub fn nearest<'a>(written: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Edit distance is quadratic, and nobody misspells a name this long.
    if written.len() > 200 {
        return None;
    }
    let written = written.to_lowercase();
    let (mut best, mut allowed) = (None, written.chars().count().div_ceil(3));
    let (lengths, letters) = (allowed, tally(&written));
    for name in names.into_iter().filter(|name| name.len().abs_diff(written.len()) <= lengths) {
        // An edit mends at most one letter that the name lacks, and counting those is quick.
        let lacking = letters.iter().zip(tally(name)).map(|(own, other)| own.saturating_sub(other));
        if name.is_ascii() && lacking.map(usize::from).sum::<usize>() > allowed {
            continue;
        }
        let edits = strsim::osa_distance(&written, &name.to_lowercase());
        if edits <= allowed && edits < name.chars().count() {
            let Some(fewer) = edits.checked_sub(1) else { return Some(name) };
            (best, allowed) = (Some(name), fewer);
        }
    }
    best
}

/// How often each letter occurs, in either case. Letters may share a count.
fn tally(text: &str) -> [u8; 64] {
    let mut counts = [0_u8; 64];
    for byte in text.bytes().filter(u8::is_ascii) {
        let count = &mut counts[usize::from(byte.to_ascii_lowercase()) % 64];
        *count = count.saturating_add(1);
    }
    counts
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

    #[test]
    fn it_finds_what_measuring_every_name_finds() {
        let (mut rng, mut found) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..3_000 {
            let mut word = || {
                String::from_iter(
                    (0..rng.usize(1..7)).filter_map(|_| rng.choice(['a', 'A', 'b', '1', 'é', 'É'])),
                )
            };
            let (written, names) = (word().to_lowercase(), [(); 12].map(|()| word()));
            let allowed = written.chars().count().div_ceil(3);
            let edits = |name: &str| strsim::osa_distance(&written, &name.to_lowercase());
            let is_near = |name: &&str| {
                name.len().abs_diff(written.len()) <= allowed
                    && edits(name) <= allowed.min(name.chars().count() - 1)
            };
            let names = names.iter().map(String::as_str);
            let plain = names.clone().filter(is_near).min_by_key(|name| edits(name));
            assert_eq!(nearest(&written, names), plain, "{written}");
            found += usize::from(plain.is_some());
        }
        assert!(found > 1_000, "{found}");
    }
}
