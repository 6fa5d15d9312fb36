//! `kaf equalize`.

use std::io::{BufRead, BufReader, Write};

use kaf_sim::rand::{RngExt, SeedableRng};
use kaf_sim::{Complex, Random};

use crate::support::{Csv, Folder, lines};

const SYMBOL_COUNT: usize = 1500;
const COMMAND: &str = "equalize rx.csv --training tx.csv --training-length 200 --constellation qpsk";

/// QPSK of amplitude 0.5, and its samples after a delay of 7, an echo, a distortion and a carrier offset.
fn generate_link() -> (Vec<[f64; 2]>, Vec<[f64; 2]>) {
    let mut random = Random::seed_from_u64(1);
    let symbols: Vec<[f64; 2]> =
        (0..SYMBOL_COUNT).map(|_| [(); 2].map(|()| if random.random() { 0.5 } else { -0.5 })).collect();
    let get_symbol =
        |index: Option<usize>| index.map_or(Complex::ZERO, |index| Complex::new(symbols[index][0], symbols[index][1]));
    let receive = |time: usize| {
        let x = get_symbol(time.checked_sub(7)) + Complex::new(0.3, 0.2) * get_symbol(time.checked_sub(8));
        let sample = 4.0 * x * (1.0 - 0.2 * x.norm_sqr()) * Complex::cis(0.01 * time as f64);
        [sample.re, sample.im].map(|part| part + random.random_range(-0.2..0.2))
    };
    let received = (0..SYMBOL_COUNT + 7).map(receive).collect();
    (symbols, received)
}

fn create_directory() -> Folder {
    let (symbols, received) = generate_link();
    Folder::with(&[("tx.csv", &lines(&symbols)), ("rx.csv", &lines(&received))])
}

#[test]
fn row_k_is_symbol_k_in_the_training_units() {
    let directory = create_directory();
    let columns = ["decision_re", "decision_im", "soft_re", "soft_im"];
    for (method, column_count) in [("trellis", 2), ("feedback", 4)] {
        let report = directory.json(&format!("{COMMAND} --method {method} --decisions out.csv --plot out.svg"));
        let table = Csv::new(&directory.read("out.csv"));
        assert_eq!(table.header, columns[..column_count]);
        assert_eq!(table.values("decision")[..2 * SYMBOL_COUNT], *generate_link().0.as_flattened());
        assert_eq!(
            (&report["method"], &report["delay"], &report["scored_symbols"]),
            (&method.into(), &7.into(), &1300.into())
        );
        assert_eq!((&report["ser"], &report["ber"]), (&0.0.into(), &0.0.into()));
        assert!(report["evm"].as_f64().unwrap() < report["linear"]["evm"].as_f64().unwrap());
        assert!(directory.read("out.svg").contains(&format!("Equalized: {method}")));
    }
}

#[test]
fn symbols_beyond_the_training_length_are_only_scored() {
    let (directory, (mut symbols, _)) = (create_directory(), generate_link());
    let expected = directory.run(&format!("{COMMAND} --decisions -"));
    symbols[200..].iter_mut().for_each(|symbol| symbol[0] = -symbol[0]);
    directory.write("tx.csv", &lines(&symbols));
    let report = directory.json(&format!("{COMMAND} --decisions out.csv"));
    assert_eq!(directory.read("out.csv"), expected);
    assert_eq!((&report["ser"], &report["ber"]), (&1.0.into(), &0.5.into()));
}

#[test]
fn constellation_file_sets_the_domain() {
    let symbols: Vec<[f64; 1]> = generate_link().0.iter().map(|[a, b]| [a + b + 1.0]).collect();
    let received: Vec<[f64; 1]> = symbols.iter().map(|[symbol]| [symbol.sqrt()]).collect();
    let directory =
        Folder::with(&[("tx.csv", &lines(&symbols)), ("rx.csv", &lines(&received)), ("points.csv", "0\n1\n2\n")]);
    let report = directory.json(&COMMAND.replace("qpsk", "points.csv"));
    assert_eq!((&report["domain"], &report["ser"]), (&"real".into(), &0.0.into()));
    assert!(report["ber"].is_null());
}

#[test]
fn run_split_by_save_and_load_gives_the_same_decisions() {
    let (directory, (_, received)) = (create_directory(), generate_link());
    // The first split is within the search range, and the second is after it.
    for (method, split) in [("auto", 500), ("trellis", 1300), ("feedback", 1300)] {
        let command = format!("{COMMAND} --method {method} --decisions -");
        let expected = Csv::new(&directory.run(&command)).rows;
        directory.write("first.csv", &lines(&received[..split]));
        directory.write("second.csv", &lines(&received[split..]));
        let first = Csv::new(&directory.run(&(command.replace("rx.csv", "first.csv") + " --save model.json"))).rows;
        for resumed in [command.replace("rx.csv", "second.csv"), "equalize second.csv --decisions -".into()] {
            let second = Csv::new(&directory.run(&(resumed + " --load model.json"))).rows;
            assert_eq!([first.clone(), second].concat(), expected, "{method}");
        }
    }
    directory.refuses("equalize second.csv --load model.json --method trellis", "saved with feedback");
    directory.refuses("equalize second.csv --load model.json --constellation qam16", "--constellation differs");
    directory.refuses("equalize second.csv --load tx.csv", "cannot load the equalizer");
}

#[test]
fn stream_is_decided_before_it_ends() {
    let directory = create_directory();
    let command = format!("{COMMAND} --method trellis --decisions -");
    let expected = directory.run(&command);
    let mut child = directory.command(&command.replace("rx.csv", "-")).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    input.write_all(directory.read("rx.csv").as_bytes()).unwrap();
    let mut rows = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut found: Vec<String> = rows.by_ref().take(SYMBOL_COUNT - 40).collect();
    drop(input);
    found.extend(rows);
    assert!(child.wait().unwrap().success());
    assert_eq!(found, expected.lines().collect::<Vec<_>>());
}

#[test]
fn lost_lock_is_an_error_after_the_decisions_are_written() {
    let (directory, (symbols, mut received)) = (create_directory(), generate_link());
    received[1007..].fill([0.0; 2]);
    directory.write("rx.csv", &lines(&received));
    directory.refuses(&format!("{COMMAND} --decisions out.csv"), "lost lock near symbol 1000");
    assert_eq!(Csv::new(&directory.read("out.csv")).values("decision")[..1980], *symbols[..990].as_flattened());
}

#[test]
fn bad_input_is_named() {
    let (directory, (mut symbols, _)) = (create_directory(), generate_link());
    directory.refuses(&COMMAND.replace("200", "10"), "the preamble is too short: it has 10 symbols");
    directory.refuses(&COMMAND.replace("200", "2000"), "--training-length is 2000, but tx.csv has 1500 symbols");
    directory.refuses(&COMMAND.replace("qpsk", "pam4"), "tx.csv is complex, but the constellation is real");
    directory.refuses(&COMMAND.replace("qpsk", "qam32"), "neither a file nor one of bpsk");
    directory.refuses(&format!("{COMMAND} --max-delay 3"), "cannot find the preamble");
    directory.refuses(&format!("{COMMAND} --max-states 5000"), "`max-states` is 5000");
    directory.refuses(&format!("{COMMAND} --set widht=1"), "`widht` is not a parameter");
    directory.refuses(&format!("{COMMAND} --decisions rx.csv"), "rx.csv");
    for index in [900, 17] {
        symbols[index] = [0.5, 0.1];
        directory.write("tx.csv", &lines(&symbols));
        directory.refuses(
            COMMAND,
            &format!("symbol {index} (counted from 0) is 0.5+0.1i, which is not on the constellation"),
        );
    }
    assert_eq!(directory.names(), ["rx.csv", "tx.csv"]);
}

#[test]
fn simulate_runs_a_receiver_experiment() {
    let directory = Folder::with(&[("study.json", include_str!("../../../kaf-sim/benchmarks/receivers-paper.json"))]);
    let outcome = directory.json("simulate study.json --runs 1 --plot study.svg");
    assert_eq!(outcome["experiment"]["runs"], 1);
    let known_channel = outcome["curves"].as_array().unwrap().last().unwrap();
    assert!((known_channel["points"][0]["error_rate"].as_f64().unwrap() - 0.026).abs() < 0.015);
    assert!(directory.read("study.svg").contains("Known channel"));
}
