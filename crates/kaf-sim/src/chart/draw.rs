//! Drawing a chart on any of plotters' back ends.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::Axis;
use super::layout::{DEFAULT_WIDTH, LEGEND_KEY, LEGEND_ROW, Layout, MARGIN, TEXT_SIZE, fitted, font, text_width};
use super::path::{self, Point};
use super::style::Style;
use super::{Chart, Panel, Series};

type Area<B> = DrawingArea<B, Shift>;
type Drawn<B> = Result<(), DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;

const TICK_SIZE: f64 = 28.0;
const Y_TICKS: usize = 10;
const MARKER_RADIUS: u32 = 7;
const DOT_RADIUS: u32 = 2;

pub(super) fn chart<B: DrawingBackend>(chart: &Chart, layout: &Layout, area: Area<B>) -> Drawn<B> {
    area.fill(&WHITE)?;
    let (title, rest) = area.split_vertically(layout.title_height);
    let (panels, below) = rest.split_vertically(layout.panels_height);
    heading(&title, &chart.title, 38.0)?;
    for (area, content) in panels.split_evenly(layout.grid).iter().zip(&chart.panels) {
        panel(area, content, layout)?;
    }
    legend(&below, layout)?;
    area.present()
}

fn heading<B: DrawingBackend>(area: &Area<B>, text: &str, size: f64) -> Drawn<B> {
    if text.is_empty() {
        return Ok(());
    }
    let (width, height) = area.dim_in_pixel();
    let style = font(size).color(&BLACK).pos(Pos::new(HPos::Center, VPos::Center));
    let centre = (width as i32 / 2, height as i32 * 3 / 5);
    area.draw_text(&fitted(text, size, width - MARGIN), &style, centre)
}

fn axes(panel: &Panel) -> (Axis, Axis) {
    let points = || panel.series.iter().flat_map(|series| series.points.iter().copied());
    let has_markers = panel.series.iter().any(|series| series.markers);
    let x = panel.x.fit(points().map(|point| point.0), if has_markers { 0.03 } else { 0.0 });
    let is_shown = |point: &Point| x.shows(point.0);
    let heights = || points().filter(is_shown).map(|point| point.1);
    // The axis stretches for a band, but not so far that a wild one would flatten the lines.
    let widest = panel.y.fit(heights(), 0.3);
    let bands = panel.series.iter().flat_map(|series| &series.band);
    let edges = bands.flat_map(|&(x, low, high)| [(x, low), (x, high)]).filter(is_shown).map(|point| point.1);
    let y = panel.y.fit(heights().chain(edges.filter(|&edge| widest.shows(edge))), 0.04);
    (x, y)
}

fn panel<B: DrawingBackend>(area: &Area<B>, panel: &Panel, layout: &Layout) -> Drawn<B> {
    let (x, y) = axes(panel);
    let widest_tick = |axis: &Axis| {
        let widths = axis.ticks(Y_TICKS).into_iter().map(|at| text_width(&axis.text(at), TICK_SIZE));
        widths.max().unwrap_or(0)
    };
    let (width, height) = area.dim_in_pixel();
    let left = 58 + widest_tick(&y).max(48);
    let (title, area) = area.split_vertically(if panel.title.is_empty() { 0 } else { 44 });
    heading(&title.margin(0, 0, left, 0), &panel.title, TEXT_SIZE)?;
    let mut frame = ChartBuilder::on(&area)
        .margin(MARGIN / 2)
        .margin_left(MARGIN)
        .margin_right(MARGIN.max(widest_tick(&x) / 2 + 8))
        .x_label_area_size(88)
        .y_label_area_size(left)
        .build_cartesian_2d(x.clone(), y.clone())?;
    frame
        .configure_mesh()
        .x_labels(((width - left) / (widest_tick(&x) + 36)).clamp(3, 11) as usize)
        .y_labels(Y_TICKS)
        .x_desc(fitted(&panel.x.label, TEXT_SIZE, width - left))
        .y_desc(fitted(&panel.y.label, TEXT_SIZE, height - 88))
        .label_style(font(TICK_SIZE))
        .axis_desc_style(font(TEXT_SIZE))
        .axis_style(BLACK.stroke_width(2))
        .bold_line_style(RGBColor(0xe4, 0xe4, 0xe4).stroke_width(2))
        .set_all_tick_mark_size(8)
        .draw()?;

    let plot = Plot { area: frame.plotting_area().strip_coord_spec(), x, y };
    let styled = panel.series.iter().filter_map(|series| {
        let entry = layout.legend.iter().find(|entry| entry.0.label == series.label)?;
        Some((series, entry.1))
    });
    styled.clone().try_for_each(|(series, style)| plot.band(series, style))?;
    styled.clone().try_for_each(|(series, style)| plot.line(series, style))
}

/// The inside of a panel's axes.
struct Plot<B: DrawingBackend> {
    area: Area<B>,
    x: Axis,
    y: Axis,
}

impl<B: DrawingBackend> Plot<B> {
    fn in_unit_square(&self, x: f64, y: f64) -> Option<Point> {
        self.x.fraction(x).zip(self.y.fraction(y))
    }

    fn pixel(&self, (x, y): Point) -> Point {
        let (width, height) = self.area.dim_in_pixel();
        (x * f64::from(width - 1), (1.0 - y) * f64::from(height - 1))
    }

    fn band(&self, series: &Series, style: Style) -> Drawn<B> {
        let edges = series.band.iter().map(|&(x, low, high)| {
            let edge = |y| {
                let (x, y) = self.in_unit_square(x, y).filter(|at| (0.0..=1.0).contains(&at.0))?;
                Some(self.pixel((x, y.clamp(0.0, 1.0))))
            };
            edge(low).zip(edge(high))
        });
        for piece in edges.collect::<Vec<_>>().split(Option::is_none).filter(|p| p.len() > 1) {
            let (low, high): (Vec<Point>, Vec<Point>) = piece.iter().flatten().copied().unzip();
            let outline = path::thinned(&low).into_iter().chain(path::thinned(&high).into_iter().rev());
            let outline: Vec<_> = outline.map(whole).collect();
            self.area.draw(&Polygon::new(outline, style.colour.mix(0.18)))?;
        }
        Ok(())
    }

    fn line(&self, series: &Series, style: Style) -> Drawn<B> {
        let points = series.points.iter().map(|&(x, y)| self.in_unit_square(x, y));
        for piece in path::clipped(points.clone().filter(|_| !series.is_scatter)) {
            let piece: Vec<Point> = piece.into_iter().map(|point| self.pixel(point)).collect();
            match path::thinned(&piece) {
                lone if lone.len() == 1 => marker(&self.area, lone[0], MARKER_RADIUS, style)?,
                line => stroke(&self.area, line, style)?,
            }
        }
        let is_inside = |&(x, y): &Point| (0.0..=1.0).contains(&x) && (0.0..=1.0).contains(&y);
        let mut marked = points.flatten().filter(|point| series.markers && is_inside(point));
        let radius = if series.is_scatter { DOT_RADIUS } else { MARKER_RADIUS };
        marked.try_for_each(|point| marker(&self.area, self.pixel(point), radius, style))
    }
}

fn whole((x, y): Point) -> (i32, i32) {
    (x.round() as i32, y.round() as i32)
}

fn stroke<B: DrawingBackend>(area: &Area<B>, line: Vec<Point>, style: Style) -> Drawn<B> {
    // A line with a point every pixel or two is a raw signal: dashes would be lost in it.
    let is_dense = line.len() > DEFAULT_WIDTH as usize / 4;
    let width = if is_dense || style.is_thin { 2 } else { 4 };
    for dash in path::dashed(line, if is_dense { &[] } else { style.dashes }) {
        let mut dash: Vec<_> = dash.into_iter().map(whole).collect();
        dash.dedup();
        area.draw(&PathElement::new(dash, style.colour.stroke_width(width)))?;
    }
    Ok(())
}

fn marker<B: DrawingBackend>(area: &Area<B>, at: Point, radius: u32, style: Style) -> Drawn<B> {
    area.draw(&Circle::new(whole(at), radius, style.colour.filled()))
}

fn legend<B: DrawingBackend>(area: &Area<B>, layout: &Layout) -> Drawn<B> {
    let (columns, width) = (layout.legend_columns, layout.legend_column_width);
    let left = (layout.width - columns * width) / 2 + MARGIN;
    let text = font(TEXT_SIZE).color(&BLACK).pos(Pos::new(HPos::Left, VPos::Center));
    for (place, &(series, style)) in (0..).zip(&layout.legend) {
        let x = f64::from(left + place % columns * width);
        let y = f64::from(place / columns * LEGEND_ROW + LEGEND_ROW * 2 / 3);
        let key = f64::from(LEGEND_KEY);
        stroke(area, vec![(x, y), (x + key - 16.0, y)], style)?;
        if series.markers {
            marker(area, (x + 8.0, y), MARKER_RADIUS, style)?;
        }
        let label = fitted(&series.label, TEXT_SIZE, width - LEGEND_KEY - MARGIN);
        area.draw_text(&label, &text, whole((x + key, y)))?;
    }
    Ok(())
}
