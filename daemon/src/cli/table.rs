//! Columns of plain text.

use std::ops::RangeBounds;

use foldout_detectors::one_line;

/// Lines up `rows`: the columns of `figures` to the right, and the others to the left.
pub fn table<const N: usize>(rows: &[[String; N]], figures: impl RangeBounds<usize>) -> String {
    // Names come from servers, and must not drive the terminal.
    let rows: Vec<_> = rows.iter().map(|row| row.each_ref().map(|cell| one_line(cell))).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let mut text = String::new();
    for row in &rows {
        let cells = row.iter().zip(widths).enumerate().map(|(column, (cell, width))| {
            if figures.contains(&column) { format!("{cell:>width$}") } else { format!("{cell:<width$}") }
        });
        text += cells.collect::<Vec<_>>().join("  ").trim_end();
        text.push('\n');
    }
    text
}
