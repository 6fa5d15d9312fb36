//! A user's own filter, kernel or criterion in an experiment.

use kaf_sim::kaf_core::{Error, Gaussian, Kernel, Result, Step, SwKrls};
use kaf_sim::{Contender, Curve, Domain, Experiment, Filter, Measure, Sweep};
use serde_json::json;

use crate::{assert_near, study};

/// LMS with no overflow check. With a `max_error` it reports divergence, and otherwise it predicts NaN.
struct UserLms {
    weights: [f64; 4],
    step: f64,
    max_error: f64,
}

impl Filter for UserLms {
    fn update(&mut self, input: &[f64], target: f64) -> Result<Step> {
        let step = Step::new(self.predict(input)?, target);
        if step.error.abs() > self.max_error {
            return Err(Error::Diverged { quantity: "error", value: step.error });
        }
        self.weights.iter_mut().zip(input).for_each(|(weight, u)| *weight += self.step * step.error * u);
        Ok(step)
    }

    fn predict(&self, input: &[f64]) -> Result<f64> {
        Ok(self.weights.iter().zip(input).map(|(weight, u)| weight * u).sum())
    }

    fn reset(&mut self) {
        self.weights = [0.0; 4];
    }
}

fn create_lms(step: f64, max_error: f64) -> Contender {
    Contender::from_factory("own", [("step", step)], move |settings| {
        Ok(UserLms { weights: [0.0; 4], step: settings.get_number("step")?, max_error })
    })
}

fn create_experiment(filters: impl IntoIterator<Item = Contender>) -> Experiment {
    let mut experiment = study(&[]);
    experiment.filters = filters.into_iter().collect();
    experiment
}

#[track_caller]
fn assert_curves_equal(experiment: &Experiment) -> Curve {
    let [own, builtin] = experiment.run().unwrap().curves.try_into().unwrap();
    assert_eq!((own.points.len(), own.diverged.len()), (builtin.points.len(), builtin.diverged.len()));
    for (own, builtin) in own.points.iter().zip(&builtin.points) {
        assert_eq!(own.x, builtin.x);
        assert_near(own.scores.estimate().unwrap().value, builtin.scores.estimate().unwrap().value, 1e-9);
    }
    own
}

#[test]
fn an_own_filter_is_searched_and_swept_like_a_built_in_one() {
    let filters = [create_lms(0.5, f64::INFINITY), Contender::new("LMS", "lms".parse().unwrap())];
    let mut searched = create_experiment(filters.clone().map(|filter| filter.with_search("step", [1e9, 1e-5, 0.01])));
    for measure in [Measure::TestMse, Measure::APrioriMse] {
        searched.measure = Some(measure);
        assert_eq!(assert_curves_equal(&searched).specs[0].get_number("step"), Ok(0.01));
    }
    let outcome = searched.run().unwrap();
    assert_eq!(json!(outcome)["curves"][0]["filters"], json!([{"filter": "custom", "step": 0.01}]));

    let mut swept = create_experiment(filters);
    swept.sweep = Some(Sweep::Setting { name: "step".into(), values: vec![0.001, 0.01] });
    assert_curves_equal(&swept);
}

#[test]
fn an_own_kernel_is_swept_over_the_dictionary_size_that_it_reaches() {
    struct UserKernel(Gaussian);

    impl Kernel for UserKernel {
        fn evaluate(&self, a: &[f64], b: &[f64]) -> f64 {
            self.0.evaluate(a, b)
        }
    }

    let own = Contender::from_factory("own", [("window", 1.0)], |settings| {
        SwKrls::builder(UserKernel(Gaussian::new(1.0)?)).window(settings.get_number("window")? as usize).build()
    });
    let mut experiment = create_experiment([own, Contender::new("SW-KRLS", "sw-krls width=1".parse().unwrap())]);
    experiment.sweep = Some(Sweep::DictionarySize(vec![10, 500]));
    assert_near(assert_curves_equal(&experiment).points[1].x, 100.0, 1e-9);
}

#[test]
fn an_own_filter_that_fails_or_predicts_nan_has_diverged() {
    for measure in [Measure::TestMse, Measure::APrioriMse, Measure::BitErrorRate] {
        for (max_error, points) in [(f64::INFINITY, 1), (f64::INFINITY, 100), (1e3, 1)] {
            let mut experiment = create_experiment([create_lms(1e9, max_error)]);
            (experiment.measure, experiment.points) = (Some(measure), points);
            assert_eq!(experiment.run().unwrap().curves[0].diverged.len(), experiment.runs, "{measure:?}");
        }
    }
}

#[test]
fn a_wrong_setting_or_domain_is_refused_before_any_run() {
    let misspelt = create_experiment([create_lms(0.1, 1e3).with_search("stpe", [0.1, 0.2])]);
    let message = misspelt.validate().unwrap_err().to_string();
    assert!(message.contains("`stpe`") && message.contains("names are: step"), "{message}");

    let mut complex = create_experiment([create_lms(0.1, 1e3)]);
    complex.scenario.domain = Domain::Complex;
    let message = complex.validate().unwrap_err().to_string();
    assert!(message.contains("real") && message.contains("complex"), "{message}");
}

#[test]
#[cfg(feature = "charts")]
fn curves_take_their_own_or_the_given_style_and_size() {
    use kaf_sim::{Colour, LineStyle};

    let list_strokes = |svg: &str, colour: &str| -> Vec<String> {
        svg.lines().filter(|line| line.starts_with("<polyline") && line.contains(colour)).map(Into::into).collect()
    };
    let mut outcome = create_experiment([create_lms(0.01, 1e3)]).run().unwrap();
    outcome.curves.push(Curve::new("theory", outcome.curves[0].points.clone()));
    let svg = outcome.chart().to_svg().unwrap();
    for colour in ["#0072B2", "#D55E00"] {
        assert!(list_strokes(&svg, colour).iter().any(|line| line.contains(r#"stroke-width="4""#)), "{colour}");
    }

    let count_strokes = |line_style| {
        let filter = create_lms(0.01, 1e3).with_colour(Colour(0x12, 0x34, 0x56)).with_line_style(line_style);
        let svg = create_experiment([filter]).run().unwrap().chart().with_size(900, 700).to_svg().unwrap();
        assert!(svg.starts_with(r#"<svg width="900" height="700""#));
        list_strokes(&svg, "#123456").len()
    };
    // A solid curve is one stroke, and its key in the legend another.
    assert!(count_strokes(LineStyle::Solid) == 2 && count_strokes(LineStyle::Dotted) > 20);
    for (width, height) in [(0, 700), (900, 100), (u32::MAX, 700), (900, u32::MAX)] {
        assert!(outcome.chart().with_size(width, height).to_png().is_err());
    }

    let styled = study(&[("/filters/0/colour", json!("#123456")), ("/filters/0/line-style", json!("dash-dot"))]);
    assert_eq!(styled.filters[0].colour, Some(Colour(0x12, 0x34, 0x56)));
    assert_eq!(Experiment::from_json(&json!(styled).to_string()).unwrap(), styled);
    let invalid = Experiment::from_json(&crate::study_json(&[("/filters/0/colour", json!("red"))]));
    assert!(invalid.unwrap_err().to_string().contains("hexadecimal"));
}
