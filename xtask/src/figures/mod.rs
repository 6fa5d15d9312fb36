//! `cargo xtask figures`: runs the studies, and writes their figures, data and tables.
//!
//! The set-ups are kaf-sim's benchmarks. The study modules derive the variants, choose the panels
//! and state the claims. The overview's jobs also write their recordings to docs/data.

mod bounded;
mod claims;
mod complex;
mod figure;
mod jobs;
mod krmvlc;
mod lab;
mod qrls;
mod quaternion;
mod receivers;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use figure::Figure;
use lab::Lab;

/// Which figures to draw, and how.
#[derive(clap::Args)]
pub struct Options {
    /// The figures to draw. All of them if none is named.
    #[arg(value_name = "NAME", hide_possible_values = true)]
    #[arg(value_parser = FIGURES.map(|figure| figure.0))]
    names: Vec<String>,
    /// Average only a few runs, and write to target/figures instead of docs/figures.
    #[arg(long)]
    quick: bool,
    /// Also write each figure as PNG.
    #[arg(long)]
    png: bool,
    /// List the figures and stop.
    #[arg(long)]
    list: bool,
}

type Study = fn(&Lab) -> Result<Figure>;

#[rustfmt::skip]
const FIGURES: [(&str, &str, Study); 26] = [
    ("job-equalize", "Overview: 16-QAM before and after equalization", jobs::equalize_link),
    ("job-identify", "Overview: the free run of a NARX model", jobs::identify_plant),
    ("job-forecast", "Overview: forecasts of the Mackey-Glass series", jobs::forecast_series),
    ("job-cancel-noise", "Overview: a tone before and after noise cancellation", jobs::cancel_noise),
    ("job-compare", "Overview: learning curves of four filters", jobs::compare_filters),
    ("nce-bernoulli", "Channel equalization in Gaussian and Bernoulli noise", krmvlc::bernoulli),
    ("nce-laplace", "The same in Gaussian and Laplace noise", krmvlc::laplace),
    ("nce-uniform", "The same in Gaussian and uniform noise", krmvlc::uniform),
    ("nce-laplace-only", "The same in strong Laplace noise", krmvlc::laplace_only),
    ("nce-outliers", "The same with outliers in the training targets", krmvlc::outliers),
    ("nce-readings", "The same under other readings of the paper", krmvlc::readings),
    ("nce-lambda", "KRMVLC's regularization", krmvlc::lambda),
    ("nce-tau", "KRMVLC's shape parameter", krmvlc::tau),
    ("nce-tracking-laplace", "A channel switch in Gaussian and Laplace noise", krmvlc::tracking_laplace),
    ("nce-tracking-uniform", "A channel switch in Gaussian and uniform noise", krmvlc::tracking_uniform),
    ("nce-tracking-printed", "The switch exactly as the paper prints it", krmvlc::tracking_printed),
    ("nce-ber", "Bit error rate against SNR", krmvlc::bit_error_rate),
    ("qrls-snr", "QRLS against the closed-form solution and against theory", qrls::snr),
    ("qkrls-identification", "Identifying a nonlinear quaternion system", quaternion::identification),
    ("qkrls-equalization", "Equalizing a nonlinear quaternion channel", quaternion::equalization),
    ("qkrls-lorenz", "Predicting the Lorenz system as a pure quaternion", quaternion::lorenz),
    ("complex-equalization", "Equalizing a nonlinear QPSK channel", complex::equalization),
    ("tracking", "Bounded filters through a channel switch, with outliers", bounded::tracking),
    ("cost-accuracy", "Bounded filters' error against their dictionary size", bounded::cost_accuracy),
    ("equalizer-preamble", "Receivers' error rates against the preamble's length", receivers::sweep_preamble_length),
    ("equalizer-snr", "Receivers' error rates against SNR, for PAM4 and 16-QAM", receivers::sweep_snr),
];

/// Draws the figures that `options` asks for, then rebuilds the table of claims.
pub fn run(options: Options) -> Result<()> {
    if options.list {
        for (name, summary, _) in FIGURES {
            println!("{name:22}{summary}");
        }
        return Ok(());
    }
    let directory = directory(options.quick);
    let data_directory = directory.with_file_name("data");
    for path in [&directory, &data_directory] {
        fs::create_dir_all(path).with_context(|| format!("cannot create {}", path.display()))?;
    }
    let is_wanted = |name| options.names.is_empty() || options.names.iter().any(|n| n == name);
    let wanted: Vec<_> = FIGURES.iter().filter(|figure| is_wanted(figure.0)).collect();
    for (place, (name, _, study)) in (1..).zip(&wanted) {
        let lab = Lab::new(format!("[{place}/{}] {name}", wanted.len()), options.quick)?;
        let figure = study(&lab).with_context(|| format!("figure {name}"))?;
        figure.save(&directory.join(name), &data_directory, options.png)?;
        lab.finish();
    }
    let saved = FIGURES.map(|figure| directory.join(figure.0).with_extension("json"));
    figure::write(&directory.join("claims.md"), claims::tables(&saved)?)?;
    println!("Figures, data and claims.md are in {}", directory.display());
    Ok(())
}

fn directory(quick: bool) -> PathBuf {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    let root = xtask.parent().unwrap_or(xtask);
    root.join(if quick { "target" } else { "docs" }).join("figures")
}
