//! Passes through a network, forwards and back, for a batch of rows at once.
//!
//! Every quantity is a list of [`Lanes`], one for each unit, so that all loops run across rows.

use smolfit_core::model::network::Activation;
use zerocopy::{transmute_mut, transmute_ref};

use super::net::{Layer, Net};
use super::products::{accumulate_outer, multiply, multiply_transposed};
use crate::math::lanes::{BATCH, Lanes, Vector, flat, flat_mut, splat};
use crate::math::minibatches::Minibatches;
use crate::math::simd::vectorised;

/// A list of lanes for the inputs, and one for each layer's units.
type Levels = Vec<Vec<Lanes>>;

/// The working memory of the passes.
pub struct Pass {
    /// a: the inputs and each layer's outputs, each list ending with the ones that biases multiply.
    values: Levels,
    /// The derivative of the loss by each unit's sum.
    deltas: Levels,
    /// t: the derivative of one output by each input, and by each unit's sum.
    slopes: Levels,
    /// The derivative of the Jacobian penalty by each of `slopes`.
    adjoints: Levels,
    /// The derivative of the Jacobian penalty by each unit's sum, through that unit's own slope.
    bends: Levels,
}

impl Pass {
    pub fn new(net: &Net) -> Self {
        let widths =
            || [net.inputs()].into_iter().chain(net.layers.iter().map(|layer| layer.units));
        let zeros = || widths().map(|width| vec![splat(0.0); width]).collect();
        Self {
            values: widths().map(|width| vec![splat(1.0); width + 1]).collect(),
            deltas: zeros(),
            slopes: zeros(),
            adjoints: zeros(),
            bends: zeros(),
        }
    }

    /// Runs the batch that starts at row `first`.
    pub fn forward(&mut self, net: &Net, sample: &Minibatches, first: usize) {
        sample.copy_cyclic(first, 0, &mut self.values[0][..sample.inputs]);
        for (index, layer) in net.layers.iter().enumerate() {
            let (below, above) = self.values.split_at_mut(index + 1);
            let sums = &mut above[0][..layer.units];
            multiply(sums, &net.parameters[layer.range()], layer.stride(), &below[index]);
            vectorised(
                #[inline(always)]
                || layer.activation.apply(transmute_mut!(sums)),
            );
        }
        let last = net.layers.len();
        sample.copy_cyclic(first, sample.inputs, &mut self.deltas[last]);
        for (errors, outputs) in self.deltas[last].iter_mut().zip(&self.values[last]) {
            let pairs = flat_mut(errors).iter_mut().zip(flat(outputs));
            pairs.for_each(|(error, output)| *error = output - *error);
        }
    }

    /// The batch's inputs (`level` 0) or a layer's outputs (from 1), after [`Self::forward`].
    pub fn values(&self, level: usize) -> &[Lanes] {
        &self.values[level][..self.deltas[level].len()]
    }

    /// After [`Self::forward`], sets `gradient` to that of the mean over rows and outputs of
    /// error² + `jacobian` · ‖∂output/∂inputs‖².
    pub fn backward(&mut self, net: &Net, jacobian: f32, gradient: &mut [f32]) {
        gradient.fill(0.0);
        if jacobian > 0.0 {
            self.bends.iter_mut().for_each(|level| level.fill(splat(0.0)));
            (0..net.outputs())
                .for_each(|output| self.penalise_slopes(net, output, jacobian, gradient));
        }
        for (index, layer) in net.layers.iter().enumerate().rev() {
            let (below, above) = self.deltas.split_at_mut(index + 1);
            let deltas = &mut above[0];
            chain(layer.activation, &self.values[index + 1], deltas);
            if jacobian > 0.0 {
                for (delta, bend) in deltas.iter_mut().zip(&self.bends[index + 1]) {
                    flat_mut(delta).iter_mut().zip(flat(bend)).for_each(|(a, b)| *a += b);
                }
            }
            accumulate_outer(
                &mut gradient[layer.range()],
                layer.stride(),
                deltas,
                &self.values[index],
            );
            if index > 0 {
                pull_back(net, layer, deltas, &mut below[index]);
            }
        }
        let factor = 2.0 / (BATCH * net.outputs()) as f32;
        gradient.iter_mut().for_each(|slope| *slope *= factor);
    }

    /// After [`Self::forward`], the derivative of `output` by each input.
    pub fn slopes(&mut self, net: &Net, output: usize) -> &[Lanes] {
        let top = &mut self.slopes[net.layers.len()];
        top.fill(splat(0.0));
        top[output] = splat(1.0);
        for (index, layer) in net.layers.iter().enumerate().rev() {
            let (below, above) = self.slopes.split_at_mut(index + 1);
            chain(layer.activation, &self.values[index + 1], &mut above[0]);
            pull_back(net, layer, &above[0], &mut below[index]);
        }
        &self.slopes[0]
    }

    /// Differentiates ½ `strength` ‖[`Self::slopes`]‖² by running that pass in reverse. What acts
    /// through the weights goes to `gradient`, and what acts through the units' sums to `bends`.
    fn penalise_slopes(&mut self, net: &Net, output: usize, strength: f32, gradient: &mut [f32]) {
        self.slopes(net, output);
        for (adjoint, slope) in self.adjoints[0].iter_mut().zip(&self.slopes[0]) {
            *adjoint = slope.map(|slope| Vector::splat(strength) * slope);
        }
        for (index, layer) in net.layers.iter().enumerate() {
            let (below, above) = self.adjoints.split_at_mut(index + 1);
            let (slopes, values) = (&self.slopes[index + 1], &self.values[index + 1]);
            accumulate_outer(&mut gradient[layer.range()], layer.stride(), slopes, &below[index]);
            multiply(&mut above[0], &net.parameters[layer.range()], layer.stride(), &below[index]);
            if layer.activation == Activation::Tanh {
                // tanh″ = −2 tanh · tanh′, and the slope holds tanh′ already.
                for (unit, bend) in self.bends[index + 1].iter_mut().enumerate() {
                    let [value, slope, adjoint] =
                        [&values[unit], &slopes[unit], &above[0][unit]].map(|lanes| flat(lanes));
                    for (row, bend) in flat_mut(bend).iter_mut().enumerate() {
                        *bend -= 2.0 * value[row] * slope[row] * adjoint[row];
                    }
                }
            }
            chain(layer.activation, values, &mut above[0]);
        }
    }
}

/// From derivatives by a layer's sums to derivatives by its inputs.
fn pull_back(net: &Net, layer: &Layer, by_sums: &[Lanes], by_inputs: &mut [Lanes]) {
    multiply_transposed(by_inputs, &net.parameters[layer.range()], layer.stride(), by_sums);
}

/// Multiplies `derivatives` by the activation's own, which follows from its `values`.
fn chain(activation: Activation, values: &[Lanes], derivatives: &mut [Lanes]) {
    let values: &[f32] = transmute_ref!(values);
    let derivatives: &mut [f32] = transmute_mut!(derivatives);
    let pairs = derivatives.iter_mut().zip(values);
    vectorised(
        #[inline(always)]
        || match activation {
            Activation::Linear => {}
            Activation::Tanh => pairs.for_each(|(d, value)| *d *= 1.0 - value * value),
            Activation::Relu => {
                pairs.for_each(|(d, &value)| *d = if value > 0.0 { *d } else { 0.0 })
            }
        },
    );
}

/// Runs every row of `sample` forwards, and shows `visit` each batch with the number of its rows
/// that are new.
pub fn sweep(net: &Net, sample: &Minibatches, mut visit: impl FnMut(&mut Pass, usize)) {
    let mut pass = Pass::new(net);
    for first in (0..sample.rows).step_by(BATCH) {
        pass.forward(net, sample, first);
        visit(&mut pass, BATCH.min(sample.rows - first));
    }
}

/// Each row's mean squared error.
pub fn squared_errors(net: &Net, sample: &Minibatches) -> Vec<f32> {
    let mut squares = Vec::with_capacity(sample.rows);
    sweep(net, sample, |pass, rows| {
        let mut sums = [0.0; BATCH];
        for errors in &pass.deltas[net.layers.len()] {
            sums.iter_mut().zip(flat(errors)).for_each(|(sum, error)| *sum += error * error);
        }
        squares.extend(sums[..rows].iter().map(|sum| sum / net.outputs() as f32));
    });
    squares
}

/// The mean squared error, or infinity if training has diverged.
pub fn loss(net: &Net, sample: &Minibatches) -> f32 {
    mean(&squared_errors(net, sample)).min(f32::INFINITY)
}

pub fn mean(values: &[f32]) -> f32 {
    (values.iter().copied().map(f64::from).sum::<f64>() / values.len() as f64) as f32
}
