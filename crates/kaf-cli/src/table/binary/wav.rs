//! WAV files with integer or floating-point samples.
//!
//! The header is parsed here because `hound` rejects 64-bit floats, which SciPy writes for a default array.

use std::io::{self, Read};

use anyhow::{Context, Result, bail, ensure};

use super::element::{ElementType, NumberKind};
use super::{SampleType, frames};
use crate::table::{Input, RowReader, Schema};

const PCM: u16 = 1;
const IEEE_FLOAT: u16 = 3;
const EXTENSIBLE: u16 = 0xfffe;
/// The data size written by a recorder that cannot seek back to its header.
const UNKNOWN_SIZE: u64 = u32::MAX as u64;

pub fn open(mut input: Input) -> Result<(Schema, Box<dyn RowReader>)> {
    let mut riff_header = [0; 12];
    input.bytes.read_exact(&mut riff_header).context("the WAV header is truncated")?;
    ensure!(
        matches!(&riff_header[..4], b"RIFF" | b"RF64") && riff_header.ends_with(b"WAVE"),
        "not a WAV file: expected a RIFF or RF64 header"
    );
    let mut offset = riff_header.len() as u64;
    let mut format_chunk = Vec::new();
    // The sizes of an RF64 file and of its data.
    let mut long_sizes = [UNKNOWN_SIZE.to_le_bytes(); 2];
    let data_bytes = loop {
        let mut header = [[0; 4]; 2];
        input.bytes.read_exact(header.as_flattened_mut()).context("the WAV file has no data chunk")?;
        let size = u64::from(u32::from_le_bytes(header[1]));
        offset += 8;
        if &header[0] == b"data" {
            break if size == UNKNOWN_SIZE { u64::from_le_bytes(long_sizes[1]) } else { size };
        }
        let mut chunk = input.bytes.by_ref().take(size.next_multiple_of(2));
        offset += chunk.limit();
        if &header[0] == b"fmt " {
            chunk.by_ref().take(40).read_to_end(&mut format_chunk)?;
        } else if &header[0] == b"ds64" {
            chunk.read_exact(long_sizes.as_flattened_mut()).context("the ds64 chunk is truncated")?;
        }
        io::copy(&mut chunk, &mut io::sink())?;
    };
    input.byte_count = input.byte_count.map(|file_bytes| file_bytes.saturating_sub(offset));
    if data_bytes != UNKNOWN_SIZE {
        if let Some(available) = input.byte_count {
            ensure!(
                data_bytes <= available,
                "the header declares {data_bytes} bytes of data, but the file has {available}"
            );
        }
        input =
            Input { bytes: Box::new(input.bytes.take(data_bytes)), byte_count: input.byte_count.map(|_| data_bytes) };
    }
    let (sample_type, channel_count, sample_rate) = parse_format(&format_chunk)?;
    frames::open(input, sample_type, channel_count, Some(sample_rate))
}

/// Returns the sample type, the channel count and the sample rate.
fn parse_format(chunk: &[u8]) -> Result<(SampleType, usize, u32)> {
    let words: Vec<u16> = chunk.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
    let [tag, channel_count, rate_low, rate_high, _, _, frame_bytes, bits, ref extension @ ..] = words[..] else {
        bail!("the WAV file has no complete fmt chunk");
    };
    let byte_count = usize::from(frame_bytes.checked_div(channel_count).unwrap_or(0));
    let kind = match (tag, extension.get(4)) {
        (PCM, _) | (EXTENSIBLE, Some(&PCM)) if byte_count == 1 => NumberKind::Unsigned,
        (PCM, _) | (EXTENSIBLE, Some(&PCM)) => NumberKind::Signed,
        (IEEE_FLOAT, _) | (EXTENSIBLE, Some(&IEEE_FLOAT)) => NumberKind::Float,
        _ => bail!("the WAV encoding {tag:#x} is not supported; convert the file to PCM or floating point"),
    };
    let element_type = ElementType::new(kind, byte_count, false)
        .filter(|_| frame_bytes.is_multiple_of(channel_count) && usize::from(bits.div_ceil(8)) == byte_count)
        .with_context(|| {
            format!("invalid WAV format: {channel_count} channels of {bits} bits in {frame_bytes} bytes")
        })?;
    let sample_rate = u32::from(rate_high) << 16 | u32::from(rate_low);
    Ok((SampleType { element_type, is_complex: false }, channel_count.into(), sample_rate))
}
