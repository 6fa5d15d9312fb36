//! The columns of a table, and their selection by name or number.

use std::fmt::{self, Display};
use std::str::FromStr;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::quote_excerpt;
use super::time_order::Trend;

/// A reference to a column on the command line.
#[derive(Clone, Debug, PartialEq)]
pub enum Selector {
    /// `N`: a position from 1. It is ambiguous if another column has the name `N`.
    Number(usize),
    /// `col:N`: a position from 1.
    Position(usize),
    /// `NAME` or `name:NAME`.
    Name(String),
}

impl FromStr for Selector {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        match (text.parse(), text.strip_prefix("col:").and_then(|number| number.parse().ok())) {
            (Ok(0), _) | (_, Some(0)) => Err("columns are numbered from 1; a column named 0 is name:0"),
            (Ok(number), _) => Ok(Self::Number(number)),
            (_, Some(number)) => Ok(Self::Position(number)),
            _ => match text.strip_prefix("name:").unwrap_or(text) {
                "" => Err("a column's name is empty"),
                name => Ok(Self::Name(name.into())),
            },
        }
    }
}

/// Comparisons of a header field with a requested name, strictest first.
const NAME_MATCHERS: [fn(&str, &str) -> bool; 3] = [
    |field, name| field == name,
    |field, name| field.to_lowercase() == name.to_lowercase(),
    |field, name| strip_unit(field).to_lowercase() == name.to_lowercase(),
];

/// `Time` for `Time (s)` or `Time [s]`.
pub(super) fn strip_unit(name: &str) -> &str {
    name.split(['(', '[']).next().unwrap_or(name).trim()
}

impl Selector {
    /// Whether this is a name that matches the header field `field`.
    pub(super) fn matches_name(&self, field: &str) -> bool {
        matches!(self, Self::Name(name) if NAME_MATCHERS.iter().any(|matcher| matcher(field, name)))
    }
}

/// One real number in each row: a real column, or one part of a complex column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Column {
    /// The position, from 1.
    pub number: usize,
    pub name: Option<String>,
    /// `None` for a real column.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<Part>,
}

/// A part of a complex value that is read from a single column.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Real,
    Imaginary,
    /// The imaginary part of a real column that is used as a complex value.
    Zero,
}

impl Column {
    /// The name, or the number of an unnamed column.
    pub fn label(&self) -> String {
        self.name.clone().unwrap_or_else(|| self.number.to_string())
    }

    /// Whether this is the second part of the value that the preceding entry starts.
    pub fn is_second_part(&self) -> bool {
        matches!(self.part, Some(Part::Imaginary | Part::Zero))
    }
}

impl Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => write!(f, "{} ({})", self.number, quote_excerpt(name)),
            None => write!(f, "{}", self.number),
        }
    }
}

/// Formats `columns` for a message.
pub fn listed(columns: &[Column]) -> String {
    const MAX_SHOWN: usize = 20;
    let mut columns = columns.iter().filter(|column| !column.is_second_part());
    let mut list: Vec<String> = columns.by_ref().take(MAX_SHOWN).map(Column::to_string).collect();
    if let remaining @ 1.. = columns.count() {
        list.push(format!("and {remaining} more"));
    }
    list.join(", ")
}

/// The type of a column's values.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum ValueType {
    #[default]
    Real,
    Complex,
    Boolean,
    /// Text, dates or row labels, which are not selected by default.
    Other,
}

/// The description of one column of a file.
#[derive(Clone, Default)]
pub(super) struct ColumnInfo {
    pub name: Option<String>,
    /// The name of the matrix that contains the column, which selects all its columns.
    pub matrix_name: Option<String>,
    pub value_type: ValueType,
    pub trend: Trend,
}

/// The columns and metadata of a table.
#[derive(Default)]
pub struct Schema {
    pub(super) columns: Vec<ColumnInfo>,
    /// The variables that are not columns, each with the reason.
    pub(super) unreadable: Vec<(String, String)>,
    /// The line of a text file that contains the first row.
    pub first_line: Option<u64>,
    /// In Hz.
    pub sample_rate: Option<u32>,
}

impl Schema {
    /// The columns that `selector` refers to. A complex column yields an entry for each part.
    pub fn find_columns(&self, selector: &Selector) -> Result<Vec<Column>> {
        let number = match selector {
            Selector::Name(name) => return self.find_by_name(name),
            Selector::Number(number) | Selector::Position(number) => *number,
        };
        let name = Some(number.to_string());
        if *selector == Selector::Number(number)
            && let Some(index) = self.columns.iter().position(|column| column.name == name)
        {
            ensure!(
                index + 1 == number,
                "{number} is ambiguous: it is also the name of column {}; \
                 write name:{number} for that column, or col:{number} for the position",
                index + 1
            );
        }
        ensure!(
            (1..=self.columns.len()).contains(&number),
            "there is no column {number}; the columns are {}",
            listed(&self.filter_columns(|_| true))
        );
        Ok(self.expand_parts(number - 1).collect())
    }

    fn find_by_name(&self, name: &str) -> Result<Vec<Column>> {
        for matcher in NAME_MATCHERS {
            let is_match = |field: &Option<String>| field.as_ref().is_some_and(|field| matcher(field, name));
            let is_selected = |column: &ColumnInfo| is_match(&column.name) || is_match(&column.matrix_name);
            let mut matches = self.columns.iter().filter(|column| is_selected(column));
            if let Some(first) = matches.next() {
                let is_unique = matches.all(|next| next.matrix_name.is_some() && next.matrix_name == first.matrix_name);
                let columns = self.filter_columns(is_selected);
                ensure!(is_unique, "{name:?} names the columns {}; choose by number", listed(&columns));
                return Ok(columns);
            }
        }
        if let Some((_, reason)) = self.unreadable.iter().find(|(variable, _)| variable == name) {
            bail!("the variable {name:?} is {reason}; expected a numeric vector or matrix");
        }
        ensure!(
            self.has_names(),
            "no column is named {name:?}, as the file has no header for its {} columns; choose by number",
            self.columns.len()
        );
        bail!("no column is named {name:?}; the columns are {}", listed(&self.filter_columns(|_| true)))
    }

    /// The column that corresponds to `saved`, a column of another file: by name if both files have names.
    pub fn find_saved_column(&self, saved: &Column) -> Result<Vec<Column>> {
        let is_unmoved = self.columns.get(saved.number - 1).is_some_and(|column| column.name == saved.name);
        match &saved.name {
            Some(name) if self.has_names() && !is_unmoved => self.find_by_name(name),
            _ => {
                let found = self.find_columns(&Selector::Position(saved.number))?;
                Ok(found.into_iter().map(|found| Column { name: saved.name.clone().or(found.name), ..found }).collect())
            }
        }
    }

    /// The real and complex columns, and the Boolean ones if `include_booleans` is set.
    pub fn list_numeric_columns(&self, include_booleans: bool) -> Vec<Column> {
        self.filter_columns(|column| match column.value_type {
            ValueType::Real | ValueType::Complex => true,
            ValueType::Boolean => include_booleans,
            ValueType::Other => false,
        })
    }

    fn has_names(&self) -> bool {
        self.columns.iter().any(|column| column.name.is_some())
    }

    fn filter_columns(&self, predicate: impl Fn(&ColumnInfo) -> bool) -> Vec<Column> {
        let indices = (0..self.columns.len()).filter(|&index| predicate(&self.columns[index]));
        indices.flat_map(|index| self.expand_parts(index)).collect()
    }

    fn expand_parts(&self, index: usize) -> impl Iterator<Item = Column> {
        let parts: &[_] = match self.columns[index].value_type {
            ValueType::Complex => &[Some(Part::Real), Some(Part::Imaginary)],
            _ => &[None],
        };
        parts.iter().map(move |&part| Column { part, ..self.get_column(index) })
    }

    pub(super) fn get_column(&self, index: usize) -> Column {
        Column { number: index + 1, name: self.columns[index].name.clone(), part: None }
    }
}
