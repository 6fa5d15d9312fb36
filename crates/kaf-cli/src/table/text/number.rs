//! Parses and classifies a field.

use clap::ValueEnum;

use crate::table::{Value, quote_excerpt};

/// The mark before the fraction of a number.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Decimal {
    #[value(alias = ".")]
    Point,
    #[value(alias = ",")]
    Comma,
}

impl Decimal {
    /// Parses a real, complex or Boolean literal.
    #[inline]
    pub fn parse(self, field: &str) -> Option<Value> {
        match self.parse_real(field) {
            Some(real) => Some(real.into()),
            None => parse_boolean(field).map(Value::from).or_else(|| self.parse_complex(field)),
        }
    }

    pub fn parse_either(field: &str) -> Option<Value> {
        Self::Point.parse(field).or_else(|| Self::Comma.parse(field))
    }

    /// The only mark with which `field` parses. `1,234` and `1.234` prove none: they may have a thousands separator.
    pub fn infer(field: &str) -> Option<Self> {
        let digits = field.trim_start_matches(['-', '+', '−']);
        if !field.contains(['.', ',']) || (digits.len() < 8 && is_grouped(digits, &[',', '.'])) {
            return None;
        }
        match (Self::Point.parse(field), Self::Comma.parse(field)) {
            (Some(_), None) => Some(Self::Point),
            (None, Some(_)) => Some(Self::Comma),
            _ => None,
        }
    }

    /// Explains why [`parse`](Self::parse) rejects `field`, if it does.
    pub fn describe_error(self, field: &str) -> Option<String> {
        let (found, expected) = if self == Self::Point { ("comma", "point") } else { ("point", "comma") };
        self.parse(field).is_none().then(|| match Self::parse_either(field) {
            _ if field.is_empty() => "the value is missing".into(),
            None => format!("{} is not a number", quote_excerpt(field)),
            Some(_) => format!(
                "{} has a {found} where a decimal {expected} is expected; \
                 remove it if it separates thousands, or else pass --decimal {found}",
                quote_excerpt(field)
            ),
        })
    }

    #[inline]
    pub fn parse_real(self, field: &str) -> Option<f64> {
        let plain = match self {
            Self::Point => field.parse().ok(),
            Self::Comma => parse_with_comma(field),
        };
        plain.or_else(|| self.normalize_real(field)?.parse().ok())
    }

    /// Rewrites a typographic minus, Fortran's exponent, and thousands separators before a decimal mark.
    #[cold]
    fn normalize_real(self, field: &str) -> Option<String> {
        let (mark, other_mark) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let separators = [other_mark, '\'', '\u{a0}', '\u{202f}'];
        if field.contains(separators) {
            let (whole, fraction) = field.trim_start_matches(['-', '+', '−']).split_once(mark)?;
            (is_grouped(whole, &separators) && !fraction.contains(separators)).then_some(())?;
        }
        let normalized = field.chars().filter(|c| !separators.contains(c)).map(|c| match c {
            '−' => '-',
            // Without a mark or a sign, `1d5` is more likely to be an identifier.
            'd' | 'D' if field.contains([mark, '+', '-']) => 'e',
            _ if c == mark => '.',
            _ => c,
        });
        Some(normalized.collect())
    }

    /// Parses `1+2i`, `1 + 2i`, `(1+2j)`, `2j`, or `(1,2)` as Octave and Fortran write it.
    #[cold]
    fn parse_complex(self, field: &str) -> Option<Value> {
        let parenthesized = field.strip_prefix('(').and_then(|inner| inner.strip_suffix(')'));
        let Some(sum) = parenthesized.unwrap_or(field).strip_suffix(['i', 'j']) else {
            let (real, imaginary) = parenthesized?.split_once(',')?;
            return Some(Value::new(Self::Point.parse_real(real.trim())?, Self::Point.parse_real(imaginary.trim())?));
        };
        let sum = sum.replace(' ', "").replace("+-", "-");
        let mut signs = sum.rmatch_indices(['+', '-']).map(|(index, _)| index);
        match signs.find(|&index| index > 0 && !sum[..index].ends_with(['e', 'E'])) {
            Some(index) => Some(Value::new(self.parse_real(&sum[..index])?, self.parse_real(&sum[index..])?)),
            None => Some(Value::new(0.0, self.parse_real(&sum)?)),
        }
    }
}

/// Parses a number of at most 32 bytes with a decimal comma, without allocating.
fn parse_with_comma(field: &str) -> Option<f64> {
    let mut buffer = [0; 32];
    let bytes = buffer.get_mut(..field.len())?;
    // Swapping the two marks makes a point invalid.
    for (swapped, byte) in bytes.iter_mut().zip(field.bytes()) {
        *swapped = if matches!(byte, b',' | b'.') { byte ^ b',' ^ b'.' } else { byte };
    }
    str::from_utf8(bytes).ok()?.parse().ok()
}

#[cold]
fn parse_boolean(field: &str) -> Option<f64> {
    ["false", "true"].iter().position(|word| field.eq_ignore_ascii_case(word)).map(|index| index as f64)
}

/// Whether `digits` is an integer in groups of three.
fn is_grouped(digits: &str, separators: &[char]) -> bool {
    let is_numeric = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    digits.split_once(separators).is_some_and(|(first, rest)| {
        (1..=3).contains(&first.len())
            && is_numeric(first)
            && !first.starts_with('0')
            && rest.split(separators).all(|group| group.len() == 3 && is_numeric(group))
    })
}

/// `#N/A`, `#DIV/0!`, `#NAME?` and their translations.
pub fn is_spreadsheet_error(field: &str) -> bool {
    field.starts_with('#')
        && !field.contains(char::is_lowercase)
        && (field.ends_with(['!', '?']) || matches!(field, "#N/A" | "#NV"))
}

/// The class of a field, which distinguishes rows from the lines above them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FieldKind {
    Empty,
    Text,
    /// Mostly digits, but not a number: a date, a time or a mistyped number.
    Digits,
    Boolean,
    /// A number, or a conventional marker for a missing one.
    Number,
}

impl FieldKind {
    pub fn classify(field: &str) -> Self {
        let unsigned = field.trim_start_matches(['-', '+', '(']);
        // `nA` and `Na` are a unit and an element.
        let is_missing = !matches!(field, "nA" | "Na")
            && ["na", "n/a", "null", "none", "?"].iter().any(|word| field.eq_ignore_ascii_case(word));
        if field.is_empty() {
            Self::Empty
        } else if parse_boolean(field).is_some() {
            Self::Boolean
        } else if Decimal::parse_either(field).is_some() || is_missing || is_spreadsheet_error(field) {
            Self::Number
        } else if unsigned.starts_with(char::is_numeric)
            && 3 * unsigned.matches(char::is_numeric).count() > unsigned.chars().count()
        {
            Self::Digits
        } else {
            Self::Text
        }
    }

    pub fn is_data(self) -> bool {
        self >= Self::Digits
    }

    pub fn is_value(self) -> bool {
        self >= Self::Boolean
    }
}
