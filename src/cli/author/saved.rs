//! What a file keeps of how it was saved.

/// Formatted text, with the byte-order mark and the kind of line ending that the `old` text has.
pub fn saved_like(old: &str, text: &str) -> String {
    let mark = if old.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let ending = ["\r\n", "\n", "\r"].into_iter().find(|it| old.contains(it));
    format!("{mark}{}", text.replace('\n', ending.unwrap_or("\n")))
}
