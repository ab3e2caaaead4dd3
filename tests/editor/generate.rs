//! Random clauses, blanks and edits.

use fastrand::Rng;
use ludolog_syntax::internal::{Span, tokens};

/// The choices for each symbol, with `¦` between them and spaces between their tokens.
const GRAMMAR: [(&str, &str); 7] = [
    (
        "CLAUSE",
        "ATOM .¦ATOM :- BODY .¦ATOM :- BODY , BODY , BODY , BODY .¦ATOM := TERM :- BODY .¦ATOM += TERM .¦\
         ! ATOM :- BODY .¦?- BODY .¦:- never BODY .¦:- expect BODY .¦:- dynamic a / 1 , b [ n ] / 2 .¦\
         :- state NAME ( COLUMN -> COLUMN ) .¦:- relation NAME [ n ] ( -> COLUMN , COLUMN ) , NAME .¦\
         :- mode NAME ( + , - X , ? ) .¦:- NAME ( TERM ) .¦TERM .",
    ),
    ("COLUMN", "x¦x : int¦x : -1 .. 6¦'a b' : [ a , b ] = a¦Cost = -2¦x : 0 .. 9 = 3"),
    (
        "BODY",
        "ATOM¦ATOM¦TERM SIGN TERM¦!¦! ATOM¦not BODY¦\\+ ( BODY )¦BODY , BODY¦( BODY ; BODY )¦\
         ( BODY -> BODY ; BODY )¦forall ( ATOM , ATOM )¦X = count : { BODY }¦\
         X = max TERM by TERM : { BODY }",
    ),
    (
        "ATOM",
        "NAME¦NAME ( )¦NAME ( TERM )¦NAME [ n - 1 ] ( TERM , cost : TERM )¦NAME [ TERM ]¦\
         NAME ( TERM , #min ( TERM ) )",
    ),
    (
        "TERM",
        "X¦_¦3¦2.5e-3¦1_000¦NAME¦\"{X}%/*\"¦!¦- TERM¦+ TERM¦#max TERM¦( TERM )¦TERM SIGN TERM¦ATOM¦\
         < TERM , TERM >¦< >¦[ ]¦[ TERM | TERM ]¦sum TERM : { ATOM }",
    ),
    ("SIGN", "+¦-¦*¦/¦//¦**¦^¦mod¦is¦=¦==¦<¦>¦=<¦>=¦\\=¦!=¦=.."),
    (
        "NAME",
        "a¦a¦hp¦é¦'🐉'¦'it''s'¦'\\x41\\'¦not¦table¦count¦min¦n¦a_name_that_is_long_enough_to_break_a_line",
    ),
];

fn expand(symbol: &'static str, depth: usize, random: &mut Rng, out: &mut Vec<&'static str>) {
    let Some((_, choices)) = GRAMMAR.iter().find(|it| it.0 == symbol) else {
        return out.push(symbol);
    };
    let choices = Vec::from_iter(choices.split('¦'));
    let choice = if depth > 4 { choices[0] } else { choices[random.usize(..choices.len())] };
    choice.split(' ').for_each(|part| expand(part, depth + 1, random, out));
}

/// Blanks and comments, which start and end with a space.
fn filler(random: &mut Rng) -> String {
    let number = random.u8(..);
    match random.u8(..24) {
        0 => format!(" % it's  {number} /* 🐉  \n "),
        1 => format!(" /* {number} %\n  \" */ "),
        2 => format!(" \n\n\n%{number}\n /**/ /*/ */ "),
        3 | 4 => " \n ".into(),
        5 => " \t\u{a0} ".into(),
        _ => " ".repeat(random.usize(1..4)),
    }
}

/// A clause with anything or nothing between its tokens, which may well be a syntax error.
pub fn clause(random: &mut Rng) -> String {
    let (mut words, mut text) = (Vec::new(), String::new());
    expand("CLAUSE", 0, random, &mut words);
    for word in words {
        if random.u8(..10) < if word == "[" { 1 } else { 6 } {
            text += &filler(random);
        }
        text += word;
    }
    text
}

/// The same clauses, with other blanks and more comments.
pub fn scramble(text: &str, random: &mut Rng) -> String {
    let (mut new, mut before, mut start) = (String::new(), "", 0);
    for span in tokens(text, Span::new(0, text.len())) {
        let (gap, word) =
            (&text[start..span.start as usize], &text[span.start as usize..span.end as usize]);
        let is_free = ["(", "[", ","].contains(&before) || [")", "]", ","].contains(&word);
        if !gap.trim().is_empty() || word == ":" {
            new += gap;
        } else if if is_free { random.bool() } else { !gap.is_empty() } {
            new += &filler(random);
        }
        new += word;
        (before, start) = (word, span.end as usize);
    }
    new + &text[start..]
}

/// A text with a stretch cut, replaced or repeated, and the byte at which that is.
pub fn edit(text: &str, random: &mut Rng) -> (String, usize) {
    let mut stretch = || {
        let start = text.floor_char_boundary(random.usize(..=text.len()));
        start..text.floor_char_boundary(start + random.usize(..12))
    };
    let (old, other) = (stretch(), stretch());
    let marks = ["", "'", "\"{", "/*", "%", "(", ")", "[", ".", ":-", "🐉", "\n", "é", "_", "{"];
    let part = match random.u8(..4) {
        0 => text[other].to_owned(),
        1 => clause(random),
        _ => random.choice(marks).unwrap().to_owned(),
    };
    (format!("{}{part}{}", &text[..old.start], &text[old.end..]), old.start)
}
