//! Reads interleaved channels, one frame per row.

use std::io::{BufRead, BufReader, Read};

use anyhow::{Context, Result, ensure};

use super::SampleType;
use crate::table::schema::{ColumnInfo, ValueType};
use crate::table::{Input, MAX_COLUMNS, Next, RowReader, Schema, Value};

struct FrameReader {
    source: BufReader<Box<dyn Read>>,
    sample_type: SampleType,
    frame: Vec<u8>,
    row_number: u64,
}

/// Opens `input`, which contains nothing but frames of `channel_count` samples.
pub fn open(
    input: Input,
    sample_type: SampleType,
    channel_count: usize,
    sample_rate: Option<u32>,
) -> Result<(Schema, Box<dyn RowReader>)> {
    ensure!((1..=MAX_COLUMNS).contains(&channel_count), "expected 1 to {MAX_COLUMNS} channels, found {channel_count}");
    let frame_bytes = channel_count * sample_type.count_bytes();
    if let Some(byte_count) = input.byte_count {
        ensure!(
            byte_count.is_multiple_of(frame_bytes as u64),
            "the data has {byte_count} bytes, which is not a multiple of the {frame_bytes} bytes in a row; \
             it is truncated or has another format"
        );
    }
    let value_type = if sample_type.is_complex { ValueType::Complex } else { ValueType::Real };
    let columns = vec![ColumnInfo { value_type, ..ColumnInfo::default() }; channel_count];
    let source = BufReader::with_capacity(1 << 16, input.bytes);
    let reader = FrameReader { source, sample_type, frame: vec![0; frame_bytes], row_number: 0 };
    Ok((Schema { columns, sample_rate, ..Schema::default() }, Box::new(reader)))
}

impl RowReader for FrameReader {
    fn advance(&mut self, wait: bool) -> Result<Next> {
        if !wait && self.source.buffer().len() < self.frame.len() {
            return Ok(Next::Pending);
        }
        if self.source.fill_buf()?.is_empty() {
            return Ok(Next::End);
        }
        self.row_number += 1;
        self.source.read_exact(&mut self.frame).with_context(|| format!("row {} is truncated", self.row_number))?;
        Ok(Next::Ready)
    }

    fn read_value(&mut self, index: usize) -> Value {
        self.sample_type.decode_normalized(&self.frame[index * self.sample_type.count_bytes()..])
    }

    fn describe_position(&self) -> String {
        format!("row {}", self.row_number)
    }
}
