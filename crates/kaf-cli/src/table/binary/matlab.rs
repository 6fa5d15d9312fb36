//! Level 5 MAT-files, which MATLAB's `save -v6` and `save -v7` write. See "MAT-File Format" by MathWorks.
//!
//! The file is parsed here because `matfile` rejects any file with an `int32` array, skips structs, and
//! decompresses without a limit.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use bytes::{Buf, Bytes};
use flate2::bufread::ZlibDecoder;

use super::arrays::{Array, ArrayTable, Elements, multiply_checked};
use super::element::{ElementType, NumberKind};
use super::{check_expanded_size, read_declared_bytes};
use crate::table::{RowReader, Schema, quote_excerpt};

const HEADER_BYTES: usize = 128;
const TAG_BYTES: usize = 8;
const MATRIX: u32 = 14;
const COMPRESSED: u32 = 15;
const COMPLEX_FLAG: u32 = 0x800;
/// The longest name, including those of the enclosing structs. This also bounds the recursion.
const MAX_NAME_BYTES: usize = 1024;

/// Whether `file` is binary. Every version has a zero byte in its header.
pub fn is_binary(file: &[u8]) -> bool {
    file.iter().take(HEADER_BYTES).any(|&byte| byte == 0)
}

pub fn open(file: Vec<u8>) -> Result<(Schema, Box<dyn RowReader>)> {
    const REMEDY: &str = "load it in MATLAB or Octave, and write it again with `save -v7`";
    let is_big_endian = match file.get(HEADER_BYTES - 4..HEADER_BYTES) {
        Some(b"\x00\x01IM") => false,
        Some(b"\x01\x00MI") => true,
        Some(b"\x00\x02IM" | b"\x02\x00MI") => bail!("MAT-file version 7.3 is not supported; {REMEDY}"),
        _ => bail!("this is a version 4 MAT-file or another unsupported format; {REMEDY}"),
    };
    let file_bytes = file.len();
    let mut parser = Parser { bytes: Bytes::from(file).slice(HEADER_BYTES..), is_big_endian };

    // The declared sizes are summed before any variable is decompressed.
    let (mut sizing_parser, mut expanded_bytes) = (parser.clone(), 0);
    while !sizing_parser.bytes.is_empty() {
        if let (COMPRESSED, element) = sizing_parser.read_element()? {
            expanded_bytes += element.read_expanded_size()?;
        }
    }
    check_expanded_size(expanded_bytes, file_bytes)?;

    let mut table = ArrayTable::default();
    while !parser.bytes.is_empty() {
        let (data_type, element) = match parser.read_element()? {
            (COMPRESSED, element) => element.decompress()?.read_element()?,
            uncompressed => uncompressed,
        };
        ensure!(data_type == MATRIX, "the MAT-file has an element of type {data_type} where a variable is expected");
        element.add_variable(&mut table, None)?;
    }
    table.into_reader()
}

/// The unread bytes of a file or of a data element.
#[derive(Clone)]
struct Parser {
    bytes: Bytes,
    is_big_endian: bool,
}

impl Parser {
    fn read_u32(&mut self) -> Result<u32> {
        let word = if self.is_big_endian { self.bytes.try_get_u32() } else { self.bytes.try_get_u32_le() };
        word.ok().context("the MAT-file is truncated")
    }

    /// Returns the data type and the contents of the next data element.
    fn read_element(&mut self) -> Result<(u32, Self)> {
        let word = self.read_u32()?;
        // A small element packs its size and type into one word, and its data into the next.
        let (data_type, size, alignment) = match word >> 16 {
            0 => (word, self.read_u32()? as usize, if word == COMPRESSED { 1 } else { 8 }),
            size => (word & 0xffff, size as usize, 4),
        };
        let available = self.bytes.len();
        ensure!(size <= available, "an element of the MAT-file declares {size} bytes, but only {available} remain");
        let bytes = self.bytes.split_to(size.next_multiple_of(alignment).min(available)).slice(..size);
        Ok((data_type, Self { bytes, ..*self }))
    }

    /// The size of a compressed element's contents, according to the tag that they start with.
    fn read_expanded_size(&self) -> Result<u64> {
        let mut tag = vec![0; TAG_BYTES];
        ZlibDecoder::new(&self.bytes[..]).read_exact(&mut tag).context("cannot decompress a variable")?;
        let size = Self { bytes: Bytes::from(tag).slice(4..), ..*self }.read_u32()?;
        Ok(TAG_BYTES as u64 + u64::from(size))
    }

    fn decompress(&self) -> Result<Self> {
        let bytes = read_declared_bytes(ZlibDecoder::new(&self.bytes[..]), self.read_expanded_size()?);
        Ok(Self { bytes: bytes.context("cannot decompress a variable")?.into(), ..*self })
    }

    /// Adds this matrix element to `table`. A struct's field has no name of its own, and takes `field_path`.
    fn add_variable(mut self, table: &mut ArrayTable, field_path: Option<String>) -> Result<()> {
        const STRUCT: u32 = 2;
        const OPAQUE: u32 = 17;
        if self.bytes.is_empty() {
            return table.add_unreadable(&field_path.unwrap_or_default(), "empty");
        }
        let flags = self.read_element()?.1.read_u32()?;
        let class = flags & 0xff;
        let mut shape = Vec::new();
        if class != OPAQUE {
            let mut dimensions = self.read_element()?.1;
            while !dimensions.bytes.is_empty() {
                shape.push(dimensions.read_u32()? as usize);
            }
        }
        let own_name = self.read_element()?.1.bytes;
        let name = field_path.unwrap_or_else(|| decode_name(&own_name));
        ensure!(name.len() <= MAX_NAME_BYTES, "a variable's name is longer than {MAX_NAME_BYTES} bytes");
        match class {
            // The unnamed array at the end of a file is MATLAB's storage for objects.
            _ if name.is_empty() => Ok(()),
            STRUCT if shape.iter().all(|&side| side == 1) => self.add_fields(table, &name),
            6..=15 => {
                let mut read_part =
                    || self.read_numbers(&shape).with_context(|| format!("the variable {}", quote_excerpt(&name)));
                let (real, imaginary) = (read_part()?, (flags & COMPLEX_FLAG != 0).then(read_part).transpose()?);
                table.add_array(&name, Array { shape, is_column_major: true, real, imaginary })
            }
            1 => table.add_unreadable(&name, "a cell array"),
            STRUCT => table.add_unreadable(&name, "a struct array"),
            4 => table.add_unreadable(&name, "text"),
            5 => table.add_unreadable(&name, "a sparse matrix"),
            _ => table.add_unreadable(&name, "an object, such as a table"),
        }
    }

    fn add_fields(mut self, table: &mut ArrayTable, struct_name: &str) -> Result<()> {
        let name_bytes = self.read_element()?.1.read_u32()? as usize;
        for name in self.read_element()?.1.bytes.chunks(name_bytes.max(1)) {
            self.read_element()?.1.add_variable(table, Some(format!("{struct_name}.{}", decode_name(name))))?;
        }
        Ok(())
    }

    /// Reads the real or imaginary part of an array. Its storage type may be narrower than the array's class.
    fn read_numbers(&mut self, shape: &[usize]) -> Result<Elements> {
        use NumberKind::{Float, Signed, Unsigned};
        let (data_type, Self { bytes, is_big_endian }) = self.read_element()?;
        let (kind, stride) = match data_type {
            1 => (Signed, 1),
            2 => (Unsigned, 1),
            3 => (Signed, 2),
            4 => (Unsigned, 2),
            5 => (Signed, 4),
            6 => (Unsigned, 4),
            7 => (Float, 4),
            9 => (Float, 8),
            12 => (Signed, 8),
            13 => (Unsigned, 8),
            _ => bail!("the data type {data_type} is not numeric"),
        };
        ensure!(
            multiply_checked(&[shape, &[stride]].concat()) == Some(bytes.len()),
            "the header declares the shape {shape:?} with {stride} bytes per element, but the data has {} bytes",
            bytes.len()
        );
        let element_type = ElementType::new(kind, stride, is_big_endian).expect("each listed type is supported");
        Ok(Elements { bytes, element_type, stride })
    }
}

fn decode_name(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}
