//! NumPy's `.npy` arrays and `.npz` archives.

use std::io::Cursor;

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};
use zip::ZipArchive;

use super::arrays::{Array, ArrayTable, Elements, multiply_checked};
use super::element::{ElementType, NumberKind};
use super::{check_expanded_size, read_declared_bytes};
use crate::table::{RowReader, Schema, quote_excerpt};

const MAX_HEADER_BYTES: usize = 1 << 18;
/// The header's parser is recursive, and backtracks at each level of brackets.
const MAX_HEADER_DEPTH: usize = 6;

pub fn open_npy(bytes: Vec<u8>) -> Result<(Schema, Box<dyn RowReader>)> {
    let mut table = ArrayTable::default();
    add_npy(&mut table, "", bytes.into())?;
    table.into_reader()
}

pub fn open_npz(bytes: Vec<u8>) -> Result<(Schema, Box<dyn RowReader>)> {
    let mut archive = ZipArchive::new(Cursor::new(&bytes)).context("not a valid .npz archive")?;
    let mut expanded_bytes = 0u64;
    for index in 0..archive.len() {
        expanded_bytes = expanded_bytes.saturating_add(archive.by_index_raw(index)?.size());
    }
    check_expanded_size(expanded_bytes, bytes.len())?;
    let mut table = ArrayTable::default();
    for index in 0..archive.len() {
        let entry = archive.by_index(index)?;
        let (file_name, size) = (String::from_utf8_lossy(entry.name_raw()).into_owned(), entry.size());
        if let Some(name) = file_name.strip_suffix(".npy") {
            let result = read_declared_bytes(entry, size).and_then(|bytes| add_npy(&mut table, name, bytes.into()));
            result.with_context(|| format!("the variable {}", quote_excerpt(name)))?;
        }
    }
    table.into_reader()
}

/// Adds the array in `file`, or each field of a structured array, to `table`.
fn add_npy(table: &mut ArrayTable, name: &str, file: Bytes) -> Result<()> {
    let header_bytes = measure_header(&file)?;
    let header = NpyHeader::from_reader(&file[..header_bytes]).ok().context("the .npy header is invalid")?;
    let dtype = header.dtype();
    let Some(item_bytes) = dtype.num_bytes().filter(|_| !dtype.uses_pickled_array()) else {
        return table.add_unreadable(name, "an array of Python objects");
    };
    let shape = header.shape().iter().map(|&side| side.try_into()).collect::<Result<Vec<usize>, _>>()?;
    let data = file.slice(header_bytes..);
    let declared_bytes = multiply_checked(&[&shape[..], &[item_bytes]].concat());
    ensure!(
        declared_bytes == Some(data.len()),
        "the header declares the shape {shape:?} with {item_bytes} bytes per item, but the data has {} bytes",
        data.len()
    );
    if data.is_empty() {
        return table.add_unreadable(name, "empty");
    }
    let fields = match dtype {
        DType::Record(fields) => fields.into_iter().map(|field| (field.name, field.dtype)).collect(),
        dtype => vec![(String::new(), dtype)],
    };
    let mut offset = 0;
    for (field_name, dtype) in fields {
        let separator = if name.is_empty() || field_name.is_empty() { "" } else { "." };
        let name = format!("{name}{separator}{field_name}");
        if let Some((element_type, is_complex)) = convert_dtype(&dtype) {
            let slice_from = |start| Elements { bytes: data.slice(start..), element_type, stride: item_bytes };
            let (real, imaginary) =
                (slice_from(offset), is_complex.then(|| slice_from(offset + element_type.byte_count)));
            let is_column_major = header.order() == Order::Fortran;
            table.add_array(&name, Array { shape: shape.clone(), is_column_major, real, imaginary })?;
        } else {
            table.add_unreadable(&name, &format!("of the unsupported type {}", dtype.descr()))?;
        }
        offset += dtype.num_bytes().unwrap_or(0);
    }
    Ok(())
}

/// The size of the header, checked against the limits that `npyz` does not enforce.
fn measure_header(file: &[u8]) -> Result<usize> {
    let size = match file.strip_prefix(b"\x93NUMPY") {
        Some(&[1, _, a, b, ..]) => 10 + usize::from(u16::from_le_bytes([a, b])),
        Some(&[_, _, a, b, c, d, ..]) => (u32::from_le_bytes([a, b, c, d]) as usize).saturating_add(12),
        _ => bail!("not a .npy file"),
    };
    ensure!(size <= MAX_HEADER_BYTES, "the .npy header has {size} bytes, and the limit is {MAX_HEADER_BYTES}");
    let mut depth = 0usize;
    for byte in file.get(..size).context("the .npy header is truncated")? {
        depth = (depth + usize::from(b"([{".contains(byte))).saturating_sub(usize::from(b")]}".contains(byte)));
        ensure!(depth <= MAX_HEADER_DEPTH, "the .npy header is nested more than {MAX_HEADER_DEPTH} levels deep");
    }
    Ok(size)
}

/// The type of a real part, and whether an imaginary part follows it.
fn convert_dtype(dtype: &DType) -> Option<(ElementType, bool)> {
    let DType::Plain(type_string) = dtype else { return None };
    let (kind, part_count) = match type_string.type_char() {
        TypeChar::Int | TypeChar::DateTime | TypeChar::TimeDelta => (NumberKind::Signed, 1),
        TypeChar::Uint | TypeChar::Bool => (NumberKind::Unsigned, 1),
        TypeChar::Float => (NumberKind::Float, 1),
        TypeChar::Complex => (NumberKind::Float, 2),
        _ => return None,
    };
    let is_big_endian = type_string.endianness() == Endianness::Big;
    Some((ElementType::new(kind, type_string.num_bytes()? / part_count, is_big_endian)?, part_count == 2))
}
