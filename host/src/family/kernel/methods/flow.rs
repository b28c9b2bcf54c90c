//! Kernel gradient flow: a(t) = K⁻¹(I − exp(−tK)) y.
//!
//! Lanczos iteration gives K's eigenvalues as y sees them, in O(n²) a step and for every t at once.

use smolfit_core::FitError;
use smolfit_core::gram::Gram;
use smolfit_core::vector::{add_scaled, dot};

use super::FittedExpansion;
use super::path::{BestStrength, cross_validate};
use crate::data::Data;
use crate::error::Result;
use crate::family::kernel::gram::KernelMatrix;
use crate::family::kernel::learn::smallest_useful_lambda;
use crate::family::kernel::{Covariance, Expansion};
use crate::fit::{Hyperparameters, Job};
use crate::math::linalg::{self, Eigen, Mat, MatRef, Par};
use crate::math::spectrum::flow_gain;

/// The most Lanczos steps. Up to this many rows the flow is exact.
const MOST_STEPS: usize = 600;
/// The times that are tried rise by this factor, and there are at most this many.
const TIME_RATIO: f64 = 1.6;
const MOST_TIMES: usize = 100;

pub(super) fn fit(job: Job<'_>, data: &Data, covariance: &Covariance) -> Result<FittedExpansion> {
    let time = match job.options.time {
        Some(time) => time,
        None => choose(job, data, covariance)?.strength,
    };
    (job.progress)("following the flow", 0, 1);
    let weights = Flows::new(data, covariance)?.weights(time);
    Ok(FittedExpansion::new(
        Expansion::new(covariance.clone(), data.inputs.clone(), weights),
        Hyperparameters { time: Some(time), ..Default::default() },
    ))
}

/// The best time. A time t acts like λ = 1/t, which sets the range.
pub(in crate::family::kernel) fn choose(
    job: Job<'_>,
    data: &Data,
    covariance: &Covariance,
) -> Result<BestStrength> {
    (job.progress)("choosing the time", 0, 1);
    let scale = covariance.largest_diagonal(&data.inputs);
    let (first, last) = (
        (scale * data.rows() as f64).recip(),
        (scale * smallest_useful_lambda(data.rows())).recip(),
    );
    let times: Vec<f64> = (0..)
        .map(|step| first * TIME_RATIO.powi(step))
        .take_while(|&time| time <= last)
        .take(MOST_TIMES)
        .collect();
    cross_validate(
        data,
        covariance,
        job.options.tuning_folds(),
        &times,
        |error| error * error,
        |train, show| {
            let flows = Flows::new(train, covariance)?;
            // Every point is cheap, so there is no stopping early.
            times.iter().for_each(|&time| _ = show(train, flows.weights(time)));
            Ok(())
        },
    )
}

/// For each target: an orthonormal basis Q of y, Ky, K²y, …, the eigenvalues of QᵀKQ, and ‖y‖.
struct Flows(Vec<(Mat<f64>, Eigen, f64)>);

impl Flows {
    fn new(data: &Data, covariance: &Covariance) -> Result<Self, FitError> {
        let matrix = KernelMatrix::cached(covariance.points::<f64>(&data.inputs));
        (0..data.targets.columns())
            .map(|target| lanczos(&matrix, data.targets.column(target).collect()))
            .collect::<Result<_, _>>()
            .map(Self)
    }

    fn weights(&self, time: f64) -> Mat<f64> {
        let columns = self.0.iter().map(|(basis, eigen, length)| {
            let first = eigen.vectors.as_ref().subrows(0, 1).transpose();
            linalg::multiply(
                basis.as_ref(),
                eigen.filter(first, |value| length * flow_gain(time, value)).as_ref(),
                Par::Seq,
            )
        });
        let columns: Vec<Mat<f64>> = columns.collect();
        Mat::from_fn(columns[0].nrows(), columns.len(), |row, target| columns[target][(row, 0)])
    }
}

fn lanczos(
    matrix: &KernelMatrix<f64>,
    mut vector: Vec<f64>,
) -> Result<(Mat<f64>, Eigen, f64), FitError> {
    let (rows, first_length) = (vector.len(), dot(&vector, &vector).sqrt());
    let most = MOST_STEPS.min(rows);
    let (mut basis, mut tridiagonal, mut length) =
        (Vec::new(), Mat::<f64>::zeros(most + 1, most), first_length);
    let mut steps = 0;
    // A length lost in rounding means that the basis already holds all that K can make of y.
    while steps == 0 || (steps < most && length > 1e-11 * tridiagonal[(0, 0)]) {
        basis.extend(vector.iter().map(|entry| entry / length.max(f64::MIN_POSITIVE)));
        vector.fill(0.0);
        matrix.accumulate(&basis[steps * rows..], &mut vector);
        tridiagonal[(steps, steps)] = dot(&basis[steps * rows..], &vector);
        steps += 1;
        // Rounding soon spoils the three-term recurrence, so orthogonalise against all, twice.
        let known = MatRef::from_column_major_slice(&basis, rows, steps);
        for _ in 0..2 {
            let overlaps = linalg::apply(known.transpose(), &vector);
            add_scaled(&mut vector, -1.0, &linalg::apply(known, &overlaps));
        }
        length = dot(&vector, &vector).sqrt();
        tridiagonal[(steps, steps - 1)] = length;
    }
    let eigen = Eigen::new(tridiagonal.as_ref().submatrix(0, 0, steps, steps), Par::Seq)?;
    Ok((MatRef::from_column_major_slice(&basis, rows, steps).to_owned(), eigen, first_length))
}
