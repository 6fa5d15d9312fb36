use std::io::{Cursor, Write};
use std::path::Path;

use anyhow::Result;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use npyz::{Order, WriterBuilder};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Generator;

use crate::table::{Format, Next, Selector, Table};

const SCIPY_MAT: &[u8] = include_bytes!("../../../tests/fixtures/scipy.mat");
const SCIPY_V4_MAT: &[u8] = include_bytes!("../../../tests/fixtures/scipy-v4.mat");
const NUMPY_NPZ: &[u8] = include_bytes!("../../../tests/fixtures/numpy.npz");
const SCIPY_WAV: &[u8] = include_bytes!("../../../tests/fixtures/scipy.wav");

/// The numbers in `columns`, or in all numeric columns, row by row.
fn read_numbers(bytes: &[u8], extension: &str, columns: &[&str]) -> Result<Vec<f64>> {
    let path = Path::new("input").with_extension(extension);
    let mut table = Table::open(bytes.to_vec().into(), &path, &Format::default(), &[])?;
    let mut selected = if columns.is_empty() { table.schema.list_numeric_columns(true) } else { Vec::new() };
    for column in columns {
        selected.extend(table.schema.find_columns(&column.parse::<Selector>().unwrap())?);
    }
    table.select_columns(&selected)?;
    let mut numbers = Vec::new();
    while table.advance(true)? == Next::Ready {
        table.read_row(&mut numbers).map_err(anyhow::Error::msg)?;
    }
    Ok(numbers)
}

#[track_caller]
fn assert_fails(bytes: &[u8], extension: &str, columns: &[&str], expected: &str) {
    let message = format!("{:#}", read_numbers(bytes, extension, columns).unwrap_err());
    assert!(message.contains(expected), "{message}");
}

/// Random 16-bit integers in row-major order, with more rows than columns.
struct Matrix {
    row_count: usize,
    column_count: usize,
    values: Vec<i16>,
}

impl Matrix {
    fn generate(seed: u64) -> Self {
        let mut generator = Generator::seed_from_u64(seed);
        let (row_count, column_count) = (generator.random_range(5..40), generator.random_range(1..5));
        Self { row_count, column_count, values: (0..row_count * column_count).map(|_| generator.random()).collect() }
    }

    fn scale(&self, factor: f64) -> Vec<f64> {
        self.values.iter().map(|&value| f64::from(value) * factor).collect()
    }

    fn to_column_major(&self) -> Vec<i16> {
        (0..self.column_count)
            .flat_map(|start| self.values[start..].iter().step_by(self.column_count))
            .copied()
            .collect()
    }
}

fn write_npy<T: npyz::Serialize>(
    dtype: &str,
    shape: [usize; 2],
    order: Order,
    values: impl IntoIterator<Item = T>,
) -> Vec<u8> {
    let mut bytes = Vec::new();
    let options = npyz::WriteOptions::new().dtype(npyz::DType::Plain(dtype.parse().unwrap()));
    let mut writer = options.shape(&shape.map(|side| side as u64)).order(order).writer(&mut bytes).begin_nd().unwrap();
    writer.extend(values).unwrap();
    writer.finish().unwrap();
    bytes
}

fn write_npz(npy: &[u8]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("x.npy", zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(npy).unwrap();
    archive.finish().unwrap().into_inner()
}

fn write_wav(matrix: &Matrix, bits_per_sample: u16) -> Vec<u8> {
    let channels = matrix.column_count as u16;
    let spec = hound::WavSpec { channels, sample_rate: 8000, bits_per_sample, sample_format: hound::SampleFormat::Int };
    let mut bytes = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut bytes, spec).unwrap();
    for &value in &matrix.values {
        writer.write_sample(i32::from(value) << 16 >> (32 - bits_per_sample)).unwrap();
    }
    writer.finalize().unwrap();
    bytes.into_inner()
}

fn compress(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A MAT-file with the `double` matrix `x`, stored as `int16`.
fn write_mat(matrix: &Matrix, is_big_endian: bool, is_compressed: bool) -> Vec<u8> {
    let encode_words = |words: [usize; 2]| {
        words.map(|word| if is_big_endian { (word as u32).to_be_bytes() } else { (word as u32).to_le_bytes() }).concat()
    };
    let encode_element = |data_type: usize, data: &[u8]| {
        let padding = if data_type == 15 { 0 } else { data.len().next_multiple_of(8) - data.len() };
        [&encode_words([data_type, data.len()]), data, &vec![0; padding]].concat()
    };
    let encode_value = if is_big_endian { i16::to_be_bytes } else { i16::to_le_bytes };
    let contents = [
        encode_element(6, &encode_words([6, 0])),
        encode_element(5, &encode_words([matrix.row_count, matrix.column_count])),
        encode_element(1, b"x"),
        encode_element(3, &matrix.to_column_major().into_iter().flat_map(encode_value).collect::<Vec<_>>()),
    ];
    let variable = encode_element(14, &contents.concat());
    let variable = if is_compressed { encode_element(15, &compress(&variable)) } else { variable };
    [&[b' '; 124][..], if is_big_endian { b"\x01\x00MI" } else { b"\x00\x01IM" }, &variable].concat()
}

#[test]
fn numpy_arrays_round_trip_in_every_orientation() {
    for matrix in (0..20).map(Matrix::generate) {
        let (tall, wide) = ([matrix.row_count, matrix.column_count], [matrix.column_count, matrix.row_count]);
        let (row_major, column_major) = (|| matrix.values.iter().copied(), || matrix.to_column_major().into_iter());
        for npy in [
            write_npy("<f8", tall, Order::C, row_major().map(f64::from)),
            write_npy(">f4", tall, Order::Fortran, column_major().map(f32::from)),
            write_npy(">i2", wide, Order::C, column_major()),
            write_npy("<i8", wide, Order::Fortran, row_major().map(i64::from)),
        ] {
            assert_eq!(read_numbers(&npy, "npy", &[]).unwrap(), matrix.scale(1.0));
            assert_eq!(read_numbers(&write_npz(&npy), "npz", &["x"]).unwrap(), matrix.scale(1.0));
        }
    }
}

#[test]
fn mat_files_round_trip() {
    for seed in 0..20 {
        let matrix = Matrix::generate(seed);
        let file = write_mat(&matrix, seed & 1 == 0, seed & 2 == 0);
        assert_eq!(read_numbers(&file, "mat", &["x"]).unwrap(), matrix.scale(1.0));
    }
}

#[test]
fn wav_integers_round_trip_at_unit_scale() {
    for mut matrix in (0..20).map(Matrix::generate) {
        for bits in [32, 24, 16, 8] {
            matrix.values.iter_mut().filter(|_| bits == 8).for_each(|value| *value &= !0xff);
            assert_eq!(read_numbers(&write_wav(&matrix, bits), "wav", &[]).unwrap(), matrix.scale(1.0 / 32768.0));
        }
    }
}

#[test]
fn rf64_takes_its_data_size_from_the_ds64_chunk() {
    let (header, data) = SCIPY_WAV.split_at(SCIPY_WAV.len() - 80);
    let sizes = [0, data.len() as u64].map(u64::to_le_bytes).concat();
    let chunks = &header[12..header.len() - 4];
    let file =
        [b"RF64\xff\xff\xff\xffWAVEds64\x10\0\0\0", &sizes[..], chunks, &[0xff; 4], data, b"LIST\0\0\0\0"].concat();
    assert_eq!(read_numbers(&file, "wav", &[]).unwrap(), read_numbers(SCIPY_WAV, "wav", &[]).unwrap());
}

#[test]
fn raw_samples_round_trip_at_unit_scale() {
    type Encoder = fn(i8) -> Vec<u8>;
    let encoders: [(&str, Encoder); 6] = [
        ("cf32", |value| (f32::from(value) / 128.0).to_le_bytes().into()),
        ("rf64_be", |value| (f64::from(value) / 128.0).to_be_bytes().into()),
        ("ci16_le", |value| (i16::from(value) << 8).to_le_bytes().into()),
        ("ri32_be", |value| (i32::from(value) << 24).to_be_bytes().into()),
        ("cs8", |value| value.to_le_bytes().into()),
        ("cu8", |value| vec![(i16::from(value) + 128) as u8]),
    ];
    let values: [i8; 32] = Generator::seed_from_u64(1).random();
    for (name, encode) in encoders {
        let numbers = read_numbers(&values.map(encode).concat(), name, &[]).unwrap();
        assert_eq!(numbers, values.map(|value| f64::from(value) / 128.0), "{name}");
    }
    assert_fails(&[0; 12], "cf32", &[], "not a multiple of the 8 bytes");
}

#[test]
fn files_from_numpy_and_scipy_are_read() {
    let x = [0.5, -0.25, 0.125, 0.75, -0.5];
    let matrix = x.map(|value| [value, 2.0 * value]).concat();
    let z: Vec<f64> = x.iter().zip(x.iter().rev()).flat_map(|(&real, &imaginary)| [real, imaginary]).collect();
    for (file, extension) in [(SCIPY_MAT, "mat"), (NUMPY_NPZ, "npz")] {
        let read = |name| read_numbers(file, extension, &[name]).unwrap();
        assert_eq!([read("x"), read("s.x"), read("m_1")], [x; 3]);
        assert_eq!([read("z"), read("m")], [z.clone(), matrix.clone()]);
        assert_eq!(read("n"), x.map(|value| 8.0 * value));
        assert_fails(file, extension, &["rate"], "\"rate\" is a scalar");
    }
    assert_eq!(read_numbers(NUMPY_NPZ, "npz", &["half"]).unwrap(), x);
    assert_eq!(read_numbers(SCIPY_WAV, "wav", &[]).unwrap(), matrix);
    assert_fails(SCIPY_MAT, "mat", &["s.cells"], "a cell array");
}

#[test]
fn unsupported_mat_versions_name_the_remedy() {
    assert_fails(SCIPY_V4_MAT, "mat", &[], "save -v7");
    assert_fails(&[&[b' '; 124][..], b"\x00\x02IM"].concat(), "mat", &[], "version 7.3");
    assert_eq!(read_numbers(b" 1.5\n 2.5\n", "mat", &[]).unwrap(), [1.5, 2.5]);
}

#[test]
fn declared_sizes_are_checked_before_allocation() {
    for shape in ["1000000000000,", "4294967296, 4294967296"] {
        let header = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({shape})}}\n");
        let npy = [&b"\x93NUMPY\x01\x00"[..], &(header.len() as u16).to_le_bytes(), header.as_bytes()].concat();
        assert_fails(&npy, "npy", &[], "the header declares the shape");
    }
    assert_fails(b"\x93NUMPY\x02\x00\xff\xff\xff\x7f{", "npy", &[], "the limit is");
    assert_fails(&SCIPY_WAV[..SCIPY_WAV.len() - 16], "wav", &[], "declares 80 bytes of data");

    let mut npz = write_npz(b"");
    let directory = npz.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    npz[directory + 24..][..4].copy_from_slice(&(1u32 << 31).to_le_bytes());
    assert_fails(&npz, "npz", &[], "the limit is 1 GiB");

    let compressed = compress(&[14u32, 1 << 29].map(u32::to_le_bytes).concat());
    let variable = [[15, compressed.len() as u32].map(u32::to_le_bytes).concat(), compressed].concat();
    assert_fails(&[&SCIPY_MAT[..128], &variable.repeat(3)].concat(), "mat", &[], "the limit is 1 GiB");
}

#[test]
fn truncated_files_are_refused_and_mutated_files_do_not_panic() {
    let matrix = Matrix::generate(3);
    let npy = write_npy("<i2", [matrix.row_count, matrix.column_count], Order::C, matrix.values.clone());
    let single_variable_files = [
        ("npz", write_npz(&npy)),
        ("npy", npy),
        ("mat", write_mat(&matrix, false, true)),
        ("mat", write_mat(&matrix, true, false)),
        ("wav", write_wav(&matrix, 24)),
    ];
    for (extension, file) in &single_variable_files {
        // The last 7 bytes of a MAT-file may be padding.
        for length in 0..file.len() - 7 {
            assert!(read_numbers(&file[..length], extension, &[]).is_err(), "{extension}, {length} bytes");
        }
    }
    let text = "# µ\nday;\"a, b\";z\r\n01.02.2024;1,5;(1+2j)\n;;\n02.02.2024;\"2\n\";3 - 4i\n".as_bytes();
    let other_files = [("mat", SCIPY_MAT), ("npz", NUMPY_NPZ), ("csv", text), ("txt", b"a b\n1 2 # c\n3\t4\n")];
    let mut generator = Generator::seed_from_u64(4);
    for (extension, file) in
        single_variable_files.into_iter().chain(other_files.map(|(name, file)| (name, file.to_vec())))
    {
        let mut error_count = 0;
        for _ in 0..500 {
            let mut mutated = file.clone();
            for _ in 0..generator.random_range(1..4) {
                let replacements = [0, 0xff, generator.random(), file[generator.random_range(0..file.len())]];
                mutated[generator.random_range(0..file.len())] = replacements[generator.random_range(0..4)];
            }
            error_count += usize::from(read_numbers(&mutated, extension, &[]).is_err());
        }
        assert!(error_count > 0, "no mutation of the {extension} file was detected");
    }
}
