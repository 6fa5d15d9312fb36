//! The gradient filters.

use kaf_core::Scalar;

use super::definitions::{column, is_incoherent, regressor, weight};
use super::dense::{dot, inner, matrix, plus_diagonal, solve, squared_distance};
use super::{Oracle, least};
use crate::support::Settings;

/// `lms` and `nlms`.
pub struct Linear<T> {
    s: Settings,
    w: Vec<T>,
}

impl<T> Linear<T> {
    pub fn new(s: Settings) -> Self {
        Self { s, w: vec![] }
    }
}

impl<T: Scalar> Oracle<T> for Linear<T> {
    fn predict(&self, u: &[T]) -> T {
        inner(&self.w, &regressor(&self.s, u))
    }

    fn update(&mut self, u: &[T], _: T, e: T) {
        let u = regressor(&self.s, u);
        let mut step = self.s.number("step") * weight(&self.s, e);
        if self.s.name() == "nlms" {
            step /= self.s.number("regularization") + inner(&u, &u).part(0);
        }
        self.w.resize(u.len(), T::ZERO);
        for (w, u) in self.w.iter_mut().zip(u) {
            *w += u * e.conj() * step;
        }
    }
}

/// The kernel filters y = Σ cⱼ κ(uⱼ, u).
pub struct Expansion<T> {
    s: Settings,
    centres: Vec<Vec<T>>,
    c: Vec<T>,
    history: Vec<(Vec<T>, T)>,
}

impl<T: Scalar> Expansion<T> {
    pub fn new(s: Settings) -> Self {
        Self { s, centres: vec![], c: vec![], history: vec![] }
    }

    fn step(&self, e: T) -> T {
        e * (self.s.number("step") * weight(&self.s, e))
    }

    fn append(&mut self, u: &[T], c: T) {
        self.centres.push(u.to_vec());
        self.c.push(c);
    }

    fn is_full(&self) -> bool {
        self.c.len() == self.s.count("budget")
    }

    fn quantize(&mut self, u: &[T], e: T) {
        let step = self.step(e);
        if !self.c.is_empty() {
            let distance = |j: usize| squared_distance(&self.centres[j], u).sqrt();
            let nearest = least(self.c.len(), distance);
            if distance(nearest) <= self.s.number("radius") || self.is_full() {
                return self.c[nearest] += step;
            }
        }
        self.append(u, step);
    }

    fn norma(&mut self, u: &[T], d: T) {
        let shrink = 1.0 - self.s.number("step") * self.s.number("regularization");
        self.c.iter_mut().for_each(|c| *c = *c * shrink);
        self.append(u, self.step(d - self.predict(u)));
        if self.c.len() > self.s.count("window") {
            self.centres.remove(0);
            self.c.remove(0);
        }
    }

    /// Affine projection on the last `order` samples. Order 1 is `knlms`.
    fn project(&mut self, u: &[T], d: T, order: usize) {
        if !self.is_full() && is_incoherent(&self.s, &self.centres, u) {
            self.append(u, T::ZERO);
        }
        self.history.push((u.to_vec(), d));
        let recent = &self.history[self.history.len().saturating_sub(order)..];
        let k: Vec<_> = recent.iter().map(|(u, _)| column(&self.s, &self.centres, u)).collect();
        let steps: Vec<_> = recent.iter().map(|(u, d)| self.step(*d - self.predict(u)).conj()).collect();
        let overlaps = matrix(k.len(), |a, b| inner(&k[a], &k[b]));
        let gains = solve(&plus_diagonal(overlaps, |_| self.s.number("regularization")), &steps);
        for (k, gain) in k.iter().zip(gains) {
            for (c, &k) in self.c.iter_mut().zip(k) {
                *c += (k * gain).conj();
            }
        }
    }
}

impl<T: Scalar> Oracle<T> for Expansion<T> {
    fn predict(&self, u: &[T]) -> T {
        dot(&self.c, &column(&self.s, &self.centres, u))
    }

    fn update(&mut self, u: &[T], d: T, e: T) {
        match self.s.name() {
            "quantized-klms" => self.quantize(u, e),
            "norma" => self.norma(u, d),
            "knlms" => self.project(u, d, 1),
            "kap" => self.project(u, d, self.s.count("order")),
            _ => self.append(u, self.step(e)),
        }
    }
}
