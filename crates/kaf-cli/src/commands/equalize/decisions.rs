//! The table of decisions.

use std::path::Path;

use anyhow::Result;
use kaf_core::Scalar;
use kaf_core::equalizer::Decision;

use crate::output::TableWriter;

/// Writes a row per symbol: `decision`, and `soft` if the method has a soft output.
pub struct DecisionTable {
    pub writer: TableWriter,
    has_soft_output: bool,
    row: Vec<f64>,
}

impl DecisionTable {
    pub fn create<T: Scalar>(path: &Path, has_soft_output: bool) -> Result<Self> {
        let suffixes: &[&str] = match T::PARTS {
            1 => &[""],
            2 => &["_re", "_im"],
            _ => &["_r", "_i", "_j", "_k"],
        };
        let roles = ["decision"].into_iter().chain(has_soft_output.then_some("soft"));
        let names: Vec<String> =
            roles.flat_map(|role| suffixes.iter().map(move |suffix| format!("{role}{suffix}"))).collect();
        Ok(Self { writer: TableWriter::create(path, &names)?, has_soft_output, row: Vec::new() })
    }

    pub fn write_decision<T: Scalar>(&mut self, decision: &Decision<T>) -> Result<()> {
        self.row.clear();
        self.row.extend(decision.symbol.parts().chain(decision.estimate.parts().filter(|_| self.has_soft_output)));
        self.writer.write_row(&self.row)
    }
}
