//! The least-squares problem G = XᵀX/n, b = Xᵀy/n, of all rows or of one fold's training rows.

use smolfit_core::gram::Gram;
use smolfit_core::vector::add_scaled;

use crate::Matrix;
use crate::linalg::{self, Mat, MatRef, Par};
use crate::simd::vectorised;

/// The most numbers that the stored Gram matrices of all folds may take together.
const STORED_NUMBERS: usize = 1 << 25;

/// Standardised inputs X, in the form that makes products with XᵀX cheapest.
pub struct Design<'a> {
    pub inputs: &'a Matrix,
    pub has_intercept: bool,
    form: Form,
}

enum Form {
    /// XᵀX. A fold's is this less that of its held-out rows.
    Tall(Mat<f64>),
    /// X by columns, which all folds share. A product costs 2np rather than p².
    Wide(Mat<f64>),
}

/// The rows that one fit sees, centred on their own means if there is an intercept.
pub struct Subset<'a> {
    design: &'a Design<'a>,
    /// In ascending order.
    pub held_out: &'a [usize],
    held_out_inputs: Mat<f64>,
    pub means: Vec<f64>,
    gram: Option<Mat<f64>>,
    largest_diagonal: f64,
}

/// A [`Subset`] with one target.
pub struct Problem<'a> {
    pub subset: &'a Subset<'a>,
    /// The target in every row, held out or not.
    pub target: &'a [f64],
    pub mean: f64,
    /// b
    pub moments: Vec<f64>,
}

impl<'a> Design<'a> {
    pub fn new(inputs: &'a Matrix, has_intercept: bool, folds: usize) -> Self {
        let (x, size) = (linalg::view(inputs), inputs.columns());
        let form = if size <= 2 * inputs.rows() && size * size * (folds + 2) <= STORED_NUMBERS {
            let mut gram = Mat::zeros(size, size);
            linalg::add_outer(gram.as_mut(), x.transpose(), 1.0, linalg::threads());
            Form::Tall(gram)
        } else {
            Form::Wide(x.to_owned())
        };
        Self { inputs, has_intercept, form }
    }

    /// All rows but `held_out`.
    pub fn without(&'a self, held_out: &'a [usize]) -> Subset<'a> {
        let size = self.inputs.columns();
        let rows = (self.inputs.rows() - held_out.len()) as f64;
        let held_out_inputs = linalg::view(&self.inputs.select_rows(held_out)).to_owned();
        // Standardised columns sum to zero, so the held-out rows tell the others' mean.
        let mean = |column| -held_out_inputs.col_as_slice(column).iter().sum::<f64>() / rows;
        let means: Vec<_> =
            (0..size).map(|j| if self.has_intercept { mean(j) } else { 0.0 }).collect();

        let (gram, largest_diagonal) = match &self.form {
            Form::Tall(all) => {
                let mut gram = all.clone();
                linalg::add_outer(gram.as_mut(), held_out_inputs.transpose(), -1.0, Par::Seq);
                for (i, j) in (0..size).flat_map(|j| (j..size).map(move |i| (i, j))) {
                    gram[(i, j)] = gram[(i, j)] / rows - means[i] * means[j];
                    gram[(j, i)] = gram[(i, j)];
                }
                let largest = (0..size).map(|j| gram[(j, j)]).fold(0.0, f64::max);
                (Some(gram), largest)
            }
            // Of all rows, which is an upper bound.
            Form::Wide(x) => {
                (None, x.col_iter().map(|x| x.squared_norm_l2() / rows).fold(0.0, f64::max))
            }
        };
        Subset { design: self, held_out, held_out_inputs, means, gram, largest_diagonal }
    }

    fn matrix(&self) -> MatRef<'_, f64> {
        match &self.form {
            Form::Tall(_) => linalg::view(self.inputs),
            Form::Wide(x) => x.as_ref(),
        }
    }
}

impl<'a> Subset<'a> {
    /// n
    pub fn rows(&self) -> usize {
        self.design.inputs.rows() - self.held_out.len()
    }

    pub fn has_intercept(&self) -> bool {
        self.design.has_intercept
    }

    pub fn problem(&'a self, target: &'a [f64]) -> Problem<'a> {
        let mut centred = target.to_vec();
        let mean = self.centre(&mut centred);
        Problem { subset: self, target, mean, moments: self.correlate(&centred) }
    }

    pub fn training_rows(&self) -> Vec<usize> {
        (0..self.design.inputs.rows())
            .filter(|row| self.held_out.binary_search(row).is_err())
            .collect()
    }

    /// The centred training rows of some columns of X.
    pub fn columns(&self, columns: &[usize]) -> Mat<f64> {
        let (x, rows) = (self.design.matrix(), self.training_rows());
        Mat::from_fn(rows.len(), columns.len(), |i, j| {
            x[(rows[i], columns[j])] - self.means[columns[j]]
        })
    }

    /// The held-out rows of X, centred as the training rows are.
    pub fn held_out_inputs(&self) -> Mat<f64> {
        let x = &self.held_out_inputs;
        Mat::from_fn(x.nrows(), x.ncols(), |i, j| x[(i, j)] - self.means[j])
    }

    /// The entries of G in the rows `inputs[first..]` and the columns `inputs`.
    pub fn block(&self, inputs: &[usize], first: usize) -> Mat<f64> {
        let (rows, columns) = (inputs.len() - first, inputs.len());
        if let Some(gram) = &self.gram {
            return Mat::from_fn(rows, columns, |i, j| gram[(inputs[first + i], inputs[j])]);
        }
        let (x, mut block) = (self.columns(inputs), Mat::zeros(rows, columns));
        let (lower, scale) = (x.get(.., first..).transpose(), 1.0 / self.rows() as f64);
        linalg::multiply_into(
            block.as_mut(),
            linalg::Accum::Replace,
            lower,
            x.as_ref(),
            scale,
            Par::Seq,
        );
        block
    }

    /// Centres the training rows of `column`, zeroes the others, and returns the mean.
    fn centre(&self, column: &mut [f64]) -> f64 {
        let zero_held_out =
            |column: &mut [f64]| self.held_out.iter().for_each(|&row| column[row] = 0.0);
        zero_held_out(column);
        let sum = if self.has_intercept() { column.iter().sum() } else { 0.0 };
        let mean = sum / self.rows() as f64;
        column.iter_mut().for_each(|value| *value -= mean);
        zero_held_out(column);
        mean
    }

    /// Xᵀ · `centred` / n
    fn correlate(&self, centred: &[f64]) -> Vec<f64> {
        let product = linalg::apply(self.design.matrix().transpose(), centred);
        product.into_iter().map(|sum| sum / self.rows() as f64).collect()
    }
}

impl Problem<'_> {
    /// The prediction where every standardised input is zero.
    pub fn offset(&self, weights: &[f64]) -> f64 {
        self.mean - smolfit_core::vector::dot(&self.subset.means, weights)
    }

    /// The errors of `weights` on the held-out rows.
    pub fn held_out_errors(&self, weights: &[f64]) -> Vec<f64> {
        let offset = self.offset(weights);
        let mut errors: Vec<_> =
            self.subset.held_out.iter().map(|&row| offset - self.target[row]).collect();
        add_columns(&mut errors, &self.subset.held_out_inputs, weights);
        errors
    }

    /// b − G · `weights` from the rows themselves, so without the rounding error of G.
    pub fn exact_descent(&self, weights: &[f64]) -> Vec<f64> {
        let mut errors = self.target.to_vec();
        add_scaled(&mut errors, -1.0, &linalg::apply(self.subset.design.matrix(), weights));
        self.subset.centre(&mut errors);
        self.subset.correlate(&errors)
    }
}

impl Gram<f64> for Subset<'_> {
    fn size(&self) -> usize {
        self.means.len()
    }

    fn accumulate(&self, weights: &[f64], sum: &mut [f64]) {
        match (&self.gram, &self.design.form) {
            (Some(gram), _) | (None, Form::Tall(gram)) => add_columns(sum, gram, weights),
            (None, Form::Wide(x)) => {
                let mut fitted = vec![0.0; x.nrows()];
                add_columns(&mut fitted, x, weights);
                self.centre(&mut fitted);
                add_scaled(sum, 1.0, &self.correlate(&fitted));
            }
        }
    }

    fn largest_diagonal(&self) -> f64 {
        self.largest_diagonal
    }
}

/// `sum += matrix · weights`, at no cost for zero weights.
fn add_columns(sum: &mut [f64], matrix: &Mat<f64>, weights: &[f64]) {
    vectorised(
        #[inline(always)]
        || {
            for (column, &weight) in weights.iter().enumerate().filter(|(_, w)| **w != 0.0) {
                add_scaled(sum, weight, matrix.col_as_slice(column));
            }
        },
    );
}
