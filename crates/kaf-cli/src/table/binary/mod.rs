//! Binary formats. Each is parsed into either arrays in memory or a stream of interleaved frames.

mod arrays;
mod element;
mod frames;
pub mod iq;
pub mod matlab;
pub mod numpy;
#[cfg(test)]
mod tests;
pub mod wav;

use std::io::Read;

use anyhow::{Result, ensure};

pub use element::SampleType;

/// The largest total size to which a compressed file may expand.
const MAX_EXPANDED_BYTES: u64 = 1 << 30;

/// Fails if a file of `file_bytes` declares a total decompressed size beyond the limit.
fn check_expanded_size(expanded_bytes: u64, file_bytes: usize) -> Result<()> {
    ensure!(
        expanded_bytes <= MAX_EXPANDED_BYTES.max(file_bytes as u64),
        "the file expands to {expanded_bytes} bytes, and the limit is 1 GiB; save it uncompressed, or with fewer variables"
    );
    Ok(())
}

/// Reads a stream that must have exactly `byte_count` bytes. Reaching its end makes a decompressor verify its checksum.
fn read_declared_bytes(source: impl Read, byte_count: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(byte_count + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 == byte_count, "the data does not have its declared size of {byte_count} bytes");
    Ok(bytes)
}
