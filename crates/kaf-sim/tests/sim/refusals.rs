//! Bad experiments are refused before they run, with the cause named.

use kaf_sim::{Experiment, Noise};
use serde_json::{Value, json};

use crate::{random, study, study_json};

#[track_caller]
fn assert_refused(changes: &[(&str, Value)], cause: &str) {
    let error = Experiment::from_json(&study_json(changes)).expect_err(cause).to_string();
    assert!(error.contains(cause), "{error:?} does not name {cause:?}");
}

#[test]
fn unknown_keys() {
    for pointer in [
        "/typo",
        "/scenario/typo",
        "/scenario/task/equalize/typo",
        "/scenario/noise/sum/0/gaussian/typo",
        "/filters/0/typo",
    ] {
        assert_refused(&[(pointer, json!(1))], "typo");
    }
    assert_refused(&[("/filters/0/search", json!({"typo": [1]}))], "typo");
    assert_refused(&[("/sweep", json!({"setting": {"name": "typo", "values": [1]}}))], "typo");
}

#[test]
#[rustfmt::skip]
fn values_out_of_range() {
    for (pointer, value, cause) in [
        ("/runs", json!(0), "`runs` is 0"),
        ("/runs", json!(u64::MAX), "`runs`"),
        ("/points", json!(0), "`points`"),
        ("/filters", json!([]), "number of filters"),
        ("/sweep", json!({"snr-db": []}), "sweep"),
        ("/sweep", json!({"snr-db": [1e9]}), "`snr-db`"),
        ("/scenario/samples", json!(u64::MAX), "`samples`"),
        ("/scenario/samples", json!(900_000), "capacity"),
        ("/scenario/test-samples", json!(0), "`test-samples`"),
        ("/scenario/task/equalize/taps", json!(0), "`taps`"),
        ("/scenario/task/equalize/delay", json!(u64::MAX), "`delay`"),
        ("/scenario/task", json!({"predict": {"taps": 1, "horizon": 0}}), "`horizon`"),
        ("/scenario/switch", json!({"after": 100, "channel": []}), "`after`"),
        ("/scenario/noise", json!({"laplace": {"power": -1}}), "`power` is -1"),
        ("/scenario/outliers", json!({"impulsive": {"probability": 5, "impulse": {"sum": []}}}), "`probability`"),
        ("/scenario/source", json!({"lorenz": {"interval": 1e9}}), "`interval`"),
        ("/scenario/source", json!({"mackey-glass": {"delay": 4, "interval": 1}}), "`delay` is 4"),
        ("/scenario/channel", json!([{"fir": []}]), "coefficients"),
        ("/scenario/channel", json!([{"fir": [[1, 2]]}]), "1 in the real domain"),
        ("/scenario/channel", json!([{"random-fir": {"taps": u64::MAX}}]), "`taps`"),
        ("/filters/0/regularization", json!(-1), "regularization"),
        ("/filters/0/search", json!({"forgetting": []}), "search"),
        ("/filters", json!([{"filter": "krls", "kernel": "polynomial", "width": 1}]), "width"),
    ] {
        assert_refused(&[(pointer, value)], cause);
    }
}

#[test]
#[rustfmt::skip]
fn a_wrong_shape_is_located_and_the_right_one_shown() {
    for (pointer, value, cause) in [
        ("/scenario/noise", json!("gaussian"), r#"`noise` must have a form like {"gaussian": {"power""#),
        ("/scenario/noise", json!(0.1), "at `scenario.noise`"),
        ("/scenario/channel", json!([1, 0.5]), r#"`scenario.channel[0]`: `channel` must have a form like [{"fir""#),
        ("/scenario/channel", json!([{"fir": [1], "polynomial": [1]}]), "`channel` must have a form like"),
        ("/scenario/task", json!("equalize"), r#"{"equalize": {"taps""#),
        ("/scenario/samples", json!(10.5), "expected a whole number"),
        ("/filters", json!(["krls"]), "at `filters[0]`"),
    ] {
        assert_refused(&[(pointer, value)], cause);
    }
    let twice = study_json(&[]).replace(r#""width":0.7"#, r#""width":0.7,"width":2"#);
    assert!(Experiment::from_json(&twice).unwrap_err().to_string().contains("`width` is given twice"));
    assert!(Experiment::benchmark("nce").unwrap_err().to_string().contains("nce-bernoulli"));
}

#[test]
fn settings_that_conflict() {
    let stable = ("/scenario/noise", json!({"alpha-stable": {"alpha": 1.5, "scale": 1}}));
    let floor = ("/bayes-floor", json!(true));
    let predict = ("/scenario/task", json!({"predict": {"taps": 2, "horizon": 2}}));
    let switch = ("/scenario/switch", json!({"after": 5, "channel": []}));
    assert_refused(&[stable.clone(), ("/scenario/snr-db", json!(10))], "finite power");
    assert_refused(&[stable, floor.clone()], "alpha-stable");
    assert_refused(&[("/scenario/channel", json!([{"fir": vec![1; 40]}])), floor.clone()], "12 taps");
    let intricate = ("/scenario/noise", json!({"sum": [{"uniform": {"power": 1}}, {"laplace": {"power": 1}}]}));
    assert_refused(&[("/scenario/channel", json!([{"fir": vec![1; 12]}])), intricate, floor.clone()], "too long");
    assert_refused(&[predict.clone(), floor], "`equalize`");
    assert_refused(&[predict.clone(), ("/measure", json!("bit-error-rate"))], "`equalize`");
    assert_refused(&[predict, ("/measure", json!("a-priori-mse"))], "future");
    assert_refused(&[switch, ("/measure", json!("test-mse"))], "`switch`");
    assert_refused(&[("/sweep", json!({"dictionary-size": [5]}))], "no budget");
    assert_refused(&[("/filters", json!([{"filter": "lms"}, {"filter": "lms"}]))], "`label`");
    assert_refused(&[("/filters/0/search", json!({"width": [1, 2]}))], "both set and searched");
}

#[test]
fn faults_that_only_show_in_the_data() {
    let overflow = study(&[("/scenario/channel", json!([{"fir": [1e300]}]))]).run();
    assert!(overflow.unwrap_err().to_string().contains("overflows"));
    let silent = study(&[("/scenario/channel", json!([{"fir": [0]}])), ("/scenario/snr-db", json!(10))]).run();
    assert!(silent.unwrap_err().to_string().contains("needs a signal"));
    let faint = [("/scenario/noise", json!({"bernoulli": {"power": 1}})), ("/scenario/snr-db", json!(280))];
    let no_floor = study(&[&faint[..], &[("/bayes-floor", json!(true))]].concat()).run();
    assert!(no_floor.unwrap_err().to_string().contains("rounding"));
    assert!(Noise::Gaussian { power: f64::NAN }.generate::<f64>(1, &mut random()).is_err());
    assert!(study(&[]).scenario.draw::<kaf_sim::Quaternion>(&mut random()).is_err());
}
