//! The options of a fit.

use crate::likelihood::KernelFamily;
use crate::parameter::common::{BUDGET, FORGETTING};
use crate::parameter::{Parameter, Range};
use crate::stream::Framing;
use crate::{Error, Result};

/// A fit holds several matrices of this order.
const MAX_BUDGET: usize = 4000;

/// What a fit chooses, and the size of its model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FitOptions {
    /// Whether to choose [`Framing::taps`] by cross-validation.
    pub selects_taps: bool,
    /// Whether to choose [`Framing::target_taps`] by cross-validation in a free run.
    pub selects_target_taps: bool,
    /// Whether to find [`Framing::horizon`], the delay between the input and the target.
    pub selects_horizon: bool,
    /// `gaussian`, `matern52` or `matern32`. By default the one with the greatest marginal likelihood is used.
    pub kernel: Option<String>,
    /// The maximum number of centres, from 1 to 4000. The default is 500.
    pub budget: usize,
    /// The forgetting factor with which the model later adapts. The default is 1. The fit itself forgets nothing.
    pub forgetting: f64,
}

impl Default for FitOptions {
    fn default() -> Self {
        Self {
            selects_taps: false,
            selects_target_taps: false,
            selects_horizon: false,
            kernel: None,
            budget: 500,
            forgetting: 1.0,
        }
    }
}

impl FitOptions {
    pub(super) fn parse_kernel(&self) -> Result<Option<KernelFamily>> {
        let parse = |name: &String| {
            KernelFamily::ALL.into_iter().find(|family| family.get_name() == name).ok_or_else(|| Error::UnknownName {
                kind: "kernel of a fit".into(),
                name: name.clone(),
                valid: KernelFamily::ALL.map(KernelFamily::get_name).to_vec(),
            })
        };
        self.kernel.as_ref().map(parse).transpose()
    }

    pub(super) fn list_filter_settings(&self) -> [(&'static str, f64); 2] {
        [(BUDGET.name, self.budget as f64), (FORGETTING.name, self.forgetting)]
    }

    pub(super) fn validate_with(&self, framing: &Framing) -> Result<()> {
        framing.validate()?;
        self.parse_kernel()?;
        Parameter { range: Range::Count(MAX_BUDGET), ..BUDGET }.validate_number(self.budget as f64)?;
        FORGETTING.validate_number(self.forgetting)?;
        let is_target_input = framing.target_channels.iter().any(Option::is_some);
        for (name, is_selected) in [("target-taps", self.selects_target_taps), ("horizon", self.selects_horizon)] {
            if is_selected && is_target_input {
                let expected = "a fixed number when a target is also an input".into();
                return Err(Error::Parameter { name, value: "auto".into(), expected });
            }
        }
        Ok(())
    }
}
