//! The 44 goals of `cases.tsv`, with all their answers on the `classic` roster.

use serde_json::Value;

/// Each case's goal, and its answers as a JSON array of arrays.
pub fn parse(table: &str) -> impl Iterator<Item = (String, Value)> {
    table.lines().skip(1).map(|line| {
        let cells: Vec<_> = line.split('\t').collect();
        (format!("{}({}).\n", cells[0], cells[1]), with_quoted_names(cells[2]))
    })
}

fn with_quoted_names(list: &str) -> Value {
    let pieces = list.split_inclusive([',', ']', '[']).map(|piece| {
        let (item, mark) = piece.split_at(piece.len() - 1);
        if item.starts_with(char::is_alphabetic) {
            format!("\"{item}\"{mark}")
        } else {
            piece.into()
        }
    });
    serde_json::from_str(&pieces.collect::<String>()).expect("lists, names and numbers")
}

/// Checks the lines of `query --format json`. Equal JSON numbers have equal kinds and bits.
#[track_caller]
pub fn assert_answers(table: &str, output: &str) {
    assert_eq!((parse(table).count(), output.lines().count()), (44, 44));
    for ((goal, expected), line) in parse(table).zip(output.lines()) {
        let answers: Vec<serde_json::Map<_, _>> = serde_json::from_str(line).expect(&goal);
        let values = answers.into_iter().map(|answer| answer.into_values().collect::<Value>());
        assert_eq!(values.collect::<Value>(), expected, "{goal}");
    }
}

/// All the goals, one a line.
pub fn goals(table: &str) -> String {
    parse(table).map(|(goal, _)| goal).collect()
}
