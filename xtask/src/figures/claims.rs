//! Claims put to the test: a measured difference, its paired interval and the verdict that follows.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use kaf_sim::{Curve, Outcome, Scores};
use serde::{Deserialize, Serialize};

use super::figure::{section, with_minus_signs};

/// The table that a claim belongs in.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Table {
    Krmvlc,
    Readings,
    Quaternion,
    Complex,
    Bounded,
}

const TABLES: [(Table, &str, &str); 5] = [
    (Table::Krmvlc, "krmvlc", "The KRMVLC paper's claims"),
    (Table::Readings, "readings", "The same under other readings and set-ups"),
    (Table::Quaternion, "quaternion", "The quaternion KRLS paper's claims"),
    (Table::Complex, "complex", "KRMVLC on complex data"),
    (Table::Bounded, "bounded", "Bounded filters"),
];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Verdict {
    #[serde(rename = "holds")]
    Holds,
    #[serde(rename = "tie")]
    Tie,
    #[serde(rename = "does not hold")]
    DoesNotHold,
}

/// What a claim says about a difference in decibels.
#[derive(Clone, Copy)]
pub enum Expect {
    Below(f64),
    Within(f64),
}

impl Expect {
    /// A claim holds if the whole interval agrees with it, and fails if none of it does.
    fn verdict(self, (low, high): (f64, f64)) -> Verdict {
        let (least, most) = match self {
            Self::Below(limit) => (f64::NEG_INFINITY, limit),
            Self::Within(limit) => (-limit, limit),
        };
        if least < low && high < most {
            Verdict::Holds
        } else if high < least || most < low {
            Verdict::DoesNotHold
        } else {
            Verdict::Tie
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Claim {
    table: Table,
    setup: String,
    claim: String,
    measured: String,
    difference: String,
    verdict: Verdict,
}

/// Judges claims about the curve called `subject`.
pub struct Judge<'a> {
    table: Table,
    setup: String,
    outcome: &'a Outcome,
    pub subject: &'a Curve,
}

impl<'a> Judge<'a> {
    pub fn new(table: Table, setup: &str, outcome: &'a Outcome, subject: &str) -> Result<Self> {
        let subject = outcome.curve(subject).with_context(|| format!("no curve {subject}"))?;
        Ok(Self { table, setup: setup.to_owned(), outcome, subject })
    }

    /// That the subject's steady MSE is below that of the best of the `rivals`.
    pub fn lower(&self, claim: &str, rivals: impl Fn(&Curve) -> bool) -> Result<Claim> {
        let rival = self.best(rivals, |curve| curve.steady.clone())?;
        let [ours, theirs] = [self.subject, rival].map(|curve| (name(curve), &curve.steady));
        self.compare(claim, ours, theirs, Expect::Below(0.0))
    }

    /// That the subject needs fewer samples to reach `level_db` than the fastest of the `rivals`.
    /// A run that never gets there counts as taking all its samples.
    pub fn faster(&self, claim: &str, level_db: f64, rivals: impl Fn(&Curve) -> bool) -> Result<Claim> {
        let samples = self.outcome.experiment.scenario.samples as f64;
        let reached = |curve: &Curve| curve.samples_to_reach(10f64.powf(level_db / 10.0));
        let time =
            |curve: &Curve| -> Scores { reached(curve).by_run().iter().map(|time| time.unwrap_or(samples)).collect() };
        let rival = self.best(rivals, time)?;
        let describe = |curve: &Curve| {
            let bound = if reached(curve).by_run().contains(&None) { "at least " } else { "" };
            format!("{} {bound}{:.0}", name(curve), mean(&time(curve)))
        };
        let (ratio, (low, high)) = paired(&time(self.subject), &time(rival))?;
        let [ratio_of_means, least, most] = [ratio, low, high].map(|db| 10f64.powf(db / 10.0));
        Ok(self.claim(
            claim,
            format!("samples to {level_db} dB: {}, {}", describe(self.subject), describe(rival)),
            format!("×{ratio_of_means:.2} ({least:.2} to {most:.2})"),
            Expect::Below(0.0).verdict((low, high)),
        ))
    }

    /// That the mean of the first named scores, in decibels above the second, is as expected.
    pub fn compare(
        &self,
        claim: &str,
        (our_name, ours): (String, &Scores),
        (their_name, theirs): (String, &Scores),
        expect: Expect,
    ) -> Result<Claim> {
        let db = |scores| kaf_sim::decibels(mean(scores));
        let measured = format!("{our_name}: {:.2} dB; {their_name}: {:.2} dB", db(ours), db(theirs));
        let (difference, interval) = paired(ours, theirs)?;
        Ok(self.claim(claim, measured, in_decibels(difference, interval), expect.verdict(interval)))
    }

    fn best(&self, rivals: impl Fn(&Curve) -> bool, score: impl Fn(&Curve) -> Scores) -> Result<&Curve> {
        let filters = self.outcome.curves.iter().filter(|curve| !curve.specs.is_empty());
        let rivals = filters.filter(|curve| curve.label != self.subject.label && rivals(curve));
        let best = rivals.min_by(|a, b| mean(&score(a)).total_cmp(&mean(&score(b))));
        best.context("a claim has no rival")
    }

    fn claim(&self, claim: &str, measured: String, difference: String, verdict: Verdict) -> Claim {
        Claim {
            table: self.table,
            setup: self.setup.clone(),
            claim: claim.to_owned(),
            measured: with_minus_signs(&measured),
            difference,
            verdict,
        }
    }
}

fn name(curve: &Curve) -> String {
    match curve.diverged.len() {
        0 => curve.label.clone(),
        runs => format!("{} (without {runs} diverged runs)", curve.label),
    }
}

fn mean(scores: &Scores) -> f64 {
    scores.estimate().map_or(f64::INFINITY, |mean| mean.value)
}

/// The difference of two means in decibels, and its paired interval.
pub fn paired(ours: &Scores, theirs: &Scores) -> Result<(f64, (f64, f64))> {
    let ratio = ours.ratio_to(theirs).and_then(|ratio| Some((ratio.db(), ratio.interval_db()?)));
    ratio.context("too few runs are left to compare")
}

pub fn in_decibels(difference: f64, (low, high): (f64, f64)) -> String {
    // Adding 0 turns a rounded −0 into 0.
    let [difference, low, high] = [difference, low, high].map(|db| (db * 100.0).round() / 100.0 + 0.0);
    format!("{difference:+.2} dB ({low:+.2} to {high:+.2})").replace('-', "−")
}

/// The tables of the claims in those of the figures' data `files` that exist, so that drawing some
/// figures keeps the claims of the others.
pub fn tables(files: &[PathBuf]) -> Result<String> {
    #[derive(Deserialize)]
    struct Data {
        claims: Vec<Claim>,
    }
    let mut claims = Vec::new();
    for file in files.iter().filter(|file| file.exists()) {
        let read = || anyhow::Ok(serde_json::from_slice::<Data>(&fs::read(file)?)?);
        claims.extend(read().with_context(|| format!("cannot read {}", file.display()))?.claims);
    }
    let table = |(table, anchor, heading): (Table, &str, &str)| {
        let rows: String = claims.iter().filter(|claim| claim.table == table).map(row).collect();
        let header = "| Set-up | Claim | Measured | Difference (95% interval) | Verdict |";
        let table = format!("{header}\n|---|---|---|---|---|{rows}");
        format!("## {heading}\n\n{}", section(anchor, &table))
    };
    Ok(format!("# Claims\n\nWritten by `cargo xtask figures`.\n\n{}", TABLES.map(table).join("\n")))
}

fn row(claim: &Claim) -> String {
    let Claim { setup, claim, measured, difference, verdict, .. } = claim;
    let verdict = match verdict {
        Verdict::Holds => "holds",
        Verdict::Tie => "tie",
        Verdict::DoesNotHold => "**does not hold**",
    };
    format!("\n| {setup} | {claim} | {measured} | {difference} | {verdict} |")
}

#[cfg(test)]
mod tests {
    use super::Expect::{Below, Within};
    use super::Verdict::{DoesNotHold, Holds, Tie};

    #[test]
    fn a_verdict_follows_from_the_whole_interval() {
        for (expect, interval, verdict) in [
            (Below(0.0), (-2.0, -0.1), Holds),
            (Below(0.0), (-2.0, 0.1), Tie),
            (Below(0.0), (0.0, 0.0), Tie),
            (Below(0.0), (0.1, 2.0), DoesNotHold),
            (Below(3.0), (0.1, 2.0), Holds),
            (Within(0.1), (0.0, 0.0), Holds),
            (Within(0.1), (-0.2, 0.0), Tie),
            (Within(0.1), (-0.4, -0.2), DoesNotHold),
            (Within(0.1), (0.2, 0.4), DoesNotHold),
        ] {
            assert_eq!(expect.verdict(interval), verdict, "{interval:?}");
        }
    }
}
