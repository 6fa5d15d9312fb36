//! Line charts as SVG or PNG.
//!
//! ```
//! use kaf_sim::chart::{Chart, Panel, Series};
//!
//! let decay = (1..=100).map(|n| (f64::from(n), 1.0 / f64::from(n)));
//! let panel = Panel::new("Samples", "MSE").log_y().series(Series::new("1/n", decay));
//! let svg = Chart::new("Decay").panel(panel).to_svg()?;
//! assert!(svg.contains("Decay"));
//! # Ok::<(), kaf_sim::Error>(())
//! ```

mod axis;
mod draw;
mod layout;
mod outcome;
mod path;
mod receivers;
mod style;

use plotters::prelude::{BitMapBackend, IntoDrawingArea, SVGBackend};

use crate::{Colour, Error, LineStyle, Result};
use axis::Scale;
use layout::Layout;
use style::Role;

/// Panels under one title, with one legend below them. Series with the same label share an entry.
#[derive(Clone, Debug)]
#[must_use]
pub struct Chart {
    title: String,
    panels: Vec<Panel>,
    columns: usize,
    size: Option<(u32, u32)>,
}

/// One pair of axes. Their ranges fit the data unless they are set.
#[derive(Clone, Debug)]
#[must_use]
pub struct Panel {
    title: String,
    x: Scale,
    y: Scale,
    series: Vec<Series>,
}

/// One line. A point that is not finite, or not positive on a logarithmic axis, leaves a gap.
#[derive(Clone, Debug)]
#[must_use]
pub struct Series {
    label: String,
    points: Vec<(f64, f64)>,
    band: Vec<(f64, f64, f64)>,
    markers: bool,
    is_scatter: bool,
    role: Role,
    colour: Option<Colour>,
    line_style: Option<LineStyle>,
}

impl Chart {
    /// A chart with no panel yet.
    pub fn new(title: impl AsRef<str>) -> Self {
        Self { title: printable(title.as_ref()), panels: Vec::new(), columns: 2, size: None }
    }

    /// Adds a panel. Panels stand two to a row.
    pub fn panel(mut self, panel: Panel) -> Self {
        self.panels.push(panel);
        self
    }

    /// Gives each panel a row of its own.
    pub fn stacked(mut self) -> Self {
        self.columns = 1;
        self
    }

    /// Sets the size in pixels. Unless set, the width is 1600 and the height suits the panels.
    ///
    /// Text is about 30 pixels high at any size, so a width near 1000 suits one column of a paper.
    pub fn with_size(self, width: u32, height: u32) -> Self {
        Self { size: Some((width, height)), ..self }
    }

    /// The chart as an SVG document.
    ///
    /// # Errors
    /// If it has no panel, more than 16, or more than 128 entries in its legend; or if a size leaves a panel less than
    /// 500 by 300 pixels, or exceeds 10,000 on a side.
    pub fn to_svg(&self) -> Result<String> {
        let layout = Layout::of(self)?;
        let mut svg = String::new();
        let area = SVGBackend::with_string(&mut svg, layout.size()).into_drawing_area();
        draw::chart(self, &layout, area).map_err(failure)?;
        Ok(svg)
    }

    /// The chart as the bytes of a PNG file.
    ///
    /// # Errors
    /// As [`to_svg`](Self::to_svg).
    pub fn to_png(&self) -> Result<Vec<u8>> {
        let layout = Layout::of(self)?;
        let (width, height) = layout.size();
        let mut pixels = vec![0; 3 * width as usize * height as usize];
        let area = BitMapBackend::with_buffer(&mut pixels, (width, height)).into_drawing_area();
        draw::chart(self, &layout, area).map_err(failure)?;

        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, width, height);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header().map_err(failure)?;
        writer.write_image_data(&pixels).map_err(failure)?;
        writer.finish().map_err(failure)?;
        Ok(file)
    }
}

impl Panel {
    /// A panel with linear axes and no series yet.
    pub fn new(x_label: impl AsRef<str>, y_label: impl AsRef<str>) -> Self {
        Self {
            title: String::new(),
            x: Scale::labelled(printable(x_label.as_ref())),
            y: Scale::labelled(printable(y_label.as_ref())),
            series: Vec::new(),
        }
    }

    /// Adds a series, on top of the earlier ones.
    pub fn series(mut self, series: Series) -> Self {
        self.series.push(series);
        self
    }

    /// Sets the panel's own heading.
    pub fn title(mut self, title: impl AsRef<str>) -> Self {
        self.title = printable(title.as_ref());
        self
    }

    /// Makes the horizontal axis logarithmic.
    pub fn log_x(mut self) -> Self {
        self.x.logarithmic = true;
        self
    }

    /// Makes the vertical axis logarithmic.
    pub fn log_y(mut self) -> Self {
        self.y.logarithmic = true;
        self
    }

    /// Shows only x from `low` to `high`. The vertical axis then fits what is left.
    pub fn x_range(mut self, low: f64, high: f64) -> Self {
        self.x.range = Some((low, high));
        self
    }

    /// Shows only y from `low` to `high`.
    pub fn y_range(mut self, low: f64, high: f64) -> Self {
        self.y.range = Some((low, high));
        self
    }
}

impl Series {
    /// A solid line through `points`, in a colour that no other series has while any is left.
    pub fn new(label: impl AsRef<str>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self {
            label: printable(label.as_ref()),
            points: points.into_iter().collect(),
            band: Vec::new(),
            markers: false,
            is_scatter: false,
            role: Role::Plain,
            colour: None,
            line_style: None,
        }
    }

    /// Shades a band given as (x, low, high).
    pub fn band(mut self, band: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        self.band = band.into_iter().collect();
        self
    }

    /// Marks each point.
    pub fn markers(mut self) -> Self {
        self.markers = true;
        self
    }

    /// Draws small dots and no line, as in a constellation diagram.
    pub fn scatter(mut self) -> Self {
        self.is_scatter = true;
        self.markers()
    }

    /// Uses the colour and dashes that the filter called `name` has in every chart. Variants of one
    /// filter share its colour and differ in their dashes.
    pub fn filter(mut self, name: &str) -> Self {
        self.role = Role::of_filter(name);
        self
    }

    /// Sets the colour.
    pub fn with_colour(self, colour: Colour) -> Self {
        Self { colour: Some(colour), ..self }
    }

    /// Sets the dash pattern.
    pub fn with_line_style(self, line_style: LineStyle) -> Self {
        Self { line_style: Some(line_style), ..self }
    }

    /// Draws the line thin and black, as a bound or a theoretical value.
    pub fn reference(mut self) -> Self {
        self.role = Role::Reference;
        self
    }
}

/// XML cannot hold control characters or these two non-characters, even escaped.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}

fn failure(cause: impl ToString) -> Error {
    Error::Chart(cause.to_string())
}
