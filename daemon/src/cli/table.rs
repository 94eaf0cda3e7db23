//! Columns of plain text.

use foldout_detectors::one_line;

/// Lines up `rows`: the first `text_columns` to the left, and the figures after them to the right.
pub fn table<const N: usize>(rows: &[[String; N]], text_columns: usize) -> String {
    // Names come from servers, and must not drive the terminal.
    let rows: Vec<_> = rows.iter().map(|row| row.each_ref().map(|cell| one_line(cell))).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let mut text = String::new();
    for row in &rows {
        let cells = row.iter().zip(widths).enumerate().map(|(column, (cell, width))| {
            if column < text_columns { format!("{cell:<width$}") } else { format!("{cell:>width$}") }
        });
        text += cells.collect::<Vec<_>>().join("  ").trim_end();
        text.push('\n');
    }
    text
}
