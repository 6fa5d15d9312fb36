//! The least-squares filters, each solved afresh for every prediction.

use kaf_core::Scalar;

use super::definitions::{column, gram, kernel, later_weight, regressor};
use super::dense::{Matrix, conj, inner, inverse_diagonal, matrix, plus_diagonal, solve, sum};
use super::{Oracle, least};
use crate::support::{Data, Settings};

/// Kernel ridge regression on all of `data`: y = aᴴk with a = (K + D)⁻¹d*.
pub fn ridge_predictor<T: Scalar>(s: &Settings, data: &Data<T>, diagonal: impl Fn(usize) -> f64) -> impl Fn(&[T]) -> T {
    let centres = data.rows();
    let a = solve(&plus_diagonal(gram(s, &centres), diagonal), &conj(&data.targets));
    move |u| inner(&a, &column(s, &centres, u))
}

/// One term of a linear least-squares cost.
struct Row<T> {
    u: Vec<T>,
    d: T,
    weight: f64,
}

/// The w that minimises Σ weight·|d − wᴴu|² + ridge·‖w‖². Short rows are padded with zeros.
fn fit<T: Scalar>(rows: &[Row<T>], size: usize, ridge: f64) -> Vec<T> {
    let tap = |row: &Row<T>, i: usize| row.u.get(i).copied().unwrap_or(T::ZERO);
    let r = matrix(size, |i, j| sum(rows.iter().map(|row| tap(row, i) * tap(row, j).conj() * row.weight)));
    let cross = |i| sum(rows.iter().map(|row| tap(row, i) * row.d.conj() * row.weight));
    solve(&plus_diagonal(r, |_| ridge), &(0..size).map(cross).collect::<Vec<_>>())
}

/// `rls`.
pub struct Linear<T> {
    s: Settings,
    rows: Vec<Row<T>>,
}

impl<T> Linear<T> {
    pub fn new(s: Settings) -> Self {
        Self { s, rows: vec![] }
    }
}

impl<T: Scalar> Oracle<T> for Linear<T> {
    fn predict(&self, u: &[T]) -> T {
        let u = regressor(&self.s, u);
        let ridge = self.s.number("regularization") * self.s.forgetting().powi(self.rows.len() as i32);
        inner(&fit(&self.rows, u.len(), ridge), &u)
    }

    fn update(&mut self, u: &[T], d: T, e: T) {
        self.rows.iter_mut().for_each(|row| row.weight *= self.s.forgetting());
        let weight = later_weight(&self.s, e, self.rows.is_empty());
        self.rows.push(Row { u: regressor(&self.s, u), d, weight });
    }
}

/// `ald-krls`: each sample is its projection on the dictionary of its time.
pub struct Projected<T> {
    s: Settings,
    centres: Vec<Vec<T>>,
    rows: Vec<Row<T>>,
}

impl<T: Scalar> Projected<T> {
    pub fn new(s: Settings) -> Self {
        Self { s, centres: vec![], rows: vec![] }
    }

    fn projection(&self, u: &[T]) -> Vec<T> {
        solve(&gram(&self.s, &self.centres), &column(&self.s, &self.centres, u))
    }
}

impl<T: Scalar> Oracle<T> for Projected<T> {
    fn predict(&self, u: &[T]) -> T {
        inner(&fit(&self.rows, self.centres.len(), 0.0), &self.projection(u))
    }

    fn update(&mut self, u: &[T], d: T, e: T) {
        let explained = inner(&column(&self.s, &self.centres, u), &self.projection(u));
        let novelty = (kernel(&self.s, u, u) - explained).part(0);
        if novelty > self.s.number("threshold") && self.centres.len() < self.s.count("budget") {
            self.centres.push(u.to_vec());
        }
        let weight = later_weight(&self.s, e, self.rows.is_empty());
        self.rows.push(Row { u: self.projection(u), d, weight });
    }
}

/// The growing kernel filters, `sw-krls` and `fb-krls`.
pub struct Ridge<T> {
    s: Settings,
    /// The weights include the forgetting.
    rows: Vec<Row<T>>,
    seen: i32,
}

impl<T: Scalar> Ridge<T> {
    pub fn new(s: Settings) -> Self {
        Self { s, rows: vec![], seen: 0 }
    }

    fn centres(&self) -> Vec<Vec<T>> {
        self.rows.iter().map(|row| row.u.clone()).collect()
    }

    fn system(&self) -> Matrix<T> {
        let diagonal = |i: usize| self.s.number("regularization") / self.rows[i].weight;
        plus_diagonal(gram(&self.s, &self.centres()), diagonal)
    }

    fn solution(&self) -> Vec<T> {
        solve(&self.system(), &self.rows.iter().map(|row| row.d.conj()).collect::<Vec<_>>())
    }
}

impl<T: Scalar> Oracle<T> for Ridge<T> {
    fn predict(&self, u: &[T]) -> T {
        inner(&self.solution(), &column(&self.s, &self.centres(), u))
    }

    fn update(&mut self, u: &[T], d: T, e: T) {
        self.seen += 1;
        let weight = later_weight(&self.s, e, self.seen == 1) / self.s.forgetting().powi(self.seen);
        self.rows.push(Row { u: u.to_vec(), d, weight });
        let size = self.rows.len();
        if self.s.name() == "sw-krls" && size > self.s.count("window") {
            self.rows.remove(0);
        }
        if self.s.name() == "fb-krls" && size > self.s.count("budget") {
            let (system, a) = (self.system(), self.solution());
            let worth = |i: usize| self.rows[i].weight * a[i].norm_sqr().sqrt() / inverse_diagonal(&system, i);
            self.rows.remove(least(size, worth));
        }
    }
}
