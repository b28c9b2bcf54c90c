//! From the readings of each set point to one point, and how well that is known.

use smolfit_core::scaling::Summary;

use super::Kind;
use crate::data::{Data, gaps};
use crate::math::{Matrix, correlation, percentile, range, summaries};

/// A row for each set point, or for each lone row.
pub(crate) struct Means {
    pub data: Data,
    /// The rows of each.
    pub members: Vec<Vec<usize>>,
    /// Those of them that it is the mean of, which are all but the few that had not settled.
    pub steady: Vec<Vec<usize>>,
}

impl Data {
    /// Whether the rows are set points that their means can stand for.
    pub fn has_tight_set_points(&self) -> bool {
        self.set_points.as_ref().is_some_and(|points| points.kind == Kind::All)
    }

    /// The rows that a fit should see, if those are not all of them.
    pub fn condensed(&self) -> Option<Self> {
        self.has_tight_set_points().then(|| self.means().data)
    }

    /// The mean of each set point. One whose other inputs move gives a mean for each stretch.
    pub fn means(&self) -> Means {
        const MOST_CELLS: usize = 96;
        let mut members = self.members();
        if self.set_points.as_ref().is_some_and(|points| points.kind == Kind::Targets) {
            let reading = self.reading(0);
            let sides = summaries(&self.inputs).enumerate().filter(|&(input, _)| input != reading);
            let sides: Vec<_> = sides.map(|(input, side)| (input, side.high - side.low)).collect();
            let halvings = (MOST_CELLS / members.len()).max(1).ilog2().min(2 + sides.len() as u32);
            for _ in 0..halvings {
                members = members.into_iter().flat_map(|rows| self.halves(rows, &sides)).collect();
            }
        }
        let is_tight = self.has_tight_set_points();
        let steady: Vec<_> = members
            .iter()
            .map(|rows| if is_tight { self.steady(rows) } else { rows.clone() })
            .collect();
        let mean = |matrix: &Matrix| {
            Matrix::from_fn(members.len(), matrix.columns(), |point, column| {
                Summary::of(steady[point].iter().map(|&row| matrix[(row, column)])).mean
            })
        };
        Means {
            data: Self::independent(mean(&self.inputs), mean(&self.targets), self.seed),
            members,
            steady,
        }
    }

    /// The rows that are a set point's reading gone wild: each is alone where set points have many
    /// rows, and is like one of those in every column but one.
    pub fn strays(&self) -> Vec<usize> {
        const MANY: usize = 4;
        const ALIKE: f64 = 0.005;
        if !self.has_tight_set_points() {
            return Vec::new();
        }
        let Means { data, members, .. } = self.means();
        let widths = [&data.inputs, &data.targets].map(|matrix| {
            summaries(matrix).map(|column| column.high - column.low).collect::<Vec<_>>()
        });
        let differences = |a: usize, b: usize| -> usize {
            let count = |(matrix, widths): (&Matrix, &Vec<f64>)| {
                let pairs = matrix.row(a).iter().zip(matrix.row(b)).zip(widths);
                pairs.filter(|&((a, b), width)| (a - b).abs() > ALIKE * width).count()
            };
            [&data.inputs, &data.targets].into_iter().zip(&widths).map(count).sum()
        };
        let is_stray = |point: usize| {
            let mut full = (0..members.len()).filter(|&other| members[other].len() >= MANY);
            members[point].len() == 1 && full.any(|other| differences(point, other) <= 1)
        };
        (0..members.len()).filter(|&point| is_stray(point)).map(|point| members[point][0]).collect()
    }

    /// The rows of each set point. With none, rows go together if their inputs are the same.
    pub(super) fn members(&self) -> Vec<Vec<usize>> {
        if self.set_points.is_none() {
            return self.repeats();
        }
        let mut members = vec![Vec::new(); self.points()];
        (0..self.rows()).for_each(|row| members[self.point_of(row)].push(row));
        members
    }

    /// Those of a set point's `rows` that are not far from its median in any column, as the first
    /// readings after a change often are.
    fn steady(&self, rows: &[usize]) -> Vec<usize> {
        const FEWEST_ROWS: usize = 8;
        /// Times the upper quartile of the distances, this is 4.6 deviations of normal noise.
        const FAR: f64 = 4.0;
        let mut steady = rows.to_vec();
        for matrix in
            [&self.inputs, &self.targets].into_iter().filter(|_| rows.len() >= FEWEST_ROWS)
        {
            for column in 0..matrix.columns() {
                let median = percentile(rows.iter().map(|&row| matrix[(row, column)]), 50);
                let distance = |row: &usize| (matrix[(*row, column)] - median).abs();
                // A quiet converter gives one code, and now and then its neighbour.
                let step = range(rows.iter().map(distance).filter(|&distance| distance > 0.0))[0];
                let limit = (FAR * percentile(rows.iter().map(distance), 75)).max(step);
                steady.retain(|row| distance(row) <= limit);
            }
        }
        if 2 * steady.len() > rows.len() { steady } else { rows.to_vec() }
    }

    /// Splits `rows` along whichever of the `sides`, each with its range, they spread most in.
    fn halves(&self, rows: Vec<usize>, sides: &[(usize, f64)]) -> Vec<Vec<usize>> {
        const NARROW: f64 = 0.1;
        let values = |input: usize| rows.iter().map(move |&row| self.inputs[(row, input)]);
        let spreads = sides.iter().map(|&(input, whole)| {
            let ends = range(values(input));
            ((ends[1] - ends[0]) / whole, input, ends)
        });
        let widest = spreads.filter(|side| side.0 > NARROW).max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, input, ends @ [low, high])) = widest else { return vec![rows] };
        let gap =
            gaps::widest(values(input), ends, 64).filter(|[a, b]| b - a > NARROW * (high - low));
        let middle = gap.map_or(low.midpoint(high), |[start, _]| start);
        let (below, above) = rows.iter().partition(|&&row| self.inputs[(row, input)] <= middle);
        vec![below, above]
    }
}

impl Means {
    /// For each mean of the `rows`, the variances of an `input` and a `target`. What the two do
    /// together, as when the reference wanders, is a move along the curve and does not count.
    pub fn variances(&self, rows: &Data, input: usize, target: usize) -> Vec<[f64; 2]> {
        /// The set points' common variance has as much say as this many readings of one.
        const POOLED: f64 = 4.0;
        // The scatter within a stretch is mostly that of the inputs that move.
        if rows.set_points.as_ref().is_some_and(|points| points.kind == Kind::Targets) {
            return vec![[0.0; 2]; self.members.len()];
        }
        let own = self.steady.iter().map(|members| {
            let x = members.iter().map(|&row| rows.inputs[(row, input)]);
            let y = members.iter().map(|&row| rows.targets[(row, target)]);
            let shared = if members.len() > 3 {
                correlation(x.clone(), y.clone()).powi(2).min(1.0)
            } else {
                0.0
            };
            let count = members.len() as f64;
            let factor = (1.0 - shared) / (1.0 + shared) * count / (count - 1.0).max(1.0);
            [Summary::of(x), Summary::of(y)].map(|side| factor * side.deviation.powi(2))
        });
        let own: Vec<[f64; 2]> = own.collect();
        let pooled = [0, 1].map(|side| percentile(own.iter().map(|own| own[side]), 50));
        let of_mean = |(own, members): (&[f64; 2], &Vec<usize>)| {
            let count = members.len() as f64;
            let say = (count - 1.0) / (count - 1.0 + POOLED);
            [0, 1].map(|side| match own[side] * pooled[side] {
                0.0 => own[side].max(pooled[side]) / count,
                _ => own[side].powf(say) * pooled[side].powf(1.0 - say) / count,
            })
        };
        own.iter().zip(&self.steady).map(of_mean).collect()
    }
}
