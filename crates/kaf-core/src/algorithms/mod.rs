//! The filters under their published names: one file for each, and one line in the list below.

mod builder;
mod definition;

pub use builder::Builder;
pub(crate) use definition::{Algorithm, BoxedRecursion, Context, ErasedAlgorithm, algorithm};
pub use kapsm::KapsmLoss;
pub(crate) use sparse_gp::SparseGpState;
pub(crate) use tracker::EXTRAPOLATE;

use crate::parameter::{Configuration, Entry, Settings};
use crate::{Result, Scalar};

type BoxedAlgorithm<T> = Box<dyn ErasedAlgorithm<T>>;

/// The compiled code of every filter for one scalar type.
#[doc(hidden)]
pub struct Registry<T> {
    pub(crate) parse_algorithm: fn(&Entry, &Settings) -> Result<BoxedAlgorithm<T>>,
}

impl<T: Scalar> Registry<T> {
    /// Instantiates every filter in the calling crate.
    #[allow(clippy::new_without_default, reason = "only `Scalar::get_registry` calls it")]
    pub fn new() -> Self {
        Self { parse_algorithm }
    }
}

macro_rules! register_algorithms {
    ($($module:ident::$type:ident,)*) => {
        $(mod $module; pub(crate) use $module::$type;)*

        /// The types that the crate root exports.
        pub mod exports {
            $(pub use super::$module::$type;)*
        }

        /// Every filter.
        pub const FILTERS: &[Entry] = &[$($type::ENTRY),*];

        /// Converts the `settings` of an `entry` of [`FILTERS`] to its typed configuration.
        fn parse_algorithm<T: Scalar>(entry: &Entry, settings: &Settings) -> Result<BoxedAlgorithm<T>> {
            $(if entry.name == $type::ENTRY.name {
                return Ok(Box::new($type::parse_settings(settings)?));
            })*
            unreachable!("`{}` is not an entry of FILTERS", entry.name)
        }
    };
}

register_algorithms! {
    tracker::Tracker,
    robust_krls_t::RobustKrlsT,
    krls_t::KrlsT,
    sparse_gp::SparseGp,
    sw_krls::SwKrls,
    fb_krls::FbKrls,
    ald_krls::AldKrls,
    quantized_klms::QuantizedKlms,
    norma::Norma,
    knlms::Knlms,
    kap::Kap,
    fb_klms::FbKlms,
    fb_qklms::FbQklms,
    l1_klms::L1Klms,
    hypass::Hypass,
    mk_nlms::MkNlms,
    l2_mk_nlms::L2MkNlms,
    rff_klms::RffKlms,
    rff_krls::RffKrls,
    krls::Krls,
    krmvlc::Krmvlc,
    krgmn::Krgmn,
    krmc::Krmc,
    ex_krls::ExKrls,
    klms::Klms,
    klmf::Klmf,
    klmmn::Klmmn,
    kmvc::Kmvc,
    kmcc::Kmcc,
    kmee::Kmee,
    kapa::Kapa,
    kapsm::Kapsm,
    mix_klms::MixKlms,
    lms::Lms,
    nlms::Nlms,
    rls::Rls,
    kalman::Kalman,
    prob_lms::ProbLms,
    persistence::Persistence,
    volterra::Volterra,
    memory_polynomial::MemoryPolynomial,
}
