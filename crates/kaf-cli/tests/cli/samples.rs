//! Rows become the samples that the manual describes, checked against the library driven by hand.

use kaf_core::{AdaptiveFilter, Complex, Filter, FilterSpec, Scalar};
use kaf_quat::Quaternion;

use crate::support::{Folder, assert_close, lines, signals, table};

const FILTER: &str = "--filter sw-krls --set width=1.5 --set window=20";

pub fn filter<T: Scalar>() -> AdaptiveFilter<T> {
    let spec = FilterSpec::new("sw-krls").unwrap().with("width", 1.5).unwrap();
    spec.with("window", 20_usize).unwrap().build().unwrap()
}

/// The parts of every prediction, when each is made with only what has arrived by its input's row.
fn by_hand<T: Scalar>(inputs: &[Vec<T>], targets: &[T], taps: usize, horizon: isize) -> Vec<f64> {
    let zeros = vec![T::ZERO; inputs[0].len()];
    let input = |t: usize| -> Vec<T> {
        let row = |age| t.checked_sub(age).map_or(&zeros, |row| &inputs[row]);
        (0..taps).flat_map(row).copied().collect()
    };
    let target = |t: usize| targets.get(t.checked_add_signed(horizon)?).copied();
    let mut filter = filter::<T>();
    let mut predictions = Vec::new();
    for t in 0..inputs.len() {
        if let Some(old) = t.checked_sub(horizon.max(1) as usize)
            && let Some(target) = target(old)
        {
            filter.update(&input(old), target).unwrap();
        }
        if target(t).is_some() {
            predictions.extend(filter.predict(&input(t)).unwrap().parts());
        }
    }
    predictions
}

#[test]
fn taps_and_horizons_use_only_rows_that_have_arrived() {
    // Long enough to cross from one block of rows into the next.
    let rows = signals(2100);
    let folder = Folder::with(&[("in.csv", &table(&rows))]);
    let inputs: Vec<_> = rows.iter().map(|row| vec![row[1], row[0]]).collect();
    let targets: Vec<_> = rows.iter().map(|row| row[7]).collect();
    for (taps, horizon) in [(1, 0), (3, 1), (2, 2), (3, 7), (4, -2), (1, -5)] {
        let found = folder
            .predictions(&format!("run in.csv {FILTER} --input b,1 --target y --taps {taps} --horizon {horizon}"));
        assert_eq!(found.header, ["row", "target", "prediction", "error"]);
        assert_close(&found.values("prediction"), &by_hand(&inputs, &targets, taps, horizon));
        assert_eq!(found.rows[0][0], 1.0 + horizon.max(0) as f64);
        for row in &found.rows {
            assert_eq!(row[1], targets[row[0] as usize - 1]);
            assert_eq!(row[3], row[1] - row[2]);
        }
    }
}

#[test]
fn columns_form_complex_numbers_and_quaternions() {
    let rows = signals(60);
    let outputs: Vec<_> = rows.iter().map(|row| [row[6], row[7]]).collect();
    let folder = Folder::with(&[("in.csv", &table(&rows)), ("out.csv", &lines(&outputs))]);
    let check = |options: &str, expected: Vec<f64>| {
        let found = folder.predictions(&format!("run in.csv {FILTER} --taps 2 {options}"));
        assert_close(&found.values("prediction"), &expected);
    };

    let pairs = |row: &[f64; 8]| vec![Complex::new(row[0], row[1]), Complex::new(row[2], row[3])];
    let inputs: Vec<_> = rows.iter().map(pairs).collect();
    let targets: Vec<_> = outputs.iter().map(|&[re, im]| Complex::new(re, im)).collect();
    check("--domain complex --input a,b,c,d --target-file out.csv", by_hand(&inputs, &targets, 2, 0));

    let pure: Vec<_> = rows.iter().map(|r| Quaternion::from([0.0, r[0], r[1], r[2]])).collect();
    let full: Vec<_> = rows.iter().map(|r| Quaternion::from([r[4], r[5], r[6], r[7]])).collect();
    let inputs: Vec<_> = pure.iter().map(|&value| vec![value]).collect();
    check("--domain quaternion --input a,b,c", by_hand(&inputs, &pure, 2, 1));
    check("--domain quaternion --input a,b,c --target e,f,g,y", by_hand(&inputs, &full, 2, 0));
}

#[test]
fn each_value_of_a_target_has_its_own_filter() {
    let rows = signals(80);
    let folder = Folder::with(&[("in.csv", &table(&rows))]);
    let inputs: Vec<_> = rows.iter().map(|row| row[..2].to_vec()).collect();
    for horizon in [1, 3] {
        let found = folder.predictions(&format!("run in.csv {FILTER} --input a,b --taps 2 --horizon {horizon}"));
        for (column, name) in ["prediction_a", "prediction_b"].into_iter().enumerate() {
            let targets: Vec<_> = rows.iter().map(|row| row[column]).collect();
            assert_close(&found.values(name), &by_hand(&inputs, &targets, 2, horizon));
        }
    }
}

#[test]
fn the_score_is_the_second_halfs_error_over_its_variance() {
    let folder = Folder::with(&[("in.csv", &table(&signals(301)))]);
    let run = format!("run in.csv {FILTER} --input a --target y --taps 2");
    let (report, found) = (folder.json(&run), folder.predictions(&run));
    let (targets, errors) = (&found.values("target")[150..], &found.values("error")[150..]);
    let mean = targets.iter().sum::<f64>() / 151.0;
    let deviation: f64 = targets.iter().map(|d| (d - mean).powi(2)).sum();
    let error: f64 = errors.iter().map(|e| e * e).sum();
    assert_close(&[report["nmse_db"].as_f64().unwrap()], &[10.0 * (error / deviation).log10()]);
    assert_eq!(report["samples"], 301);
    assert_eq!(report["dictionary_size"], 20);
    assert_eq!(report["parameters"]["width"], 1.5);
}

#[test]
fn the_reported_choice_can_be_pinned() {
    let folder = Folder::with(&[("in.csv", &table(&signals(400)))]);
    let run = "run in.csv --input a --target y --taps 2";
    let tuned = folder.json(run);
    assert_eq!(tuned["warm_up"], 400);
    assert!(tuned["nmse_db"].as_f64().unwrap() < -20.0, "{tuned}");
    let options = tuned["options"].as_str().unwrap();
    assert!(folder.run(run).contains(options));
    let pinned = folder.json(&format!("{run} {options}"));
    assert_eq!(pinned["warm_up"], 0);
    assert_eq!(pinned["options"], tuned["options"]);
    assert!(pinned["nmse_db"].as_f64().unwrap() < -20.0, "{pinned}");
    assert_eq!(folder.json(&format!("{run} --set width=0.3"))["parameters"]["width"], 0.3);
}

#[test]
fn rows_after_the_warm_up_do_not_sway_earlier_predictions() {
    let mut rows = signals(200);
    let folder = Folder::with(&[("in.csv", &table(&rows))]);
    rows[53..].iter_mut().for_each(|row| row[0] += 5.0);
    folder.write("changed.csv", &table(&rows));
    let [before, after] = ["in.csv", "changed.csv"].map(|file| {
        let run = format!("run {file} --input a --taps 3 --horizon 3 --warm-up 50");
        folder.predictions(&run).values("prediction")
    });
    assert_eq!(before[..53], after[..53]);
    assert_ne!(before[53], after[53]);
}

#[test]
fn a_self_tuned_run_is_the_same_whole_and_split() {
    let rows = signals(300);
    let folder = Folder::with(&[("all", &table(&rows)), ("head", &table(&rows[..37])), ("tail", &table(&rows[37..]))]);
    let whole = folder.predictions("run all --input a --horizon 5");
    let mut split = folder.predictions("run head --input a --horizon 5 --save model");
    split.rows.extend(folder.predictions("run tail --load model").rows);
    assert_eq!(split.rows, whole.rows);
}

#[test]
fn the_summary_has_the_rmse_and_three_baselines() {
    let rows = signals(400);
    let folder = Folder::with(&[("in.csv", &table(&rows))]);
    let run = "run in.csv --input a --target y --taps 2";
    let (report, errors) = (folder.json(run), folder.predictions(run).values("error"));
    let compute_rmse =
        |errors: &[f64]| (errors.iter().map(|error| error * error).sum::<f64>() / errors.len() as f64).sqrt();
    let differences = Vec::from_fn(200, |t| rows[200 + t][7] - rows[199 + t][7]);

    folder.write("head.csv", &table(&rows[..300]));
    folder.write("tail.csv", &table(&rows[300..]));
    folder.run("run head.csv --input a --target y --taps 2 --save model");
    let frozen_errors = folder.predictions("predict tail.csv --load model --target y").values("error");
    let linear_rmse = folder.json(&format!("{run} --filter rls"))["rmse"].as_f64().unwrap();
    let pointers = ["/rmse", "/baselines/persistence/rmse", "/baselines/frozen/rmse", "/baselines/linear_rls/rmse"];
    assert_close(
        &pointers.map(|pointer| report.pointer(pointer).unwrap().as_f64().unwrap()),
        &[compute_rmse(&errors[200..]), compute_rmse(&differences), compute_rmse(&frozen_errors), linear_rmse],
    );
    assert_eq!(report["is_worse_than_mean"], false);
    assert!(folder.run(&format!("{run} --filter lms --set step=1e-9")).contains("worse than predicting the mean"));
}

#[test]
fn a_silent_start_does_not_spoil_the_settings() {
    let rows: Vec<_> = signals(900).iter().map(|row| [1e3 * row[0], 1e-3 * row[7]]).collect();
    let folder = Folder::with(&[("late", &("0.0,0.0\n".repeat(300) + &lines(&rows)))]);
    let report = folder.json("run late --input 1 --target 2 --taps 2 --warm-up 200");
    assert_eq!((&report["samples"], &report["warm_up"]), (&1200.into(), &200.into()));
    assert!(report["nmse_db"].as_f64().unwrap() < -20.0, "{report}");
}

#[test]
fn constant_and_very_short_recordings_get_an_answer() {
    let folder = Folder::with(&[("flat", &"0.1\n".repeat(50)), ("one", "1\n")]);
    assert!(folder.json("run flat")["nmse_db"].is_null());
    assert!(folder.run("run flat").contains("the target is constant"));
    folder.refuses("run one", "too few rows");
    folder.refuses("run one --filter lms", "too few rows");
    for rows in 3..8 {
        folder.write("short", &table(&signals(rows)));
        assert_eq!(folder.json("run short --input a")["samples"], rows - 1);
    }
}
