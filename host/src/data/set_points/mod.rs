//! Recognising a bench run: a few set points, each read many times.
//!
//! Such rows say little more than their means do. A fit to the rows draws a staircase, and a row
//! that is held out alone is predicted by its twins.

mod bystanders;
mod clusters;
mod confounded;
mod means;

pub(crate) use means::Means;
use smolfit_core::vector::dot;

use self::clusters::clusters;
use super::Data;
use crate::math::linalg::least_squares;
use crate::math::{Matrix, percentile, range};

/// A first look at this many rows tells most files from a bench run.
const FIRST_LOOK: usize = 2_000;
/// With more columns, the rows are not searched.
const MOST_COLUMNS: usize = 64;
/// With more inputs than this, rows are seldom from a bench, and it takes more to show that they are.
const FEW_INPUTS: usize = 4;
/// With more levels than this, a single column is as good as swept.
const MOST_LEVELS: usize = 48;

/// Whether the rows are few enough, for their inputs, that the gaps between them matter.
pub(crate) fn is_sparse(data: &Data) -> bool {
    match data.inputs.columns() {
        1 => data.points() <= MOST_LEVELS,
        2 | 3 => data.points() <= if data.set_points.is_some() { 128 } else { 64 },
        _ => false,
    }
}

/// Which rows belong together.
#[derive(Clone, Debug)]
pub(crate) struct SetPoints {
    /// Each row's set point, numbered from 0 in the order of first appearance.
    pub of_row: Vec<usize>,
    pub count: usize,
    pub kind: Kind,
}

/// What the rows of a set point have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Everything, but for noise. Their mean stands for them.
    All,
    /// Their targets. Another input, such as a temperature, moves meanwhile.
    Targets,
    /// Their inputs. The targets are noisy.
    Inputs,
}

impl SetPoints {
    pub(super) fn find(data: &Data) -> Option<Self> {
        if data.inputs.columns() + data.targets.columns() > MOST_COLUMNS || data.rows() < 4 {
            return None;
        }
        if data.rows() > FIRST_LOOK {
            Self::search(&data.sample(FIRST_LOOK))?;
        }
        Self::search(data)
    }

    fn search(data: &Data) -> Option<Self> {
        let (inputs, targets) = (&data.inputs, &data.targets);
        let varies = |matrix: &Matrix| matrix.iter_rows().any(|row| row != matrix.row(0));
        if !varies(inputs) || !varies(targets) || (0..inputs.columns()).all(|j| is_gear(inputs, j))
        {
            return None;
        }
        let everything = || {
            let rows = inputs.iter_rows().zip(targets.iter_rows());
            let values = rows.flat_map(|(inputs, targets)| inputs.iter().chain(targets)).copied();
            let columns = Matrix::new(inputs.columns() + targets.columns(), values.collect());
            let differ = |a: &[usize], b: &[usize]| {
                are_apart(inputs, a, b, 0.0) && are_apart(targets, a, b, 0.0)
            };
            repeated(clusters(&columns, &differ)?).map(|groups| (groups, Kind::All))
        };
        let levels = |columns: &Matrix| {
            let groups = repeated(clusters(columns, &|a, b| are_apart(columns, a, b, 0.2))?)?;
            (groups.len() <= MOST_LEVELS).then_some(groups)
        };
        let set_targets = || {
            let groups = levels(targets).filter(|groups| are_told_apart(data, groups))?;
            Some((groups, if inputs.columns() == 1 { Kind::All } else { Kind::Targets }))
        };
        let set_inputs =
            || (inputs.columns() <= FEW_INPUTS).then(|| Some((levels(inputs)?, Kind::Inputs)))?;
        let (groups, kind) = everything().or_else(set_targets).or_else(set_inputs)?;
        let mut of_row = vec![0; data.rows()];
        for (number, group) in groups.iter().enumerate() {
            group.iter().for_each(|&row| of_row[row] = number);
        }
        Some(Self::renumbered(of_row, groups.len(), kind))
    }

    pub(super) fn select_rows(&self, rows: &[usize]) -> Self {
        Self::renumbered(rows.iter().map(|&row| self.of_row[row]).collect(), self.count, self.kind)
    }

    fn renumbered(mut of_row: Vec<usize>, most: usize, kind: Kind) -> Self {
        let (mut numbers, mut count) = (vec![None; most], 0);
        for point in &mut of_row {
            *point = *numbers[*point].get_or_insert_with(|| {
                count += 1;
                count - 1
            });
        }
        Self { of_row, count, kind }
    }
}

/// The `groups`, if most of them have several rows.
fn repeated(groups: Vec<Vec<usize>>) -> Option<Vec<Vec<usize>>> {
    let several = groups.iter().filter(|group| group.len() > 1).count();
    (several >= 2 && 3 * several >= 2 * groups.len()).then_some(groups)
}

/// Whether some column keeps rows `a` and `b` apart, by more than a `share` of its magnitude there.
fn are_apart(matrix: &Matrix, a: &[usize], b: &[usize], share: f64) -> bool {
    (0..matrix.columns()).any(|column| {
        let [a, b] = [a, b].map(|rows| range(rows.iter().map(|&row| matrix[(row, column)])));
        let [low, high] = [a[1].min(b[1]), a[0].max(b[0])];
        high - low > share * low.abs().max(high.abs())
    })
}

/// Whether an input counts from 1 to a few, so that nothing lies between its values. Whole volts or
/// millimetres start at 0, or go further.
fn is_gear(inputs: &Matrix, input: usize) -> bool {
    const MOST_GEARS: f64 = 8.0;
    let [low, high] = range(inputs.column(input));
    low == 1.0 && high <= MOST_GEARS && counts_up(inputs, input)
}

/// Whether a column takes every integer of a short range, as a rating does.
fn counts_up(matrix: &Matrix, column: usize) -> bool {
    let [low, high] = range(matrix.column(column));
    high - low < MOST_LEVELS as f64
        && matrix.column(column).all(|value| value.fract() == 0.0)
        && (low as i64..high as i64)
            .all(|level| matrix.column(column).any(|value| value == level as f64))
}

/// Whether the inputs tell most neighbouring levels of the first target from each other. They do
/// if it was set and they were read, and do not if it is a rating.
fn are_told_apart(data: &Data, groups: &[Vec<usize>]) -> bool {
    // As shares of the step. Guessing leaves 0.5, and rounding a sweep to its levels leaves 0.25.
    let is_doubtful = counts_up(&data.targets, 0) || data.inputs.columns() > FEW_INPUTS;
    let most_error = if is_doubtful { 0.15 } else { 0.35 };
    let mut groups: Vec<&Vec<usize>> = groups.iter().collect();
    groups.sort_by(|a, b| data.targets[(a[0], 0)].total_cmp(&data.targets[(b[0], 0)]));
    let errors = groups.array_windows().map(|[a, b]| {
        let (pair, _) = data.select_rows(&[&a[..], b].concat()).standardised(false);
        let targets: Vec<f64> = pair.targets.column(0).collect();
        let slopes = least_squares(&pair.inputs, &targets);
        let misses =
            pair.inputs.iter_rows().zip(&targets).map(|(row, target)| dot(row, &slopes) - target);
        let freedom = pair.rows().saturating_sub(slopes.len() + 1);
        // Two levels of equal weight are two deviations apart.
        if freedom < slopes.len() {
            0.5
        } else {
            (misses.map(|miss| miss * miss).sum::<f64>() / freedom as f64).sqrt() / 2.0
        }
    });
    percentile(errors, 50) < most_error
}
