//! Summaries and order statistics of columns, and paired comparisons.

use smolfit_core::scaling::Summary;

use super::Matrix;

/// The summary of each column.
pub(crate) fn summaries(matrix: &Matrix) -> impl ExactSizeIterator<Item = Summary<f64>> {
    (0..matrix.columns()).map(|column| Summary::of(matrix.column(column)))
}

/// The value that would be at `place`, from 0, if the `values` were sorted.
pub(crate) fn order_statistic(mut values: Vec<f64>, place: usize) -> f64 {
    *values.select_nth_unstable_by(place, f64::total_cmp).1
}

/// The value that `percent` of the `values` are below. There must be at least one.
pub(crate) fn percentile(values: impl Iterator<Item = f64>, percent: usize) -> f64 {
    let values: Vec<f64> = values.collect();
    let place = (values.len() - 1) * percent / 100;
    order_statistic(values, place)
}

/// One or more values in ascending order, for when many quantiles are wanted.
pub(crate) struct Quantiles(Vec<f64>);

impl Quantiles {
    pub fn new(values: impl Iterator<Item = f64>) -> Self {
        let mut values: Vec<f64> = values.collect();
        values.sort_unstable_by(f64::total_cmp);
        Self(values)
    }

    /// The value that `part` in `parts` of the values are below.
    pub fn at(&self, part: usize, parts: usize) -> f64 {
        self.0[(self.0.len() - 1) * part / parts]
    }

    /// The ends of `parts` stretches that hold equal numbers of values. Ties merge stretches.
    pub fn edges(&self, parts: usize) -> Vec<f64> {
        let mut edges: Vec<f64> = (0..=parts).map(|part| self.at(part, parts)).collect();
        edges.dedup();
        edges
    }

    /// The share of the values that are below `value`. Those that equal it count half.
    pub fn share_below(&self, value: f64) -> f64 {
        let twice_rank = self.0.partition_point(|&other| other < value)
            + self.0.partition_point(|&other| other <= value);
        twice_rank as f64 / (2 * self.0.len()) as f64
    }
}

/// How two models' losses differ on the same rows or folds. What makes a row hard for both cancels.
pub(crate) struct PairedDifference {
    pub mean: f64,
    pub standard_error: f64,
}

impl PairedDifference {
    /// From the difference on each row.
    pub fn of_rows(differences: impl ExactSizeIterator<Item = f64> + Clone) -> Self {
        Self::new(differences.len(), differences)
    }

    /// From the difference on each fold. Folds are few, so their mean costs a degree of freedom.
    pub fn of_folds(differences: &[f64]) -> Self {
        Self::new(differences.len().max(2) - 1, differences.iter().copied())
    }

    fn new(freedom: usize, differences: impl Iterator<Item = f64> + Clone) -> Self {
        let Summary { mean, deviation, .. } = Summary::of(differences);
        Self { mean, standard_error: deviation / (freedom as f64).sqrt() }
    }
}

/// The smallest and the largest of `values`.
pub(crate) fn range(values: impl Iterator<Item = f64>) -> [f64; 2] {
    values.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], x| [low.min(x), high.max(x)])
}

/// Pearson's correlation. It is 0 if either side is constant.
pub(crate) fn correlation(
    a: impl ExactSizeIterator<Item = f64> + Clone,
    b: impl Iterator<Item = f64> + Clone,
) -> f64 {
    let (count, scalings) =
        (a.len(), [Summary::of(a.clone()), Summary::of(b.clone())].map(|side| side.scaling()));
    a.zip(b).map(|(a, b)| scalings[0].apply(a) * scalings[1].apply(b)).sum::<f64>() / count as f64
}

/// The place of the last digit of `values`, as a share of their range. It is 0 if they have many.
pub(crate) fn last_digit(values: impl Iterator<Item = f64> + Clone) -> f64 {
    let [low, high] = range(values.clone());
    let steps = (0..7).map(|digits| 10_f64.powf((high - low).log10().floor() - f64::from(digits)));
    let divides = |step: &f64| {
        values.clone().all(|value| (value / step - (value / step).round()).abs() < 1e-4)
    };
    steps.into_iter().find(divides).map_or(0.0, |step| step / (high - low))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tied_values_share_an_edge_and_a_rank() {
        let values = [5.0, 1.0, 1.0, 9.0, 1.0];
        let quantiles = Quantiles::new(values.into_iter());
        assert_eq!(quantiles.edges(4), [1.0, 5.0, 9.0]);
        assert_eq!(quantiles.share_below(1.0), 0.3);
        assert_eq!(quantiles.at(75, 100), percentile(values.into_iter(), 75));
    }
}
