//! Binary encodings of a number.

use std::str::FromStr;

use anyhow::{Context, Result};

use crate::table::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NumberKind {
    Signed,
    Unsigned,
    Float,
}

/// The encoding of one real number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ElementType {
    kind: NumberKind,
    pub byte_count: usize,
    is_big_endian: bool,
}

impl ElementType {
    /// Returns `None` if numbers of this `kind` and `byte_count` are not supported.
    pub fn new(kind: NumberKind, byte_count: usize, is_big_endian: bool) -> Option<Self> {
        let is_supported = match kind {
            NumberKind::Float => matches!(byte_count, 2 | 4 | 8),
            _ => matches!(byte_count, 1..=8),
        };
        is_supported.then_some(Self { kind, byte_count, is_big_endian })
    }

    /// The number at the start of `bytes`.
    pub fn decode(self, bytes: &[u8]) -> f64 {
        let append_byte = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bytes = bytes[..self.byte_count].iter();
        let bits = if self.is_big_endian { bytes.fold(0, append_byte) } else { bytes.rfold(0, append_byte) };
        let unused_bits = 64 - 8 * self.byte_count;
        match (self.kind, self.byte_count) {
            (NumberKind::Unsigned, _) => bits as f64,
            (NumberKind::Signed, _) => ((bits << unused_bits).cast_signed() >> unused_bits) as f64,
            (NumberKind::Float, 2) => decode_half_precision(bits),
            (NumberKind::Float, 4) => f32::from_bits(bits as u32).into(),
            (NumberKind::Float, _) => f64::from_bits(bits),
        }
    }

    /// Like [`decode`](Self::decode), with the range of an integer type mapped to [-1, 1).
    fn decode_normalized(self, bytes: &[u8]) -> f64 {
        let full_scale = (1u64 << (8 * self.byte_count - 1)) as f64;
        match self.kind {
            NumberKind::Float => self.decode(bytes),
            NumberKind::Signed => self.decode(bytes) / full_scale,
            NumberKind::Unsigned => self.decode(bytes) / full_scale - 1.0,
        }
    }
}

/// Converts an IEEE 754 binary16 number.
fn decode_half_precision(bits: u64) -> f64 {
    let (exponent, fraction) = ((bits >> 10 & 0x1f) as i32, (bits & 0x3ff) as f64 / 1024.0);
    let magnitude = match exponent {
        0 => fraction * 2f64.powi(-14),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (1.0 + fraction) * 2f64.powi(exponent - 15),
    };
    if bits >> 15 == 0 { magnitude } else { -magnitude }
}

/// The encoding of one sample: a real number, or a real part followed by an imaginary part.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SampleType {
    pub element_type: ElementType,
    pub is_complex: bool,
}

impl SampleType {
    pub fn count_bytes(self) -> usize {
        self.element_type.byte_count * (1 + usize::from(self.is_complex))
    }

    /// The sample at the start of `bytes`, with integers scaled to [-1, 1).
    pub fn decode_normalized(self, bytes: &[u8]) -> Value {
        let decode_at = |offset: usize| self.element_type.decode_normalized(&bytes[offset..]);
        Value::new(decode_at(0), if self.is_complex { decode_at(self.element_type.byte_count) } else { 0.0 })
    }
}

/// Parses a SigMF data type such as `cf32_le`. The byte order is optional, and `s` is a synonym of `i`.
impl FromStr for SampleType {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        let parse = || {
            let (base, byte_order) = name.split_once('_').unwrap_or((name, "le"));
            let (prefix, bits) = base.split_at_checked(2)?;
            let kind = match prefix.strip_prefix(['c', 'r'])? {
                "f" => NumberKind::Float,
                "i" | "s" => NumberKind::Signed,
                "u" => NumberKind::Unsigned,
                _ => return None,
            };
            let bits: usize = bits.parse().ok().filter(|bits| matches!(bits, 8 | 16 | 32 | 64))?;
            let element_type = ElementType::new(kind, bits / 8, byte_order == "be")?;
            matches!(byte_order, "le" | "be").then_some(Self { element_type, is_complex: prefix.starts_with('c') })
        };
        parse().context("expected c or r, then f32, f64, i8, i16, i32, u8, u16 or u32, then optionally _le or _be")
    }
}
