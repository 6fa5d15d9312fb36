use std::path::Path;

use super::*;
use crate::table::Table;

/// The rows of `columns` in `text`.
fn read_with_format(text: impl AsRef<[u8]>, columns: &str, format: &Format) -> Result<Vec<Vec<f64>>> {
    let requested: Vec<Selector> = columns.split(',').map(|column| column.parse().unwrap()).collect();
    let mut table = Table::open(text.as_ref().to_vec().into(), Path::new("input"), format, &requested)?;
    let found: Result<Vec<_>> = requested.iter().map(|selector| table.schema.find_columns(selector)).collect();
    table.select_columns(&found?.concat())?;
    let mut rows = Vec::new();
    while table.advance(true)? == Next::Ready {
        let mut row = Vec::new();
        table.read_row(&mut row).map_err(anyhow::Error::msg)?;
        rows.push(row);
    }
    Ok(rows)
}

fn read_rows(text: impl AsRef<[u8]>, columns: &str) -> Result<Vec<Vec<f64>>> {
    read_with_format(text, columns, &Format::default())
}

const TABLE: [[f64; 2]; 3] = [[1.5, -2.0], [0.25, 4.0], [1234.5, 6.0]];

#[test]
fn every_dialect_yields_the_same_numbers() {
    for (text, columns) in [
        ("1.5,-2\n0.25,4\n1234.5,6", "1,2"),
        ("\u{feff}x,y\r\n1.5,-2\r\n\r\n0.25,4\r\n1234.5,6\r\n", "x,y"),
        ("x,y\r1.5,-2\r0.25,4\r1234.5,6\r", "x,y"),
        ("y;x\n-2;1,5\n4;0,25\n6;1.234,5\n;\n", "x,y"),
        ("1,5\t-2\n0,25\t4\n1234,5\t6\n", "1,2"),
        ("1,5 -2,0\n0,25 4,0\n1234,5 6,0\n", "1,2"),
        ("x y\n1,5 -2\n0,25 4\n1234,5 6\n", "x,y"),
        ("   1.5e+00  -2.0e+00\n   2.5e-01   4.0e+00\n   1.2345e+03   6.0e+00\n", "1,2"),
        ("   1.5e+00\t  -2.0e+00\t\n   2.5e-01\t   4.0e+00\t\n   1.2345e+03\t   6\t\n", "1,2"),
        ("1.5D0 -2.0D0\n2.5D-1 4.0D0\n1.2345D3 6.0D0\n", "1,2"),
        ("# my run\n# x y\n1.5 -2\n# pause\n0.25 4 # odd\n1234.5 6\n", "x,y"),
        ("# x, y\n1.5 -2\n0.25 4\n1234.5 6\n", "x,y"),
        ("% by MATLAB 9\n1.5, -2\n0.25, 4\n1234.5, 6\n", "1,2"),
        ("1.5,\t-2\n0.25,\t4\n1234.5,\t6\n", "1,2"),
        ("Run 3\n\nRate,1000\nX (V),Y (A)\nV,nA\n1.5,-2\n0.25,4\n1234.5,6\n", "x,y"),
        ("sep=;\nx;y\n1.5;−2\n0.25;4\n1234.5;6\n", "x,y"),
        ("x,y\ns,-\n1.5,-2\n0.25,4\n\"1,234.5\",6\n", "x,y"),
        ("\"x\", \"y\"\n\"1.5\", \"-2\"\n\"0.25\", \"4\"\n\"1234.5\", \"6\"\n", "x,y"),
        ("note,x,y\n\"a, \"\"b\"\"\",1.5,-2\n\"two\nlines\",0.25,4\n5\" disk,1234.5,6\n", "x,y"),
        ("day,x,y,\n31 Jan 2024,1.5,-2,\n1 Feb 2024,0.25,4,\n2 Feb 2024,1234.5,6,\n", "x,y"),
        ("x,y,note\n1.5,-2\n0.25,4,bumped\n1234.5,6\n", "x,y"),
        ("day,x,y,note\n2024-01-01,1.5,-2\n2024-01-02,0.25,4,a\n2024-01-03,1234.5,6,b\n", "x,y"),
        ("X (s)  Y [mV]\n1.5 -2\n0.25 4\n1234.5 6\n", "x,y"),
        ("Channels: 2\n1.5 -2\n0.25 4\n1234.5 6\n", "1,2"),
        ("x y note\n1.5 -2 ok\n0.25 4 not ok\n1234.5 6 ok\n", "x,y"),
        ("x y note\n1.5 -2\n0.25 4 ok\n1234.5 6 ok\n", "x,y"),
        ("x,y,note\n1.5,-2,ok\n0.25,4,cold, wet\n1234.5,6,ok\n", "x,y"),
        ("Title,\n,\n1.5,-2\n0.25,4\n1234.5,6\n", "1,2"),
        ("2024-01-05,\nx,y\n1.5,-2\n0.25,4\n1234.5,6\n", "1,2"),
        ("1.5 -2 \"5\n0.25 4 ok\n1234.5 6 \"7\n", "1,2"),
        ("x|y\n1.5|-2\n0.25|4\n1234.5|6\n", "x,y"),
        ("\"x\" \"y\"\n\"a\" 1.5 -2\n\"b\" 0.25 4\n\"c\" 1234.5 6\n", "x,y"),
        ("x\ty\n1\t1.5\t-2\n2\t0.25\t4\n3\t1234.5\t6\n", "x,y"),
        ("1.5d0 -2d+0\n2.5d-1 4.0d0\n1.2345d3 6.0d0\n", "1,2"),
        ("x,y,note\n1.5,-2,size;\"5\n0.25,4,ok\n1234.5,6,size;\"7\n", "x,y"),
        ("1.5,-2,?,red\n0.25,4,?,red\n1234.5,6,3,red\n", "1,2"),
        ("x-axis,1,2\nsecond,Volt,Volt\n1,1.5,-2\n2,0.25,4\n3,1234.5,6\n", "name:1,col:3"),
        ("# name: x\n# type: matrix\n# rows: 3\n# columns: 2\n 1.5 -2\n 0.25 4\n 1234.5 6\n\n\n", "1,2"),
        ("1.5-2i\n0.25+4i\n1234.5+6i\n", "1"),
        ("1.5 - 2i\n0.25 + 4i\n1234.5 + 6i\n", "1"),
        (" (1.5e+00-2.0e+00j)\n (2.5e-01+4.0e+00j)\n (1.2345e+03+6.0e+00j)\n", "1"),
        (",z\n0,(1.5+-2j)\n1,(0.25+4j)\n2,(1234.5+6j)\n", "z"),
        (" (1.5,-2) (0,0)\n (0.25,4) (1,1)\n (1234.5,6) (2,2)\n", "1"),
        ("1.5-2i,0.25+4i,1234.5+6i\n", "1"),
        (",0,1\n0,1.5,-2\n1,0.25,4\n2,1234.5,6\n", "2,3"),
        ("Rate,10,20\nsite,x,y\na,1.5,-2\nb,0.25,4\nc,1234.5,6\n", "x,y"),
        (
            "\"TOA5\",\"6843\",\"CR3000\"\n\"TIME\",\"Ux\",\"Uy\"\n\"TS\",\"m/s\",\"m/s\"\n\"\",\"Smp\",\"Smp\"\n\
             \"2012-06-07 12:45:00\",1.5,-2\n\"2012-06-07 12:45:01\",0.25,4\n\"2012-06-07 12:45:02\",1234.5,6\n",
            "Ux,Uy",
        ),
    ] {
        let rows = read_rows(text, columns).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(rows, TABLE, "{text:?}");
    }
}

#[test]
fn a_single_comma_is_resolved_by_context() {
    for (text, columns, first) in [
        ("level\n12,5\n13,25\n", "1", 12.5),
        ("12,5\n13,05\n", "1", 12.5),
        ("Voltage, V\n12,5\n-0,5\n", "1", 12.5),
        ("hour,count\n12,5\n13,05\n", "1", 12.0),
        ("12,5\n13,-25\n", "1", 12.0),
        ("12,5\n13,25\n", "2", 5.0),
        ("1,234;7\n2,345;8\n", "1", 1.234),
    ] {
        assert_eq!(read_rows(text, columns).unwrap()[0], [first], "{text:?}");
    }
}

#[test]
fn errors_and_ambiguities_are_reported() {
    for (text, columns, message) in [
        ("x,y\n1,2.5\n3,oops\n5,6.5\n", "y", "line 3, column 2 (\"y\"): \"oops\" is not a number"),
        ("x,y\n1,oops\n3,4.5\n5,6.5\n", "x,y", "line 2"),
        ("x,y\n1,\n3,4.5\n5,6.5\n", "y", "line 2, column 2 (\"y\"): the value is missing"),
        ("site,y\na,\nb,4.5\nc,6.5\n", "y", "line 2, column 2 (\"y\"): the value is missing"),
        ("site,y\na,1.5\nb,oops\nc,4.5\nd,6.5\n", "2", "line 3"),
        ("NaN\n1\n2\n", "1", "line 1, column 1: \"NaN\" is not a finite number"),
        ("x\n1.2.3\n1\n2\n", "x", "line 2"),
        ("x\n\"\"\n1\n2\n", "x", "line 2"),
        ("x\nabout 3\n1\n2\n", "x", "line 2"),
        ("１２\n1\n2\n", "1", "line 1"),
        ("1\n2e101\n2\n", "1", "beyond the limit"),
        ("day;x\nMon;10.844\nTue;8.127\n", "x", "may mark decimals or thousands"),
        ("a,1.5\nb,2.5\n1,3.5\n2,4.5\n3,5.5\n", "2", "--header-lines 2 for a header, or --header-lines 0"),
        ("\"x\",\"y\"\n1.5,2.5,7\n3.5,4.5,7\n", "x", "no column is named"),
        ("1.262;53\n211;7\n", "1", "the point in \"1.262\" may mark decimals or thousands"),
        ("1\n#N/A\n2\n", "1", "line 2"),
        ("1\n1e999\n2\n", "1", "line 2"),
        ("1 2 3\n4 6\n7 8 9\n1 2 3\n", "2", "line 2: expected 3 fields, found 2"),
        ("x,y\n1.5,2\n1,234.5,4\n5.5,6\n7.5,8\n", "y", "line 3: expected 2 fields, found 3"),
        ("day,x\nMon,1.5\nTue,2.5\nTotal,4\n", "x", "line 4: \"Total\" labels a summary"),
        ("x,y\n1.5,2\nx,y\n2.5,3\n3.5,4\n", "x", "line 3"),
        ("12,5\n13,25\n", "1", "line 1: \"12,5\" may be two integers"),
        ("1,234\t7\n987\t8\n", "1", "may mark decimals or thousands"),
        ("0,5;1\n1.234;2\n", "1", "line 2, column 1: \"1.234\" has a point"),
        ("rate,1000\n1.5,2\n2.5,3\n", "2", "line 1: \"rate, 1000\" may be a header or a row"),
        ("0,1,2\n0.5,0.1,0.2\n0.3,0.1,0.2\n", "2", "--header-lines 1"),
        ("x,y\n1.5,\"2\n2.5,3\n", "x", "line 2 opens a quotation mark"),
        ("x,x\n1.5,2\n", "x", "choose by number"),
        ("x,y\n1.5,2\n", "z", "the columns are 1 (\"x\"), 2 (\"y\")"),
        ("x,y\n1.5,2\n", "3", "there is no column 3"),
        ("a 1 2\nb c 3 4\nd 5 6\ne 7 8\n", "3", "line 2: expected 3 fields, found 4"),
        ("x\n1.5\n2.5\n3.5\n3 rows in all\n", "x", "line 5"),
        ("x,y\n1.5,2\n,\n,\n2.5,3\n", "x", "line 3: every value is missing"),
        ("x,y\n,\n1.5,2\n2.5,3\n", "x", "line 2: every value is missing"),
        ("1.5\t2\n\t\n2.5\t3\n", "1", "line 2: every value is missing"),
        ("x,y\n1.5,\"5\n2.5,a\n3.5,\"7\n4.5,b\n", "x", "line 2 opens a quotation mark"),
        ("x-axis,1,2\nsecond,Volt,Volt\n0.1,5,6\n0.2,7,8\n", "1", "write name:1 for that column, or col:1"),
        ("x-axis,1\nsecond,Volt\n0.1,5\n0.2,7\n", "1", "1 is ambiguous"),
        ("# name: x\n# type: matrix\n 1\n\n# name: y\n# type: scalar\n2\n", "1", "variables \"x\" and \"y\""),
        ("# name: x\n# type: int32 matrix\n# ndims: 2\n 2 1\n 5\n 6\n", "1", "save -v7"),
        ("1\n2\n\0\u{1}\u{2}\n", "1", "not a text file"),
        ("x,y\n", "x", "no rows of numbers"),
        ("", "1", "there are no rows"),
    ] {
        let error = read_rows(text, columns).expect_err(text).to_string();
        assert!(error.contains(message), "{text:?}: {error}");
    }
}

#[test]
fn rows_with_words_in_unused_columns_are_not_taken_for_titles() {
    let text = format!("x,a,b\n1.5,off,off\n2.5,off,off\n{}", "3.5,1,2\n".repeat(4));
    assert_eq!(read_rows(&text, "x").unwrap()[..3], [[1.5], [2.5], [3.5]]);
}

#[test]
fn titles_with_numbers_above_a_single_column_are_skipped() {
    for title in ["Laser\nFs = 1000", "Laser\nRate: 1000", "Laser\nSampled at 1000 Hz", "Run 12"] {
        assert_eq!(read_rows(format!("{title}\n1.5\n2.5\n"), "1").unwrap(), [[1.5], [2.5]], "{title:?}");
    }
}

#[test]
fn options_resolve_ambiguities() {
    let with_decimal = |mark| Format { decimal: Some(mark), ..Format::default() };
    let first = |text, columns, format| read_with_format(text, columns, &format).unwrap()[0][0];
    assert_eq!(first("12,5\n13,25\n", "1", with_decimal(Decimal::Comma)), 12.5);
    assert_eq!(first("12,5\n13,25\n", "1", with_decimal(Decimal::Point)), 12.0);
    for (lines, value) in [(0, 1000.0), (1, 2.0)] {
        let format = Format { header_lines: Some(lines), ..Format::default() };
        assert_eq!(first("rate,1000\n1.5,2\n2.5,3\n", "2", format), value);
    }
}

#[test]
fn lines_are_counted_past_the_first_ones() {
    let text = format!("x,note\r\n1.5,\"a\r\nb\"\r\n\r\n{}bad,c\r\n", "2.5,c\r\n".repeat(30_000));
    let error = read_rows(&text, "x").unwrap_err().to_string();
    assert!(error.starts_with("line 30005, column 1"), "{error}");
}

#[test]
fn a_column_of_integers_takes_its_first_decimal_mark() {
    for last in ["0;0,5", "0;0.5"] {
        assert_eq!(read_rows(&("0;0\n".repeat(2000) + last), "2").unwrap()[2000], [0.5]);
    }
}

#[test]
fn an_endless_line_is_refused() {
    let endless = Box::new(std::io::repeat(b'1'));
    let error = Table::open(Input { bytes: endless, byte_count: None }, Path::new("input"), &Format::default(), &[])
        .err()
        .unwrap();
    assert!(error.to_string().contains("longer than the limit"));
}

#[test]
fn booleans_and_a_series_in_one_row_are_numbers() {
    assert_eq!(read_rows("x,flag\n1,True\n2,FALSE\n", "flag").unwrap(), [[1.0], [0.0]]);
    assert_eq!(read_rows("true,guess\n1,2\n3,4\n", "1").unwrap(), [[1.0], [3.0]]);
    for text in ["1.5,2,3", "# series\n1.5 2 3\n\n", "1,5;2;3;\n"] {
        assert_eq!(read_rows(text, "1").unwrap(), [[1.5], [2.0], [3.0]], "{text:?}");
    }
    assert_eq!(read_rows("1.5,2,3\n", "1,3").unwrap(), [[1.5, 3.0]]);
}

#[test]
fn utf16_is_decoded_in_both_byte_orders() {
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<u8> = "\u{feff}µ\ty\r\n1.5\t2\r\n3\t4\r\n".encode_utf16().flat_map(to_bytes).collect();
        assert_eq!(read_rows(bytes, "µ").unwrap(), [[1.5], [3.0]]);
    }
}

#[test]
fn only_a_comment_directly_above_the_rows_is_a_header() {
    for (text, expected) in [
        ("# time volt\n1 2\n3 4\n", Some("time")),
        ("# time volt\n# ---------\n1 2\n3 4\n", Some("time")),
        ("# Bench test\n# recorded on a Monday\n1 2\n3 4\n", None),
        ("# Bench test\n\n\n1 2\n3 4\n", None),
        ("# columns: 2\n1 2\n3 4\n", None),
    ] {
        let (schema, _) = open(text.as_bytes().to_vec().into(), &Format::default(), &[]).unwrap();
        assert_eq!(schema.columns[0].name.as_deref(), expected, "{text:?}");
    }
}

#[test]
fn times_that_run_newest_first_are_refused() {
    let numbers = |start: u64| (0..10).map(|step| (start + step * step).to_string()).collect::<Vec<_>>().join("|");
    for (name, times) in [
        ("day", "2023-12-30|2023-12-31|2024-01-01|2024-01-02"),
        ("day", "31/01/2024|01/03/2024|30/04/2024|29/06/2024"),
        ("day", "12/30/23|12/31/23|01/01/24|01/02/24"),
        ("month", "Nov 2023|Dec 2023|Jan 2024|Feb 2024"),
        ("clock", "09:59:59.5|10:00:00.0|10:00:00.5"),
        ("stamp", &numbers(1_700_000_000_000)),
        ("Time (s)", &numbers(0)),
    ] {
        let rows: Vec<String> = times.split('|').map(|time| format!("{time},0.5\n")).collect();
        assert!(read_rows(format!("{name},x\n{}", rows.concat()), "x").is_ok(), "{times}");
        let reversed = format!("{name},x\n{}", rows.into_iter().rev().collect::<String>());
        assert!(read_rows(&reversed, "x").expect_err(times).to_string().contains("--reverse"));
        assert!(read_with_format(&reversed, "x", &Format { reverse: Some(false), ..Format::default() }).is_ok());
    }
    let decay: String = (0..20).map(|step| format!("{},0.5\n", 0.9f64.powi(step))).collect();
    assert!(read_rows(format!("level,x\n{decay}"), "level").is_ok());
}
