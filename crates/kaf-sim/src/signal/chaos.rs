//! Chaotic systems, integrated from a random start until they have forgotten it.

use std::array;
use std::collections::VecDeque;

use rand::RngExt;

use crate::Random;

/// States of the Lorenz system, `interval` apart, by fourth-order Runge-Kutta.
pub(super) fn lorenz(interval: f64, random: &mut Random) -> impl Iterator<Item = [f64; 3]> {
    const LONGEST_STEP: f64 = 0.01;
    // From near a fixed point an orbit takes tens of time units to spiral out onto the attractor.
    const SETTLING_TIME: f64 = 50.0;

    let advance = |state, time: f64| {
        let steps = (time / LONGEST_STEP).ceil();
        (0..steps as usize).fold(state, |state, _| lorenz_step(state, time / steps))
    };
    let start = array::from_fn(|_| random.random_range(-10.0..10.0));
    let settled = advance(start, SETTLING_TIME);
    std::iter::successors(Some(settled), move |&state| Some(advance(state, interval)))
}

fn lorenz_step(state: [f64; 3], h: f64) -> [f64; 3] {
    let slope = |[x, y, z]: [f64; 3]| [10.0 * (y - x), x * (28.0 - z) - y, x * y - 8.0 / 3.0 * z];
    let along = |slope: [f64; 3], time: f64| array::from_fn(|i| state[i] + time * slope[i]);
    let k1 = slope(state);
    let k2 = slope(along(k1, h / 2.0));
    let k3 = slope(along(k2, h / 2.0));
    let k4 = slope(along(k3, h));
    along(array::from_fn(|i| k1[i] + 2.0 * (k2[i] + k3[i]) + k4[i]), h / 6.0)
}

/// Samples of x′(t) = 0.2 x(t − delay) / (1 + x(t − delay)¹⁰) − 0.1 x(t), by the trapezoidal rule.
pub(super) fn mackey_glass(delay: usize, interval: usize, length: usize, random: &mut Random) -> Vec<f64> {
    const STEPS_PER_UNIT: usize = 10;
    const H: f64 = 1.0 / STEPS_PER_UNIT as f64;
    const SETTLING_TIME: usize = 2000;

    let production = |x: f64| 0.2 * x / (1.0 + x.powi(10));
    let mut x = random.random_range(0.5..1.3);
    let mut delayed = VecDeque::from(vec![production(x); delay * STEPS_PER_UNIT + 1]);
    let steps = std::iter::repeat_with(|| {
        let inflow = H / 2.0 * (delayed[0] + delayed[1]);
        x = (x * (1.0 - 0.05 * H) + inflow) / (1.0 + 0.05 * H);
        delayed.pop_front();
        delayed.push_back(production(x));
        x
    });
    let settled = steps.skip(SETTLING_TIME * STEPS_PER_UNIT);
    settled.step_by(interval * STEPS_PER_UNIT).take(length).collect()
}
