//! Standard input as a live stream, and standard output as a pipe.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::Child;

use crate::support::{Csv, Folder, assert_close, signals, table};

/// Starts a run on a stream, and waits for the answer to each of three rows before sending the next.
fn converse(folder: &Folder, options: &str) -> (Child, impl BufRead + use<>) {
    let run = format!("run - --input x --target y --filter lms --set step=0.5 --predictions - {options}");
    let mut child = folder.command(&run).spawn().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap());
    for (row, lines, answer) in [
        ("x,y\n1.0,2.0\n", 2, "1,2.0,0.0,2.0\n"),
        ("1.0,2.0\r\n\n# pause\n", 1, "2,2.0,1.0,1.0\n"),
        ("1.0,2.0\n1.0,", 1, "3,2.0,1.5,0.5\n"),
    ] {
        child.stdin.as_mut().unwrap().write_all(row.as_bytes()).unwrap();
        let mut text = String::new();
        for _ in 0..lines {
            answers.read_line(&mut text).unwrap();
        }
        assert!(text.ends_with(answer), "{text}");
    }
    (child, answers)
}

#[test]
fn a_stream_that_goes_bad_keeps_its_work_aside() {
    let folder = Folder::with(&[("model", "old"), ("more", "x,y\n1.0,2.0\n")]);
    let (mut child, _answers) = converse(&folder, "--save model");
    child.stdin.take().unwrap().write_all(b"oops\n").unwrap();
    let output = child.wait_with_output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(errors.contains("standard input: line 7, column 2"), "{errors}");
    assert_eq!(folder.read("model"), "old");
    let kept = folder.names().into_iter().find(|name| name.ends_with(".partial")).unwrap();
    assert!(errors.contains(&kept));
    assert_eq!(folder.predictions(&format!("run more --load {kept}")).rows, [[4.0, 2.0, 1.75, 0.25]]);
}

#[cfg(unix)]
#[test]
fn an_interrupted_stream_saves_its_whole_rows() {
    let folder = Folder::with(&[("more", "x,y\n1.0,2.0\n")]);
    let (mut child, _answers) = converse(&folder, "--save model");
    let _open = child.stdin.take();
    let interrupt = format!("kill -INT {}", child.id());
    std::process::Command::new("sh").args(["-c", &interrupt]).status().unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(folder.predictions("run more --load model").rows, [[4.0, 2.0, 1.75, 0.25]]);
}

#[test]
fn a_stream_gives_the_results_of_a_file() {
    // The long one has more samples than a stream's score keeps one by one.
    for (rows, options, tolerance) in [(300, "--horizon 2", 1e-9), (70_001, "--filter nlms", 1e-3)] {
        let folder = Folder::with(&[("in", &table(&signals(rows)))]);
        let options = format!("--input a --taps 3 {options} --json --predictions");
        let from_file = folder.run(&format!("run in {options} file.csv"));
        let mut piped = folder.command(&format!("run - {options} stream.csv"));
        let from_stream = piped.stdin(File::open(folder.path("in")).unwrap()).output().unwrap();
        let [file, stream] = [from_file.as_bytes(), &from_stream.stdout]
            .map(|json| serde_json::from_slice::<serde_json::Value>(json).unwrap()["nmse_db"].as_f64().unwrap());
        assert!((file - stream).abs() < tolerance, "{file} {stream}");
        let [file, stream] = ["file.csv", "stream.csv"].map(|name| Csv::new(&folder.read(name)));
        assert_close(&stream.values(""), &file.values(""));
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::with(&[("in", &table(&signals(5000)))]);
    for arguments in [
        "run in --input a --filter nlms --predictions - --save model",
        "run in --input a --filter nlms --predictions -",
        "run in --input a --filter nlms",
        "predict in --load model",
        "predict --load model --steps 100000",
        "list",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = folder.command(arguments).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{arguments}: {output:?}");
    }
    assert!(folder.read("model").contains("\"rows\":5000"));
}
