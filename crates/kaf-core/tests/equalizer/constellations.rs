use kaf_core::Complex;
use kaf_core::equalizer::{CONSTELLATIONS, Constellation, EqualizerError, Method, Score};

use crate::support::{TestLink, configure};

type ComplexConstellation = Constellation<Complex<f64>>;

#[test]
fn nearest_neighbours_differ_in_one_bit() {
    for ((name, _), size) in CONSTELLATIONS.into_iter().zip([2, 4, 8, 4, 8, 16, 64]) {
        let constellation = ComplexConstellation::from_name(name).unwrap();
        let points = constellation.points();
        assert_eq!(points.len(), size);
        let pairs = (0..size).flat_map(|a| (0..a).map(move |b| (a ^ b, (points[a] - points[b]).norm())));
        let min_distance = pairs.clone().map(|pair| pair.1).fold(f64::INFINITY, f64::min);
        assert!(pairs.filter(|pair| pair.1 < 1.01 * min_distance).all(|pair| pair.0.count_ones() == 1), "{name}");
    }
}

#[test]
fn scale_and_rotation_come_from_the_symbols() {
    let rounded = Constellation::from_name("pam4").unwrap().scale_to(&[0.447, -1.342, 1.342]).unwrap();
    assert_eq!(rounded.slice(1.0), 1.342);
    assert!((rounded.slice(-0.5) + 0.447).abs() < 1e-3);

    let axes = [Complex::new(2.0, 0.0), Complex::new(0.0, -2.0)];
    let rotated = ComplexConstellation::from_name("qpsk").unwrap().scale_to(&axes).unwrap();
    assert!((rotated.slice(Complex::new(-1.0, 0.3)) + 2.0).norm() < 1e-12);
}

#[test]
fn ambiguous_scale_is_rejected() {
    let error = Constellation::from_name("pam4").unwrap().scale_to(&[0.5, -0.5]).unwrap_err();
    assert!(error.to_string().contains("scale is ambiguous"), "{error}");
}

#[test]
fn symbol_off_the_constellation_is_named() {
    for index in 0..6 {
        let mut symbols = [0.2, -0.6, 0.6, -0.2, 0.2, 0.6];
        symbols[index] = 0.43;
        let error = Constellation::from_name("pam4").unwrap().scale_to(&symbols).unwrap_err();
        assert!(matches!(error, EqualizerError::OffConstellation { index: found, .. } if found == index), "{error}");
    }
}

#[test]
fn invalid_points_are_rejected() {
    for points in [vec![1.0], vec![1.0, 2.0, 1.0], vec![1.0, f64::NAN], (0..257).map(f64::from).collect()] {
        assert!(matches!(Constellation::new(points), Err(EqualizerError::Constellation(_))));
    }
    assert!(Constellation::<f64>::from_name("qpsk").is_err());
}

#[test]
fn score_matches_theory_in_gaussian_noise() {
    let link = TestLink::from_name("pam4", &[1.0], 20_000, 1).add_noise(0.5, 0.0);
    let mut score = Score::new(&link.constellation);
    assert_eq!(score.compute_ser(), None);
    let decisions = link.build_equalizer(configure(Method::Linear), 500).equalize(&link.received).unwrap();
    for (decision, label) in decisions.iter().zip(link.constellation.find_labels(&link.symbols).unwrap()).skip(500) {
        score.add(decision, label);
    }
    // The SER is 1.5 Q(2), and with Gray labels an error is one of two bits.
    let ser = score.compute_ser().unwrap();
    assert!((ser / 0.0341 - 1.0).abs() < 0.12, "{ser}");
    assert!((score.compute_ber().unwrap() / ser - 0.5).abs() < 0.01);
    assert!((score.compute_evm().unwrap() - 0.5 / 5f64.sqrt()).abs() < 0.01);
}
