//! Binary formats, complex columns and row order, through the command line.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};

use crate::support::{Csv, Folder, assert_close};

const REAL_PARTS: [f64; 5] = [0.5, -0.25, 0.125, 0.75, -0.5];

/// A directory with the variables of `tests/fixtures/generate.py`, and its `z` in other formats.
fn create_directory() -> Folder {
    let rows: Vec<[f64; 2]> = REAL_PARTS.iter().zip(REAL_PARTS.iter().rev()).map(|(&re, &im)| [re, im]).collect();
    let metadata = r#"{"global": {"core:datatype": "cf32_le", "core:sample_rate": 1e6}, "captures": [{}]}"#;
    let directory = Folder::with(&[("z.csv", &crate::support::lines(&rows)), ("z.sigmf-meta", metadata)]);
    let samples: Vec<u8> = rows.as_flattened().iter().flat_map(|&part| (part as f32).to_le_bytes()).collect();
    for (name, bytes) in [
        ("z.sigmf-data", &samples[..]),
        ("z.bin", &samples),
        ("data.mat", include_bytes!("../fixtures/scipy.mat")),
        ("data.wav", include_bytes!("../fixtures/scipy.wav")),
    ] {
        fs::write(directory.path(name), bytes).unwrap();
    }
    directory
}

#[test]
fn a_complex_column_sets_the_domain_in_every_format() {
    let directory = create_directory();
    let expected = directory.predictions("run z.csv --domain complex --filter lms").rows;
    for source in ["z.sigmf-meta", "z.sigmf-data", "z.bin --format cf32", "data.mat --input z"] {
        assert_eq!(directory.predictions(&format!("run {source} --filter lms")).rows, expected, "{source}");
    }
    for (name, options) in [("z.bin", "cf32"), ("data.mat", "mat --input z")] {
        let mut command = directory.command(&format!("run - --format {options} --filter lms --predictions -"));
        let output = command.stdin(File::open(directory.path(name)).unwrap()).output().unwrap();
        assert_close(&Csv::new(str::from_utf8(&output.stdout).unwrap()).values(""), &expected.concat());
    }
    directory.refuses("run z.bin --skip-bad-rows", "not a text file");
}

#[test]
fn real_columns_combine_with_complex_ones() {
    let directory = create_directory();
    let promoted = directory.predictions("run data.mat --input z --target x --filter lms --save model");
    assert_eq!((promoted.values("target_re"), promoted.values("target_im")), (REAL_PARTS.into(), vec![0.0; 5]));
    assert_eq!(directory.predictions("run data.mat --load model").values("target"), promoted.values("target"));
    directory.refuses("predict z.csv --load model", "the model was saved with 2");
    assert_eq!(directory.predictions("predict z.csv --load model --input 1,2").rows.len(), 5);

    let paired = directory.predictions("run z.bin --format cf32 --target-file z.csv --filter lms");
    assert_eq!(paired.values("target_im"), [-0.5, 0.75, 0.125, -0.25, 0.5]);
}

#[test]
fn predictions_are_written_as_npy_and_wav() {
    let directory = create_directory();
    let run = "run data.wav --input 1 --target 2 --filter lms";
    let expected = directory.predictions(run).values("error");
    directory.run(&format!("{run} --predictions out.npy"));
    assert_eq!(directory.predictions("run out.npy --input row --target error --filter lms").values("target"), expected);

    directory.run(&format!("{run} --predictions out.wav"));
    let mut wav = hound::WavReader::open(directory.path("out.wav")).unwrap();
    assert_eq!((wav.spec().channels, wav.spec().sample_rate), (3, 8000));
    let errors: Vec<f32> = wav.samples().skip(2).step_by(3).map(Result::unwrap).collect();
    assert_eq!(errors, expected.iter().map(|&error| error as f32).collect::<Vec<_>>());
    directory.refuses(&format!("{run} --predictions out.mat"), "the output formats are");
}

#[test]
fn reverse_reads_the_oldest_row_first() {
    let text = "day,x,y\n2024-01-03,0.5,3\n2024-01-02,0.25,2\n2024-01-01,0.75,1\n";
    let directory = Folder::with(&[("in", text)]);
    let run = "run in --input x --target y --filter lms";
    directory.refuses(run, "--reverse");
    assert_eq!(directory.predictions(&format!("{run} --reverse")).values("target"), [1.0, 2.0, 3.0]);
    assert_eq!(directory.predictions(&format!("{run} --reverse=false")).values("target"), [3.0, 2.0, 1.0]);
}

#[cfg(unix)]
#[test]
fn sighup_ends_a_stream_unless_it_is_ignored() {
    use std::process::{Command, Stdio};

    for (launcher, last_signal) in [("nohup", "TERM"), ("env", "HUP")] {
        let directory = Folder::with(&[]);
        let mut command = Command::new(launcher);
        command.arg(env!("CARGO_BIN_EXE_kaf")).args("run - --filter lms --predictions - --save model".split(' '));
        command.current_dir(directory.path("")).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        let (mut input, mut output) =
            (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
        let send_signal = |name: &str| {
            Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap();
        };
        input.write_all(b"0.5\n0.25\n").unwrap();
        assert!(output.nth(1).unwrap().unwrap().starts_with("2,0.25"));
        if launcher == "nohup" {
            send_signal("HUP");
            for _ in 0..100 {
                input.write_all(b"0.5\n").unwrap();
                assert!(output.next().is_some());
            }
        }
        send_signal(last_signal);
        assert!(child.wait().unwrap().success());
        assert!(directory.path("model").exists());
    }
}
