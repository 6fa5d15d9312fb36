//! Filters described as text, which both the library and the oracle read.

use std::fmt::{self, Display};

use kaf_core::{AdaptiveFilter, Domain, FilterSpec, Scalar};

/// Each criterion, with parameters at which its weight varies well over our errors.
pub const CRITERIA: [&str; 6] = [
    "criterion=squared",
    "criterion=fourth-power",
    "criterion=mixed-norm omega=0.4 p=1.5 q=3",
    "criterion=versoria tau=0.5",
    "criterion=versoria-like omega=0.25 tau=0.5 xi=0.3",
    "criterion=correntropy bandwidth=1.5",
];

/// The kernels that are positive semidefinite in the domain.
pub fn kernels<T: Scalar>() -> Vec<&'static str> {
    let mut kernels = vec![
        "kernel=gaussian width=0.8",
        "kernel=gaussian-linear width=0.8",
        "kernel=laplacian width=1.3",
        "kernel=matern32 width=1.1",
        "kernel=matern52 width=0.9",
        "kernel=linear",
        "kernel=cubic",
        "kernel=polynomial offset=0.5 degree=1",
    ];
    if T::DOMAIN != Domain::Quaternion {
        kernels.extend(["kernel=polynomial offset=0.5 degree=3", "kernel=analytic-gaussian width=2"]);
    }
    kernels
}

/// Every filter with all its parameters, and budgets that a few dozen samples fill. The kernel is left open.
const FILTERS: &[&str] = &[
    "lms step=0.05",
    "nlms step=0.3 regularization=0.1",
    "rls regularization=0.2 forgetting=0.98",
    "klms step=0.1",
    "klmf step=0.01",
    "klmmn step=0.02 omega=0.3",
    "kmvc step=0.1 tau=0.4",
    "kmcc step=0.1 bandwidth=1.2",
    "krls regularization=0.2 forgetting=0.99",
    "krgmn regularization=0.3 omega=0.25 p=1.5 q=3",
    "krmvlc regularization=0.4 omega=0.25 tau=0.3 xi=0.2 forgetting=0.995",
    "krmc regularization=0.2 bandwidth=1.2",
    "quantized-klms step=0.1 radius=0.6 budget=11",
    "norma step=0.1 regularization=0.1 window=11",
    "knlms step=0.3 coherence=0.7 regularization=0.05 budget=11",
    "kap step=0.2 coherence=0.7 regularization=0.05 order=3 budget=11",
    "kalman regularization=0.2 transition=0.999 process-noise=0.0002",
    "prob-lms regularization=0.2 transition=0.999 process-noise=0.0002 prior-variance=0.1",
    "ex-krls regularization=0.2 transition=0.999 process-noise=0.01 forgetting=0.99 window=11",
    "kapa step=0.03 regularization=0.05 order=3",
    "kapa step=0.1 regularization=0.05 order=3 normalized=true epsilon=0.1 window=11",
    "kapsm step=0.5 order=3 loss=huber huber-threshold=0.3 window=11",
    "kmee step=0.1 order=4 omega=0.3 bandwidth=1.2 window=11",
    "mix-klms step=0.1 widths=0.7,1,1.6 gate-step=0.3 window=11",
    "fb-klms step=0.3 coherence=0.7 regularization=1 budget=11",
    "fb-qklms step=0.1 radius=0.6 forgetting=0.95 budget=11",
    "l1-klms step=0.02 coherence=0.7 shrinkage=0.0001 adaptive=true epsilon=0.1 budget=11",
    "mk-nlms step=0.3 widths=0.7,1,1.6 coherence=0.9 regularization=0.05 budget=11",
    "hypass step=0.2 coherence=0.7 order=1 update-count=3 budget=11",
    "l2-mk-nlms width=1 widths=1,0.8,0.6 coherences=0.8,0.85,0.7 novelty=0.3 step=0.3 update-count=3 gram-weight=0.999 \
     tolerance=0.01 regularization=1e-12 window=11",
    "rff-klms width=0.8 step=0.1 features=21 seed=1",
    "rff-krls width=0.8 regularization=0.2 forgetting=0.98 features=21 seed=1",
    "persistence",
    "sparse-gp regularization=0.05 forgetting=0.98 budget=11 threshold=0.05",
    "volterra degree=2 regularization=0.2 forgetting=0.98",
    "memory-polynomial degree=3 cross-terms=true cross-lags=1 regularization=0.2 forgetting=0.98",
    "ald-krls threshold=0.1 budget=11",
    "sw-krls regularization=0.1 window=11",
    "fb-krls regularization=0.1 budget=11",
    "krls-t regularization=0.05 forgetting=0.98 budget=11",
    "robust-krls-t regularization=0.05 forgetting=0.98 budget=11 cutoff=3",
    "tracker regularization=0.05 forgetting=0.98 budget=11 agility=0.05 cutoff=3 linear-forgetting=0.999 \
     mixer-forgetting=0.99 monitor=false",
];

/// Every filter: the linear ones plain and widely linear, and those that take a kernel with a real and with a
/// domain-valued one.
pub fn every_filter() -> impl Iterator<Item = Settings> {
    Settings::all().flat_map(|s| {
        if s.takes_kernel() {
            ["gaussian", "gaussian-linear"].map(|kernel| s.with(&format!("kernel={kernel} width=0.8"))).into()
        } else if s.is_linear() {
            vec![s.with("widely-linear=true"), s]
        } else {
            vec![s]
        }
    })
}

/// `name key=value …`. The last value of a key counts.
#[derive(Clone)]
pub struct Settings {
    name: String,
    values: Vec<(String, String)>,
}

impl Settings {
    pub fn new(text: &str) -> Self {
        let (name, values) = text.split_once(' ').unwrap_or((text, ""));
        Self { name: name.into(), values: vec![] }.with(values)
    }

    /// Each filter at least once, with the kernel left open.
    pub fn all() -> impl Iterator<Item = Self> {
        FILTERS.iter().copied().map(Self::new)
    }

    pub fn with(&self, text: &str) -> Self {
        let mut values = self.values.clone();
        for (key, value) in text.split_whitespace().map(|pair| pair.split_once('=').unwrap()) {
            values.retain(|(old, _)| old != key);
            values.push((key.into(), value.into()));
        }
        Self { name: self.name.clone(), values }
    }

    /// Changes only those of the settings in `text` that this filter already has.
    pub fn changing(&self, text: &str) -> Self {
        let known = text.split_whitespace().filter(|pair| self.text(pair.split_once('=').unwrap().0).is_some());
        known.fold(self.clone(), |settings, pair| settings.with(pair))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.values.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    pub fn number(&self, key: &str) -> f64 {
        self.text(key).unwrap_or_else(|| panic!("{self} has no {key}")).parse().unwrap()
    }

    pub fn count(&self, key: &str) -> usize {
        self.number(key) as usize
    }

    pub fn list_numbers(&self, key: &str) -> Vec<f64> {
        self.text(key).unwrap().split(',').map(|number| number.parse().unwrap()).collect()
    }

    /// Lists the same settings with each of the filter's kernel widths.
    pub fn list_kernels(&self) -> Vec<Self> {
        let scale_width = |factor| self.with(&format!("width={}", factor * self.number("width")));
        self.text("widths")
            .map_or(vec![self.clone()], |_| self.list_numbers("widths").into_iter().map(scale_width).collect())
    }

    pub fn get_number_or(&self, key: &str, default: f64) -> f64 {
        self.text(key).map_or(default, |_| self.number(key))
    }

    pub fn forgetting(&self) -> f64 {
        self.get_number_or("forgetting", 1.0)
    }

    pub fn widely_linear(&self) -> bool {
        self.text("widely-linear") == Some("true")
    }

    /// The most centres that a bounded kernel filter keeps.
    pub fn budget(&self) -> Option<usize> {
        self.text("budget").or(self.text("window")).map(|text| text.parse().unwrap())
    }

    pub fn is_linear(&self) -> bool {
        matches!(self.name(), "lms" | "nlms" | "rls" | "kalman" | "prob-lms")
    }

    pub fn takes_kernel(&self) -> bool {
        self.has_parameter("kernel")
    }

    fn has_parameter(&self, name: &str) -> bool {
        let entry = kaf_core::catalogue::FILTERS.iter().find(|entry| entry.name == self.name).unwrap();
        entry.parameters.iter().any(|parameter| parameter.name == name)
    }

    pub fn is_growing(&self) -> bool {
        self.has_parameter("capacity") && self.budget().is_none()
    }

    pub fn is_gradient(&self) -> bool {
        self.text("step").is_some()
    }

    /// Whether it refuses a kernel that is not positive semidefinite.
    pub fn needs_definite_kernel(&self) -> bool {
        !self.is_gradient() || matches!(self.name(), "kapsm" | "hypass") || self.text("normalized") == Some("true")
    }

    /// Whether it weights samples by a robust estimate of its own error variance.
    pub fn judges_outliers(&self) -> bool {
        matches!(self.name(), "robust-krls-t" | "tracker")
    }

    /// Whether the criterion is a setting rather than part of the name.
    pub fn takes_criterion(&self) -> bool {
        self.has_parameter("criterion")
    }

    pub fn spec(&self) -> kaf_core::Result<FilterSpec> {
        self.to_string().parse()
    }

    pub fn try_build<T: Scalar>(&self) -> kaf_core::Result<AdaptiveFilter<T>> {
        self.spec()?.build()
    }

    #[track_caller]
    pub fn build<T: Scalar>(&self) -> AdaptiveFilter<T> {
        self.try_build().unwrap_or_else(|error| panic!("{self}: {error}"))
    }
}

impl Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.values.iter().try_for_each(|(key, value)| write!(f, " {key}={value}"))
    }
}
