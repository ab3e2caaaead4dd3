//! The names of files as the protocol has them.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// The path that a URI names. A buffer that is no file goes by its URI.
pub fn file(uri: &str) -> String {
    let Some(path) = uri.strip_prefix("file://") else { return uri.to_owned() };
    let path = percent_decode_str(path).decode_utf8_lossy();
    if cfg!(windows) { path.trim_start_matches('/').replace('/', "\\") } else { path.into() }
}

pub fn of(file: &str) -> String {
    let path =
        if cfg!(windows) { format!("/{}", file.replace('\\', "/")) } else { file.to_owned() };
    format!("file://{}", utf8_percent_encode(&path, ESCAPED))
}
