//! Compares a new algorithm with three baselines, and writes `comparison.svg` to the temporary directory.

use kaf_sim::kaf_core::{Gaussian, Kernel, Result, Step};
use kaf_sim::{Colour, Contender, Experiment, Filter, LineStyle};

/// KLMS whose step size decays as 1/√(1 + n/100).
struct AnnealedKlms {
    kernel: Gaussian,
    step: f64,
    terms: Vec<(Vec<f64>, f64)>,
}

impl Filter for AnnealedKlms {
    fn update(&mut self, input: &[f64], target: f64) -> Result<Step> {
        let step = Step::new(self.predict(input)?, target);
        let step_size = self.step / (1.0 + self.terms.len() as f64 / 100.0).sqrt();
        self.terms.push((input.to_vec(), step_size * step.error));
        Ok(step)
    }

    fn predict(&self, input: &[f64]) -> Result<f64> {
        Ok(self.terms.iter().map(|(centre, coefficient)| coefficient * self.kernel.evaluate(centre, input)).sum())
    }

    fn reset(&mut self) {
        self.terms.clear();
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let ours = Contender::from_factory("Annealed KLMS", [("width", 1.0), ("step", 0.5)], |settings| {
        let (kernel, step) = (Gaussian::new(settings.get_number("width")?)?, settings.get_number("step")?);
        Ok(AnnealedKlms { kernel, step, terms: Vec::new() })
    });
    let filters = [
        ours.with_colour(Colour(0xd5, 0x5e, 0x00)).with_line_style(LineStyle::Solid),
        Contender::new("KLMS", "klms".parse()?),
        Contender::new("KNLMS", "knlms".parse()?),
        Contender::new("RFF-KLMS", "rff-klms".parse()?),
    ];
    // The KRMVLC paper's channel, on which every filter gets the same search.
    let add_search = |filter: Contender| {
        filter.with_search("width", [0.5, 0.7, 1.0, 1.4]).with_search("step", [0.025, 0.05, 0.1, 0.2, 0.4])
    };
    let mut experiment = Experiment::new(Experiment::benchmark("nce-bernoulli")?.scenario, filters.map(add_search));
    (experiment.runs, experiment.search_runs, experiment.points) = (20, 3, 20);
    experiment.bayes_floor = true;

    let outcome = experiment.run()?;
    println!("{outcome}");
    let path = std::env::temp_dir().join("comparison.svg");
    Ok(std::fs::write(path, outcome.chart().with_size(1100, 800).to_svg()?)?)
}
