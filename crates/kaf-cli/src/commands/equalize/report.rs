//! The summary of a run, as text or JSON.

use kaf_core::equalizer::{EqualizerError, Link, Method, Score, Structure};
use kaf_core::{Domain, FilterSpec, Scalar};
use serde::Serialize;

use super::job::ScoredEqualizer;
use crate::output;

#[derive(Serialize)]
pub struct Report<'a> {
    domain: Domain,
    /// The number of decisions made in this run.
    symbols: u64,
    training_length: usize,
    #[serde(flatten)]
    link: Option<Link>,
    #[serde(flatten)]
    structure: Option<Structure>,
    filter: Option<&'a FilterSpec>,
    #[serde(flatten)]
    errors: ErrorRates,
    linear: Option<ErrorRates>,
    /// The index of the symbol near which lock was first lost.
    lost_lock: Option<u64>,
}

#[derive(Serialize)]
struct ErrorRates {
    scored_symbols: u64,
    symbol_errors: u64,
    ser: Option<f64>,
    ber: Option<f64>,
    evm: Option<f64>,
}

impl ErrorRates {
    fn new<T: Scalar>(score: &Score<T>) -> Self {
        Self {
            scored_symbols: score.symbol_count(),
            symbol_errors: score.symbol_error_count(),
            ser: score.compute_ser(),
            ber: score.compute_ber(),
            evm: score.compute_evm(),
        }
    }

    fn format_text(&self) -> Option<String> {
        let format_rate = |rate: f64| if rate == 0.0 { "0".into() } else { format!("{rate:.2e}") };
        let ber = self.ber.map(|ber| format!("BER {}, ", format_rate(ber))).unwrap_or_default();
        Some(format!("SER {}, {ber}EVM {:.1}%", format_rate(self.ser?), 100.0 * self.evm?))
    }
}

impl<'a> Report<'a> {
    pub fn new<T: Scalar>(main: &'a ScoredEqualizer<T>, linear: Option<&ScoredEqualizer<T>>) -> Self {
        let equalizer = &main.equalizer;
        Self {
            domain: T::DOMAIN,
            symbols: main.decision_count,
            training_length: equalizer.preamble_labels().len(),
            link: equalizer.get_link(),
            structure: equalizer.get_structure(),
            filter: equalizer.get_filter().map(|filter| filter.spec()),
            errors: ErrorRates::new(&main.score),
            linear: linear.map(|linear| ErrorRates::new(&linear.score)),
            lost_lock: match equalizer.check_lock() {
                Err(EqualizerError::LostLock { index, .. }) => Some(index),
                _ => None,
            },
        }
    }

    pub fn format_text(&self, is_saved: bool) -> String {
        let Some((link, structure)) = self.link.zip(self.structure) else {
            return "no decisions yet: the saved equalizer has not received the whole search range of --max-delay"
                .into();
        };
        let Structure { method, precursors, postcursors, feedback_taps, states, decision_delay, .. } = structure;
        let pending = if is_saved { format!("; the next {decision_delay} are left to --load") } else { String::new() };
        let mut link_text = format!("delay {} samples, gain {:.3e}", link.delay, link.gain);
        if self.domain == Domain::Complex {
            link_text += &format!(", carrier offset {:.4} rad per symbol", link.carrier_offset);
        }
        let size = match method {
            Method::Trellis => format!("states {states}"),
            _ if structure.is_adaptive => format!("feedback taps {feedback_taps}"),
            _ => format!("feedback taps {feedback_taps}; not adapting, as its decisions are too unreliable"),
        };
        let ErrorRates { scored_symbols, symbol_errors, .. } = self.errors;
        let lines = [
            (
                "symbols",
                Some(format!("{} decided, with a preamble of {}{pending}", self.symbols, self.training_length)),
            ),
            ("link", Some(link_text)),
            ("method", Some(format!("{method}: precursors {precursors}, postcursors {postcursors}, {size}"))),
            ("filter", self.filter.map(|spec| spec.name().into())),
            ("errors", (scored_symbols > 0).then(|| format!("{symbol_errors} in {scored_symbols} symbols"))),
            ("result", self.errors.format_text()),
            ("linear", self.linear.as_ref().and_then(ErrorRates::format_text)),
        ];
        output::aligned(&lines.into_iter().filter_map(|(name, text)| Some([name.into(), text?])).collect::<Vec<_>>())
    }
}
