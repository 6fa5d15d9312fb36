//! `kaf fit`, the free run and intervals.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::{Folder, lines, signals, table};

const FIT: &str = "fit train --input u --target y --target-taps 1 --budget 40";

/// Returns rows of the input and the noisy output of a first-order plant with a saturating input.
fn simulate_plant(seed: u64, row_count: usize) -> Vec<[f64; 2]> {
    let (mut rng, mut state) = (Xoshiro256PlusPlus::seed_from_u64(seed), 0.0);
    Vec::from_fn(row_count, |_| {
        let input: f64 = rng.random_range(-2.0..2.0);
        state = 0.8 * state + input.tanh();
        [input, state + rng.random_range(-0.01..0.01)]
    })
}

fn create_directory() -> Folder {
    let [train, test] = [1, 2].map(|seed| format!("u,y\n{}", lines(&simulate_plant(seed, 300))));
    Folder::with(&[("train", &train), ("test", &test)])
}

#[test]
fn the_reported_test_error_is_that_of_the_saved_model() {
    let directory = create_directory();
    let report = directory.json(&format!("{FIT} --test test --save model --plot fit.svg"));
    let simulated = directory.json("predict test --load model --restart --free-run 1");
    assert_eq!(report["free_run"]["rmse"], simulated["rmse"]);
    assert!(report["free_run"]["rmse"].as_f64().unwrap() < 0.008, "{report}");
    assert!(report["linear_free_run"]["rmse"].as_f64().unwrap() > 0.1, "{report}");
    assert!(directory.read("fit.svg").contains("linear, free run"));

    let adapted = directory.json("run test --load model --restart");
    assert!(adapted["rmse"].as_f64().unwrap() < 0.01, "{adapted}");
    assert!(directory.run(FIT).contains("rows 242 to 300, held out"));
}

#[test]
fn a_free_run_needs_only_its_initial_targets() {
    let directory = create_directory();
    directory.run(&format!("{FIT} --save model"));
    let expected = directory.predictions("predict test --load model --restart --free-run 5").values("prediction");
    let format_row =
        |(index, [u, y]): (usize, [f64; 2])| if index < 5 { format!("{u},{y}\n") } else { format!("{u},\n") };
    let rows: String = simulate_plant(2, 300).into_iter().enumerate().map(format_row).collect();
    directory.write("partial", &format!("u,y\n{rows}"));
    let text = directory.run("predict partial --load model --restart --free-run 5");
    let found =
        Vec::from_iter(text.lines().skip(1).map(|line| line.split(',').nth(2).unwrap().parse::<f64>().unwrap()));
    assert_eq!(found, expected);
    directory.refuses("predict partial --load model --restart --free-run 6", "line 7");
    directory.refuses("predict test --load model --free-run 300", "no rows after");

    directory.write("inputs", "u\n0.5\n0.5\n");
    let from_rest = directory.predictions("predict inputs --load model --restart --free-run 0 --interval 0.9");
    assert_eq!(from_rest.header, ["row", "prediction", "lower", "upper"]);
    assert!((from_rest.rows[1][1] - 1.8 * 0.5_f64.tanh()).abs() < 0.01);
}

#[test]
fn the_chosen_lags_are_saved() {
    let directory = create_directory();
    let report = directory.json("fit train --input u --target y --target-taps auto --budget 40 --save model");
    assert!(report["target_taps"].as_u64().unwrap() >= 1, "{report}");
    assert_eq!(directory.json("predict test --load model --restart")["target_taps"], report["target_taps"]);
    directory.refuses("predict test --load model --target-taps 99", "--target-taps is 99");
    directory.refuses("run train --target y --taps auto", "only for `kaf fit`");
}

#[test]
fn the_miss_count_matches_the_interval_columns() {
    let directory = create_directory();
    let report = directory.json("run train --target y --target-taps 1 --filter rls --interval 0.9 --predictions out");
    let text = directory.read("out");
    assert!(text.starts_with("row,target,prediction,error,lower,upper\n"));
    let parse_row = |line: &str| line.split(',').map(|cell| cell.parse().ok()).collect::<Option<Vec<f64>>>();
    let rows = Vec::from_iter(text.lines().filter_map(parse_row));
    let miss_count = rows.iter().filter(|row| !(row[4]..=row[5]).contains(&row[1])).count();
    assert_eq!([&report["intervals"]["tested"], &report["intervals"]["misses"]], [rows.len(), miss_count]);
    assert!((15..45).contains(&miss_count), "{miss_count}");
    directory.refuses("run train --target y --interval 95", "from 0.5 to 0.9999");
}

#[test]
fn complex_targets_get_a_radius() {
    let directory = Folder::with(&[("in", &table(&signals(100)))]);
    directory.run("fit in --domain complex --input a,b --target c,d,g,y --budget 20 --save model");
    let header = directory.predictions("predict in --load model --interval 0.8").header;
    assert_eq!(header[header.len() - 2..], ["radius_c", "radius_g"]);
}
