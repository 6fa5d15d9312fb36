//! Raw IQ samples, and SigMF recordings (<https://sigmf.org>), which add a metadata file to them.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::{SampleType, frames};
use crate::table::{Input, RowReader, Schema, quote_excerpt};

#[derive(Deserialize)]
struct Metadata {
    global: Global,
    #[serde(default)]
    captures: Vec<Capture>,
}

#[derive(Deserialize)]
struct Global {
    #[serde(rename = "core:datatype")]
    data_type: String,
    #[serde(rename = "core:num_channels")]
    channel_count: Option<usize>,
    #[serde(rename = "core:sample_rate")]
    sample_rate: Option<f64>,
    #[serde(rename = "core:trailing_bytes", default)]
    trailing_bytes: u64,
}

#[derive(Deserialize)]
struct Capture {
    #[serde(rename = "core:header_bytes", default)]
    header_bytes: u64,
}

pub fn open_raw(input: Input, sample_type: SampleType) -> Result<(Schema, Box<dyn RowReader>)> {
    frames::open(input, sample_type, 1, None)
}

/// Opens the recording of which `path` is either the metadata file or the data file.
pub fn open_sigmf(path: &Path) -> Result<(Schema, Box<dyn RowReader>)> {
    let [metadata_path, data_path] = ["sigmf-meta", "sigmf-data"].map(|extension| path.with_extension(extension));
    let json = fs::read(&metadata_path).with_context(|| format!("cannot read {}", metadata_path.display()))?;
    let Metadata { global, captures } = serde_json::from_slice(&json).context("invalid SigMF metadata")?;
    ensure!(
        global.trailing_bytes == 0 && captures.iter().all(|capture| capture.header_bytes == 0),
        "core:header_bytes and core:trailing_bytes are not supported; the data file must contain only samples"
    );
    let sample_type = global.data_type.parse::<SampleType>();
    let sample_type = sample_type.with_context(|| format!("core:datatype is {}", quote_excerpt(&global.data_type)))?;
    let file = File::open(&data_path).with_context(|| format!("cannot read {}", data_path.display()))?;
    let input = Input { byte_count: Some(file.metadata()?.len()), bytes: Box::new(file) };
    let sample_rate = global.sample_rate.map(|rate| rate.round() as u32);
    frames::open(input, sample_type, global.channel_count.unwrap_or(1), sample_rate)
}
