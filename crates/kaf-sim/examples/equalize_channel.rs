//! Equalizes a nonlinear channel while some of the training symbols arrive badly wrong.
//!
//! Run it with `cargo run --release -p kaf-sim --example equalize_channel`.

use kaf_sim::kaf_core::{AdaptiveFilter, Gaussian, Krls, Krmvlc, Rls};
use kaf_sim::rand::SeedableRng;
use kaf_sim::{
    Channel, Filter, Noise, Random, Scenario, Source, Stage, Task, bit_error_rate, decibels, mean_squared_error,
};

fn main() -> kaf_sim::Result<()> {
    // Send ±1 through an echo and a squarer, and recover each symbol from four received samples.
    let mut scenario = Scenario::new(Source::Binary, Task::Equalize { taps: 4, delay: 2 }, 1000);
    scenario.channel = Channel::new([Stage::fir([1.0, 0.5]), Stage::polynomial([1.0, -0.9])]);
    scenario.snr_db = Some(15.0);
    scenario.outliers =
        Some(Noise::Impulsive { probability: 0.05, impulse: Box::new(Noise::Gaussian { power: 25.0 }) });
    let data = scenario.draw::<f64>(&mut Random::seed_from_u64(1))?;

    let kernel = Gaussian::new(0.7)?;
    let filters: [(&str, AdaptiveFilter); 3] = [
        ("RLS", Rls::builder().build()?),
        ("KRLS", Krls::builder(kernel).regularization(0.45).build()?),
        ("KRMVLC", Krmvlc::builder(kernel).regularization(0.45).build()?),
    ];
    for (name, mut filter) in filters {
        filter.update_block(&data.inputs, &data.targets)?;
        let estimates = filter.predict_block(&data.test_inputs)?;
        let mse = decibels(mean_squared_error(&estimates, &data.test_targets));
        let wrong = 100.0 * bit_error_rate(&estimates, &data.test_targets);
        println!("{name:7} MSE {mse:6.2} dB, {wrong:4.1}% of bits wrong");
    }
    Ok(())
}
