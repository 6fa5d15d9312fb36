//! The persistence baseline.

use serde::{Deserialize, Serialize};

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::features::Dictionary;
use crate::numerics::Vector;
use crate::recursion::Recursion;
use crate::state::{Persistent, load_vector};
use crate::{Result, Scalar};

algorithm! {
    /// Predicts the previous target, whatever the input: the baseline that a forecast must beat.
    pub struct Persistence {}
    name: "persistence",
    summary: "predicts the previous target",
    takes: [],
}

impl Algorithm for Persistence {
    fn create_recursion<T: Scalar>(&self, _: Context<T>) -> Result<BoxedRecursion<T>> {
        Ok(Box::new(PreviousTarget { coefficients: Vector::zeros(T::PARTS, 1) }))
    }
}

/// A linear model on the constant 1, so its one coefficient is the conjugate of the previous target.
#[derive(Clone)]
struct PreviousTarget {
    coefficients: Vector,
}

impl<T: Scalar> Recursion<T> for PreviousTarget {
    fn learn_sample(&mut self, _: &[T], target: T) -> Result<T> {
        let prediction = self.coefficients.get::<T>(0).conj();
        self.coefficients.set(0, target.conj());
        Ok(prediction)
    }

    fn compute_prediction(&self, _: &[T], _: &mut Vector) -> T {
        self.coefficients.get::<T>(0).conj()
    }

    fn get_coefficients(&self) -> &Vector {
        &self.coefficients
    }

    fn get_dictionary(&self) -> Option<&Dictionary<T>> {
        None
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct State {
    coefficients: Vec<f64>,
}

impl Persistent for PreviousTarget {
    type State = State;

    fn save_state(&self) -> State {
        State { coefficients: self.coefficients.to_flat() }
    }

    fn load_state(&mut self, state: State) -> Result<()> {
        self.coefficients = load_vector("coefficients", &state.coefficients, self.coefficients.parts(), 1)?;
        Ok(())
    }
}
