//! The centres of a kernel expansion.

use crate::kernel::Evaluator;
use crate::numerics::{LANES, Line, Matrix, Pairs, Vector, remove_lane};
use crate::scalar::flat;
use crate::state::load_rows;
use crate::validation::require_memory;
use crate::{Result, Scalar};

/// The approximate cost of one kernel value in multiply-adds, beyond one for each coordinate.
const KERNEL_COST: usize = 16;

/// Centres u₁ … uₘ with their kernel.
#[derive(Clone)]
pub(crate) struct Dictionary<T> {
    pub kernel: Evaluator<T>,
    dimension: usize,
    len: usize,
    /// One centre after another.
    points: Vec<T>,
    /// The same centres in groups of eight, one coordinate a line, so that a kernel row vectorises.
    lanes: Vec<Line>,
}

impl<T: Scalar> Dictionary<T> {
    pub fn new(kernel: Evaluator<T>, dimension: usize) -> Self {
        Self { kernel, dimension, len: 0, points: Vec::new(), lanes: Vec::new() }
    }

    /// Creates a dictionary of other points, with this one's kernel.
    pub fn with_points(&self, points: &[T]) -> Self {
        let mut other = Self::new(self.kernel.clone(), self.dimension);
        other.extend(points);
        other
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// Returns the number of real coordinates in a centre.
    #[inline]
    fn get_coordinate_count(&self) -> usize {
        self.dimension * T::PARTS
    }

    /// Estimates the multiply-adds in one kernel value.
    pub fn estimate_cost(&self) -> usize {
        2 * self.get_coordinate_count() * self.kernel.get_part_count() + KERNEL_COST
    }

    /// All centres, one after another.
    pub fn points(&self) -> &[T] {
        &self.points
    }

    #[inline]
    pub fn get_point(&self, index: usize) -> &[T] {
        &self.points[index * self.dimension..][..self.dimension]
    }

    #[inline]
    fn get_centre(&self, index: usize) -> Option<&[T]> {
        (index < self.len).then(|| self.get_point(index))
    }

    /// Fails if the next [`push`](Self::push) would reallocate, and the memory for that is not available.
    #[inline]
    pub fn require_memory(&self) -> Result<()> {
        self.require_memory_for_copies(1)
    }

    /// The same for `copy_count` dictionaries of this size.
    #[inline]
    pub fn require_memory_for_copies(&self, copy_count: usize) -> Result<()> {
        let bytes = 2 * copy_count * size_of_val(self.points.as_slice());
        let is_full = self.points.len() + self.dimension > self.points.capacity();
        if is_full { require_memory(bytes, 2 * bytes) } else { Ok(()) }
    }

    /// Returns the real parts of all centres, for saving.
    pub fn save_centres(&self) -> Vec<f64> {
        flat(&self.points).to_vec()
    }

    /// Fills an empty dictionary with at most `max_count` saved centres, and returns their number.
    pub fn load_centres(&mut self, centres: &[f64], max_count: usize) -> Result<usize> {
        self.extend(&load_rows("centres", centres, self.dimension, max_count)?);
        Ok(self.len)
    }

    #[inline]
    pub fn push(&mut self, centre: &[T]) {
        self.points.extend_from_slice(centre);
        self.len += 1;
        self.lanes.resize(self.len.div_ceil(LANES) * self.get_coordinate_count(), Line::default());
        self.set_lanes(self.len - 1, centre);
    }

    pub fn extend(&mut self, points: &[T]) {
        points.chunks_exact(self.dimension).for_each(|centre| self.push(centre));
    }

    pub fn replace(&mut self, index: usize, centre: &[T]) {
        self.points[index * self.dimension..][..self.dimension].copy_from_slice(centre);
        self.set_lanes(index, centre);
    }

    #[inline]
    fn set_lanes(&mut self, index: usize, centre: &[T]) {
        let start = index / LANES * self.get_coordinate_count();
        for (line, &coordinate) in self.lanes[start..].iter_mut().zip(flat(centre)) {
            line.0[index % LANES] = coordinate;
        }
    }

    /// Removes a centre, keeping the order of the others.
    pub fn remove(&mut self, index: usize) {
        let coordinate_count = self.get_coordinate_count();
        self.points.copy_within((index + 1) * self.dimension.., index * self.dimension);
        remove_lane(&mut self.lanes, coordinate_count, index);
        self.truncate(self.len - 1);
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = len;
        self.points.truncate(len * self.dimension);
        self.lanes.truncate(len.div_ceil(LANES) * self.get_coordinate_count());
    }

    /// Writes k, with kⱼ = κ(uⱼ, u).
    #[inline]
    pub fn write_kernel_row(&self, u: &[T], k: &mut Vector) {
        k.fill_with(self.kernel.get_part_count(), self.len, |lines| {
            let get_pair = |group, lane| self.get_centre(group * LANES + lane).map(|centre| (centre, u));
            self.kernel.write_values(Pairs::row(&self.lanes, flat(u)), get_pair, lines);
        });
    }

    /// Writes the kernel row of the centre at `index`, which is that column of K.
    #[inline]
    pub fn write_centre_row(&self, index: usize, k: &mut Vector) {
        self.write_kernel_row(self.get_point(index), k);
    }

    /// Writes ‖uⱼ − u‖².
    #[inline]
    pub fn write_squared_distances(&self, u: &[T], distances: &mut Vector) {
        distances.fill_with(1, self.len, |lines| Pairs::row(&self.lanes, flat(u)).write_squared_distances(lines));
    }

    /// Computes y = aᴴk for the `coefficients` a, and leaves the kernel row of `u` in `k`.
    #[inline]
    pub fn evaluate_expansion(&self, coefficients: &Vector, u: &[T], k: &mut Vector) -> T {
        self.write_kernel_row(u, k);
        k.dot::<T>(coefficients).conj()
    }

    /// Computes the matrix of κ(uᵢ, xⱼ), with a row for each centre uᵢ here and a column for each xⱼ of `other`.
    pub fn compute_kernel_matrix(&self, other: &Self) -> Matrix {
        let mut matrix = Matrix::new(1);
        self.write_kernel_matrix(other, &mut matrix);
        matrix
    }

    /// Writes the same to `matrix`, in the memory that it has.
    pub fn write_kernel_matrix(&self, other: &Self, matrix: &mut Matrix) {
        matrix.write_panels(
            self.kernel.get_part_count(),
            (self.len, other.len),
            self.estimate_cost(),
            |group, lines| {
                let lanes = &self.lanes[group * self.get_coordinate_count()..][..self.get_coordinate_count()];
                let get_pair = |column, lane| self.get_centre(group * LANES + lane).zip(other.get_centre(column));
                self.kernel.write_values(Pairs::panel(lanes, flat(&other.points)), get_pair, lines);
            },
        );
    }

    /// Finds the index of the centre nearest to `u`, and its squared distance.
    pub fn find_nearest(&self, u: &[T], distances: &mut Vector) -> Option<(usize, f64)> {
        self.write_squared_distances(u, distances);
        distances.least()
    }
}
