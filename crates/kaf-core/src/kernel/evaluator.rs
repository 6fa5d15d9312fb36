//! Evaluation of a built-in or user-defined kernel on many pairs of points.

use std::sync::Arc;

use super::{KERNEL, Kernel, VectorKernel, parse_builtin_kernel};
use crate::numerics::{LANES, Line, Pairs};
use crate::parameter::common::{WIDELY_LINEAR, WIDTH};
use crate::parameter::{Settings, create_missing_custom_error};
use crate::{Error, Result, Scalar, Value};

/// A kernel with its vector form, if it has one, and the widely linear option applied.
#[derive(Clone)]
pub(crate) struct Evaluator<T> {
    kernel: Arc<dyn Kernel<T>>,
    vector_form: Option<Arc<dyn VectorKernel>>,
    has_unit_diagonal: bool,
    /// When set, values are this multiple of the kernel's real part.
    real_factor: Option<f64>,
}

impl<T: Scalar> Evaluator<T> {
    pub fn from_builtin(kernel: Arc<impl Kernel<T> + VectorKernel>) -> Self {
        Self {
            has_unit_diagonal: kernel.has_unit_diagonal(),
            vector_form: Some(kernel.clone()),
            ..Self::from_custom(kernel)
        }
    }

    fn from_custom(kernel: Arc<dyn Kernel<T>>) -> Self {
        Self { real_factor: kernel.is_real().then_some(1.0), kernel, vector_form: None, has_unit_diagonal: false }
    }

    /// Creates the kernel that `settings` name, which may be the `custom` one.
    pub fn parse_settings(settings: &Settings, custom: Option<&Arc<dyn Kernel<T>>>) -> Result<Self> {
        let mut evaluator = parse_builtin_kernel(&KERNEL.read_value::<String>(settings)?, settings)?
            .or_else(|| custom.cloned().map(Self::from_custom))
            .ok_or_else(|| create_missing_custom_error(KERNEL.name))?;
        if WIDELY_LINEAR.read_value(settings)? {
            evaluator.real_factor = Some(T::PARTS as f64);
        }
        Ok(evaluator)
    }

    /// Creates the same kernel with its width multiplied by `factor`.
    pub fn scale_width(&self, factor: f64) -> Result<Self> {
        let mut settings = Settings::from_iter(self.kernel.get_settings());
        let Some(width) = settings.get(WIDTH.name).and_then(Value::as_number) else {
            let (value, expected) = (KERNEL.read_value(&settings)?, "a kernel with a `width`, for `widths`".into());
            return Err(Error::Parameter { name: KERNEL.name, value, expected });
        };
        settings.insert(WIDTH.name, WIDTH.validate_number(width * factor)?.into());
        Ok(Self { real_factor: self.real_factor, ..Self::parse_settings(&settings, None)? })
    }

    /// See [`VectorKernel::validate_domain`].
    pub fn validate_domain(&self, needs_definite: bool) -> Result<()> {
        self.vector_form.as_ref().map_or(Ok(()), |kernel| kernel.validate_domain(T::DOMAIN, needs_definite))
    }

    /// Returns the number of parts in a kernel value.
    #[inline]
    pub fn get_part_count(&self) -> usize {
        if self.real_factor.is_some() { 1 } else { T::PARTS }
    }

    /// Whether the kernel is a built-in one that depends only on the distance.
    pub fn is_radial(&self) -> bool {
        self.has_unit_diagonal
    }

    /// Computes κ(u, u).
    #[inline]
    pub fn compute_diagonal(&self, u: &[T]) -> f64 {
        let value = if self.has_unit_diagonal { 1.0 } else { self.kernel.evaluate(u, u).part(0) };
        value * self.real_factor.unwrap_or(1.0)
    }

    /// Writes kernel values eight at a time. For a kernel with no vector form, `get_pair(index, lane)` returns
    /// the same points as `pairs`, or `None` past the last point.
    #[inline]
    pub fn write_values<'a>(
        &self,
        pairs: Pairs,
        get_pair: impl Fn(usize, usize) -> Option<(&'a [T], &'a [T])>,
        out: &mut [Line],
    ) {
        if let Some(kernel) = &self.vector_form {
            return kernel.write_values(pairs, T::PARTS, self.real_factor, out);
        }
        let factor = self.real_factor.unwrap_or(1.0);
        for (index, lines) in out.chunks_exact_mut(self.get_part_count()).enumerate() {
            for lane in 0..LANES {
                let value = get_pair(index, lane).map_or(T::ZERO, |(a, b)| self.kernel.evaluate(a, b));
                lines.iter_mut().zip(value.parts()).for_each(|(line, part)| line.0[lane] = part * factor);
            }
        }
    }
}
