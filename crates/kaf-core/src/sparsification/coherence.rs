//! The coherence criterion of Richard, Bermudez and Honeine.

use crate::Scalar;
use crate::features::Dictionary;
use crate::numerics::Vector;

/// Admits an input u if |κ(uⱼ,u)|/√(κ(uⱼ,uⱼ) κ(u,u)) is at most the coherence for every centre uⱼ.
#[derive(Clone)]
pub(crate) struct CoherenceTest {
    coherence: f64,
    /// 1/κ(uⱼ,uⱼ).
    normalizers: Vector,
    squares: Vector,
}

impl CoherenceTest {
    pub fn new(coherence: f64) -> Self {
        Self { coherence, normalizers: Vector::new(1), squares: Vector::new(1) }
    }

    /// Tests the input with this `kernel_row` and with κ(u, u) = `diagonal`.
    #[inline]
    pub fn is_novel(&mut self, kernel_row: &Vector, diagonal: f64) -> bool {
        self.squares.set_zeros(1, kernel_row.len());
        self.squares.add_squares(kernel_row, 1.0);
        let limit = self.coherence * self.coherence * diagonal;
        let pairs = self.squares.reals().iter().zip(self.normalizers.reals());
        // No early exit, so that the loop vectorises.
        pairs.fold(diagonal > 1e-300, |all, (square, normalizer)| all & (square * normalizer <= limit))
    }

    /// Follows a dictionary that has lost the centre at `index`.
    pub fn remove_centre(&mut self, index: usize) {
        if index < self.normalizers.len() {
            self.normalizers.remove(index);
        }
    }

    /// Follows a dictionary that has gained or lost centres at its end.
    pub fn synchronize<T: Scalar>(&mut self, dictionary: &Dictionary<T>) {
        for centre in dictionary.points().chunks_exact(dictionary.dimension()).skip(self.normalizers.len()) {
            self.normalizers.push(dictionary.kernel.compute_diagonal(centre).recip());
        }
        self.normalizers.resize(dictionary.len());
    }
}
