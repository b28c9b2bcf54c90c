//! The laws of a few points, and what they say of a model's error between those points.
//!
//! To hold out one of a few points doubles a gap, and tells of a far worse curve than the one that
//! ships. So a model is judged against the other curves that the points allow.

use rand::RngExt;
use rand_distr::StandardNormal;

use super::Guide;
use super::law::{Law, Points};
use super::probes::probes;
use crate::data::{Data, HoldOut, Means, Schema, Stream, Yardstick, is_sparse};
use crate::error::{Obstacle, Result};
use crate::fit::{Errors, Fit, Miss};
use crate::math::{Matrix, percentile, range};
use crate::text::{quoted, rounded};

/// Real laws stray further than the hypotheses allow. On simulated sensors, this factor makes a
/// 90% interval hold four fifths of the curve in 19 cases of 20.
const INFLATION: f64 = 1.15;
/// The wildest curves, this percentage of them, have no say in the error.
const WILD: usize = 20;
/// A spline may be this share of the doubt off its law at worst, which adds about 1% to the error.
const CLOSE: f64 = 0.25;
/// It need never be closer than this share of the range or, over decades, ten times this share of
/// the reading.
const NEGLIGIBLE: f64 = 2e-5;

/// What a few points say.
pub(crate) struct Calibration {
    means: Data,
    probes: Matrix,
    /// For each target, its points and its law.
    laws: Vec<(Points, Law)>,
    /// The probes whose targets are within the calibrated range.
    inside: Vec<usize>,
}

impl Calibration {
    /// Whether `rows` are surely a calibration, so that only a curve or a line need be tried.
    pub fn suits(rows: &Data) -> bool {
        // Other families need points to be judged by, and a bench run has a curve's shape.
        let is_bench = rows.set_points.is_some();
        let suits = |(points, _): &(Points, _)| {
            points.is_calibration()
                || (is_bench && points.is_invertible)
                || rows.points() < HoldOut::REPORT.fewest
        };
        is_sparse(rows) && points(rows, &rows.means()).is_some_and(|all| all.iter().all(suits))
    }

    /// There is none if a column is constant.
    pub fn new(rows: &Data) -> Option<Self> {
        let means = rows.means();
        let (points, means) = (points(rows, &means)?, means.data);
        let probes = probes(&means, rows);
        let laws = points.into_iter().map(|(points, columns)| {
            let law =
                Law::infer(&points, &probes.select_columns(&columns), &mut rows.rng(Stream::Law))?;
            Some((points, law))
        });
        let laws: Vec<(Points, Law)> = laws.collect::<Option<_>>()?;
        let is_inside = |&probe: &usize| {
            probes.columns() == 1
                || laws.iter().all(|(points, law)| excess(points, law.targets[probe]) == 0.0)
        };
        let inside: Vec<usize> = (0..probes.rows()).filter(is_inside).collect();
        (!inside.is_empty()).then_some(Self { means, probes, laws, inside })
    }

    /// Whether the points are enough to tell the error between them.
    pub fn knows_its_error(&self) -> bool {
        self.laws.iter().all(|(points, _)| points.show_their_error())
    }

    pub(super) fn guides(&self, yardsticks: &[Yardstick]) -> (Matrix, Vec<Guide>) {
        let guides = self
            .laws
            .iter()
            .zip(yardsticks)
            .map(|((points, law), &yardstick)| self.guide(points, law, yardstick));
        (self.probes.clone(), guides.collect())
    }

    fn guide(&self, points: &Points, law: &Law, yardstick: Yardstick) -> Guide {
        let ([low, high], last) = (points.target_range, self.probes.rows() - 1);
        let is_line = self.probes.columns() == 1;
        let beside_reading = Yardstick::relative(points.targets.iter().copied());
        let errors = law.targets.iter().enumerate().map(|(probe, &target)| {
            let [of_range, of_reading] =
                [high - low, 10.0 * beside_reading.unit(target)].map(|size| NEGLIGIBLE * size);
            let is_point = || {
                self.means
                    .inputs
                    .column(0)
                    .any(|point| point as f32 == self.probes[(probe, 0)] as f32)
            };
            // The doubt all but vanishes at a point, and only a handful must be met that exactly.
            let reach = usize::from(is_line && (points.show_their_error() || !is_point()));
            let doubt = range(
                law.doubts[probe.saturating_sub(reach)..=last.min(probe + reach)].iter().copied(),
            )[1];
            let close = (CLOSE * doubt).max(if low * high > 0.0 {
                of_range.min(of_reading)
            } else {
                of_range
            });
            let even = if yardstick.is_relative { of_reading } else { of_range };
            // The corners of a surface lie beyond the calibrated range, and need only be sane.
            let slack = if is_line { 0.0 } else { 0.1 * excess(points, target) };
            (even + slack, close + slack)
        });
        let (even, close) = errors.unzip();
        Guide { targets: law.targets.clone(), even, close: Some(close) }
    }

    /// How far `fit` is from the laws.
    pub fn departures(&self, fit: &Fit) -> Result<Errors> {
        let targets = Matrix::from_fn(self.inside.len(), self.laws.len(), |at, target| {
            self.laws[target].1.targets[self.inside[at]]
        });
        Errors::of(fit, &Data::independent(self.probes.select_rows(&self.inside), targets, 0))
    }

    /// The errors of `fit` on each of the curves that the points allow, the mildest first.
    fn on_each_curve(&self, fit: &Fit, yardsticks: &[Yardstick]) -> Result<Vec<Errors>> {
        let departures = self.departures(fit)?;
        let count = self.laws.iter().map(|(_, law)| law.draws.rows()).min().unwrap_or(0);
        let curves = (0..count).map(|curve| {
            let measured = Matrix::from_fn(self.inside.len(), self.laws.len(), |at, target| {
                let (law, probe) = (&self.laws[target].1, self.inside[at]);
                law.targets[probe] + INFLATION * (law.draws[(curve, probe)] - law.targets[probe])
            });
            Errors { measured, ..departures.clone() }
        });
        let mut curves: Vec<_> = curves.collect();
        // Numbers that are not negative are ordered as their bits are.
        curves.sort_by_cached_key(|errors| errors.score(yardsticks).to_bits());
        curves.truncate(count - count * WILD / 100);
        Ok(curves)
    }

    /// The errors to expect of single readings like `rows`, anywhere between the points.
    pub fn errors(
        &self,
        fit: &Fit,
        rows: &Data,
        yardsticks: &[Yardstick],
    ) -> Result<Option<Errors>> {
        if !self.knows_its_error() {
            return Ok(None);
        }
        let (Means { members, steady, .. }, on_rows, mut rng) =
            (rows.means(), Errors::of(fit, rows)?, rows.rng(Stream::CalibrationNoise));
        let miss = |row: usize, target: usize| {
            on_rows.measured[(row, target)] - on_rows.predicted[(row, target)]
        };
        let biases = Matrix::from_fn(members.len(), self.laws.len(), |point, target| {
            steady[point].iter().map(|&row| miss(row, target)).sum::<f64>()
                / steady[point].len() as f64
        });
        let noises: Vec<Vec<&[f64]>> =
            self.laws.iter().map(|(_, law)| law.credible_noise()).collect();
        let nearest: Vec<usize> =
            self.inside.iter().map(|&probe| self.nearest_point(probe)).collect();
        let curves = self.on_each_curve(fit, yardsticks)?.into_iter().map(|mut errors| {
            for (at, &point) in nearest.iter().enumerate() {
                let (count, row) = (
                    members[point].len() as f64,
                    members[point][rng.random_range(..members[point].len())],
                );
                for (target, (points, _)) in self.laws.iter().enumerate() {
                    // A reading scatters as those of the nearest set point do, and has its noise.
                    let scatter = (miss(row, target) - biases[(point, target)])
                        * (count / (count - 1.0).max(1.0)).sqrt();
                    let noise = noises[target][at % noises[target].len()][points.places[point]]
                        * rng.sample::<f64, _>(StandardNormal);
                    errors.measured[(at, target)] += scatter + noise;
                }
            }
            errors
        });
        Ok(curves.reduce(Errors::chain))
    }

    fn nearest_point(&self, probe: usize) -> usize {
        let widths = (0..self.probes.columns())
            .map(|input| range(self.means.inputs.column(input)))
            .map(|[low, high]| high - low);
        let widths: Vec<f64> = widths.collect();
        let distances = self.means.inputs.iter_rows().map(|point| {
            point
                .iter()
                .zip(self.probes.row(probe))
                .zip(&widths)
                .map(|((a, b), width)| ((a - b) / width).powi(2))
                .sum::<f64>()
        });
        distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(point, _)| point)
    }

    /// The worst error to expect of `fit`, on `rows` and between the points.
    pub fn miss(
        &self,
        fit: &Fit,
        rows: &Data,
        yardsticks: &[Yardstick],
        schema: &Schema,
    ) -> Result<Miss> {
        let (on_rows, _) = Errors::of(fit, rows)?.worst(yardsticks);
        let (departure, _) = self.departures(fit)?.worst(yardsticks);
        let mut between = vec![(departure, 0)];
        if self.knows_its_error() {
            between = self
                .on_each_curve(fit, yardsticks)?
                .iter()
                .map(|errors| errors.worst(yardsticks))
                .collect();
        }
        let typical = percentile(between.iter().map(|curve| curve.0), 50);
        let worst = typical.max(on_rows);
        let obstacle = if departure > worst / 2.0 {
            Obstacle::Resolution
        } else if on_rows > typical / 2.0 {
            Obstacle::Noise
        } else {
            let mut places: Vec<String> =
                between.iter().map(|&(_, at)| self.place(self.inside[at], schema)).collect();
            places.sort();
            let commonest = places.chunk_by(|a, b| a == b).max_by_key(|same| same.len());
            Obstacle::MissingPoints {
                place: commonest.map(|same| same[0].clone()).unwrap_or_default(),
            }
        };
        Ok(Miss { worst, obstacle })
    }

    /// Where a `probe` is, in words.
    fn place(&self, probe: usize, schema: &Schema) -> String {
        let (points, name) = (&self.laws[0].0, quoted(&schema.target_names()[0]));
        let target = |value: f64| rounded(value + schema.target_origins()[0]);
        if self.probes.columns() == 1 && !points.is_invertible {
            return schema.place(self.probes.row(probe));
        }
        if self.probes.columns() > 1 {
            return schema.place(self.means.inputs.row(self.nearest_point(probe)));
        }
        let above = points
            .inputs
            .as_slice()
            .partition_point(|&point| point < self.probes[(probe, 0)])
            .clamp(1, points.len() - 1);
        let [low, high] = range(points.targets[above - 1..=above].iter().copied());
        format!("between the points where {name} is {} and {}", target(low), target(high))
    }
}

/// For each target its points, and the table's input for each of their columns.
fn points(rows: &Data, means: &Means) -> Option<Vec<(Points, Vec<usize>)>> {
    let Data { inputs, targets, .. } = &means.data;
    let varies = |matrix: &Matrix| {
        (0..matrix.columns())
            .map(|column| range(matrix.column(column)))
            .all(|[low, high]| low < high)
    };
    let of_target = |target: usize| {
        let (reading, mut columns) =
            (means.data.reading(target), Vec::from_iter(0..inputs.columns()));
        columns.swap(0, reading);
        let values: Vec<f64> = targets.column(target).collect();
        (
            Points::new(
                &inputs.select_columns(&columns),
                &values,
                &means.variances(rows, reading, target),
            ),
            columns,
        )
    };
    (varies(inputs) && varies(targets)).then(|| (0..targets.columns()).map(of_target).collect())
}

/// How far a `target` is beyond those of the `points`, but for a hundredth of their range.
fn excess(points: &Points, target: f64) -> f64 {
    let [low, high] = points.target_range;
    ((low - target).max(target - high) - (high - low) / 100.0).max(0.0)
}
