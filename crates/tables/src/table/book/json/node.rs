//! Walks JSON that `serde_json` has found to be sound, for the places of its values.

use crate::term::Span;
use crate::{Diagnostic, Source};
use serde::de::IgnoredAny;
use std::borrow::Cow;

/// One value, as the file has it.
#[derive(Clone, Copy)]
pub(super) struct Node<'s> {
    pub text: &'s str,
    start: usize,
}

/// The values of a file: one, or one for each line of JSON Lines.
pub(super) fn values(
    source: &Source,
) -> Result<impl Iterator<Item = Node<'_>> + Clone, Diagnostic> {
    let text = source.text();
    let mut read = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let Some(error) = read.find_map(Result::err) else { return Ok(each_value(text, 0)) };
    let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let at = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    let (at, message) = (text.floor_char_boundary(at), error.to_string());
    let cause = message.split(" at line ").next().unwrap_or_default();
    Err(source.error(Span::new(at, at), format!("this is not JSON: {cause}")))
}

/// The keys and values that follow each other in `text`, which stands at `offset` in the file.
fn each_value(text: &str, offset: usize) -> impl Iterator<Item = Node<'_>> + Clone {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].bytes().position(|byte| !is_between(byte))?;
        end = start + length(&text.as_bytes()[start..]);
        Some(Node { text: &text[start..end], start: offset + start })
    })
}

fn is_between(byte: u8) -> bool {
    byte.is_ascii_whitespace() || matches!(byte, b',' | b':')
}

/// The length of the value that `bytes` start with.
fn length(bytes: &[u8]) -> usize {
    if !matches!(bytes[0], b'{' | b'[' | b'"') {
        let ends = |&byte: &u8| is_between(byte) || matches!(byte, b'{' | b'[' | b'"');
        return bytes.iter().position(ends).unwrap_or(bytes.len());
    }
    let (mut at, mut depth, mut in_string) = (0, 0_usize, false);
    loop {
        match bytes[at] {
            b'\\' => at += 1,
            b'"' => in_string = !in_string,
            b'{' | b'[' if !in_string => depth += 1,
            b'}' | b']' if !in_string => depth -= 1,
            _ => {}
        }
        at += 1;
        if depth == 0 && !in_string {
            return at;
        }
    }
}

impl<'s> Node<'s> {
    pub fn span(self) -> Span {
        Span::new(self.start, self.start + self.text.len())
    }

    pub fn is_object(self) -> bool {
        self.text.starts_with('{')
    }

    pub fn is_array(self) -> bool {
        self.text.starts_with('[')
    }

    pub fn is_string(self) -> bool {
        self.text.starts_with('"')
    }

    pub fn is_number(self) -> bool {
        self.text.starts_with(|c: char| c == '-' || c.is_ascii_digit())
    }

    pub fn is_null(self) -> bool {
        self.text == "null"
    }

    /// What an array holds; nothing for another value.
    pub fn items(self) -> impl Iterator<Item = Self> + Clone {
        self.inside(self.is_array())
    }

    /// The keys and values of an object; nothing for another value.
    pub fn fields(self) -> impl Iterator<Item = (Self, Self)> + Clone {
        let mut inside = self.inside(self.is_object());
        std::iter::from_fn(move || inside.next().zip(inside.next()))
    }

    fn inside(self, is_wanted: bool) -> impl Iterator<Item = Self> + Clone {
        each_value(if is_wanted { &self.text[1..self.text.len() - 1] } else { "" }, self.start + 1)
    }

    /// A string's text, or any other value as it is written. Half a surrogate pair keeps its escape.
    pub fn spelled(self) -> Cow<'s, str> {
        if !self.is_string() {
            return self.text.into();
        }
        let inside = &self.text[1..self.text.len() - 1];
        let decoded = inside.contains('\\').then(|| serde_json::from_str::<String>(self.text).ok());
        decoded.flatten().map_or(inside.into(), Cow::Owned)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::Value;

    fn rebuilt(source: &Source, node: Node) -> Value {
        assert_eq!(source.slice(node.span()), node.text);
        let field =
            |(key, value): (Node, Node)| (key.spelled().into_owned(), rebuilt(source, value));
        match node.text.as_bytes()[0] {
            b'{' => Value::Object(node.fields().map(field).collect()),
            b'[' => node.items().map(|item| rebuilt(source, item)).collect(),
            b'"' => node.spelled().into(),
            _ => node.text.parse().unwrap(),
        }
    }

    #[test]
    fn the_walk_finds_what_serde_does() {
        let (mut random, mut sound) = (fastrand::Rng::with_seed(1), 0);
        let pieces = r#"[ ] [ ] {"k": } {} , , 1 -2.5 null "é" "\\" "\"]" "{,:" "#;
        let pieces: Vec<_> = pieces.split(' ').chain(["\n"]).collect();
        for _ in 0..20_000 {
            let text = (0..random.usize(1..7)).map(|_| *random.choice(&pieces).unwrap());
            let source = Source::from(String::from_iter(text));
            let expected = serde_json::Deserializer::from_str(source.text()).into_iter();
            let expected = expected.collect::<Result<Vec<Value>, _>>().ok();
            let found = values(&source).map(|all| all.map(|node| rebuilt(&source, node)).collect());
            assert_eq!(found.ok(), expected, "{}", source.text());
            sound += usize::from(expected.is_some());
        }
        assert!(sound > 1_000, "{sound}");
    }
}
