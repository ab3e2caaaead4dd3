//! Arithmetic, comparisons, aggregates and predicates, as functions of plain values.

use super::tree::Row;
use ludolog::Value::{self, Float, Int};
use ludolog::lang::{Predicate, Program, World};
use std::cell::RefCell;
use std::cmp::Ordering;

fn float(number: f64) -> Option<Value> {
    number.is_finite().then_some(Float(number + 0.0))
}

fn int(number: i128) -> Option<Value> {
    number.try_into().ok().map(Int)
}

pub fn arithmetic(name: &str, operands: &[Value]) -> Option<Value> {
    // The language has no negative zero.
    let numbers: Vec<f64> =
        operands.iter().map(|it| Some(it.as_number()? + 0.0)).collect::<Option<_>>()?;
    let ints: Vec<i128> = operands.iter().filter_map(Value::as_int).map(i128::from).collect();
    match (name, &ints[..], &numbers[..]) {
        ("pow", ..) => arithmetic("**", operands),
        ("clamp", ..) => {
            Some(operands[1].clone().max(operands[0].clone().min(operands[2].clone())))
        }
        ("min", ..) => operands.iter().min().cloned(),
        ("max", ..) => operands.iter().max().cloned(),
        ("+", &[a, b], _) => int(a + b),
        ("-", &[a, b], _) => int(a - b),
        ("*", &[a, b], _) => int(a * b),
        ("//", &[a, b], _) => int(a.checked_div(b)?),
        ("mod", &[a, b], _) => int((a.checked_rem(b)? + b) % b),
        ("**", &[a @ -1..=1, b @ (1..)], _) => int(if b % 2 == 0 { a * a } else { a }),
        ("**", &[a, b @ (0..)], _) => int(a.checked_pow(b.try_into().ok()?)?),
        ("+", _, [a, b]) => float(a + b),
        ("-", _, [a, b]) => float(a - b),
        ("*", _, [a, b]) => float(a * b),
        ("/", _, [a, b]) => float(a / b),
        ("**", _, [a, b]) => float(libm::pow(*a, *b)),
        ("+", _, [_]) => Some(operands[0].clone()),
        ("-", &[a], _) => int(-a),
        ("abs", &[a], _) => int(a.abs()),
        ("floor" | "ceiling" | "round", &[a], _) => int(a),
        ("-", _, [a]) => float(-a),
        ("abs", _, [a]) => float(a.abs()),
        ("floor", _, [a]) => int(a.floor() as i128),
        ("ceiling", _, [a]) => int(a.ceil() as i128),
        ("round", _, [a]) => int(a.round() as i128),
        ("sqrt", _, [a]) => float(a.sqrt()),
        ("exp", _, [a]) => float(libm::exp(*a)),
        ("log", _, [a]) => float(libm::log(*a)),
        ("sin", _, [a]) => float(libm::sin(*a)),
        ("cos", _, [a]) => float(libm::cos(*a)),
        ("atan2", _, [a, b]) => float(libm::atan2(*a, *b)),
        ("hypot", _, [a, b]) => float(libm::hypot(*a, *b)),
        ("float", _, [a]) => float(*a),
        ("sign", &[a], _) => int(a.signum()),
        ("sign", _, &[a]) => float(if a == 0.0 { a } else { a.signum() }),
        ("truncate", &[a], _) => int(a),
        ("truncate", _, [a]) => int(a.trunc() as i128),
        ("bit_not", &[a], _) => int(-a - 1),
        ("bit_count", &[a], _) => int((0..64).map(|bit| a >> bit & 1).sum()),
        ("bit_and", &[a, b], _) => int(a & b),
        ("bit_or", &[a, b], _) => int(a | b),
        ("bit_xor", &[a, b], _) => int(a ^ b),
        ("shift_left", &[a, b @ (0..)], _) => Some(Int((a << b.min(64)) as i64)),
        ("shift_right", &[a, b @ (0..)], _) => int(a.div_euclid(1 << b.min(64))),
        ("gcd", &[a, 0], _) => int(a.abs()),
        ("gcd", &[a, b], _) => arithmetic(name, &[int(b)?, int(a % b)?]),
        _ => None,
    }
}

fn by_value(a: &Value, b: &Value) -> Ordering {
    match (a, b) {
        (Int(i), Float(f)) | (Float(f), Int(i)) if f.fract() == 0.0 && *f as i128 == *i as i128 => {
            Ordering::Equal
        }
        _ => a.cmp(b),
    }
}

pub fn compare(sign: &str, a: &Value, b: &Value) -> bool {
    match sign {
        "==" => a == b,
        "!=" | "\\=" | "\\==" => a != b,
        "=:=" => by_value(a, b).is_eq(),
        "=\\=" => by_value(a, b).is_ne(),
        "<" => by_value(a, b).is_lt(),
        "=<" | "<=" => by_value(a, b).is_le(),
        ">" => by_value(a, b).is_gt(),
        _ => by_value(a, b).is_ge(),
    }
}

/// `None` is arithmetic without a result, and `Some(None)` is no answer.
pub fn aggregate(function: &str, mut items: Vec<Value>) -> Option<Option<Value>> {
    if let Some(name) = function.strip_suffix(" by") {
        let pair = |item: Value| match item {
            Value::Tuple(pair) => (pair[1].clone(), pair[0].clone()),
            _ => unreachable!("`by` takes pairs"),
        };
        let mut ranked: Vec<_> = items.into_iter().map(pair).collect();
        ranked.sort();
        let best = if name == "max" { ranked.last() } else { ranked.first() };
        return Some(match name {
            "list" => Some(Value::list(ranked.into_iter().map(|(_, item)| item))),
            _ => ranked.iter().find(|pair| pair.0 == best.unwrap().0).map(|pair| pair.1.clone()),
        });
    }
    items.sort();
    let whole: Option<i128> = items.iter().map(|item| item.as_int().map(i128::from)).sum();
    let sum = || {
        let floats = || items.iter().try_fold(0.0, |sum, item| Some(sum + item.as_number()?));
        whole.map(|whole| whole as f64).or_else(floats)
    };
    Some(match function {
        "count" => Some(Int(items.len() as i64)),
        "min" => items.first().cloned(),
        "max" => items.last().cloned(),
        "list" => Some(Value::list(items)),
        "sum" => Some(whole.map_or_else(|| float(sum()?), int)?),
        _ if items.is_empty() => None,
        _ => Some(float(sum()? / items.len() as f64)?),
    })
}

pub fn spell(value: &Value) -> String {
    match value {
        Value::Symbol(text) => text.to_string(),
        Value::Tuple(parts) => parts.iter().map(spell).collect::<Vec<_>>().join("&"),
        other => other.to_string(),
    }
}

/// Each predicate, with `+` for the arguments that must be given. The last two are the host's.
pub const PREDICATES: [(&str, &str); 10] = [
    ("between", "++?"),
    ("member", "?+"),
    ("length", "+?"),
    ("nth0", "?+?"),
    ("x", "+?"),
    ("y", "+?"),
    ("z", "+?"),
    ("random", "++?"),
    ("divisor", "+?"),
    ("tag", "??"),
];

pub const LIBRARY: [(&str, &str); 16] = [
    ("append", "++?"),
    ("reverse", "+?"),
    ("msort", "+?"),
    ("sum_list", "+?"),
    ("nth1", "?+?"),
    ("last", "+?"),
    ("select", "?+?"),
    ("memberchk", "++"),
    ("atom_length", "+?"),
    ("atom_concat", "++?"),
    ("atom_number", "+?"),
    ("upcase_atom", "+?"),
    ("downcase_atom", "+?"),
    ("sub_atom", "+????"),
    ("pick", "++?"),
    ("shuffle", "++?"),
];

fn sum(items: &[Value]) -> Option<Value> {
    items.iter().try_fold(Int(0), |sum, item| arithmetic("+", &[sum, item.clone()]))
}

/// The items that `pick` may give, unless its pairs are not what it needs.
fn pickable(pairs: &[Value]) -> Option<Vec<&Value>> {
    let (mut items, mut total) = (Vec::new(), 0.0);
    for pair in pairs {
        let Value::Tuple(pair) = pair else { return None };
        let [item, weight] = &pair[..] else { return None };
        let weight = weight.as_number().filter(|weight| *weight >= 0.0)?;
        items.extend((weight > 0.0).then_some(item));
        total += weight;
    }
    float(total).map(|_| items)
}

/// What `library(text)` makes of a value.
pub fn text(value: &Value) -> Option<String> {
    match value {
        Float(float) if float.abs() >= 1e15 => {
            let short = format!("{float:e}");
            let (digits, power) = short.split_once('e')?;
            Some(format!("{digits}{}e+{power}", if digits.contains('.') { "" } else { ".0" }))
        }
        Int(_) | Float(_) | Value::Symbol(_) => Some(spell(value)),
        _ => None,
    }
}

/// The number that a text spells, in those notations that the generated programs can make.
fn number(text: &str) -> Option<Value> {
    let is_digit = |it: char| it.is_ascii_digit();
    let is_plain = match text.split_once('.') {
        Some((whole, rest)) => whole.ends_with(is_digit) && rest.starts_with(is_digit),
        None => text.contains(['e', 'E']),
    };
    text.parse().ok().map(Int).or_else(|| float(text.parse().ok().filter(|_| is_plain)?))
}

/// Whether a predicate's last argument is text, which a number that is known already can match.
pub fn gives_text(name: &str) -> bool {
    matches!(name, "atom_concat" | "upcase_atom" | "downcase_atom" | "sub_atom")
}

/// The rows of a predicate of a library.
fn library(name: &str, given: &[Value]) -> Option<Vec<Row>> {
    let one = |last: Value| Some(vec![[given, &[last]].concat()]);
    let text = |at: usize| text(&given[at]);
    let items = |at: usize| given[at].as_list().map(<[Value]>::to_vec);
    let positions = || items(0).map(|items| items.into_iter().enumerate());
    match name {
        "append" => one(Value::list([items(0)?, items(1)?].concat())),
        "reverse" => one(Value::list(items(0)?.into_iter().rev())),
        "msort" => one(aggregate("list", items(0)?)??),
        "sum_list" => one(sum(&items(0)?)?),
        "last" => one(items(0)?.pop()?),
        "memberchk" => items(1)?.contains(&given[0]).then(|| vec![given.to_vec()]),
        "nth1" => Some(
            positions()?
                .map(|(at, item)| vec![Int(at as i64 + 1), given[0].clone(), item])
                .collect(),
        ),
        "select" => {
            let all = items(0)?;
            let without = |at: usize| Value::list([&all[..at], &all[at + 1..]].concat());
            Some(positions()?.map(|(at, item)| vec![item, given[0].clone(), without(at)]).collect())
        }
        "pick" => {
            let pairs = items(1)?;
            let items = pickable(&pairs).filter(|items| !items.is_empty())?;
            one(drawn(name, given, |item| items.contains(&item)))
        }
        "shuffle" => {
            let sorted = |list: &Value| aggregate("list", list.as_list()?.to_vec());
            let all = sorted(&given[1])?;
            one(drawn(name, given, |mixed| sorted(mixed).as_ref() == Some(&all)))
        }
        "atom_length" => one(Int(text(0)?.chars().count() as i64)),
        "atom_concat" => one((text(0)? + &text(1)?).into()),
        "atom_number" => one(number(given[0].as_symbol()?)?),
        "downcase_atom" => one(text(0)?.to_lowercase().into()),
        "upcase_atom" => one(text(0)?.to_uppercase().into()),
        "sub_atom" => {
            let letters: Vec<_> = text(0)?.chars().collect();
            let part = |(start, end): (usize, usize)| {
                let counts =
                    [start, end - start, letters.len() - end].map(|count| Int(count as i64));
                [given, &counts, &[String::from_iter(&letters[start..end]).into()]].concat()
            };
            Some(
                (0..=letters.len())
                    .flat_map(|end| (0..=end).map(move |start| (start, end)))
                    .map(part)
                    .collect(),
            )
        }
        _ => None,
    }
}

pub fn host_predicates() -> [Predicate; 2] {
    [("divisor", "divisor(+N, -D)"), ("tag", "tag(?Thing, ?Tag)")].map(|(name, signature)| {
        Predicate::new(signature, move |call| {
            let given = Vec::from_iter(call.value(0).cloned());
            answers(name, &given).unwrap().into_iter().try_for_each(|row| call.answer(row))
        })
    })
}

/// Whether a constant that is written in a call stands for a value that the call gives.
pub fn lenient(name: &str, written: &Value, given: &Value) -> bool {
    let same_word = written.as_symbol().zip(given.as_symbol());
    matches!(name, "divisor" | "tag")
        && (by_value(written, given).is_eq()
            || same_word.is_some_and(|(a, b)| a.eq_ignore_ascii_case(b)))
}

/// Whether a predicate has no result for its `+` arguments, as opposed to no answer.
pub fn fails(name: &str, given: &[Value]) -> bool {
    matches!((name, given), ("sum_list", [Value::List(items)]) if sum(items).is_none())
        || matches!((name, given), ("pick", [_, Value::List(pairs)]) if pickable(pairs).is_none())
        || matches!(
            (name, given),
            ("between", [Float(_), _]) | ("between" | "random", [_, Float(_)])
        )
}

/// Every row of a predicate for its `+` arguments, or `None` if there are too many.
pub fn answers(name: &str, given: &[Value]) -> Option<Vec<Row>> {
    let with = |last: Value| [given, &[last]].concat();
    Some(match (name, given) {
        ("between", &[Int(low), Int(high)]) if high.saturating_sub(low) > 20 => return None,
        ("between", &[Int(low), Int(high)]) => (low..=high).map(Int).map(with).collect(),
        ("member", [list @ Value::List(items)]) => {
            items.iter().map(|item| vec![item.clone(), list.clone()]).collect()
        }
        ("nth0", [list @ Value::List(items)]) => (0..)
            .zip(&**items)
            .map(|(at, item)| vec![Int(at), list.clone(), item.clone()])
            .collect(),
        ("length", [Value::List(items)]) => vec![with(Int(items.len() as i64))],
        ("x" | "y" | "z", [Value::Tuple(parts)]) => {
            parts.get("xyz".find(name)?).cloned().map(with).into_iter().collect()
        }
        ("random", &[_, Int(count @ 1..)]) => {
            vec![with(drawn(
                name,
                given,
                |it| matches!(*it, Int(int) if (0..count).contains(&int)),
            ))]
        }
        ("divisor", &[Int(n @ 1..=12)]) => {
            (1..=n).filter(|d| n % d == 0).map(Int).map(with).collect()
        }
        ("tag", _) => {
            let tags = [Int(1), Float(2.0), "a".into(), Int(1), Int(0), Int(1), Float(2.0)];
            (0..).zip(tags).map(|(at, tag)| vec![Int(at % 3), tag]).collect()
        }
        _ => library(name, given).unwrap_or_default(),
    })
}

/// The language says only what a draw depends on and what it `may_be`, so an empty world is asked for it.
fn drawn(name: &str, given: &[Value], may_be: impl Fn(&Value) -> bool) -> Value {
    const RULES: &str = ":- include(library(random)).";
    thread_local!(static EMPTY: RefCell<World> = World::new(&Program::compile(RULES).unwrap()).into());
    let goal = format!("{name}({}, {}, R)", given[0], given[1]);
    let row = EMPTY.with_borrow_mut(|world| world.query::<Row>(&*goal).unwrap().next());
    let drawn = row.unwrap().unwrap().remove(0);
    assert!(may_be(&drawn), "{goal} gives {drawn}");
    drawn
}
