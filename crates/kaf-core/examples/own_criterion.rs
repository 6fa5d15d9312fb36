//! Gives a filter a criterion of one's own, and compares it with the squared error on data with outliers.

use kaf_core::{Criterion, Filter, Gaussian, Result, Squared, SwKrls};

/// Huber's loss: squared for errors up to `threshold`, absolute beyond.
struct Huber {
    threshold: f64,
}

impl Criterion for Huber {
    /// The weight of a loss J is J′(|e|)/|e|.
    fn weight(&self, squared_error: f64) -> f64 {
        (self.threshold / squared_error.sqrt()).min(1.0)
    }
}

/// Learns sin 2x with an outlier in every twentieth target, and returns the root-mean-square error after start-up.
fn score(criterion: impl Criterion) -> Result<f64> {
    let mut filter = SwKrls::builder(Gaussian::new(0.7)?).window(100).criterion(criterion).build()?;
    let mut squares = 0.0;
    for t in 0..1000 {
        let x = 2.0 * (0.37 * f64::from(t)).sin();
        let truth = (2.0 * x).sin();
        let outlier = if t % 20 == 19 { 10.0 } else { 0.0 };
        let step = filter.update(&[x], truth + outlier)?;
        if t >= 500 {
            squares += (step.prediction - truth).powi(2);
        }
    }
    Ok((squares / 500.0).sqrt())
}

fn main() -> Result<()> {
    let (squared, huber) = (score(Squared)?, score(Huber { threshold: 0.1 })?);
    println!("squared error: {squared:.3}");
    println!("Huber's loss:  {huber:.3}");
    assert!(huber < squared / 10.0);
    Ok(())
}
