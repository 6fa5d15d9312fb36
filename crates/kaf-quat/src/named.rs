//! The quaternion filters under their published names. Each is one of kaf-core's builders with the domain fixed.

use kaf_core::{Builder, Kernel, Klms, Krls, Krmvlc, Lms, Rls};

use crate::Quaternion;

macro_rules! named {
    ($($(#[$doc:meta])* $name:ident($($kernel:ident)?) = $base:ident, widely_linear: $widely_linear:literal;)*) => {$(
        $(#[$doc])*
        ///
        #[doc = concat!("Its parameters are those of [`", stringify!($base), "`].")]
        #[derive(Clone, Copy, Debug)]
        pub enum $name {}

        impl $name {
            /// Starts to describe this filter, with every parameter at its default.
            pub fn builder($($kernel: impl Kernel<Quaternion>)?) -> Builder<$base, Quaternion> {
                $base::builder($($kernel)?).widely_linear($widely_linear)
            }
        }
    )*};
}

named! {
    /// Quaternion least mean squares, as GHR calculus gives it: y = wᴴu and w ← w + μ u e*.
    Qlms() = Lms, widely_linear: false;

    /// Widely linear QLMS: [`Qlms`] on [u, uⁱ, uʲ, uᵏ], which can learn any real-linear map.
    WlQlms() = Lms, widely_linear: true;

    /// Quaternion recursive least squares: y = wᴴu, where w is the [`ClosedForm`](crate::ClosedForm)
    /// solution after every sample.
    ///
    /// From <https://doi.org/10.1016/j.sigpro.2020.107810>.
    Qrls() = Rls, widely_linear: false;

    /// Widely linear QRLS: [`Qrls`] on [u, uⁱ, uʲ, uᵏ], which can learn any real-linear map.
    WlQrls() = Rls, widely_linear: true;

    /// Quaternion kernel recursive least squares: y = aᴴk with a = (K + D)⁻¹d* and Dᵢᵢ = γⁱλ.
    ///
    /// The kernel must be positive semidefinite. With [`GaussianLinear`](crate::GaussianLinear),
    /// [`Cubic`](crate::Cubic) or [`Linear`](crate::Linear), K is quaternion-valued and couples the four
    /// parts of the target. With a real kernel, K stays real and costs what it does in a real filter.
    ///
    /// From <https://doi.org/10.1016/j.sigpro.2020.107810>.
    QuaternionKrls(kernel) = Krls, widely_linear: false;

    /// [`QuaternionKrls`] with the [`VersoriaLike`](crate::VersoriaLike) criterion, which resists outliers
    /// in the targets.
    QuaternionKrmvlc(kernel) = Krmvlc, widely_linear: false;

    /// Quat-KLMS: y = Σ cⱼ κ(uⱼ, u), where each input becomes a centre with the coefficient μe.
    ///
    /// It also takes the indefinite [`AnalyticGaussian`](crate::AnalyticGaussian) kernel.
    QuatKlms(kernel) = Klms, widely_linear: false;

    /// WL-Quat-KLMS: [`QuatKlms`] on the features and their three involutions, so the kernel is 4 Re κ.
    ///
    /// It needs about a quarter of the step.
    WlQuatKlms(kernel) = Klms, widely_linear: true;
}
