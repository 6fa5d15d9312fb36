//! Decodes bytes to lines of text, in bounded memory.

use std::io::Read;

use anyhow::{Result, ensure};
use encoding_rs::{Decoder, UTF_8};

const BLOCK_BYTES: usize = 1 << 16;
const MAX_LINE_BYTES: usize = 16 << 20;

/// The decoded text that has not been consumed, with LF for every line end.
pub struct LineBuffer {
    source: Box<dyn Read>,
    /// Decodes UTF-8, or UTF-16 after a byte order mark.
    decoder: Decoder,
    block: Vec<u8>,
    text: String,
    /// The length of the complete lines in `text`.
    complete_bytes: usize,
    has_checked_text: bool,
    is_after_cr: bool,
    pub is_exhausted: bool,
}

impl LineBuffer {
    pub fn new(source: Box<dyn Read>) -> Self {
        Self {
            source,
            decoder: UTF_8.new_decoder(),
            block: vec![0; BLOCK_BYTES],
            text: String::new(),
            complete_bytes: 0,
            has_checked_text: false,
            is_after_cr: false,
            is_exhausted: false,
        }
    }

    /// The complete lines.
    pub fn get_lines(&self) -> &str {
        &self.text[..self.complete_bytes]
    }

    /// Discards `consumed_bytes`, then blocks until another line is complete or the source is exhausted.
    pub fn read_more(&mut self, consumed_bytes: usize) -> Result<()> {
        self.text.drain(..consumed_bytes);
        self.complete_bytes -= consumed_bytes;
        while !self.is_exhausted {
            let block = self.decode_block()?;
            self.text += &block;
            ensure!(
                self.text.len() - self.complete_bytes <= MAX_LINE_BYTES,
                "a line is longer than the limit of 16 MiB"
            );
            if let Some(index) = block.rfind('\n') {
                self.complete_bytes = self.text.len() - block.len() + index + 1;
                break;
            }
        }
        Ok(())
    }

    fn decode_block(&mut self) -> Result<String> {
        let byte_count = self.source.read(&mut self.block)?;
        self.is_exhausted = byte_count == 0;
        let mut text = String::with_capacity(self.decoder.max_utf8_buffer_length(byte_count).unwrap_or(0));
        let _ = self.decoder.decode_to_string(&self.block[..byte_count], &mut text, self.is_exhausted);
        if !std::mem::replace(&mut self.has_checked_text, true) {
            // The exceptions are the end-of-file mark of DOS and the escape character of terminals.
            let is_binary = |c: &char| c.is_ascii_control() && !c.is_whitespace() && !matches!(c, '\x1a' | '\x1b');
            ensure!(
                100 * text.chars().filter(is_binary).count() <= byte_count,
                "not a text file in UTF-8 or in UTF-16 with a byte order mark; the binary formats are .npy, .npz, \
                 .mat, .wav, SigMF, and raw samples with --format, such as --format cf32"
            );
        }
        if !text.is_empty() {
            let was_after_cr = std::mem::replace(&mut self.is_after_cr, text.ends_with('\r'));
            if was_after_cr && text.starts_with('\n') {
                text.remove(0);
            }
        }
        if text.contains('\r') {
            text = replace_carriage_returns(&text);
        }
        if self.is_exhausted {
            text.push('\n');
        }
        Ok(text)
    }
}

/// Replaces CRLF and CR with LF. This is several times faster than `str::replace`.
fn replace_carriage_returns(text: &str) -> String {
    let (mut result, mut start) = (String::with_capacity(text.len()), 0);
    for index in memchr::memchr_iter(b'\r', text.as_bytes()) {
        result += &text[start..index];
        start = index + 1;
        if !text[start..].starts_with('\n') {
            result.push('\n');
        }
    }
    result + &text[start..]
}
