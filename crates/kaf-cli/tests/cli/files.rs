//! Bad files and bad options are refused, and nothing is lost.

use crate::support::{Folder, lines, signals, table};

#[test]
fn invalid_rows_stop_a_run() {
    let folder = Folder::with(&[("in", "x\n1\nNaN\n3\n4\n5\n"), ("out", "y\n2\n4\n6\n?\n10\n"), ("short", "y\n2\n")]);
    let run = "run in --target-file out --filter lms";
    folder.refuses(run, "in: line 3, column 1 (\"x\"): \"NaN\"");
    folder.refuses("run in --target-file short", "short ends after 1 rows, but in goes on at line 3");
}

#[test]
fn gaps_keep_the_row_numbers_of_the_file() {
    let directory = Folder::with(&[("in", "x,y\n1,2\n1,-200\n,\n1,2\n")]);
    let run = "run in --input x --target y --filter lms --set step=0.5 --missing -200";
    let output = directory.run(&format!("{run} --predictions -"));
    let rows: Vec<&str> = output.lines().skip(1).collect();
    assert_eq!([rows[0], rows[1], rows[3]], ["1,2.0,0.0,2.0", "2,,1.0,", "4,2.0,1.0,1.0"]);
    assert_eq!(directory.json(run)["skipped_rows"], 2);
}

#[test]
fn columns_are_chosen_only_where_the_choice_is_plain() {
    let timed: Vec<_> = (0..20).map(|t| [0.5 * f64::from(t), f64::from(t).sin(), f64::from(t).cos()]).collect();
    let folder = Folder::with(&[
        ("in", &table(&signals(20))),
        ("timed", &format!("t,x,y\n{}", lines(&timed))),
        ("dated", "day,level\n2024-01-01,1.5\n2024-01-02,2.5\n2024-01-03,2\n"),
    ]);
    assert_eq!(folder.json("run dated --filter lms")["input"][0], "level");
    assert_eq!(folder.json("run in --target y --filter lms")["input"].as_array().unwrap().len(), 7);
    folder.refuses("run in", "choose with --input");
    folder.refuses("run timed --target y", "looks like a time");
    folder.refuses("run timed --domain quaternion", "looks like a time");
    folder.refuses("run in --domain complex --input a,b,c", "takes 2 columns");
    folder.refuses("run in --domain quaternion --input a,b,c,d,e,f", "takes 4 columns");
}

#[test]
fn limits_and_misspellings_are_refused() {
    let folder = Folder::with(&[("in", &table(&signals(20)))]);
    for (options, message) in [
        ("--taps 0", "must be from 1 to 4096"),
        ("--taps 1000000000", "must be from 1 to 4096"),
        ("--horizon -1000000000", "must be from -10000 to 10000"),
        ("--horizon 20", "too few rows"),
        ("--set budget=1000000000", "budget"),
        ("--set widht=1", "width"),
        ("--set width", "KEY=VALUE"),
        ("--set width=-1", "-1"),
        ("--filter krsl", "krls"),
        ("--filter krls --set capacity=10", "sw-krls"),
        ("--warm-up 0", "--warm-up"),
        ("--plot out.pdf", ".svg or .png"),
        ("--save nowhere/model", "cannot write nowhere/model"),
    ] {
        folder.refuses(&format!("run in --input a {options}"), message);
    }
    folder.refuses("run absent", "cannot read absent");
}

#[test]
fn no_output_replaces_an_input_or_another_output() {
    let text = table(&signals(20));
    let folder = Folder::with(&[("in", &text), ("out", &text)]);
    let run = "run in --input a --target-file out --target y --filter lms";
    folder.run(&format!("{run} --save model"));
    for options in
        ["--predictions ./in", "--save out", "--save new --predictions new", "--load model --predictions model"]
    {
        folder.refuses(&format!("{run} {options}"), "would write over");
    }
    assert_eq!([folder.read("in"), folder.read("out")], [text.clone(), text]);
}

#[test]
fn a_run_that_fails_half_way_leaves_earlier_outputs_alone() {
    let mut rows = signals(5000);
    rows[4000..].iter_mut().for_each(|row| row[0] *= 1e6);
    let folder = Folder::with(&[("in", &table(&rows)), ("model", "old"), ("out.csv", "old")]);
    folder.refuses(
        "run in --input a --target y --filter lms --save model --predictions out.csv --plot out.svg",
        "at row 40",
    );
    assert_eq!(folder.names(), ["in", "model", "out.csv"]);
    assert_eq!([folder.read("model"), folder.read("out.csv")], ["old", "old"]);
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_permissions_and_links() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with(&[("in", "1\n2\n3\n"), ("real", "old")]);
    fs::set_permissions(folder.path("real"), Permissions::from_mode(0o640)).unwrap();
    symlink("real", folder.path("link")).unwrap();
    folder.run("run in --filter lms --predictions link");
    assert!(folder.path("link").is_symlink());
    assert!(folder.read("real").starts_with("row,"));
    assert_eq!(fs::metadata(folder.path("real")).unwrap().permissions().mode() & 0o777, 0o640);
}
