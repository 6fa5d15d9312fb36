//! The file of `--load` and `--save`: a stream of the library, with the columns as its metadata.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use kaf_core::Scalar;
use kaf_core::stream::{Framing, Stream, read_run_domain, read_run_framing, read_run_metadata};
use serde_json::Value;

use crate::data::Shape;
use crate::output::OutputFile;

/// A model's file. Its filters are parsed once their domain has become a type.
pub struct SavedModel {
    pub shape: Shape,
    path: PathBuf,
    json: String,
}

impl SavedModel {
    pub fn read_file(path: &Path) -> Result<Self> {
        let parse = || {
            let json = fs::read_to_string(path)?;
            let shape = match read_run_metadata(&json)? {
                Value::Null => Shape::from_framing(read_run_domain(&json)?, &read_run_framing(&json)?),
                metadata => serde_json::from_value(metadata)?,
            };
            shape.validate()?;
            anyhow::Ok(Self { shape, path: path.into(), json })
        };
        parse().with_context(|| path.display().to_string())
    }

    /// Parses the stream. To `restart` is to keep the filters and forget the rows.
    pub fn load_stream<T: Scalar>(self, restart: bool) -> Result<Stream<T>> {
        let mut stream = Stream::from_json(&self.json).with_context(|| self.path.display().to_string())?;
        let mut expected: Framing = self.shape.create_framing();
        expected.learns_padding = stream.get_framing().learns_padding;
        ensure!(expected == *stream.get_framing(), "{}: its `framing` contradicts its `data`", self.path.display());
        if restart {
            stream.restart_recording();
        }
        Ok(stream)
    }

    /// Writes `stream` to a file that takes the place of `path` when it is committed.
    pub fn write_file<T: Scalar>(path: &Path, shape: &Shape, stream: &Stream<T>) -> Result<OutputFile> {
        OutputFile::holding(path, |out| {
            stream.write_json(&mut *out, serde_json::to_value(shape)?)?;
            writeln!(out)
        })
    }
}
