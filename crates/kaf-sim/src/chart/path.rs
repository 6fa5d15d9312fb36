//! The geometry of a line: clipping, thinning and dashing, which plotters leaves to its user.

pub(super) type Point = (f64, f64);

fn between(a: Point, b: Point, t: f64) -> Point {
    (a.0 + t * (b.0 - a.0), a.1 + t * (b.1 - a.1))
}

/// The pieces of `line` that lie in the unit square. A missing point breaks the line.
pub(super) fn clipped(line: impl Iterator<Item = Option<Point>>) -> Vec<Vec<Point>> {
    let mut pieces: Vec<Vec<Point>> = Vec::new();
    let (mut previous, mut is_open) = (None, false);
    for point in line {
        let segment = point.map(|point| (previous.unwrap_or(point), point));
        previous = point;
        let Some((a, b, (enter, leave))) = segment.and_then(|(a, b)| Some((a, b, inside(a, b)?))) else {
            is_open = false;
            continue;
        };
        match pieces.last_mut() {
            Some(piece) if is_open => piece.push(between(a, b, leave)),
            _ => pieces.push(vec![between(a, b, enter), between(a, b, leave)]),
        }
        is_open = leave == 1.0;
    }
    pieces
}

/// The stretch of the segment from `a` to `b` that lies in the unit square (Liang and Barsky).
fn inside(a: Point, b: Point) -> Option<(f64, f64)> {
    let (mut enter, mut leave) = (0.0, 1.0);
    for (start, change) in [(a.0, b.0 - a.0), (a.1, b.1 - a.1)] {
        if change != 0.0 {
            let (t0, t1) = (-start / change, (1.0 - start) / change);
            enter = t0.min(t1).max(enter);
            leave = t0.max(t1).min(leave);
        } else if !(0.0..=1.0).contains(&start) {
            return None;
        }
    }
    (enter <= leave).then_some((enter, leave))
}

/// Keeps the highest and lowest point of each column of pixels, which looks the same.
pub(super) fn thinned(line: &[Point]) -> Vec<Point> {
    let extremes = |column: &[Point]| {
        let by_height = |a: &usize, b: &usize| column[*a].1.total_cmp(&column[*b].1);
        let lowest = (0..column.len()).min_by(by_height).unwrap_or(0);
        let highest = (0..column.len()).max_by(by_height).unwrap_or(0);
        [column[lowest.min(highest)], column[lowest.max(highest)]]
    };
    let columns = line.chunk_by(|a, b| a.0.round() == b.0.round());
    let mut thinned: Vec<Point> = columns.flat_map(extremes).collect();
    thinned.dedup();
    thinned
}

/// Cuts `line` into dashes. `pattern` holds the lengths that are drawn and skipped in turn.
pub(super) fn dashed(line: Vec<Point>, pattern: &[f64]) -> Vec<Vec<Point>> {
    let (Some(&start), Some(&(mut left))) = (line.first(), pattern.first()) else {
        return vec![line];
    };
    let mut stretches = Vec::new();
    let (mut stretch, mut from) = (vec![start], start);
    for &to in &line[1..] {
        let mut length = (to.0 - from.0).hypot(to.1 - from.1);
        while length > left {
            from = between(from, to, left / length);
            length -= left;
            stretch.push(from);
            stretches.push(std::mem::replace(&mut stretch, vec![from]));
            left = pattern[stretches.len() % pattern.len()];
        }
        left -= length;
        stretch.push(to);
        from = to;
    }
    stretches.push(stretch);
    stretches.into_iter().step_by(2).collect()
}
