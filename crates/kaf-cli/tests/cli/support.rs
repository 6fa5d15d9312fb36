//! A scratch folder to run `kaf` in, and the signals that the tests share.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub struct Folder(TempDir);

impl Folder {
    /// A folder that holds `files`, each a name and its text.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `kaf` with `arguments`, which are split at spaces; a `+` stands for a space within one.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kaf"));
        command
            .args(arguments.split_whitespace().map(|word| word.replace('+', " ")))
            .current_dir(self.0.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// What a run that succeeds prints.
    pub fn run(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "kaf {arguments}: {errors}");
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json"))).unwrap()
    }

    pub fn predictions(&self, arguments: &str) -> Csv {
        Csv::new(&self.run(&format!("{arguments} --predictions -")))
    }

    /// Asserts that a run fails with `message`, and without a panic.
    pub fn refuses(&self, arguments: &str, message: &str) {
        let output = self.command(arguments).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(matches!(output.status.code(), Some(1 | 2)), "kaf {arguments}: {errors}");
        assert!(errors.contains(message), "kaf {arguments}: {errors}");
    }
}

pub struct Csv {
    pub header: Vec<String>,
    pub rows: Vec<Vec<f64>>,
}

impl Csv {
    pub fn new(text: &str) -> Self {
        let mut lines = text.lines().map(|line| line.split(','));
        Self {
            header: lines.next().unwrap().map(String::from).collect(),
            rows: lines.map(|cells| cells.map(|cell| cell.parse().unwrap()).collect()).collect(),
        }
    }

    /// Row by row, the numbers in the columns whose names start with `prefix`.
    pub fn values(&self, prefix: &str) -> Vec<f64> {
        let cells = self.rows.iter().flat_map(|row| self.header.iter().zip(row));
        cells.filter(|(name, _)| name.starts_with(prefix)).map(|(_, &value)| value).collect()
    }
}

/// Rows of eight numbers: seven irregular signals, and a nonlinear function of the first's past.
pub fn signals(rows: usize) -> Vec<[f64; 8]> {
    let wave = |t: f64, k: f64| (0.37 * (k + 1.0) * t + k).sin() + 0.3 * (0.7 * t * t + k).sin();
    let row = |t: f64| {
        std::array::from_fn(|k| match k {
            7 => (2.0 * wave(t, 0.0)).sin() + wave(t - 1.0, 0.0).powi(2),
            _ => wave(t, k as f64),
        })
    };
    (0..rows).map(|t| row(t as f64)).collect()
}

/// `rows` as lines of CSV, with no header.
pub fn lines<const N: usize>(rows: &[[f64; N]]) -> String {
    let line = |row: &[f64; N]| row.map(|value| format!("{value:?}")).join(",") + "\n";
    rows.iter().map(line).collect()
}

/// Rows of [`signals`] under their header.
pub fn table(rows: &[[f64; 8]]) -> String {
    format!("a,b,c,d,e,f,g,y\n{}", lines(rows))
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() < 1e-9, "at {index}: {found} is not {expected}");
    }
}
