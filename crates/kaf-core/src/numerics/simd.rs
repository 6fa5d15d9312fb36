//! Run-time SIMD dispatch.

use std::sync::LazyLock;

use fearless_simd::Level;

/// The best instruction set of this processor, or the lower one that `KAF_SIMD` asks for.
pub(super) static LEVEL: LazyLock<Level> = LazyLock::new(|| {
    let best = Level::new();
    match std::env::var("KAF_SIMD").as_deref() {
        Ok("baseline") => Level::baseline(),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Ok("avx2") => best.as_avx2().map_or(best, Level::Avx2),
        _ => best,
    }
});

/// The instruction set in use: `"avx512"`, `"avx2"` or `"baseline"` (SSE2, NEON).
///
/// It is the best that the processor has, unless the environment variable `KAF_SIMD` names a lower
/// one. Results differ between instruction sets only by rounding.
pub fn simd_level() -> &'static str {
    match *LEVEL {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Avx512(_) => "avx512",
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Avx2(_) => "avx2",
        _ => "baseline",
    }
}

/// Runs `$body` with a SIMD token, and with the given part counts as constants.
///
/// Of two counts, the first is a matrix's or kernel's, which is 1 or equal to the second.
macro_rules! vectorized {
    ($simd:ident => $body:expr) => {
        match *$crate::numerics::simd::LEVEL {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            fearless_simd::Level::Avx512($simd) => $simd.vectorize(#[inline(always)] || $body),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            fearless_simd::Level::Avx2($simd) => $simd.vectorize(#[inline(always)] || $body),
            // SSE4.2 adds nothing for these loops, so it shares the baseline's code.
            _ => fearless_simd::dispatch!(const { fearless_simd::Level::baseline() }, $simd => $body),
        }
    };
    ($simd:ident, $P:ident = $p:expr => $body:expr) => {
        match $p {
            1 => { const $P: usize = 1; vectorized!($simd => $body) }
            2 => { const $P: usize = 2; vectorized!($simd => $body) }
            _ => { const $P: usize = 4; vectorized!($simd => $body) }
        }
    };
    ($simd:ident, $P:ident = $p:expr, $Q:ident = $q:expr => $body:expr) => {
        match $p {
            1 => { const $P: usize = 1; vectorized!($simd, $Q = $q => $body) }
            2 => { const $P: usize = 2; const $Q: usize = 2; vectorized!($simd => $body) }
            _ => { const $P: usize = 4; const $Q: usize = 4; vectorized!($simd => $body) }
        }
    };
}
pub(super) use vectorized;
