//! The formulas of docs/model-format.md, in numbers too wide to wrap. They share no code with core.

use smolfit_tests::splines::{Axis, Spline};

const LIMIT: i128 = (1 << 30) - 1;

/// The piece that holds `x`, or the nearest one.
fn piece(axis: &Axis, x: i32) -> usize {
    (0..axis.pieces()).rfind(|&piece| axis.knots[piece] <= x).unwrap_or(0)
}

/// Reduces the `controls` along the last of the `axes` first. `blend` takes one piece's controls.
fn reduce<T: Copy>(
    axes: &[Axis],
    controls: &[T],
    point: &[i32],
    blend: &impl Fn(&Axis, usize, i32, Vec<T>) -> T,
) -> T {
    let Some((axis, rest)) = axes.split_first() else { return controls[0] };
    let (piece, degree) = (piece(axis, point[0]), usize::from(axis.degree));
    let slabs = controls.chunks(controls.len() / axis.controls()).skip(piece * degree);
    let values = slabs.take(degree + 1).map(|slab| reduce(rest, slab, &point[1..], blend));
    blend(axis, piece, point[0], values.collect())
}

/// The very integer that a curve gives at `point`.
pub fn exact(spline: &Spline, point: &[i32]) -> i32 {
    let controls = Vec::from_iter(spline.controls.iter().map(|&control| i128::from(control)));
    let value = reduce(&spline.axes, &controls, point, &|axis, piece, x, mut values| {
        let [x, start, end] = [x, axis.knots[piece], axis.knots[piece + 1]].map(i128::from);
        let position = |distance: i128| (distance * i128::from(axis.gain(piece))) >> 16;
        if (start..end).contains(&x) {
            while values.len() > 1 {
                let step =
                    |pair: &[i128]| pair[0] + (((pair[1] - pair[0]) * position(x - start)) >> 16);
                values = values.windows(2).map(step).collect();
            }
            return values[0];
        }
        if x >= end {
            values.reverse();
        }
        let t = position((start - x).max(x - end)).min(1 << 28) * i128::from(axis.degree);
        (values[0] + (((values[0] - values[1]) * t) >> 16)).clamp(-LIMIT, LIMIT)
    });
    value.try_into().unwrap()
}

/// What a stage's curve gives, which stays level beyond its knots.
pub fn level(spline: &Spline, x: i32) -> i32 {
    let knots = &spline.axes[0].knots;
    exact(spline, &[x.clamp(knots[0], knots[knots.len() - 1])])
}

/// The sum of Bernstein polynomials that the integers stand for, between the knots.
pub fn ideal(spline: &Spline, point: &[i32]) -> f64 {
    let controls = Vec::from_iter(spline.controls.iter().map(|&control| f64::from(control)));
    reduce(&spline.axes, &controls, point, &|axis, piece, x, values| {
        let [x, start, end] = [x, axis.knots[piece], axis.knots[piece + 1]].map(f64::from);
        let (t, degree) = ((x - start) / (end - start), i32::from(axis.degree));
        let choices = |k| if k == 0 || k == degree { 1.0 } else { f64::from(degree) };
        let weight = |k| choices(k) * t.powi(k) * (1.0 - t).powi(degree - k);
        (0..).zip(values).map(|(k, value)| weight(k) * value).sum()
    })
}
