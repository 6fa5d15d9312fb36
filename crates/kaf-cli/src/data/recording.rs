//! The rows of one or two tables, as numbers.

use anyhow::{Context, Result, bail, ensure};

use super::source::Source;
use super::{Shape, TargetSource, live};
use crate::output;
use crate::table::{Column, Format, Next};

/// Rows of [`Shape::row_length`] numbers. If the format allows gaps, a missing value is NaN.
///
/// A file is read to its end at once, so that an invalid row is found before any work is done.
/// A live stream is read as it arrives.
pub struct Recording {
    main: Source,
    second: Option<Source>,
    /// The column of each number in a row.
    columns: Vec<Column>,
    row_length: usize,
    numbers: Vec<f64>,
    /// How many of `numbers` have been returned by [`take`](Self::take).
    taken_count: usize,
    row_count: u64,
    is_exhausted: bool,
    allows_gaps: bool,
    /// In a free run: the number of rows that must have a target, and the indices of the values that later rows need.
    optional_targets: Option<(u64, Vec<usize>)>,
    gap_row_count: u64,
    /// The number of missing values at each index of a row.
    missing_counts: Vec<u64>,
}

impl Recording {
    pub(super) fn new(mut main: Source, mut second: Option<Source>, shape: &Shape, format: &Format) -> Result<Self> {
        let mut columns = shape.input.clone();
        if shape.target_source == TargetSource::Columns {
            columns.extend_from_slice(&shape.target);
        }
        main.table.select_columns(&columns).context(main.name.clone())?;
        if let Some(Source { table, name, .. }) = &mut second {
            table.select_columns(&shape.target).context(name.clone())?;
            columns.extend_from_slice(&shape.target);
        }
        let row_length = columns.len();
        let mut recording = Self {
            main,
            second,
            columns,
            row_length,
            numbers: Vec::new(),
            taken_count: 0,
            row_count: 0,
            is_exhausted: false,
            allows_gaps: format.allows_gaps(),
            optional_targets: shape.known_target_rows.filter(|_| !format.is_reversed()).map(|row_count| {
                (row_count, Vec::from_iter((0..shape.input.len()).filter(|&index| !shape.is_target(index))))
            }),
            gap_row_count: 0,
            missing_counts: vec![0; row_length],
        };
        while !recording.is_live() && recording.read_row(true)? == Next::Ready {}
        if format.is_reversed() {
            recording.numbers.reverse();
            recording.numbers.chunks_mut(row_length).for_each(<[f64]>::reverse);
        }
        Ok(recording)
    }

    pub fn name(&self) -> &str {
        &self.main.name
    }

    pub fn is_live(&self) -> bool {
        self.main.is_live || self.second.as_ref().is_some_and(|second| second.is_live)
    }

    /// The number of rows, unless they are still arriving.
    pub fn length(&self) -> Option<u64> {
        (!self.is_live()).then_some(self.row_count)
    }

    /// The name, and for a text file the line of the first row.
    pub fn describe_origin(&self) -> String {
        match self.main.table.schema.first_line {
            Some(line_number) => format!("{}, from line {line_number}", self.main.name),
            None => self.main.name.clone(),
        }
    }

    /// The sample rate in Hz, if the file states one.
    pub fn sample_rate(&self) -> Option<u32> {
        self.main.table.schema.sample_rate
    }

    /// The number of rows read so far that have a missing value.
    pub fn skipped(&self) -> u64 {
        self.gap_row_count
    }

    /// Takes the next `row_count` rows, or as many as remain. The result is empty at the end.
    pub fn take(&mut self, row_count: usize) -> Result<&[f64]> {
        let start = self.taken_count;
        let end = row_count.saturating_mul(self.row_length).saturating_add(start);
        while self.numbers.len() < end && self.read_row(true)? == Next::Ready {}
        self.taken_count = end.min(self.numbers.len());
        Ok(&self.numbers[start..self.taken_count])
    }

    /// Whether taking a row could mean waiting for it.
    pub fn would_wait(&mut self) -> Result<bool> {
        if self.taken_count < self.numbers.len() {
            return Ok(false);
        }
        self.numbers.clear();
        self.taken_count = 0;
        Ok(self.second.is_some() || self.read_row(false)? == Next::Pending)
    }

    fn read_row(&mut self, wait: bool) -> Result<Next> {
        if !self.is_exhausted {
            match self.advance(wait) {
                Ok(Next::Ready) => return self.append_row().map(|()| Next::Ready),
                Ok(Next::Pending) => return Ok(Next::Pending),
                Err(error) if !live::is_termination(&error) => return Err(error),
                Ok(Next::End) | Err(_) => self.is_exhausted = true,
            }
        }
        ensure!(self.row_count > 0, "{}: there are no rows", self.main.name);
        match self.missing_counts.iter().position(|&count| count == self.row_count) {
            Some(index) => bail!("{}: every value in column {} is missing", self.main.name, self.columns[index]),
            None => Ok(Next::End),
        }
    }

    /// Moves both tables to their next row.
    fn advance(&mut self, wait: bool) -> Result<Next> {
        let advance = |source: &mut Source, wait| {
            let next = source.table.advance(wait);
            next.with_context(|| source.name.clone())
        };
        let next = advance(&mut self.main, wait)?;
        if let Some(second) = &mut self.second
            && advance(second, true)? != next
        {
            let (shorter, longer) = match next {
                Next::End => (&self.main, &*second),
                _ => (&*second, &self.main),
            };
            bail!(
                "{} ends after {} rows, but {} goes on at {}; input and target need the same number of rows",
                shorter.name,
                self.row_count,
                longer.name,
                longer.table.describe_position()
            );
        }
        Ok(next)
    }

    /// Appends the current row of both tables to `numbers`.
    fn append_row(&mut self) -> Result<()> {
        let start = self.numbers.len();
        self.numbers
            .try_reserve(self.row_length)
            .with_context(|| format!("{} does not fit in memory", self.main.name))?;
        let mut read_row = |source: &mut Source| {
            source.table.read_row(&mut self.numbers).map_err(|cause| format!("{}: {cause}", source.name))
        };
        if let Err(cause) = read_row(&mut self.main).and(self.second.as_mut().map_or(Ok(()), read_row))
            && !self.optional_targets.as_ref().is_some_and(|(row_count, required)| {
                self.row_count >= *row_count && required.iter().all(|index| !self.numbers[start + index].is_nan())
            })
        {
            if !self.allows_gaps {
                self.numbers.truncate(start);
                let may_be_header = self.row_count == 0 && self.main.table.schema.first_line.is_some();
                let advice = if may_be_header { ", and --header-lines says where a header ends" } else { "" };
                bail!("{cause}; --skip-bad-rows treats such values as gaps{advice}");
            }
            if self.gap_row_count == 0 {
                output::note(&format!("treating missing values as gaps; the first is at {cause}"));
            }
            self.gap_row_count += 1;
            for (count, number) in self.missing_counts.iter_mut().zip(&self.numbers[start..]) {
                *count += u64::from(number.is_nan());
            }
        }
        self.row_count += 1;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use clap::{Args, Command, FromArgMatches};

    use super::*;
    use crate::data::{Framing, Selection};

    fn open_recording(text: &str, options: &str) -> Result<Recording> {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, text)?;
        let command = Framing::augment_args(Selection::augment_args(Command::new("kaf").no_binary_name(true)));
        let matches = command.try_get_matches_from(options.split(' '))?;
        Ok(Selection::from_arg_matches(&matches)?.open(file.path(), &Framing::from_arg_matches(&matches)?)?.1)
    }

    #[test]
    fn gaps_are_nan_and_every_row_is_kept() -> Result<()> {
        let text = "x,y\n1,2\n-200,4\n,\n,\n5,oops\n6,7,8\n9,10\n,\n";
        let mut recording = open_recording(text, "--input x --target y --missing -200")?;
        let expected = "[1.0, 2.0, NaN, 4.0, NaN, NaN, NaN, NaN, 5.0, NaN, NaN, NaN, 9.0, 10.0]";
        assert_eq!(format!("{:?}", recording.take(100)?), expected);
        assert_eq!((recording.length(), recording.skipped()), (Some(7), 5));
        Ok(())
    }

    #[test]
    fn a_column_without_values_is_refused() {
        let error = open_recording("x,y\n1,NaN\n2,NaN\n", "--target y --skip-bad-rows").err().unwrap();
        assert!(error.to_string().contains("every value in column 2"), "{error}");
    }
}
