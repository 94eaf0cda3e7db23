//! What the cells of each column are like: its type, and whether a line fits among the rows.

use super::cells::Cell;
use super::values::Class;

/// A column is of a sort if so many of its values are.
const USUAL_PERCENT: usize = 90;
/// Fewer values do not show what is usual in a column.
const MIN_VALUES: usize = 3;

/// How all the cells of a column are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ColumnType {
    /// It has no value at all.
    Unused,
    Text,
    /// Text, though most of it looks like numbers.
    NumberLike,
    Number,
    /// Numbers, and a few words that stay strings.
    MostlyNumbers,
    /// Numbers with commas between thousands.
    Grouped,
    Boolean,
}

#[derive(Clone, Default)]
pub struct Column {
    counts: [usize; Class::COUNT],
    values: usize,
    quantities: usize,
    /// The length of its longest cell.
    pub longest: usize,
}

impl Column {
    fn count(&self, class: Class) -> usize {
        self.counts[class as usize]
    }

    fn add(&mut self, class: Class) {
        self.counts[class as usize] += 1;
        self.values += usize::from(class.is_value());
        self.quantities += usize::from(class.is_quantity());
    }

    pub fn has_gaps(&self) -> bool {
        self.count(Class::Empty) > 0
    }

    /// Whether nearly every row has a value in it.
    pub fn is_filled(&self) -> bool {
        self.values > 0 && self.values * 100 >= self.counts.iter().sum::<usize>() * USUAL_PERCENT
    }

    pub fn has_quantities(&self) -> bool {
        self.is_usual(self.quantities)
    }

    /// Whether nearly all of its values are quantities, dates or codes.
    pub fn has_digits(&self) -> bool {
        self.is_usual(self.quantities + self.count(Class::Stamp) + self.count(Class::Code))
    }

    pub fn has_codes(&self) -> bool {
        self.count(Class::Code) * 2 > self.values
    }

    fn is_usual(&self, count: usize) -> bool {
        count > 0 && count * 100 >= self.values * USUAL_PERCENT
    }

    pub fn column_type(&self) -> ColumnType {
        let words = self.count(Class::Words) + self.count(Class::Boolean);
        let numbers = self.count(Class::Number);
        let grouped = self.count(Class::Grouped) + self.count(Class::MaybeGrouped);
        if self.values == 0 {
            if self.count(Class::Missing) == 0 { ColumnType::Unused } else { ColumnType::Text }
        } else if numbers == self.values {
            ColumnType::Number
        } else if self.count(Class::Boolean) == self.values {
            ColumnType::Boolean
        } else if numbers + grouped == self.values && self.count(Class::Grouped) > 0 {
            ColumnType::Grouped
        } else if numbers + words == self.values && self.is_usual(numbers) {
            // One code among the numbers would make them all codes.
            ColumnType::MostlyNumbers
        } else if self.quantities * 2 > self.values {
            ColumnType::NumberLike
        } else {
            ColumnType::Text
        }
    }
}

/// How the cells of a line compare with the columns that have digits.
#[derive(Clone, Copy, Default)]
pub struct Likeness {
    pub alike: usize,
    /// Words where digits are usual.
    pub unlike: usize,
}

pub struct Profile {
    pub columns: Vec<Column>,
}

impl Profile {
    pub fn new(columns: usize) -> Self {
        Self { columns: vec![Column::default(); columns] }
    }

    pub fn add(&mut self, cells: &[Cell<'_>], classes: &[Class]) {
        for ((column, cell), &class) in self.columns.iter_mut().zip(cells).zip(classes) {
            column.add(class);
            column.longest = column.longest.max(cell.len());
        }
    }

    pub fn skimmer(&mut self) -> Skimmer<'_> {
        let columns = self.columns.iter_mut().map(|column| Skimmed {
            is_text: column.column_type() == ColumnType::Text && column.values > 0,
            is_filled: column.is_filled(),
            column,
        });
        Skimmer { columns: columns.collect(), classes: Vec::new() }
    }

    /// Takes back a row that turned out to be none.
    pub fn remove(&mut self, classes: &[Class]) {
        let counted =
            self.columns.iter_mut().zip(classes).filter(|(column, class)| column.count(**class) > 0);
        for (column, &class) in counted {
            column.counts[class as usize] -= 1;
            column.values -= usize::from(class.is_value());
            column.quantities -= usize::from(class.is_quantity());
        }
    }

    pub fn compare(&self, classes: &[Class]) -> Likeness {
        let mut likeness = Likeness::default();
        for (column, &class) in self.columns.iter().zip(classes) {
            if class.is_value() && column.values >= MIN_VALUES && column.has_digits() {
                let is_alike = class.is_figure() || class == Class::Code && column.count(Class::Code) > 0;
                *if is_alike { &mut likeness.alike } else { &mut likeness.unlike } += 1;
            }
        }
        likeness
    }
}

/// Adds rows to a profile without a look at their text, which could not change the type of its column.
pub struct Skimmer<'p> {
    columns: Vec<Skimmed<'p>>,
    classes: Vec<Class>,
}

struct Skimmed<'p> {
    column: &'p mut Column,
    is_text: bool,
    is_filled: bool,
}

impl Skimmer<'_> {
    /// Adds `cells` only if nothing about them is unusual, and says whether it did.
    pub fn add<'a>(&mut self, mut cells: impl Iterator<Item = Cell<'a>>) -> bool {
        self.classes.clear();

        for skimmed in &self.columns {
            let Some(cell) = cells.next().filter(|cell| !(cell.is_empty() && skimmed.is_filled)) else {
                return false;
            };

            if !skimmed.is_text {
                self.classes.push(Class::of(&cell));
            }
        }
        let is_usual = cells.next().is_none()
            && self.classes.iter().any(|class| class.is_value())
            && !self.classes.contains(&Class::Words);
        if is_usual {
            let typed = self.columns.iter_mut().filter(|skimmed| !skimmed.is_text);
            typed.zip(&self.classes).for_each(|(skimmed, &class)| skimmed.column.add(class));
        }
        is_usual
    }
}

pub fn classes(cells: &[Cell<'_>]) -> Vec<Class> {
    cells.iter().map(|cell| Class::of(cell)).collect()
}
