//! Compiles and talks to the C++ programs in xtask/peers. driver.h there describes the conversation.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use super::TOLERANCE;
use super::contender::{Contender, Run};

const SINGLE_PRECISION_TOLERANCE: f64 = 1e-3;

const INSTALLATION: &str = "The peers need a C++ compiler, dlib, OpenBLAS and liquid-dsp. On Debian or Ubuntu:
    sudo apt-get install g++ libdlib-dev libopenblas-dev libliquid-dev
Without them only our own times are shown.";

/// A way to build one of the peers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Program {
    Dlib,
    /// `-ffast-math` lets the compiler vectorise `exp`, and gives up IEEE arithmetic.
    DlibFastMath,
    Liquid,
    OpenBlas,
}

impl Program {
    /// Returns the largest difference allowed from our predictions, for targets of size about 1.
    pub fn get_tolerance(self) -> f64 {
        if self == Self::Liquid { SINGLE_PRECISION_TOLERANCE } else { TOLERANCE }
    }
}

/// What a peer is to do.
pub struct Job {
    pub program: Program,
    pub method: String,
    pub parameters: Vec<f64>,
    pub warm_up: [Vec<f64>; 2],
    pub timed: [Vec<f64>; 2],
}

/// The peers' executables, each compiled when first needed.
pub struct Peers {
    is_enabled: bool,
    compiled: BTreeMap<Program, Option<PathBuf>>,
}

impl Peers {
    pub fn new(is_enabled: bool) -> Self {
        Self { is_enabled, compiled: BTreeMap::new() }
    }

    /// The versions of the compiler and libraries, if any peer has been built.
    pub fn versions(&self) -> Vec<String> {
        let executables = self.compiled.values().flatten();
        let mut versions: Vec<_> = executables
            .filter_map(|executable| super::report::output_of(&mut Command::new(executable)))
            .flat_map(|text| text.lines().map(str::to_owned).collect::<Vec<_>>())
            .collect();
        versions.sort();
        versions.dedup();
        versions
    }

    /// Starts `job` under each OpenBLAS kernel of our instruction set, and keeps the fastest whose
    /// predictions pass `check`. `None` if the peer is not installed or is disabled.
    pub fn fastest(&mut self, job: &Job, check: impl Fn(&[f64]) -> Result<()>) -> Result<Option<Peer>> {
        let Some(executable) = self.executable(job.program) else {
            return Ok(None);
        };
        let (mut tried, mut faults, mut passed) = (Vec::new(), Vec::new(), Vec::new());
        for &request in list_kernels() {
            let mut peer = Peer::start(&executable, job, request)?;
            if tried.contains(&peer.kernel) {
                continue;
            }
            tried.push(peer.kernel.clone());
            let trial = peer.send(job).and_then(|()| peer.turn());
            match trial.and_then(|run| check(&run.predictions).map(|()| run.seconds)) {
                Ok(seconds) => passed.push((seconds, peer)),
                Err(fault) => faults.push(format!("{}: {fault:#}", peer.kernel)),
            }
        }
        match passed.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, peer)) => Ok(Some(peer)),
            None => bail!("no OpenBLAS kernel gives our answers: {}", faults.join("; ")),
        }
    }

    fn executable(&mut self, program: Program) -> Option<PathBuf> {
        if !self.is_enabled {
            return None;
        }
        let compiled = self.compiled.entry(program).or_insert_with(|| {
            compile(program)
                .inspect_err(|error| eprintln!("Cannot build the peer {program:?}: {error:#}\n{INSTALLATION}"))
                .ok()
        });
        compiled.clone()
    }
}

fn compile(program: Program) -> Result<PathBuf> {
    let arguments: &[&str] = match program {
        Program::Dlib => &["dlib.cpp", "-ldlib"],
        Program::DlibFastMath => &["dlib.cpp", "-ldlib", "-ffast-math"],
        Program::Liquid => &["liquid.cpp", "-lliquid"],
        Program::OpenBlas => &["openblas.cpp", "-ffast-math", "-fopenmp-simd"],
    };
    let executable = std::env::current_exe()?.with_file_name(format!("peer-{program:?}"));
    let output = Command::new("c++")
        .args(["-std=c++20", "-O3", "-DNDEBUG"])
        .args(get_architecture_flags())
        .args(arguments)
        .args(["-lopenblas", "-o"])
        .arg(&executable)
        .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("peers"))
        .output()
        .context("cannot start c++")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(executable)
}

/// Returns the compiler's flags for the instruction set that our side uses, which `KAF_SIMD` can lower.
fn get_architecture_flags() -> &'static [&'static str] {
    match kaf_core::simd_level() {
        "avx512" => &["-march=native", "-mprefer-vector-width=512"],
        "avx2" => &["-march=x86-64-v3", "-mtune=native"],
        _ => &[],
    }
}

/// Returns the values of `OPENBLAS_CORETYPE` to try with that instruction set. `None` is OpenBLAS's own choice, which is
/// poor on a processor newer than the library.
fn list_kernels() -> &'static [Option<&'static str>] {
    match kaf_core::simd_level() {
        "avx512" => &[Some("Haswell"), Some("SkylakeX"), None],
        "avx2" => &[Some("Haswell"), Some("Zen")],
        _ if cfg!(target_arch = "x86_64") => &[Some("Nehalem")],
        _ => &[None],
    }
}

/// A running peer.
pub struct Peer {
    /// The kernel that OpenBLAS says it uses.
    pub kernel: String,
    process: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl Peer {
    fn start(executable: &Path, job: &Job, kernel: Option<&str>) -> Result<Self> {
        let mut process = Command::new(executable)
            .arg(&job.method)
            .args(job.parameters.iter().map(f64::to_string))
            .env("OPENBLAS_NUM_THREADS", "1")
            .env_remove("OPENBLAS_L2_SIZE")
            .env_remove("OPENBLAS_CORETYPE")
            .envs(kernel.map(|kernel| ("OPENBLAS_CORETYPE", kernel)))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let requests = process.stdin.take().context("no pipe to the peer")?;
        let mut answers = BufReader::new(process.stdout.take().context("no pipe from the peer")?);
        let mut greeting = String::new();
        answers.read_line(&mut greeting)?;
        Ok(Self { kernel: greeting.trim().to_owned(), process, requests, answers })
    }

    fn send(&mut self, job: &Job) -> Result<()> {
        for array in job.warm_up.iter().chain(&job.timed) {
            let mut bytes = (array.len() as u64).to_ne_bytes().to_vec();
            bytes.extend(array.iter().flat_map(|value| value.to_ne_bytes()));
            self.requests.write_all(&bytes)?;
        }
        Ok(())
    }

    fn word(&mut self) -> Result<[u8; 8]> {
        let mut word = [0; 8];
        self.answers.read_exact(&mut word).context("the peer stopped")?;
        Ok(word)
    }
}

impl Contender for Peer {
    fn run(&mut self) -> Result<Run> {
        self.requests.write_all(b"\n")?;
        let length = u64::from_ne_bytes(self.word()?);
        let seconds = f64::from_ne_bytes(self.word()?);
        let predictions = (1..length).map(|_| self.word().map(f64::from_ne_bytes));
        Ok(Run { seconds, predictions: predictions.collect::<Result<_>>()?, ..Run::default() })
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // Both fail only if the peer has already gone.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
