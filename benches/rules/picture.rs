//! Draws each peer's time as a multiple of ours.

use std::fmt::Write;

/// Colours that stay apart for colour-blind readers; each peer also has its own shape.
const MARKS: [(&str, &str); 6] = [
    ("#0072b2", "m-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0"),
    ("#e69f00", "m-4.5-4.5h9v9h-9z"),
    ("#009e73", "m0-6l6 6l-6 6l-6-6z"),
    ("#cc79a7", "m0-6l6 11h-12z"),
    ("#d55e00", "m0 6l6-11h-12z"),
    ("#555555", "m-2-6h4v4h4v4h-4v4h-4v-4h-4v-4h4z"),
];

/// An SVG with a row for each workload, and in it a mark for each peer that has a ratio.
pub fn draw(peers: &[&str], rows: &[(&str, Vec<Option<f64>>)]) -> String {
    let (left, top, bottom) = (180.0, 72, 72 + 24 * rows.len());
    let x = |ratio: f64| left + 150.0 * (ratio.clamp(0.3, 3_000.0) / 0.3).log10();
    let mark = |peer: usize, x: f64, y: usize| {
        format!("<path d='M{x:.1} {y}{}' fill='{}'/>\n", MARKS[peer].1, MARKS[peer].0)
    };
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='800' height='{}' font-family='sans-serif' font-size='13'>\n\
         <rect width='100%' height='100%' fill='white'/>\n\
         <text x='10' y='22' font-weight='bold'>Each peer's time as a multiple of ludolog's (right of 1×, ludolog is faster)</text>\n",
        bottom + 28
    );
    let mut put = |text: std::fmt::Arguments| svg.write_fmt(text).expect("a string takes any text");
    for (peer, name) in peers.iter().enumerate() {
        let at = left + 100.0 * peer as f64;
        put(format_args!("{}<text x='{}' y='52'>{name}</text>\n", mark(peer, at, 47), at + 10.0));
    }
    for ratio in [1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1_000.0] {
        let (x, stroke) = (x(ratio), if ratio == 1.0 { "black" } else { "#ddd" });
        put(format_args!("<path d='M{x:.1} {top}V{bottom}' stroke='{stroke}'/>\n"));
        put(format_args!(
            "<text x='{x:.1}' y='{}' text-anchor='middle'>{ratio}×</text>\n",
            bottom + 18
        ));
    }
    for (row, (name, ratios)) in rows.iter().enumerate() {
        let y = top + 24 * row + 12;
        put(format_args!(
            "<text x='10' y='{}'>{name}</text>\n<path d='M{left} {y}H780' stroke='#eee'/>\n",
            y + 4
        ));
        for (peer, ratio) in ratios.iter().enumerate() {
            ratio.iter().for_each(|&ratio| put(format_args!("{}", mark(peer, x(ratio), y))));
        }
    }
    svg + "</svg>\n"
}
