//! Maximum-likelihood sequence detection with the true channel and the true noise density.

use kaf_core::Scalar;
use kaf_core::equalizer::{MAX_STATE_COUNT, Viterbi};

use super::{Link, Transmission};
use crate::Result;
use crate::error::{refuse_if, within};
use crate::signal::Density;

/// The most survivors that are stored, at 4 bytes each.
const MAX_SURVIVOR_COUNT: usize = 100_000_000;

/// The label of every symbol.
pub(super) fn detect<T: Scalar>(link: &Link, transmission: &Transmission<T>) -> Result<Vec<usize>> {
    let Transmission { constellation, received, channel, noise_gain, .. } = transmission;
    refuse_if(
        link.pulse.is_some() || channel.is_time_varying(),
        "the `known-channel` receiver needs a link without a pulse or a carrier offset",
    )?;
    let (points, memory) = (constellation.points(), channel.memory::<T>()?);
    within("number of taps for `known-channel`", memory + 1, 1..=1 + MAX_STATE_COUNT.ilog(points.len()) as usize)?;
    let state_count = points.len().pow(memory as u32);
    within("states × symbols for `known-channel`", state_count * received.len(), 1..=MAX_SURVIVOR_COUNT)?;

    let compute_mean = |pattern: usize| {
        let get_symbol = |digit| points[pattern / points.len().pow(digit) % points.len()];
        Ok(channel.apply(&(0..=memory as u32).map(get_symbol).collect::<Vec<_>>())?[memory])
    };
    let means = (0..state_count * points.len()).map(compute_mean).collect::<Result<Vec<T>>>()?;
    let (density, mut viterbi) =
        (Density::of::<T>(&link.get_noise())?, Viterbi::new(points.len(), memory + 1, received.len())?);
    for &sample in received {
        let get_metric = |&mean: &T| -density.at((sample - mean) * noise_gain.recip()).max(f64::MIN_POSITIVE).ln();
        viterbi.step(&means.iter().map(get_metric).collect::<Vec<_>>());
    }
    Ok(viterbi.decode_labels())
}
