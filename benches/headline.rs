//! The README's table of speeds, derived from the tables of `docs/performance.md`.
//!
//! It measures nothing. `-- --write` replaces the README's table, so it runs after the other
//! benchmarks. Without that, it fails if the table is stale.

use std::path::Path;
use std::process::ExitCode;

/// What stands before a marked part of a page, the part, and what follows it.
fn marked<'a>(page: &'a str, name: &str) -> [&'a str; 3] {
    let (open, close) = (format!("<!-- {name} -->\n"), format!("<!-- /{name} -->"));
    let find = |mark: &str| page.find(mark).unwrap_or_else(|| panic!("the page lacks {mark}"));
    let (start, end) = (find(&open) + open.len(), find(&close));
    [&page[..start], &page[start..end], &page[end..]]
}

/// One column of a table, as each row's first cell with its cell in that column.
struct Column<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Column<'a> {
    /// The first column under a heading that starts so, in the marked `part` of the page.
    fn find(page: &'a str, part: &str, heading: &str) -> Self {
        let cells = |line: &'a str| line.split('|').skip(1).map(str::trim);
        let found = marked(page, part)[1].split("\n\n").find_map(|table| {
            let at = cells(table.lines().next()?).position(|cell| cell.starts_with(heading))?;
            let rows = table.lines().skip(2);
            rows.map(|row| cells(row).next().zip(cells(row).nth(at))).collect()
        });
        Self(found.unwrap_or_else(|| panic!("no table of `{part}` has the column `{heading}`")))
    }

    fn text(&self, row: &str) -> &'a str {
        let found = self.0.iter().find(|(name, _)| *name == row);
        found.unwrap_or_else(|| panic!("{:?} lacks the row {row}", self.0)).1
    }

    fn number(&self, row: &str) -> f64 {
        number(self.text(row))
    }

    fn numbers(&self) -> impl Iterator<Item = f64> {
        self.0.iter().map(|(_, cell)| number(cell))
    }

    fn geometric_mean(&self) -> f64 {
        (self.numbers().map(f64::ln).sum::<f64>() / self.0.len() as f64).exp()
    }

    fn percentages(&self) -> String {
        let least = self.numbers().fold(f64::INFINITY, f64::min);
        format!("{least}% to {}%", self.numbers().fold(0.0, f64::max))
    }
}

fn number(cell: &str) -> f64 {
    cell.trim_end_matches(['×', '%']).parse().unwrap_or_else(|_| panic!("`{cell}` is no figure"))
}

/// Our speed over a peer's, in words that make a loss as plain as a win.
fn speed(ratio: f64) -> String {
    let (times, word) = if ratio < 1.0 { (ratio.recip(), "slower") } else { (ratio, "faster") };
    format!("{times:.*}× {word}", usize::from(times < 9.95))
}

/// A lead with its bounds, in the same way.
fn lead(points: &str) -> String {
    match points.strip_prefix('-') {
        Some(points) => format!("behind by {points} points"),
        None => format!("ahead by {points} points"),
    }
}

fn headline(page: &str) -> String {
    let column = |part, heading| Column::find(page, part, heading);
    let plays = column("plays", "Ratio");
    let rows = [
        (
            "Random plays of four board games, geometric mean",
            "OpenSpiel, hand-written C++",
            speed(column("circuits", "Ratio").number("Geometric mean")),
        ),
        ("Random plays of the card game Hearts", "The same", speed(plays.number("`hearts`"))),
        ("Random plays of Backgammon", "The same", speed(plays.number("`backgammon`"))),
        (
            "Scripted plays of a deck builder",
            "Hand-written Rust",
            speed(column("plays", "Time over Rust's").number("Rules").recip()),
        ),
        (
            "Search in three board games, 30 ms a move",
            "OpenSpiel's `MCTSBot`",
            format!("scores {}", column("players", "Our score").percentages()),
        ),
        (
            "Search in Hearts, with hidden hands and equal time",
            "OpenSpiel's `ISMCTSBot`",
            lead(column("secrets", "Our lead").text("Hearts")),
        ),
        (
            "An equilibrium of Leduc poker",
            "OpenSpiel's CFR+",
            speed(column("secrets", "Ratio").number("Leduc with suits")),
        ),
        (
            "General rule workloads, geometric mean",
            "Ascent, which compiles its rules",
            speed(column("rules", "Ascent").geometric_mean()),
        ),
        (
            "A frame in which 50 of 10,000 units act",
            "Ascent, which derives it afresh",
            speed(column("changes", "Faster than ascent").number("10000 units")),
        ),
        (
            "Every fight among 1,025 species",
            "A plain Rust loop",
            speed(column("battles", "Ratio").number("Full fights, `national`")),
        ),
    ];
    let rows = rows.map(|(job, peer, result)| format!("| {job} | {peer} | {result} |\n"));
    format!("| Job | Peer | ludolog |\n|---|---|--:|\n{}", rows.concat())
}

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let read = |name| std::fs::read_to_string(root.join(name)).expect("the manual is readable");
    let (table, readme) = (headline(&read("docs/performance.md")), read("README.md"));
    let [before, shown, after] = marked(&readme, "speed");
    println!("## speed\n\n{table}");
    if std::env::args().any(|arg| arg == "--write") {
        let page = [before, &table, after].concat();
        std::fs::write(root.join("README.md"), page).expect("the README is writable");
    } else if shown != table {
        eprintln!("the README's table is stale: run `cargo bench --bench headline -- --write`");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
