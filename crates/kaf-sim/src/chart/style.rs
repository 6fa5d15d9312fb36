//! Colours and dashes, from the colour-blind-safe palettes of Okabe and Ito and of Paul Tol.

use plotters::style::{BLACK, RGBColor};

use super::Series;
use crate::{Colour, LineStyle};

const BLUE: RGBColor = RGBColor(0x00, 0x72, 0xb2);
const VERMILION: RGBColor = RGBColor(0xd5, 0x5e, 0x00);
const GREEN: RGBColor = RGBColor(0x00, 0x9e, 0x73);
const ORANGE: RGBColor = RGBColor(0xe6, 0x9f, 0x00);
const PINK: RGBColor = RGBColor(0xcc, 0x79, 0xa7);
const SKY: RGBColor = RGBColor(0x56, 0xb4, 0xe9);
const INDIGO: RGBColor = RGBColor(0x33, 0x22, 0x88);
const OLIVE: RGBColor = RGBColor(0x99, 0x99, 0x33);
const WINE: RGBColor = RGBColor(0x88, 0x22, 0x55);
const GREY: RGBColor = RGBColor(0x88, 0x88, 0x88);
const PALETTE: [RGBColor; 10] = [BLUE, VERMILION, GREEN, ORANGE, PINK, SKY, INDIGO, OLIVE, WINE, GREY];

/// Lengths in pixels, drawn and skipped in turn.
type Dashes = &'static [f64];
const SOLID: Dashes = &[];
const DASHED: Dashes = &[22.0, 11.0];
const DASH_DOT: Dashes = &[32.0, 9.0, 6.0, 9.0];
const LONG: Dashes = &[48.0, 12.0];
const SHORT: Dashes = &[9.0, 11.0];
const DASHES: [Dashes; 5] = [SOLID, DASHED, DASH_DOT, SHORT, LONG];

/// Filters that share a colour are seldom compared, and differ in their dashes.
const FILTERS: &[(&str, RGBColor, Dashes)] = &[
    ("klms", SKY, SOLID),
    ("klmf", OLIVE, DASH_DOT),
    ("klmmn", PINK, LONG),
    ("kmvc", ORANGE, DASHED),
    ("kmcc", WINE, SHORT),
    ("krls", BLUE, DASHED),
    ("krgmn", GREEN, DASH_DOT),
    ("krmvlc", VERMILION, SOLID),
    ("krmc", ORANGE, LONG),
    ("lms", GREY, DASH_DOT),
    ("nlms", GREY, SHORT),
    ("rls", WINE, LONG),
    ("quantized-klms", SKY, LONG),
    ("norma", OLIVE, SOLID),
    ("knlms", PINK, DASH_DOT),
    ("kap", ORANGE, SOLID),
    ("ald-krls", GREEN, LONG),
    ("sw-krls", BLUE, SOLID),
    ("fb-krls", WINE, SOLID),
    ("krls-t", VERMILION, DASHED),
    ("robust-krls-t", INDIGO, SOLID),
    ("tracker", INDIGO, DASH_DOT),
    ("fb-klms", GREY, SOLID),
    ("fb-qklms", SKY, SHORT),
    ("l1-klms", OLIVE, SHORT),
    ("hypass", GREEN, SOLID),
    ("mk-nlms", PINK, SOLID),
    ("l2-mk-nlms", WINE, DASHED),
    ("rff-klms", BLUE, DASH_DOT),
    ("rff-krls", ORANGE, DASH_DOT),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Style {
    pub colour: RGBColor,
    pub dashes: Dashes,
    pub is_thin: bool,
}

impl Style {
    /// Black is kept for references, which are drawn thin.
    fn new(colour: RGBColor, dashes: Dashes) -> Self {
        Self { colour, dashes, is_thin: colour == BLACK }
    }

    /// Returns the same with the colour and the line style that the user gave `series`.
    fn with_overrides(self, series: &Series) -> Self {
        let colour = series.colour.map_or(self.colour, |Colour(red, green, blue)| RGBColor(red, green, blue));
        let dashes = series.line_style.map_or(self.dashes, |line_style| match line_style {
            LineStyle::Solid => SOLID,
            LineStyle::Dashed => DASHED,
            LineStyle::DashDot => DASH_DOT,
            LineStyle::Dotted => SHORT,
            LineStyle::LongDashed => LONG,
        });
        Self { colour, dashes, ..self }
    }
}

/// What decides a series' style.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Plain,
    Filter(Style),
    /// One of several settings of one filter: each has its own colour and dashes.
    Setting,
    Reference,
}

impl Role {
    pub fn of_filter(name: &str) -> Self {
        let known = FILTERS.iter().find(|filter| filter.0 == name);
        known.map_or(Self::Plain, |&(_, colour, dashes)| Self::Filter(Style::new(colour, dashes)))
    }

    /// The styles that suit this role, best first.
    fn preferences(self) -> Vec<Style> {
        let in_colour = |colour| DASHES.map(|dashes| Style::new(colour, dashes));
        let with_dashes = |dashes| PALETTE.map(|colour| Style::new(colour, dashes));
        let own = match self {
            Self::Plain => Vec::new(),
            Self::Filter(style) => [style].into_iter().chain(in_colour(style.colour)).collect(),
            Self::Setting => {
                let pairs = PALETTE.into_iter().zip(DASHES.into_iter().cycle());
                pairs.map(|(colour, dashes)| Style::new(colour, dashes)).collect()
            }
            Self::Reference => in_colour(BLACK).to_vec(),
        };
        own.into_iter().chain(DASHES.into_iter().flat_map(with_dashes)).collect()
    }
}

/// A style of its own for each of `entries`, while there are enough.
pub(super) fn assign(entries: &[&Series]) -> Vec<Style> {
    // Given colours come first and then filters, so that plain series take the colours that are left.
    let mut order: Vec<usize> = (0..entries.len()).collect();
    order.sort_by_key(|&entry| (entries[entry].colour.is_none(), entries[entry].role == Role::Plain));
    let mut styles: Vec<Option<Style>> = vec![None; entries.len()];
    for entry in order {
        let role = entries[entry].role;
        let clashes = |style: &Style| {
            let taken = || styles.iter().flatten();
            let same_colour = role == Role::Plain && taken().any(|s| s.colour == style.colour);
            (taken().filter(|&taken| taken == style).count(), same_colour)
        };
        styles[entry] =
            role.preferences().into_iter().map(|style| style.with_overrides(entries[entry])).min_by_key(clashes);
    }
    styles.into_iter().flatten().collect()
}
