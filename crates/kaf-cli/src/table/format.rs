//! The options that describe a file's format.

use std::path::Path;
use std::str::FromStr;

use super::binary::SampleType;
use super::text::{Decimal, Delimiter};

/// The properties of a file that the user states, where they cannot be inferred.
#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "File format")]
pub struct Format {
    /// The format, if the extension does not give it: text, npy, npz, mat, wav, or raw samples such as cf32, ci16, cu8 or rf32
    #[arg(long = "format", value_name = "FORMAT")]
    pub(super) file_type: Option<FileType>,
    /// Treat missing and invalid values as gaps, instead of stopping at the first
    #[arg(long)]
    pub(super) skip_bad_rows: bool,
    /// A code for a missing value, such as -200; can be repeated, and implies --skip-bad-rows
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    pub(super) missing: Vec<String>,
    /// Read the rows from last to first; --reverse=false keeps the order of a file that runs newest first
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub(super) reverse: Option<bool>,
    /// The field delimiter of a text file [default: inferred]
    #[arg(long)]
    pub(super) delimiter: Option<Delimiter>,
    /// The decimal mark [default: inferred]
    #[arg(long, value_name = "MARK")]
    pub(super) decimal: Option<Decimal>,
    /// The number of lines above the first row [default: inferred]
    #[arg(long, value_name = "N")]
    pub(super) header_lines: Option<u64>,
}

impl Format {
    /// Whether a missing or invalid value is read as NaN instead of being an error.
    pub fn allows_gaps(&self) -> bool {
        self.skip_bad_rows || !self.missing.is_empty()
    }

    /// Whether the rows are read from last to first.
    pub fn is_reversed(&self) -> bool {
        self.reverse == Some(true)
    }

    /// An extension that identifies a format takes precedence, so `--format` can describe one file of two.
    pub fn resolve_file_type(&self, path: &Path) -> FileType {
        match FileType::from_extension(path) {
            Some(raw @ FileType::Raw(_)) => self.file_type.unwrap_or(raw),
            file_type => file_type.or(self.file_type).unwrap_or(FileType::Text),
        }
    }

    /// The numeric `--missing` codes, each also rounded to single precision. Other codes fail to parse anyway.
    pub(super) fn parse_missing_codes(&self) -> Vec<f64> {
        let codes = self.missing.iter().filter_map(|code| Decimal::parse_either(code));
        codes.flat_map(|code| [code.re, f64::from(code.re as f32)]).collect()
    }
}

/// A file format that can be read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileType {
    Text,
    Npy,
    Npz,
    Mat,
    Wav,
    Sigmf,
    SigmfArchive,
    Raw(SampleType),
}

impl FileType {
    /// The format that the extension of `path` identifies.
    pub fn from_extension(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "sigmf-meta" | "sigmf-data" => Some(Self::Sigmf),
            "sigmf" => Some(Self::SigmfArchive),
            "cfile" => "cf32".parse().ok(),
            extension => extension.parse().ok(),
        }
    }

    /// Whether rows can be processed before the end of the input is reached.
    pub fn is_streamable(self) -> bool {
        matches!(self, Self::Text | Self::Wav | Self::Raw(_))
    }
}

impl FromStr for FileType {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> anyhow::Result<Self> {
        Ok(match name {
            "text" | "txt" | "csv" | "tsv" => Self::Text,
            "npy" => Self::Npy,
            "npz" => Self::Npz,
            "mat" => Self::Mat,
            "wav" => Self::Wav,
            _ => Self::Raw(name.parse().map_err(|error| anyhow::anyhow!("{error}; or text, npy, npz, mat or wav"))?),
        })
    }
}
