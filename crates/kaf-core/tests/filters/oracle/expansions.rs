//! The gradient filters that use several samples in an update, or that drop centres by a score.

use kaf_core::Scalar;

use super::definitions::{column, gram, is_incoherent, kernel, weight};
use super::dense::{apply, conj, dot, inner, plus_diagonal, solve, squared_distance, sum};
use super::{Oracle, least, reduce_magnitude, select_largest};
use crate::support::Settings;

/// y = Σ cⱼ κ(uⱼ, u).
pub struct Expansion<T> {
    s: Settings,
    centres: Vec<Vec<T>>,
    c: Vec<T>,
    /// The n of `fb-qklms`.
    counts: Vec<f64>,
    /// The latest `order` samples.
    recent: Vec<(Vec<T>, T)>,
}

impl<T: Scalar> Expansion<T> {
    pub fn new(s: Settings) -> Self {
        Self { s, centres: vec![], c: vec![], counts: vec![], recent: vec![] }
    }

    fn compute_step(&self, e: T) -> T {
        e * (self.s.number("step") * weight(&self.s, e))
    }

    fn append_term(&mut self, u: &[T], c: T) {
        self.centres.push(u.to_vec());
        self.c.push(c);
        self.counts.push(0.0);
    }

    fn remove_term(&mut self, index: usize) {
        self.centres.remove(index);
        self.c.remove(index);
        self.counts.remove(index);
    }

    fn admit_input(&mut self, u: &[T], max_size: usize) {
        if self.c.len() < max_size && is_incoherent(&self.s, &self.centres, u) {
            self.append_term(u, T::ZERO);
        }
    }

    fn add_kernel_row(&mut self, u: &[T], factor: T) {
        self.c.iter_mut().zip(column(&self.s, &self.centres, u)).for_each(|(c, k)| *c += factor * k.conj());
    }

    fn compute_errors(&self) -> Vec<T> {
        self.recent.iter().map(|(u, d)| *d - self.predict(u)).collect()
    }

    /// Computes the squared norm of the function with the coefficients `c`.
    fn compute_squared_norm(&self, c: &[T]) -> f64 {
        dot(c, &apply(&gram(&self.s, &self.centres), &conj(c))).part(0)
    }

    fn compute_kapa_increments(&self, errors: &[T]) -> Vec<T> {
        let steps: Vec<_> = errors.iter().map(|&e| self.compute_step(e)).collect();
        if self.s.text("normalized") != Some("true") || self.c.is_empty() {
            return steps;
        }
        let inputs: Vec<_> = self.recent.iter().map(|(u, _)| u.clone()).collect();
        conj(&solve(&plus_diagonal(gram(&self.s, &inputs), |_| self.s.number("epsilon")), &conj(&steps)))
    }

    fn compute_kapsm_increments(&self, errors: &[T]) -> Vec<T> {
        let compute_increment = |(&e, (u, _)): (&T, &(Vec<T>, T))| {
            let r = match self.s.text("loss").unwrap() {
                "l2" => e * 0.5,
                "l1" => e,
                _ => e - (e - reduce_magnitude(e, self.s.number("huber-threshold"))) * 0.5,
            };
            r * (self.s.number("step") * weight(&self.s, e) / (errors.len() as f64 * kernel(&self.s, u, u).part(0)))
        };
        errors.iter().zip(&self.recent).map(compute_increment).collect()
    }

    fn compute_kmee_increments(&self, errors: &[T]) -> Vec<T> {
        let [step, omega, bandwidth] = ["step", "omega", "bandwidth"].map(|key| self.s.number(key));
        let (gaussian, e) = (|x: T| (-0.5 * x.norm_sqr() / bandwidth.powi(2)).exp(), errors[errors.len() - 1]);
        let b: Vec<_> =
            errors.iter().map(|&x| (e - x) * ((1.0 - omega) * gaussian(e - x) / errors.len() as f64)).collect();
        let newest = (e * (omega * gaussian(e)) + sum(b.iter().copied())) * step;
        b[..b.len() - 1].iter().map(|&b| b * -step).chain([newest]).collect()
    }

    fn update_latest_terms(&mut self, u: &[T], increments: Vec<T>) {
        let decay = 1.0 - self.s.number("step") * self.s.get_number_or("regularization", 0.0);
        self.c.iter_mut().for_each(|c| *c = *c * decay);
        self.append_term(u, T::ZERO);
        self.c.iter_mut().rev().zip(increments.into_iter().rev()).for_each(|(c, increment)| *c += increment);
        if self.s.text("max-norm").is_some() {
            let factor = (self.s.number("max-norm") / self.compute_squared_norm(&self.c).sqrt()).min(1.0);
            self.c.iter_mut().for_each(|c| *c = *c * factor);
        }
        if self.s.budget().is_some_and(|window| self.c.len() > window) {
            self.remove_term(0);
        }
    }

    fn update_fb_klms(&mut self, u: &[T], e: T) {
        let k = column(&self.s, &self.centres, u);
        let s = if k.is_empty() {
            kernel(&self.s, u, u).norm_sqr()
        } else {
            self.s.number("regularization") + inner(&k, &k).part(0)
        };
        self.admit_input(u, usize::MAX);
        self.add_kernel_row(u, self.compute_step(e) * s.recip());
        if self.c.len() > self.s.count("budget") {
            self.remove_term(least(self.c.len(), |j| self.c[j].norm_sqr()));
        }
    }

    fn update_fb_qklms(&mut self, u: &[T], d: T) {
        let compute_distance = |j: usize| squared_distance(&self.centres[j], u).sqrt();
        let nearest = (!self.c.is_empty()).then(|| least(self.c.len(), compute_distance));
        let index = nearest.filter(|&j| compute_distance(j) <= self.s.number("radius")).unwrap_or_else(|| {
            if self.c.len() == self.s.count("budget") {
                let k = gram(&self.s, &self.centres);
                let density =
                    |i: usize| k[i].iter().zip(&self.counts).map(|(k, n)| k.norm_sqr().sqrt() * n).sum::<f64>();
                self.remove_term(least(self.c.len(), |i| self.c[i].norm_sqr().sqrt() * density(i)));
            }
            self.append_term(u, T::ZERO);
            self.c.len() - 1
        });
        let step = self.compute_step(d - self.predict(u));
        self.c[index] += step;
        self.counts.iter_mut().for_each(|n| *n *= self.s.forgetting());
        self.counts[index] += 1.0;
    }

    fn update_l1_klms(&mut self, u: &[T], d: T, e: T) {
        let is_adaptive = self.s.text("adaptive") == Some("true");
        let mut step = self.compute_step(e);
        if is_adaptive && self.c.is_empty() {
            self.append_term(u, d * kernel(&self.s, u, u).part(0).recip());
            step = T::ZERO;
        }
        self.admit_input(u, self.s.count("budget"));
        let previous = self.c.clone();
        self.add_kernel_row(u, step);
        for (j, &c) in previous.iter().enumerate().rev() {
            let t = if is_adaptive && c != T::ZERO {
                (c.norm_sqr().sqrt() + self.s.number("epsilon")).recip()
            } else {
                1.0
            };
            self.c[j] = reduce_magnitude(self.c[j], self.s.number("shrinkage") * t);
            if self.c[j] == T::ZERO {
                self.remove_term(j);
            }
        }
    }

    fn update_hypass(&mut self, u: &[T]) {
        self.admit_input(u, self.s.count("budget"));
        let (mut g, mut numerator) = (vec![T::ZERO; self.c.len()], 0.0);
        for (e, (u, _)) in self.compute_errors().into_iter().zip(&self.recent) {
            let (e, k) = (e * weight(&self.s, e), column(&self.s, &self.centres, u));
            let indices = select_largest(k.len(), self.s.count("update-count"), |j| k[j].norm_sqr());
            let (centres, k): (Vec<_>, Vec<_>) = indices.iter().map(|&j| (self.centres[j].clone(), k[j])).unzip();
            let z = solve(&gram(&self.s, &centres), &k);
            let beta = e * inner(&k, &z).part(0).recip();
            indices.iter().zip(z).for_each(|(&j, z)| g[j] += beta * z.conj());
            numerator += (beta * e.conj()).part(0);
        }
        let factor = self.s.number("step") * numerator / self.compute_squared_norm(&g);
        self.c.iter_mut().zip(g).for_each(|(c, g)| *c += g * factor);
    }
}

impl<T: Scalar> Oracle<T> for Expansion<T> {
    fn predict(&self, u: &[T]) -> T {
        dot(&self.c, &column(&self.s, &self.centres, u))
    }

    fn update(&mut self, u: &[T], d: T, e: T) {
        self.recent.push((u.to_vec(), d));
        if self.recent.len() as f64 > self.s.get_number_or("order", 1.0) {
            self.recent.remove(0);
        }
        match self.s.name() {
            "kapa" => self.update_latest_terms(u, self.compute_kapa_increments(&self.compute_errors())),
            "kapsm" => self.update_latest_terms(u, self.compute_kapsm_increments(&self.compute_errors())),
            "kmee" => self.update_latest_terms(u, self.compute_kmee_increments(&self.compute_errors())),
            "fb-klms" => self.update_fb_klms(u, e),
            "fb-qklms" => self.update_fb_qklms(u, d),
            "l1-klms" => self.update_l1_klms(u, d, e),
            _ => self.update_hypass(u),
        }
    }
}
