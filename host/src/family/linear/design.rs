//! The least-squares problem G = XᵀX/n, b = Xᵀy/n, of all rows or of one fold's training rows.

use smolfit_core::gram::Gram;
use smolfit_core::scaling::Scaling;
use smolfit_core::vector::{add_scaled, dot};

use crate::math::Matrix;
use crate::math::linalg::{self, Mat, MatRef, Par};
use crate::math::simd::vectorised;

/// The most numbers that the stored Gram matrices of all folds may take together.
const STORED_NUMBERS: usize = 1 << 25;

/// A standardised input whose variance in a fold is under this is constant there.
const CONSTANT: f64 = 1e-10;

/// Standardised inputs X, in the form that makes products with XᵀX cheapest.
pub struct DesignMatrix<'a> {
    pub inputs: &'a Matrix,
    pub has_intercept: bool,
    /// The diagonal of XᵀX.
    squares: Vec<f64>,
    form: Storage,
}

enum Storage {
    /// XᵀX. A fold's is this less that of its held-out rows.
    Tall(Mat<f64>),
    /// X by columns, which all folds share. A product costs 2np rather than p².
    Wide(Mat<f64>),
}

/// The rows that one fit sees, standardised anew if there is an intercept.
///
/// With the scaling of all rows, the inputs that vary most in training would be those that vary
/// least in the held-out rows, and methods that select inputs would look worse than they are.
pub struct Subset<'a> {
    design: &'a DesignMatrix<'a>,
    /// In ascending order.
    pub held_out: &'a [usize],
    held_out_inputs: Mat<f64>,
    scalings: Vec<Scaling<f64>>,
    gram: Option<Mat<f64>>,
}

/// A [`Subset`] with one target.
pub struct LeastSquares<'a> {
    pub subset: &'a Subset<'a>,
    /// The target in every row, held out or not.
    pub target: &'a [f64],
    pub mean: f64,
    /// b
    pub moments: Vec<f64>,
}

impl<'a> DesignMatrix<'a> {
    pub fn new(inputs: &'a Matrix, has_intercept: bool, folds: usize) -> Self {
        let (x, size) = (linalg::view(inputs), inputs.columns());
        let form = if size <= 2 * inputs.rows() && size * size * (folds + 2) <= STORED_NUMBERS {
            Storage::Tall(linalg::outer(x.transpose(), 1.0, linalg::threads()))
        } else {
            Storage::Wide(x.to_owned())
        };
        let squares = match &form {
            Storage::Tall(gram) => (0..size).map(|j| gram[(j, j)]).collect(),
            Storage::Wide(x) => x.col_iter().map(|column| column.squared_norm_l2()).collect(),
        };
        Self { inputs, has_intercept, squares, form }
    }

    /// All rows but `held_out`.
    pub fn without(&'a self, held_out: &'a [usize]) -> Subset<'a> {
        let rows = (self.inputs.rows() - held_out.len()) as f64;
        let held_out_inputs = linalg::view(&self.inputs.select_rows(held_out)).to_owned();
        let scaling = |(column, squares): (usize, &f64)| {
            if !self.has_intercept {
                return Scaling::IDENTITY;
            }
            // A standardised column sums to zero, so the mean of the other rows follows from the
            // held-out ones.
            let left_out = held_out_inputs.col_as_slice(column);
            let mean = -left_out.iter().sum::<f64>() / rows;
            let variance = (squares - dot(left_out, left_out)) / rows - mean * mean;
            Scaling {
                offset: mean,
                factor: if variance > CONSTANT { variance.sqrt().recip() } else { 0.0 },
            }
        };
        let scalings: Vec<_> = self.squares.iter().enumerate().map(scaling).collect();

        let gram = match &self.form {
            Storage::Tall(all) => {
                let mut gram = all.clone();
                linalg::add_outer(gram.as_mut(), held_out_inputs.transpose(), -1.0, Par::Seq);
                for (j, b) in scalings.iter().enumerate() {
                    for (i, a) in scalings.iter().enumerate().skip(j) {
                        gram[(i, j)] =
                            (gram[(i, j)] / rows - a.offset * b.offset) * a.factor * b.factor;
                        gram[(j, i)] = gram[(i, j)];
                    }
                }
                Some(gram)
            }
            Storage::Wide(_) => None,
        };
        Subset { design: self, held_out, held_out_inputs, scalings, gram }
    }

    fn matrix(&self) -> MatRef<'_, f64> {
        match &self.form {
            Storage::Tall(_) => linalg::view(self.inputs),
            Storage::Wide(x) => x.as_ref(),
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

    pub fn problem(&'a self, target: &'a [f64]) -> LeastSquares<'a> {
        let mut centred = target.to_vec();
        let mean = self.centre(&mut centred);
        LeastSquares { subset: self, target, mean, moments: self.correlate(&centred) }
    }

    pub fn training_rows(&self) -> Vec<usize> {
        (0..self.design.inputs.rows())
            .filter(|row| self.held_out.binary_search(row).is_err())
            .collect()
    }

    /// The training rows of some columns of X.
    pub fn columns(&self, columns: &[usize]) -> Mat<f64> {
        let (x, rows) = (self.design.matrix(), self.training_rows());
        Mat::from_fn(rows.len(), columns.len(), |i, j| {
            self.scalings[columns[j]].apply(x[(rows[i], columns[j])])
        })
    }

    /// The held-out rows of X, scaled as the training rows are.
    pub fn held_out_inputs(&self) -> Mat<f64> {
        let x = &self.held_out_inputs;
        Mat::from_fn(x.nrows(), x.ncols(), |i, j| self.scalings[j].apply(x[(i, j)]))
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
        let share = 1.0 / self.rows() as f64;
        product
            .iter()
            .zip(&self.scalings)
            .map(|(sum, scaling)| sum * scaling.factor * share)
            .collect()
    }

    /// `weights` on this subset's scale, as weights on the design's.
    pub fn unscaled(&self, weights: &[f64]) -> Vec<f64> {
        weights
            .iter()
            .zip(&self.scalings)
            .map(|(weight, scaling)| weight * scaling.factor)
            .collect()
    }
}

impl LeastSquares<'_> {
    /// The prediction where every standardised input is zero.
    pub fn offset(&self, weights: &[f64]) -> f64 {
        self.mean
            + weights
                .iter()
                .zip(&self.subset.scalings)
                .map(|(w, scaling)| w * scaling.apply(0.0))
                .sum::<f64>()
    }

    /// The errors of `weights` on the held-out rows.
    pub fn held_out_errors(&self, weights: &[f64]) -> Vec<f64> {
        let offset = self.offset(weights);
        let mut errors: Vec<_> =
            self.subset.held_out.iter().map(|&row| offset - self.target[row]).collect();
        add_columns(&mut errors, &self.subset.held_out_inputs, &self.subset.unscaled(weights));
        errors
    }

    /// b − G · `weights` from the rows themselves, so without the rounding error of G.
    pub fn exact_descent(&self, weights: &[f64]) -> Vec<f64> {
        let mut errors = self.target.to_vec();
        add_scaled(
            &mut errors,
            -1.0,
            &linalg::apply(self.subset.design.matrix(), &self.subset.unscaled(weights)),
        );
        self.subset.centre(&mut errors);
        self.subset.correlate(&errors)
    }
}

impl Gram<f64> for Subset<'_> {
    fn size(&self) -> usize {
        self.scalings.len()
    }

    fn accumulate(&self, weights: &[f64], sum: &mut [f64]) {
        match (&self.gram, &self.design.form) {
            (Some(gram), _) | (None, Storage::Tall(gram)) => add_columns(sum, gram, weights),
            (None, Storage::Wide(x)) => {
                let mut fitted = vec![0.0; x.nrows()];
                add_columns(&mut fitted, x, &self.unscaled(weights));
                self.centre(&mut fitted);
                add_scaled(sum, 1.0, &self.correlate(&fitted));
            }
        }
    }

    fn largest_diagonal(&self) -> f64 {
        // Without an intercept this is of all rows, which makes it an upper bound.
        let squares = self.design.squares.iter().copied().fold(0.0, f64::max);
        if self.has_intercept() { 1.0 } else { squares / self.rows() as f64 }
    }
}

/// `sum += matrix · weights`, at no cost for zero weights.
fn add_columns(sum: &mut [f64], matrix: &Mat<f64>, weights: &[f64]) {
    let used: Vec<_> = (0..weights.len()).filter(|&column| weights[column] != 0.0).collect();
    vectorised(
        #[inline(always)]
        || {
            // Four columns a pass load and store the sum a quarter as often.
            let (fours, rest) = used.as_chunks::<4>();
            for four in fours {
                let [a, b, c, d] = four.map(|column| &matrix.col_as_slice(column)[..sum.len()]);
                let [wa, wb, wc, wd] = four.map(|column| weights[column]);
                for (row, sum) in sum.iter_mut().enumerate() {
                    *sum += (wa * a[row] + wb * b[row]) + (wc * c[row] + wd * d[row]);
                }
            }
            for &column in rest {
                add_scaled(sum, weights[column], matrix.col_as_slice(column));
            }
        },
    );
}
