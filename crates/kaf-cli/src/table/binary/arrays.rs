//! Presents named vectors and matrices as the columns of one table.

use anyhow::{Result, bail, ensure};
use bytes::Bytes;

use super::element::ElementType;
use crate::table::schema::{ColumnInfo, ValueType};
use crate::table::time_order::Trend;
use crate::table::{HEAD_ROWS, MAX_COLUMNS, Next, RowReader, Schema, Value, quote_excerpt};

/// Real numbers at regular intervals in a buffer.
#[derive(Clone)]
pub struct Elements {
    pub bytes: Bytes,
    pub element_type: ElementType,
    /// The distance between elements, in bytes.
    pub stride: usize,
}

impl Elements {
    fn decode(&self, index: usize) -> f64 {
        self.element_type.decode(&self.bytes[index * self.stride..])
    }
}

/// A numeric array. Its parser has verified that the buffers contain all elements of `shape`.
pub struct Array {
    pub shape: Vec<usize>,
    pub is_column_major: bool,
    pub real: Elements,
    pub imaginary: Option<Elements>,
}

/// One column: `length` elements of an array, from `start` in steps of `step`.
#[derive(Clone, Copy, Default)]
struct Series {
    array_index: usize,
    start: usize,
    step: usize,
    length: usize,
}

/// The variables of a file.
#[derive(Default)]
pub struct ArrayTable {
    schema: Schema,
    arrays: Vec<Array>,
    series: Vec<Series>,
    row_count: usize,
    row_number: usize,
}

impl ArrayTable {
    /// Adds a vector as one column, or a matrix with time along its longer side. `name` may be empty.
    pub fn add_array(&mut self, name: &str, array: Array) -> Result<()> {
        let mut sides: Vec<usize> = array.shape.iter().copied().filter(|&side| side != 1).collect();
        if array.is_column_major {
            sides.reverse();
        }
        // The elements along the `inner` side are adjacent.
        let (length, column_count, step, column_step) = match sides[..] {
            _ if sides.contains(&0) => return self.add_unreadable(name, "empty"),
            [] => return self.add_unreadable(name, "a scalar"),
            [length] => (length, 1, 1, 0),
            [outer, inner] if outer > inner || (outer == inner && !array.is_column_major) => (outer, inner, inner, 1),
            [outer, inner] => (inner, outer, 1, inner),
            _ => return self.add_unreadable(name, &format!("an array of {} dimensions", sides.len())),
        };
        ensure!(self.series.len() + column_count <= MAX_COLUMNS, "the file has more than {MAX_COLUMNS} columns");
        let name = Some(name).filter(|name| !name.is_empty());
        let matrix_name = name.filter(|_| column_count > 1);
        for index in 0..column_count {
            let start = index * column_step;
            let head: Vec<f64> = (0..length.min(HEAD_ROWS)).map(|row| array.real.decode(start + row * step)).collect();
            self.series.push(Series { array_index: self.arrays.len(), start, step, length });
            self.schema.columns.push(ColumnInfo {
                name: matrix_name.map(|name| format!("{name}_{}", index + 1)).or(name.map(String::from)),
                matrix_name: matrix_name.map(String::from),
                value_type: if array.imaginary.is_some() { ValueType::Complex } else { ValueType::Real },
                trend: if array.imaginary.is_some() { Trend::None } else { Trend::from_numbers(&head) },
            });
        }
        self.arrays.push(array);
        Ok(())
    }

    /// Records a variable that is not a column. `description` completes "the variable is".
    pub fn add_unreadable(&mut self, name: &str, description: &str) -> Result<()> {
        ensure!(self.schema.unreadable.len() < MAX_COLUMNS, "the file has more than {MAX_COLUMNS} variables");
        self.schema.unreadable.push((name.into(), description.into()));
        Ok(())
    }

    pub fn into_reader(mut self) -> Result<(Schema, Box<dyn RowReader>)> {
        if self.series.is_empty() {
            let describe = |(name, description): &(String, String)| match name.as_str() {
                "" => format!("; the array is {description}"),
                _ => format!("; {} is {description}", quote_excerpt(name)),
            };
            let details: String = self.schema.unreadable.iter().take(10).map(describe).collect();
            bail!("the file has no numeric vector or matrix{details}");
        }
        Ok((std::mem::take(&mut self.schema), Box::new(self)))
    }
}

impl RowReader for ArrayTable {
    fn select_columns(&mut self, indices: &[usize], schema: &Schema) -> Result<()> {
        self.row_count = indices.first().map_or(0, |&index| self.series[index].length);
        if let Some(&other) = indices.iter().find(|&&index| self.series[index].length != self.row_count) {
            bail!(
                "column {} has {} rows, but column {} has {}; choose variables of equal length",
                schema.get_column(indices[0]),
                self.row_count,
                schema.get_column(other),
                self.series[other].length
            );
        }
        Ok(())
    }

    fn advance(&mut self, _wait: bool) -> Result<Next> {
        self.row_number += 1;
        Ok(if self.row_number <= self.row_count { Next::Ready } else { Next::End })
    }

    fn read_value(&mut self, index: usize) -> Value {
        let Series { array_index, start, step, .. } = self.series[index];
        let Array { real, imaginary, .. } = &self.arrays[array_index];
        let element_index = start + (self.row_number - 1) * step;
        Value::new(real.decode(element_index), imaginary.as_ref().map_or(0.0, |part| part.decode(element_index)))
    }

    fn describe_position(&self) -> String {
        format!("row {}", self.row_number)
    }
}

/// The product of `factors`, or `None` if it overflows.
pub fn multiply_checked(factors: &[usize]) -> Option<usize> {
    factors.iter().try_fold(1usize, |product, &factor| product.checked_mul(factor))
}
