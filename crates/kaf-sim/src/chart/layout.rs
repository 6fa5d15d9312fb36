//! Where a chart's title, panels and legend go.
//!
//! plotters places everything on whole pixels, so a chart is drawn at about twice the size at which
//! it will be read.

use std::sync::LazyLock;

use plotters::style::{FontDesc, FontFamily, FontStyle, register_font};

use super::style::{self, Role, Style};
use super::{Chart, Series, failure};
use crate::Result;
use crate::error::within;

pub(super) const DEFAULT_WIDTH: u32 = 1600;
const MAX_SIDE: u32 = 10_000;
const MIN_PANEL_SIZE: (u32, u32) = (500, 300);
pub(super) const MARGIN: u32 = 24;
pub(super) const TEXT_SIZE: f64 = 31.0;
pub(super) const LEGEND_ROW: u32 = 42;
/// The room for the sample line of an entry in the legend.
pub(super) const LEGEND_KEY: u32 = 104;

/// Text is measured in DejaVu Sans. A viewer without it falls back on a narrower font.
const FAMILY: &str = "DejaVu Sans, Verdana, Arial, sans-serif";

pub(super) fn font(size: f64) -> FontDesc<'static> {
    FontDesc::new(FontFamily::Name(FAMILY), size, FontStyle::Normal)
}

pub(super) fn text_width(text: &str, size: f64) -> u32 {
    font(size).box_size(text).map_or(0, |(width, _)| width)
}

/// `text`, cut short with an ellipsis if it is wider than `room`.
pub(super) fn fitted(text: &str, size: f64, room: u32) -> String {
    if text_width(text, size) <= room {
        return text.to_owned();
    }
    let ends: Vec<usize> = text.char_indices().map(|(index, _)| index).take(400).collect();
    let cut = |end: usize| format!("{}…", &text[..end]);
    let fitting = ends.partition_point(|&end| text_width(&cut(end), size) <= room);
    cut(ends[fitting.saturating_sub(1)])
}

pub(super) struct Layout<'a> {
    pub width: u32,
    pub title_height: u32,
    pub panels_height: u32,
    /// Rows and columns of panels.
    pub grid: (usize, usize),
    /// The first series of each label, and its style.
    pub legend: Vec<(&'a Series, Style)>,
    pub legend_columns: u32,
    pub legend_column_width: u32,
}

impl<'a> Layout<'a> {
    pub fn of(chart: &'a Chart) -> Result<Self> {
        static HAS_FONT: LazyLock<bool> =
            LazyLock::new(|| register_font(FAMILY, FontStyle::Normal, dejavu::sans::regular()).is_ok());
        if !*HAS_FONT {
            return Err(failure("the built-in font is not valid"));
        }
        within("number of panels", chart.panels.len(), 1..=16)?;
        let mut entries: Vec<&Series> = Vec::new();
        for series in chart.panels.iter().flat_map(|panel| &panel.series) {
            if entries.iter().all(|entry| entry.label != series.label) {
                entries.push(series);
                within("number of entries in the legend", entries.len(), 0..=128)?;
            }
        }
        entries.sort_by_key(|entry| entry.role == Role::Reference);
        let columns = chart.columns.min(chart.panels.len());
        let rows = chart.panels.len().div_ceil(columns);
        let width = chart.size.map_or(DEFAULT_WIDTH, |(width, _)| width);
        within("width of the chart", width, columns as u32 * MIN_PANEL_SIZE.0..=MAX_SIDE)?;
        let room = width - 2 * MARGIN;
        let widest = entries.iter().map(|entry| text_width(&entry.label, TEXT_SIZE)).max();
        let legend_column_width = (LEGEND_KEY + widest.unwrap_or(0) + 2 * MARGIN).min(room);
        let count = entries.len().max(1) as u32;
        let legend_rows = count.div_ceil(room / legend_column_width);

        let row_height = match (rows, columns) {
            (1, 1) => 800,
            (1, _) => 720,
            _ => 560,
        };
        let styles = style::assign(&entries);
        let mut layout = Self {
            width,
            title_height: if chart.title.is_empty() { MARGIN } else { 76 },
            panels_height: rows as u32 * row_height,
            grid: (rows, columns),
            legend: entries.into_iter().zip(styles).collect(),
            legend_columns: count.div_ceil(legend_rows),
            legend_column_width,
        };
        if let Some((_, height)) = chart.size {
            let fixed_height = layout.size().1 - layout.panels_height;
            within("height of the chart", height, fixed_height + rows as u32 * MIN_PANEL_SIZE.1..=MAX_SIDE)?;
            layout.panels_height = height - fixed_height;
        }
        Ok(layout)
    }

    pub fn size(&self) -> (u32, u32) {
        let legend_height = (self.legend.len() as u32).div_ceil(self.legend_columns) * LEGEND_ROW;
        (self.width, self.title_height + self.panels_height + legend_height + MARGIN)
    }
}
