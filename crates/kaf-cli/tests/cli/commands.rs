//! `kaf compare`, `kaf simulate`, `kaf list`, and plots.

use kaf_core::catalogue::FILTERS;
use kaf_sim::Experiment;

use crate::support::{Folder, lines, signals, table};

const DATA: &str = "in --input a --target y --taps 2";

#[test]
fn compare_agrees_with_single_runs_and_outlives_a_failure() {
    let folder = Folder::with(&[("in", &table(&signals(300)))]);
    let compare =
        format!("compare {DATA} --filter krls,rls --filter klms+width=2 --filter lms+step=1000 --set width=0.8");
    let report = folder.json(&compare);
    let singles = ["krls --set width=0.8", "rls", "klms --set width=2"];
    for (index, single) in singles.into_iter().enumerate() {
        let single = folder.json(&format!("run {DATA} --filter {single}"));
        assert_eq!(report["filters"][index]["nmse_db"], single["nmse_db"]);
    }
    assert!(report["filters"][3]["error"].as_str().unwrap().contains("at row"));

    let text = folder.run(&format!("{compare} --plot out.svg"));
    assert!(text.lines().last().unwrap().contains("failed"), "{text}");
    assert!(folder.read("out.svg").contains("klms width=2"));
    folder.refuses(&format!("compare {DATA} --filter krls,rls --set widht=1"), "width");
    folder.refuses(&format!("compare {DATA} --filter lms+step=1000"), "every filter failed");
}

#[test]
fn the_usual_kernel_filters_beat_the_linear_one_on_a_nonlinear_system() {
    let folder = Folder::with(&[("in", &table(&signals(400)))]);
    let report = folder.json(&format!("compare {DATA}"));
    let filters = report["filters"].as_array().unwrap();
    let score = |filter: &serde_json::Value| filter["nmse_db"].as_f64().unwrap();
    let (linear, kernel): (Vec<_>, Vec<_>) = filters.iter().partition(|f| f["filter"] == "rls");
    assert!(kernel.len() > 1);
    assert!(kernel.iter().all(|filter| score(filter) < score(linear[0]).min(score(linear[1])) - 3.0), "{report}");
}

#[test]
fn plots_are_drawn_and_names_stay_text() {
    let text = table(&signals(100)).replacen('y', "<b>&y", 1);
    let folder = Folder::with(&[("in", &text)]);
    for name in ["out.svg", "out.PNG"] {
        folder.run(&format!("run in --input a --target 8 --filter klms --plot {name}"));
    }
    assert!(folder.read("out.svg").contains("&lt;b&gt;&amp;y"));
    assert!(std::fs::read(folder.path("out.PNG")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn simulate_gives_the_librarys_outcome() {
    let text = r#"{
        "scenario": {
            "source": "binary", "channel": [{"fir": [1, 0.5]}], "noise": {"gaussian": {"power": 0.1}},
            "task": {"equalize": {"taps": 3, "delay": 1}}, "samples": 60
        },
        "runs": 2,
        "filters": [{"label": "Mine", "filter": "krls", "width": 1}]
    }"#;
    let folder = Folder::with(&[("study.json", text), ("bad.json", &text.replace("runs", "rnus"))]);
    let mut experiment = Experiment::from_json(text).unwrap();
    (experiment.runs, experiment.seed) = (3, 7);
    let expected = serde_json::to_value(experiment.run().unwrap()).unwrap();
    assert_eq!(folder.json("simulate study.json --runs 3 --seed 7"), expected);
    assert!(folder.run("simulate study.json --plot out.svg").contains("Mine"));
    assert!(folder.read("out.svg").contains("Mine"));
    folder.refuses("simulate bad.json", "rnus");
}

#[test]
fn every_listed_filter_runs_with_nothing_set() {
    let folder = Folder::with(&[("in", &table(&signals(60)))]);
    let (text, listed) = (folder.run("list"), folder.json("list"));
    for (index, entry) in FILTERS.iter().enumerate() {
        assert!(text.contains(&format!("  {}: ", entry.name)));
        assert_eq!(listed["filters"][index]["name"], entry.name);
        let report = folder.json(&format!("run in --input a --taps 2 --filter {}", entry.name));
        assert!(report["nmse_db"].is_f64(), "{report}");
    }
    assert!(!folder.run("list rls").contains("width"));
    folder.refuses("list nothing", "krls");
}

#[test]
fn an_offset_does_not_weaken_the_linear_baseline() {
    let baseline = |offset: f64| -> f64 {
        let rows: Vec<_> = (0..400).map(f64::from).map(|t| [offset + (0.2 * t).sin() + 0.03 * (t * t).sin()]).collect();
        let summary = Folder::with(&[("x.csv", &lines(&rows))]).run("run x.csv --filter rls");
        let line = summary.lines().find_map(|line| line.strip_prefix("baselines")).unwrap();
        line.split_whitespace().next().unwrap().parse().unwrap()
    };
    let (plain, shifted) = (baseline(0.0), baseline(1e6));
    assert!(plain < -20.0 && (shifted - plain).abs() < 0.1, "{plain} and {shifted}");
}
