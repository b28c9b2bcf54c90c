//! The places between the points at which a law is worked out.

use crate::data::Data;
use crate::math::{Matrix, range};

/// Along one input there are about this many probes, and as many in one gap as in any other.
const ALONG_A_LINE: usize = 256;
const FEWEST_IN_A_GAP: usize = 8;

/// The probes for the `means` of some `rows`. Along one input they are in ascending order.
pub fn probes(means: &Data, rows: &Data) -> Matrix {
    if means.inputs.columns() == 1 {
        let mut points: Vec<f64> = means.inputs.column(0).collect();
        points.sort_by(f64::total_cmp);
        points.dedup();
        let count = ALONG_A_LINE.div_ceil(points.len() - 1).max(FEWEST_IN_A_GAP);
        let gaps = points.array_windows().flat_map(|&ends| steps(ends, count).take(count));
        return Matrix::new(
            1,
            gaps.chain(steps([points[0], points[points.len() - 1]], 1).skip(1)).collect(),
        );
    }
    let (reading, inputs) = (means.reading(0), means.inputs.columns());
    let counts = if inputs == 2 { [48, 10] } else { [24, 6] };
    let axis = |input: usize| {
        steps(range(rows.inputs.column(input)), counts[usize::from(input != reading)]).collect()
    };
    let axes: Vec<Vec<f64>> = (0..inputs).map(axis).collect();
    Matrix::from_fn(axes.iter().map(Vec::len).product(), inputs, |probe, input| {
        axes[input]
            [probe / axes[input + 1..].iter().map(Vec::len).product::<usize>() % axes[input].len()]
    })
}

/// The ends of `count` steps across a range, as a model will read them. The steps grow with the
/// value if the range is over a decade.
fn steps([low, high]: [f64; 2], count: usize) -> impl Iterator<Item = f64> {
    (0..=count).map(move |step| {
        let share = step as f64 / count as f64;
        let value = if low > 0.0 && high > 10.0 * low {
            low * (high / low).powf(share)
        } else {
            low + share * (high - low)
        };
        f64::from(value as f32)
    })
}
