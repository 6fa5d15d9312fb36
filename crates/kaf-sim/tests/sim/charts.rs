//! Charts of awkward data and text.

use kaf_sim::chart::{Chart, Panel, Series};
use serde_json::json;

use crate::study;

fn svg(panel: Panel) -> String {
    Chart::new("").panel(panel).to_svg().unwrap()
}

fn line(points: impl IntoIterator<Item = (f64, f64)>) -> Panel {
    Panel::new("x", "y").series(Series::new("line", points))
}

/// The vertices of each stroke in the first colour, but for the legend's.
fn strokes(svg: &str) -> Vec<Vec<(i32, i32)>> {
    let vertex = |text: &str| text.split_once(',').map(|(x, y)| (x.parse().unwrap(), y.parse().unwrap()));
    let vertices = |tag: &str| tag.split("points=\"").nth(1).unwrap().split(' ').filter_map(vertex).collect();
    let mut strokes: Vec<_> = svg.lines().filter(|tag| tag.contains("stroke=\"#0072B2\"")).map(vertices).collect();
    strokes.pop();
    strokes
}

#[test]
fn text_stays_text() {
    let text = "</text><b>&\u{0}\u{ffff}";
    let panel = Panel::new(text, text).title(text).series(Series::new(text, [(0.0, 1.0), (1.0, 2.0)]));
    let svg = Chart::new(text).panel(panel).to_svg().unwrap();
    assert_eq!(svg.matches("&lt;/text&gt;&lt;b&gt;&amp;  \n").count(), 5);
    assert!(!svg.contains("<b>"));
}

#[test]
fn a_missing_point_leaves_a_gap_and_a_line_is_cut_at_the_frame() {
    let points = |middle| [0.0, 1.0, middle, 1.0, 0.0].into_iter().zip(0..).map(|(y, x)| (f64::from(x), y));
    assert_eq!(strokes(&svg(line(points(2.0)))).len(), 1);
    assert_eq!(strokes(&svg(line(points(f64::NAN)))).len(), 2);
    let cut = strokes(&svg(line(points(1e6)).y_range(0.0, 2.0)));
    assert_eq!(cut.len(), 2);
    // So steep a line leaves the frame straight above its last point inside.
    assert_eq!(cut[0][1].0, cut[0][2].0);
    assert!(cut[0][2].1 > 0);
}

#[test]
fn a_long_signal_is_thinned_but_keeps_its_spike() {
    let signal = (0..300_000).map(|t| (f64::from(t), if t == 123_457 { 50.0 } else { f64::from(t).sin() }));
    let svg = svg(line(signal));
    assert!(svg.len() < 60_000);
    assert_eq!(strokes(&svg)[0].iter().filter(|vertex| vertex.1 < 200).count(), 1);
}

#[test]
fn degenerate_data_still_draws() {
    for values in [
        &[][..],
        &[0.0],
        &[1e9, 1e9],
        &[1.0, 1.0 + 1e-15],
        &[f64::MIN, f64::MAX],
        &[5e-324, 1e-300],
        &[1e-300, 1e300],
        &[f64::NAN],
    ] {
        let panel = line(values.iter().map(|&value| (value, value)));
        let logarithmic = panel.clone().log_x().log_y();
        let svg = Chart::new("long ".repeat(500)).panel(panel).panel(logarithmic).to_svg().unwrap();
        assert!(svg.contains("…") && !svg.contains("NaN") && !svg.contains("inf"), "{values:?}");
    }
    assert!(Chart::new("no panel").to_svg().is_err());
}

#[test]
fn an_outcome_draws_in_both_formats_and_owns_up_to_divergence() {
    let filters = json!([{"label": "A", "filter": "rls"}, {"label": "B", "filter": "lms", "step": 5}]);
    let chart = study(&[("/filters", filters)]).run().unwrap().chart();
    assert!(chart.to_svg().unwrap().contains("B (4 runs diverged)"));
    let file = chart.to_png().unwrap();
    let mut reader = png::Decoder::new(std::io::Cursor::new(file.as_slice())).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    assert!(pixels.chunks(3).filter(|pixel| pixel == &[0x88, 0x22, 0x55]).count() > 2000);
}

#[test]
fn a_curve_against_itself_is_level_and_against_another_is_not() {
    let filters = json!([{"filter": "krls", "width": 1}, {"filter": "krls", "width": 0.1}]);
    let outcome = study(&[("/filters", filters)]).run().unwrap();
    let is_level = |reference| {
        let line = &strokes(&svg(outcome.panel_against(reference, |_| true)))[0];
        line.iter().all(|vertex| vertex.1 == line[0].1)
    };
    assert!(is_level(&outcome.curves[0]) && !is_level(&outcome.curves[1]));
}
