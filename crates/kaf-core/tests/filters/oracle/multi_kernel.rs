//! The filters with several kernel widths.

use std::f64::consts::TAU;

use kaf_core::Scalar;

use super::definitions::{column, is_incoherent, weight};
use super::dense::{dot, inner, matrix, plus_diagonal, solve, squared_distance, sum};
use super::{Oracle, reduce_magnitude, select_largest};
use crate::support::Settings;

/// `mix-klms` and `mk-nlms`.
pub struct MultiKernel<T> {
    s: Settings,
    kernels: Vec<Settings>,
    centres: Vec<Vec<T>>,
    c: Vec<Vec<T>>,
    logits: Vec<f64>,
}

impl<T: Scalar> MultiKernel<T> {
    pub fn new(s: Settings) -> Self {
        let kernels = s.list_kernels();
        Self { s, centres: vec![], c: vec![vec![]; kernels.len()], logits: vec![0.0; kernels.len()], kernels }
    }

    fn compute_shares(&self) -> Vec<f64> {
        let total: f64 = self.logits.iter().map(|v| v.exp()).sum();
        self.logits.iter().map(|v| if self.s.name() == "mix-klms" { v.exp() / total } else { 1.0 }).collect()
    }

    fn compute_outputs(&self, u: &[T]) -> Vec<T> {
        self.kernels.iter().zip(&self.c).map(|(s, c)| dot(c, &column(s, &self.centres, u))).collect()
    }

    fn update_mixture(&mut self, u: &[T], e: T) {
        let (y, outputs, shares) = (self.predict(u), self.compute_outputs(u), self.compute_shares());
        for (p, v) in self.logits.iter_mut().enumerate() {
            *v += 2.0 * self.s.number("gate-step") * shares[p] * (e.conj() * (outputs[p] - y)).part(0);
        }
        self.centres.push(u.to_vec());
        for (share, c) in self.compute_shares().into_iter().zip(&mut self.c) {
            c.push(e * (self.s.number("step") * share));
        }
        if self.s.budget().is_some_and(|window| self.centres.len() > window) {
            self.centres.remove(0);
            self.c.iter_mut().for_each(|c| _ = c.remove(0));
        }
    }

    fn update_nlms(&mut self, u: &[T], e: T) {
        if self.centres.len() < self.s.count("budget")
            && self.kernels.iter().all(|s| is_incoherent(s, &self.centres, u))
        {
            self.centres.push(u.to_vec());
            self.c.iter_mut().for_each(|c| c.push(T::ZERO));
        }
        let k: Vec<_> = self.kernels.iter().flat_map(|s| column(s, &self.centres, u)).collect();
        let gain = self.s.number("step") / (self.s.number("regularization") + inner(&k, &k).part(0));
        self.c.iter_mut().flatten().zip(k).for_each(|(c, k)| *c += e * k.conj() * gain);
    }
}

impl<T: Scalar> Oracle<T> for MultiKernel<T> {
    fn predict(&self, u: &[T]) -> T {
        sum(self.compute_outputs(u).into_iter().zip(self.compute_shares()).map(|(y, share)| y * share))
    }

    fn update(&mut self, u: &[T], _: T, e: T) {
        let e = e * weight(&self.s, e);
        if self.s.name() == "mix-klms" { self.update_mixture(u, e) } else { self.update_nlms(u, e) }
    }
}

struct Atom<T> {
    centre: Vec<T>,
    variance: f64,
    coefficient: T,
}

impl<T: Scalar> Atom<T> {
    /// Computes the Gaussian density at `u`, with `extra_variance` added.
    fn compute_density(&self, u: &[T], extra_variance: f64) -> f64 {
        let variance = self.variance + extra_variance;
        (TAU * variance).powf(-0.5 * (u.len() * T::PARTS) as f64)
            * (-0.5 * squared_distance(&self.centre, u) / variance).exp()
    }

    fn compute_product(&self, other: &Self) -> f64 {
        self.compute_density(&other.centre, other.variance)
    }
}

/// `l2-mk-nlms`, with the densities as they are in its paper.
pub struct Atoms<T> {
    s: Settings,
    atoms: Vec<Atom<T>>,
}

impl<T> Atoms<T> {
    pub fn new(s: Settings) -> Self {
        Self { s, atoms: vec![] }
    }
}

impl<T: Scalar> Oracle<T> for Atoms<T> {
    fn predict(&self, u: &[T]) -> T {
        sum(self.atoms.iter().map(|atom| atom.coefficient * atom.compute_density(u, 0.0)))
    }

    fn update(&mut self, u: &[T], d: T, e: T) {
        let width_count = if e.norm_sqr() > self.s.number("novelty") * (d - e).norm_sqr() { usize::MAX } else { 1 };
        for (kernel, limit) in self.s.list_kernels().iter().zip(self.s.list_numbers("coherences")).take(width_count) {
            let new = Atom { centre: u.to_vec(), variance: kernel.number("width").powi(2), coefficient: T::ZERO };
            let coherence = |old: &Atom<T>| {
                new.compute_product(old) / (new.compute_product(&new) * old.compute_product(old)).sqrt()
            };
            if self.atoms.iter().all(|old| coherence(old) <= limit) {
                self.atoms.push(new);
                break;
            }
        }
        if self.atoms.len() > self.s.count("window") {
            self.atoms.remove(0);
        }
        let (e, atoms, share) = (d - self.predict(u), &self.atoms, self.s.number("gram-weight"));
        let priority = |j: usize| atoms[j].compute_density(u, 0.0) / atoms[j].compute_product(&atoms[j]).sqrt();
        let indices = select_largest(atoms.len(), self.s.count("update-count"), priority);
        let k: Vec<_> = indices.iter().map(|&j| atoms[j].compute_density(u, 0.0)).collect();
        let gram = matrix(k.len(), |i, j| share * atoms[indices[i]].compute_product(&atoms[indices[j]]));
        let z = solve(&plus_diagonal(gram, |_| 1.0 - share), &k);
        let gain = self.s.number("step") * weight(&self.s, e) / (self.s.number("regularization") + dot(&k, &z));
        for (j, z) in indices.into_iter().zip(z) {
            self.atoms[j].coefficient += reduce_magnitude(e, self.s.number("tolerance")) * (gain * z);
        }
    }
}
