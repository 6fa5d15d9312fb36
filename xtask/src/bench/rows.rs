//! What is compared with what, and the goal of each comparison.

use anyhow::Result;
use kaf_core::{AdaptiveFilter, Complex, Filter, FilterSpec, Inputs, Scalar};
use kaf_quat::Quaternion;

use super::contender::{Call, Contender, monte_carlo, ours};
use super::peers::{Job, Program};
use super::samples::Samples;

/// `INPUTS` in xtask/peers/driver.h.
pub const INPUTS: usize = 4;
/// How many samples are timed where a filter is in a steady state.
const STREAM: usize = 1000;

type Settings = Vec<(&'static str, f64)>;
type Sides = (Box<dyn Contender>, Rival);

/// One comparison.
pub struct Row {
    pub name: String,
    pub against: &'static str,
    pub goal: Goal,
    /// Whether times are shown for one of `STREAM` samples or for the whole work.
    pub divisor: usize,
    pub prepare: Box<dyn Fn() -> Result<Sides>>,
}

/// What a row's ratio should be.
#[derive(Clone, Copy)]
pub enum Goal {
    /// The rival's time over ours: required, then aimed at.
    SpeedUp(f64, f64),
    /// Our time over the rival's, at most.
    Cost(f64),
}

/// What our side is timed against.
pub enum Rival {
    Peer(Job),
    /// Our own code, on work that must give the same predictions.
    SameResult(Box<dyn Contender>),
    /// Our own code, on other work.
    OtherResult(Box<dyn Contender>),
}

impl Row {
    fn new(name: String, against: &'static str, goal: Goal, prepare: impl Fn() -> Result<Sides> + 'static) -> Self {
        Self { name, against, goal, divisor: 1, prepare: Box::new(prepare) }
    }

    fn per_sample(self) -> Self {
        Self { divisor: STREAM, ..self }
    }
}

/// Every row, in the order of the table.
pub fn all() -> Vec<Row> {
    [ald_krls(), prediction(), growing(), bounded(), rls(), equalizer(), quaternion(), threads()]
        .into_iter()
        .flatten()
        .collect()
}

fn ald_krls() -> Vec<Row> {
    let mut rows = Vec::new();
    for (by, call, goal) in
        [("sample", Call::Update, Goal::SpeedUp(5.0, 8.0)), ("block", Call::UpdateBlock, Goal::SpeedUp(6.0, 10.0))]
    {
        // dlib replaces centres at a budget, so the width is what sets the size of the dictionary.
        for (centres, width) in [(120, 1.42), (280, 0.97), (550, 0.735)] {
            let settings = vec![("width", width), ("threshold", 1e-3)];
            let prepare = move || {
                let spec = spec("ald-krls", &settings)?.with("budget", 1000_usize)?;
                steady(&spec, call, 3000, INPUTS, Program::Dlib, &settings)
            };
            rows.push(Row::new(format!("ald-krls/{by}/{centres}"), "dlib", goal, prepare).per_sample());
        }
    }
    rows
}

fn prediction() -> Vec<Row> {
    let mut rows = Vec::new();
    for (suffix, against, program, goal) in [
        ("", "dlib", Program::Dlib, Goal::SpeedUp(4.0, 6.0)),
        ("-fast-math", "dlib, fast-math", Program::DlibFastMath, Goal::SpeedUp(2.0, 3.0)),
    ] {
        for centres in [100, 1000, 10_000] {
            let prepare = move || {
                let settings = vec![("width", 0.7)];
                let (filter, [_, timed]) = warmed(&spec("klms", &settings)?, centres, INPUTS)?;
                let expansion = Samples { inputs: filter.centres(), targets: filter.coefficients() };
                let job = job(program, "predict", &settings, expansion.arrays(), &timed);
                Ok((ours(&filter, Call::Predict, &timed, 1)?, job))
            };
            rows.push(Row::new(format!("predict{suffix}/{centres}"), against, goal, prepare).per_sample());
        }
    }
    rows
}

fn growing() -> Vec<Row> {
    let row = |name: String, against, goal, filter: &'static str, method: String, call, count| {
        Row::new(name, against, goal, move || {
            let mut settings = vec![("width", 0.7), ("regularization", 0.45)];
            if filter == "krmvlc" {
                settings.extend([("omega", 0.25), ("tau", 0.01), ("xi", 0.01)]);
            }
            let samples = Samples::<f64>::random(count, INPUTS)?;
            let job = job(Program::OpenBlas, &method, &settings, Default::default(), &samples);
            Ok((ours(&spec(filter, &settings)?.build()?, call, &samples, 1)?, job))
        })
    };
    let mut rows = Vec::new();
    for (by, call, count, goal) in [
        ("sample", Call::Update, 1000, Goal::SpeedUp(2.0, 3.0)),
        ("block", Call::UpdateBlock, 1000, Goal::SpeedUp(5.0, 7.0)),
        ("block", Call::UpdateBlock, 4000, Goal::SpeedUp(15.0, 20.0)),
    ] {
        for filter in ["krls", "krmvlc"] {
            let name = format!("{filter}/{by}/{count}");
            rows.push(row(name, "inverse update", goal, filter, filter.into(), call, count));
        }
    }
    for (filter, count, goal) in [
        ("krmvlc", 1000, Goal::Cost(2.0)),
        ("krls", 4000, Goal::SpeedUp(0.9, 1.0)),
        ("krmvlc", 4000, Goal::SpeedUp(0.9, 1.0)),
    ] {
        let (name, method) = (format!("cholesky/{filter}/{count}"), format!("dpotrf-{filter}"));
        rows.push(row(name, "`dpotrf`", goal, filter, method, Call::UpdateBlock, count));
    }
    rows
}

fn bounded() -> Vec<Row> {
    let mut rows = Vec::new();
    for (filter, size, forgetting) in
        [("sw-krls", "window", None), ("fb-krls", "budget", None), ("krls-t", "budget", Some(0.999))]
    {
        for (by, call, budget, goal) in [
            ("sample", Call::Update, 50, Goal::SpeedUp(1.4, 2.0)),
            ("sample", Call::Update, 500, Goal::SpeedUp(1.4, 2.0)),
            ("block", Call::UpdateBlock, 500, Goal::SpeedUp(3.0, 5.0)),
        ] {
            let mut settings = vec![("width", 0.5), ("regularization", 0.01), (size, budget as f64)];
            settings.extend(forgetting.map(|value| ("forgetting", value)));
            let prepare =
                move || steady(&spec(filter, &settings)?, call, 2 * budget, INPUTS, Program::OpenBlas, &settings);
            rows.push(Row::new(format!("{filter}/{by}/{budget}"), "textbook", goal, prepare).per_sample());
        }
    }
    rows
}

fn rls() -> Vec<Row> {
    let row = |taps| {
        let settings = vec![("regularization", 0.01), ("forgetting", 0.999)];
        let prepare = move || steady(&spec("rls", &settings)?, Call::Update, 200, taps, Program::Dlib, &settings);
        Row::new(format!("rls/taps/{taps}"), "dlib", Goal::SpeedUp(2.0, 4.0), prepare).per_sample()
    };
    [8, 64].map(row).into()
}

fn equalizer() -> Vec<Row> {
    const TAPS: usize = 16;
    const SETTINGS: &[(&str, f64)] = &[("regularization", 0.1), ("forgetting", 0.999)];
    let prepare = || {
        let Samples { inputs, targets } = Samples::<Complex<f64>>::random(STREAM, 1)?;
        let samples = Samples { inputs: Inputs::embed(inputs.as_flat(), TAPS)?, targets };
        let job = job(Program::Liquid, "eqrls", SETTINGS, Default::default(), &samples);
        Ok((ours(&spec("rls", SETTINGS)?.build()?, Call::Update, &samples, 1)?, job))
    };
    vec![Row::new(format!("rls/complex-taps/{TAPS}"), "liquid-dsp", Goal::SpeedUp(2.0, 5.0), prepare).per_sample()]
}

fn quaternion() -> Vec<Row> {
    const COUNT: usize = 1000;
    const SETTINGS: &[(&str, f64)] = &[("width", 2.0), ("regularization", 0.45)];
    let filter = |kernel, call, samples: &Samples<Quaternion>| {
        ours(&spec("krls", SETTINGS)?.with("kernel", kernel)?.build()?, call, samples, 1)
    };
    let adjoint = move || {
        let samples = Samples::random(COUNT, INPUTS)?;
        let job = job(Program::OpenBlas, "zpotrf", SETTINGS, Default::default(), &samples);
        Ok((filter("gaussian-linear", Call::UpdateBlock, &samples)?, job))
    };
    let mut rows = vec![Row::new(format!("quaternion/adjoint/{COUNT}"), "`zpotrf`", Goal::SpeedUp(1.0, 1.5), adjoint)];
    for (name, kernel, call, cost) in [
        ("gaussian/sample", "gaussian", Call::Update, 1.3),
        ("gaussian/block", "gaussian", Call::UpdateBlock, 1.3),
        ("gaussian-linear/block", "gaussian-linear", Call::UpdateBlock, 20.0),
    ] {
        rows.push(Row::new(format!("quaternion/{name}"), "our real `krls`", Goal::Cost(cost), move || {
            let samples = Samples::<Quaternion>::random(COUNT, INPUTS)?;
            let [inputs, _] = samples.arrays();
            let real = Samples {
                inputs: Inputs::from_flat(inputs, INPUTS * Quaternion::PARTS)?,
                targets: samples.targets.iter().map(|target| target.part(0)).collect(),
            };
            let rival = ours(&spec("krls", SETTINGS)?.build()?, call, &real, 1)?;
            Ok((filter(kernel, call, &samples)?, Rival::OtherResult(rival)))
        }));
    }
    rows
}

fn threads() -> Vec<Row> {
    let row = |name, side: fn(usize) -> Result<Box<dyn Contender>>| {
        let prepare = move || Ok((side(2)?, Rival::SameResult(side(1)?)));
        Row::new(format!("two-threads/{name}"), "one thread", Goal::SpeedUp(1.7, 1.9), prepare)
    };
    const SETTINGS: &[(&str, f64)] = &[("width", 0.7)];
    vec![
        row("monte-carlo", monte_carlo),
        row("block", |threads| {
            let samples = Samples::<f64>::random(4000, INPUTS)?;
            ours(&spec("krmvlc", SETTINGS)?.build()?, Call::UpdateBlock, &samples, threads)
        }),
        row("predictions", |threads| {
            let (filter, _) = warmed(&spec("klms", SETTINGS)?, 2000, INPUTS)?;
            ours(&filter, Call::PredictBlock, &Samples::random(50_000, INPUTS)?, threads)
        }),
    ]
}

pub fn spec(name: &str, settings: &[(&str, f64)]) -> Result<FilterSpec> {
    let mut spec = FilterSpec::new(name)?;
    for &(key, value) in settings {
        spec.set(key, value)?;
    }
    Ok(spec)
}

/// A filter that has learned `count` samples, with those samples and the stream that follows.
fn warmed(spec: &FilterSpec, count: usize, dimension: usize) -> Result<(AdaptiveFilter, [Samples; 2])> {
    let [warm_up, timed] = Samples::random(count + STREAM, dimension)?.split_at(count);
    let mut filter = spec.build()?;
    filter.update_block(&warm_up.inputs, &warm_up.targets)?;
    Ok((filter, [warm_up, timed]))
}

/// Our filter and a peer's of the same name, both timed after learning `warm_up` samples.
fn steady(
    spec: &FilterSpec,
    call: Call,
    warm_up: usize,
    dimension: usize,
    program: Program,
    settings: &Settings,
) -> Result<Sides> {
    let (filter, [warm_up, timed]) = warmed(spec, warm_up, dimension)?;
    let job = job(program, spec.name(), settings, warm_up.arrays(), &timed);
    Ok((ours(&filter, call, &timed, 1)?, job))
}

/// A peer takes the values of `settings` in their order.
fn job<T: Scalar>(
    program: Program,
    method: &str,
    settings: &[(&str, f64)],
    warm_up: [Vec<f64>; 2],
    timed: &Samples<T>,
) -> Rival {
    let parameters = settings.iter().map(|&(_, value)| value).collect();
    Rival::Peer(Job { program, method: method.into(), parameters, warm_up, timed: timed.arrays() })
}
