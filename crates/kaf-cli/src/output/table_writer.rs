//! Writes a numeric table as CSV, NumPy `.npy` or WAV.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::OutputFile;
use crate::table::FileType;

/// The sample rate of a WAV file, in Hz, if the recording states none.
const DEFAULT_SAMPLE_RATE: u32 = 48_000;
const BUFFER_BYTES: usize = 1 << 16;

/// Writes rows of `f64` under column names, in the format that the path's extension selects.
///
/// | Path | Format | NaN, a missing value |
/// |---|---|---|
/// | `*.npy` | A structured array with a `float64` field for each column | NaN |
/// | `*.wav` | A 32-bit float channel for each column | 0 |
/// | Any other, or `-` for standard output | CSV with a header | An empty field |
///
/// A first column named `row` is an index: CSV has it as an integer, and WAV omits it.
pub struct TableWriter {
    path: PathBuf,
    output: BufWriter<OutputFile>,
    encoding: Encoding,
    names: Vec<String>,
    has_index: bool,
    row_count: u64,
    sample_rate: u32,
    is_closed: bool,
}

/// A binary header contains the row count, so binary rows stay in a temporary file until the table is complete.
enum Encoding {
    Csv,
    Npy(BufWriter<File>),
    Wav(BufWriter<File>),
}

impl TableWriter {
    /// Starts a table with the columns `names`. A file at `path` is replaced only when the result of
    /// [`finish`](Self::finish) is committed.
    pub fn create(path: &Path, names: &[impl AsRef<str>]) -> Result<Self> {
        let names: Vec<String> = names.iter().map(|name| name.as_ref().into()).collect();
        let create_spool = || {
            let file = tempfile::tempfile().context("cannot create a temporary file");
            file.map(|file| BufWriter::with_capacity(BUFFER_BYTES, file))
        };
        let encoding = match FileType::from_extension(path) {
            None | Some(FileType::Text) => Encoding::Csv,
            Some(FileType::Npy) => {
                let is_unique = names.iter().collect::<HashSet<_>>().len() == names.len();
                ensure!(is_unique, "cannot write {}: the column names must be unique", path.display());
                Encoding::Npy(create_spool()?)
            }
            Some(FileType::Wav) => Encoding::Wav(create_spool()?),
            Some(_) => bail!("cannot write {}: the output formats are .csv, .npy and .wav", path.display()),
        };
        let mut writer = Self {
            path: path.into(),
            output: BufWriter::with_capacity(BUFFER_BYTES, OutputFile::create(path)?),
            encoding,
            has_index: names.first().is_some_and(|name| name == "row"),
            names,
            row_count: 0,
            sample_rate: DEFAULT_SAMPLE_RATE,
            is_closed: false,
        };
        if let Encoding::Csv = writer.encoding {
            let mut header = csv::Writer::from_writer(Vec::new());
            header.write_record(&writer.names)?;
            let result = writer.output.write_all(&header.into_inner()?);
            writer.check_result(result)?;
        }
        Ok(writer)
    }

    /// Sets a WAV file's sample rate in Hz, usually to [`Recording::sample_rate`](crate::data::Recording::sample_rate).
    /// `None` selects 48 kHz.
    pub fn set_sample_rate(&mut self, sample_rate: Option<u32>) {
        self.sample_rate = sample_rate.unwrap_or(DEFAULT_SAMPLE_RATE);
    }

    /// Whether the reader of a pipe has closed it. That is not an error, and later rows are discarded.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// Writes one row, which has a value for each column.
    pub fn write_row(&mut self, values: &[f64]) -> Result<()> {
        debug_assert_eq!(values.len(), self.names.len());
        self.row_count += 1;
        let result = match &mut self.encoding {
            Encoding::Csv => write_csv_row(&mut self.output, values, self.has_index),
            Encoding::Npy(spool) => values.iter().try_for_each(|value| spool.write_all(&value.to_le_bytes())),
            Encoding::Wav(spool) => values[usize::from(self.has_index)..].iter().try_for_each(|&value| {
                if (value as f32).is_infinite() {
                    return Err(io::Error::other(format!("{value:e} exceeds the range of a 32-bit float")));
                }
                spool.write_all(&if value.is_nan() { 0.0 } else { value as f32 }.to_le_bytes())
            }),
        };
        self.check_result(result)
    }

    /// Sends buffered CSV rows to the output.
    pub fn flush(&mut self) -> Result<()> {
        let result = self.output.flush();
        self.check_result(result)
    }

    /// Completes the table and returns the file to [commit](OutputFile::commit), or `None` if its pipe is closed.
    pub fn finish(mut self) -> Result<Option<OutputFile>> {
        let result = match std::mem::replace(&mut self.encoding, Encoding::Csv) {
            Encoding::Csv => Ok(()),
            Encoding::Npy(spool) => rewind_spool(spool).and_then(|rows| self.write_npy(rows)),
            Encoding::Wav(spool) => rewind_spool(spool).and_then(|rows| self.write_wav(rows)),
        };
        self.check_result(result)?;
        self.flush()?;
        Ok((!self.is_closed).then(|| self.output.into_parts().0))
    }

    fn write_npy(&mut self, mut rows: impl Read) -> io::Result<()> {
        const PREFIX_BYTES: usize = 12;
        // A JSON string is also a Python string literal.
        let fields: String = self.names.iter().map(|name| format!("({}, '<f8'), ", serde_json::json!(name))).collect();
        let mut header = format!("{{'descr': [{fields}], 'fortran_order': False, 'shape': ({},), }}", self.row_count);
        let length = (PREFIX_BYTES + header.len() + 1).next_multiple_of(64) - PREFIX_BYTES;
        header += &" ".repeat(length - header.len() - 1);
        // Version 3 differs from version 2 only in its UTF-8 header.
        let version = if header.is_ascii() { 2 } else { 3 };
        let prefix = [&b"\x93NUMPY"[..], &[version, 0], &(length as u32).to_le_bytes()].concat();
        self.output.write_all(&prefix)?;
        writeln!(self.output, "{header}")?;
        io::copy(&mut rows, &mut self.output).map(drop)
    }

    fn write_wav(&mut self, mut rows: impl Read) -> io::Result<()> {
        const IEEE_FLOAT: u16 = 3;
        const HEADER_BYTES: u64 = 50;
        let channel_count = (self.names.len() - usize::from(self.has_index)) as u16;
        let frame_bytes = 4 * channel_count;
        let data_bytes = self.row_count * u64::from(frame_bytes);
        let riff_bytes = u32::try_from(HEADER_BYTES + data_bytes)
            .map_err(|_| io::Error::other("a WAV file is limited to 4 GiB; use .npy"))?;
        let header: [&[u8]; _] = [
            b"RIFF",
            &riff_bytes.to_le_bytes(),
            b"WAVEfmt ",
            &18u32.to_le_bytes(),
            &IEEE_FLOAT.to_le_bytes(),
            &channel_count.to_le_bytes(),
            &self.sample_rate.to_le_bytes(),
            &self.sample_rate.saturating_mul(frame_bytes.into()).to_le_bytes(),
            &frame_bytes.to_le_bytes(),
            &32u16.to_le_bytes(),
            &0u16.to_le_bytes(),
            b"fact",
            &4u32.to_le_bytes(),
            &(self.row_count as u32).to_le_bytes(),
            b"data",
            &(data_bytes as u32).to_le_bytes(),
        ];
        self.output.write_all(&header.concat())?;
        io::copy(&mut rows, &mut self.output).map(drop)
    }

    fn check_result(&mut self, result: io::Result<()>) -> Result<()> {
        match result {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => self.is_closed = true,
            result => result.with_context(|| format!("cannot write {}", self.path.display()))?,
        }
        Ok(())
    }
}

fn rewind_spool(spool: BufWriter<File>) -> io::Result<impl Read> {
    let mut file = spool.into_inner()?;
    file.rewind()?;
    Ok(BufReader::with_capacity(BUFFER_BYTES, file))
}

/// Numbers need no quoting, and are written faster without the CSV writer.
fn write_csv_row(output: &mut impl Write, values: &[f64], has_index: bool) -> io::Result<()> {
    for (index, &value) in values.iter().enumerate() {
        if index > 0 {
            output.write_all(b",")?;
        }
        if index == 0 && has_index {
            output.write_all(itoa::Buffer::new().format(value as i64).as_bytes())?;
        } else if !value.is_nan() {
            output.write_all(zmij::Buffer::new().format(value).as_bytes())?;
        } else if values.len() == 1 {
            // An empty line would not count as a row.
            output.write_all(b"\"\"")?;
        }
    }
    output.write_all(b"\n")
}
