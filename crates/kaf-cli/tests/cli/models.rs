//! Saving, loading, and `kaf predict`.

use kaf_core::{AdaptiveFilter, Filter};
use serde_json::{Value, json};

use crate::support::{Csv, Folder, assert_close, lines, signals, table};

#[test]
fn the_parts_of_a_file_equal_the_whole() {
    let rows = signals(160);
    // The middle part is shorter than any delay line, and has no header.
    let folder = Folder::with(&[
        ("whole", &table(&rows)),
        ("first", &table(&rows[..100])),
        ("second", &lines(&rows[100..102])),
        ("third", &table(&rows[102..])),
    ]);
    for options in [
        "--input a --warm-up 40",
        "--input a,b --taps 3 --horizon 4 --warm-up 40",
        "--input a --target y --taps 4 --horizon -3 --filter krmvlc --set width=1",
        "--input a,b --target g,y --domain complex --taps 2 --horizon 5 --filter rls",
        "--input a,b,c --domain quaternion --taps 2 --filter knlms --set scaling=auto --warm-up 40",
    ] {
        let whole = folder.predictions(&format!("run whole {options}"));
        let parts = [
            format!("run first {options} --save model"),
            format!("run second {options} --load model --save model"),
            "run third --load model".into(),
        ];
        let parts = parts.map(|run| folder.predictions(&run).values(""));
        assert_close(&parts.concat(), &whole.values(""));
    }
}

#[test]
fn a_model_without_data_reads_the_first_columns() {
    let rows = signals(60);
    let folder = Folder::with(&[("first", &table(&rows[..40])), ("second", &table(&rows[40..]))]);
    for options in [
        "--input a,b --taps 3",
        "--input a,b --target c --target-taps 2",
        "--input a,b,c,d --target c,d,e,f --domain complex --horizon 1",
        "--input a,b,c --domain quaternion --taps 2",
    ] {
        folder.run(&format!("run first {options} --filter nlms --save model"));
        let mut model: Value = serde_json::from_str(&folder.read("model")).unwrap();
        model["data"] = Value::Null;
        folder.write("bare", &model.to_string());
        let [expected, found] = ["model", "bare"].map(|name| folder.predictions(&format!("run second --load {name}")));
        assert_close(&found.values(""), &expected.values(""));
    }
}

/// A model saved after the first 30 rows of the signals.
const VERSION_1: &str = include_str!("../fixtures/model-v1.json");
const VERSION_1_OPTIONS: &str =
    "--input a --target y --taps 2 --horizon 2 --filter sw-krls --set width=1 --set window=5 --set regularization=0.01";

/// The same with `--target-taps 2`.
const VERSION_2: &str = include_str!("../fixtures/model-v2.json");

#[test]
fn a_model_of_each_version_continues() {
    let rows = signals(40);
    for (model, target_taps) in [(VERSION_1, 0), (VERSION_2, 2)] {
        let folder = Folder::with(&[("model", model), ("whole", &table(&rows)), ("rest", &table(&rows[30..]))]);
        let whole = folder.predictions(&format!("run whole {VERSION_1_OPTIONS} --target-taps {target_taps}"));
        assert_close(&folder.predictions("run rest --load model").values(""), &whole.rows[28..].concat());
    }
}

#[test]
fn options_that_contradict_a_model_are_refused() {
    let folder = Folder::with(&[("model", VERSION_1), ("in", &table(&signals(9))), ("other", "p,q\n1.5,2\n")]);
    for (options, message) in [
        ("in --taps 3", "--taps is 3, but the model was saved with 2"),
        ("in --horizon 1", "--horizon is 1"),
        ("in --domain complex", "--domain is complex"),
        ("in --filter krls", "--filter is krls"),
        ("in --set width=2", "--set width is 2"),
        ("in --set widht=1", "width"),
        ("in --input a,b", "--input has 2 columns"),
        ("other", "no column is named \"a\""),
    ] {
        folder.refuses(&format!("run {options} --load model"), message);
    }
    assert_eq!(folder.json("run other --load model --input p --target q")["samples"], 1);
    assert_eq!(folder.json("run in --load model --restart")["samples"], 7);
}

#[test]
fn a_damaged_model_is_refused() {
    let folder = Folder::with(&[("in", &table(&signals(9))), ("model", &VERSION_1[..200])]);
    folder.refuses("run in --load model", "not a whole model file");
    for (pointer, value, message) in [
        ("/version", json!(3), "version 3"),
        ("/format", json!("other"), "not written by"),
        ("/delay-line", json!([1.0]), "`delay-line` has"),
        ("/delay-line/0", Value::Null, "null"),
        ("/pending-forecasts", json!(vec![0.0; 9]), "`pending-forecasts`"),
        ("/pending-targets", json!([1.0]), "`pending-targets`"),
        ("/filters", json!([]), "`filters`"),
        ("/filters/0", json!({}), "missing field"),
        ("/format", json!("kaf-model"), "a bare filter"),
        ("/rows", json!(u64::MAX), "`rows`"),
        ("/data/taps", json!(0), "`taps` is 0"),
        ("/data/horizon", json!(i64::MIN), "`horizon` is"),
        ("/data/input/0/number", json!(0), "numbered from 1"),
    ] {
        let mut model: Value = serde_json::from_str(VERSION_1).unwrap();
        *model.pointer_mut(pointer).unwrap() = value;
        folder.write("model", &model.to_string());
        folder.refuses("run in --load model", message);
    }
}

#[test]
fn predict_applies_a_model_without_learning() {
    let rows = signals(40);
    let inputs: Vec<_> = rows[30..].iter().map(|row| [row[0]]).collect();
    let folder = Folder::with(&[("model", VERSION_1), ("rest", &table(&rows[30..])), ("inputs", &lines(&inputs))]);
    let model: Value = serde_json::from_str(VERSION_1).unwrap();
    let filter = AdaptiveFilter::<f64>::from_json(&model["filters"][0].to_string()).unwrap();
    let predict = |t: usize| filter.predict(&[rows[t][0], rows[t - 1][0]]).unwrap();

    let blind = Csv::new(&folder.run("predict inputs --load model"));
    assert_eq!(blind.header, ["row", "prediction"]);
    let expected: Vec<_> = (30..40).flat_map(|t| [t as f64 + 3.0, predict(t)]).collect();
    assert_close(&blind.values(""), &expected);

    let scored = folder.predictions("predict rest --load model --target y");
    assert_close(&scored.values("prediction"), &(28..38).map(predict).collect::<Vec<_>>());
    assert_eq!(folder.json("predict rest --load model")["samples"], 10);
    folder.refuses("predict --load model --steps 3", "its own input");
}

#[test]
fn forecasts_continue_a_sinusoid() {
    let rows: Vec<_> = (0..3050).map(|t| [(0.3 * f64::from(t)).sin()]).collect();
    let folder = Folder::with(&[("past", &lines(&rows[..3000])), ("recent", &lines(&rows[3000..3010]))]);
    for horizon in [1, 3] {
        folder.run(&format!("run past --filter rls --set forgetting=0.98 --taps 2 --horizon {horizon} --save model"));
        for (file, first) in [("", 3000), ("recent", 3010)] {
            // Few steps, as with a horizon of 3 the exact recursion multiplies rounding errors by 1.6 in each.
            let found = folder.predictions(&format!("predict {file} --load model --steps 12"));
            assert_eq!(found.rows[0][0], first as f64 + 1.0);
            assert_close(&found.values("prediction"), &rows[first..first + 12].concat());
        }
    }
}
