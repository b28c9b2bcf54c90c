//! One kind of covariance, with the inputs that it sees.

use smolfit_core::FitError;

use super::ascent::Ascent;
use super::parameters::{Parameters, TermForm};
use crate::data::Data;
use crate::family::kernel::Covariance;
use crate::family::kernel::bandwidth::jacobian;
use crate::math::linalg::{self, Eigen, Par};
use crate::math::{Matrix, summaries};

/// Inputs are collinear if some mix of them has less than this share of an input's variance.
const COLLINEAR: f64 = 0.02;

/// A covariance being learned.
#[derive(Clone, Debug)]
pub(crate) struct KernelCandidate {
    /// The inputs that it uses, in ascending order.
    pub inputs: Vec<usize>,
    /// A fixed matrix that those inputs go through first. The forms must then have no warps.
    whitening: Option<Matrix>,
    pub(super) parameters: Parameters,
}

impl KernelCandidate {
    /// Starts from the Jacobian bandwidth, but no narrower than the spread of the rows: from a
    /// narrow kernel the likelihood has no slope towards structure that spans the data.
    pub fn new(
        forms: &[TermForm],
        data: &Data,
        inputs: Vec<usize>,
        whitening: Option<Matrix>,
    ) -> Self {
        let rows = whiten(&data.inputs.select_columns(&inputs), whitening.as_ref());
        let spread = (inputs.len() as f64).sqrt();
        let bandwidth =
            jacobian(&rows, None).map_or(spread, |bandwidth| bandwidth.clamp(spread, 2.0 * spread));
        Self { inputs, whitening, parameters: Parameters::new(forms, &rows, bandwidth) }
    }

    /// Starts near the Jacobian bandwidth itself, if that is far narrower: a wide kernel takes fine
    /// ripples for noise.
    pub fn narrow(forms: &[TermForm], data: &Data, inputs: Vec<usize>) -> Option<Self> {
        let (rows, spread) = (data.inputs.select_columns(&inputs), (inputs.len() as f64).sqrt());
        let bandwidth = jacobian(&rows, None)
            .ok()
            .filter(|&bandwidth| 4.0 * bandwidth < spread)?
            .max(spread / 20.0);
        Some(Self { inputs, whitening: None, parameters: Parameters::new(forms, &rows, bandwidth) })
    }

    pub fn climb(
        &mut self,
        data: &Data,
        ascent: Ascent,
        tick: &(dyn Fn() + Sync),
    ) -> Result<(), FitError> {
        let mut data = data.select_inputs(&self.inputs);
        data.inputs = whiten(&data.inputs, self.whitening.as_ref());
        ascent.run(&mut self.parameters, &data, tick)
    }

    /// The covariance, on the standardised [`inputs`](Self::inputs).
    pub fn covariance(&self) -> Covariance {
        let mut covariance = self.parameters.covariance();
        if let Some(whitening) = &self.whitening {
            for map in covariance.terms.iter_mut().map(|term| &mut term.map) {
                // Without its offsets the map is linear, so its matrix is what it makes of the whitened unit vectors.
                map.scalings.iter_mut().for_each(|scaling| scaling.offset = 0.0);
                let images = map.apply(whitening);
                map.projection =
                    (0..images.columns()).flat_map(|output| images.column(output)).collect();
                map.scalings.iter_mut().for_each(|scaling| scaling.factor = 1.0);
            }
        }
        covariance
    }

    pub fn lambda(&self) -> f64 {
        self.parameters.lambda()
    }

    /// The inputs that move an unmixed covariance's predictions by a noticeable share of the noise.
    pub fn relevant_inputs(&self, data: &Data) -> Vec<usize> {
        let (rows, mut effects) =
            (data.inputs.select_columns(&self.inputs), vec![0.0; self.inputs.len()]);
        for term in self.covariance().terms {
            for (effect, summary) in effects.iter_mut().zip(summaries(&term.map.apply(&rows))) {
                *effect += term.variance * summary.deviation.powi(2);
            }
        }
        let strongest = effects.iter().copied().fold(0.0, f64::max);
        // Chance alone lets an idle input explain a few rows' worth of noise.
        let chance = (self.lambda() * 30.0 / data.rows().min(1000) as f64).min(0.01 * strongest);
        self.inputs
            .iter()
            .zip(effects)
            .filter(|(_, effect)| *effect >= chance)
            .map(|(&input, _)| input)
            .collect()
    }
}

/// If standardised `rows` are collinear, the symmetric matrix that gives every direction the same
/// spread. What matters may then lie in their small differences.
pub(super) fn whitening(rows: &Matrix) -> Option<Matrix> {
    let correlations =
        linalg::outer(linalg::view(rows).transpose(), (rows.rows() as f64).recip(), Par::Seq);
    let eigen = Eigen::new(correlations.as_ref(), Par::Seq).ok()?;
    // An exact dependence has nothing in it but rounding, and must not be blown up.
    const EXACT: f64 = 1e-7;
    eigen.values.iter().any(|value| (EXACT..COLLINEAR).contains(value)).then(|| {
        let gain = |value: f64| if value < EXACT { 0.0 } else { value.sqrt().recip() };
        linalg::to_matrix(eigen.function(gain).as_ref())
    })
}

fn whiten(rows: &Matrix, whitening: Option<&Matrix>) -> Matrix {
    match whitening {
        Some(matrix) => linalg::to_matrix(
            linalg::multiply(linalg::view(rows), linalg::view(matrix), Par::Seq).as_ref(),
        ),
        None => rows.clone(),
    }
}
