//! A surface's values and derivatives on one batch.
//!
//! Everything here must inline into a [`vectorised`] closure.

use super::{Size, Surface};
use crate::math::Matrix;
use crate::math::lanes::{BATCH, CHUNKS, Lanes, Vector, add_scaled, dot, flat, flat_mut, splat};
use crate::math::minibatches::{Batch, Minibatches};
use crate::math::simd::vectorised;

/// Takes the derivatives of each row by each parameter.
pub trait DerivativeSink {
    /// For each of `N` parameters from `first` on, the derivative is its factor times the product
    /// of its pair. `pairs` is called once for each chunk of the batch, in order.
    fn put<const N: usize>(
        &mut self,
        first: usize,
        factors: [f32; N],
        pairs: impl FnMut(usize) -> [(Vector, Vector); N],
    );
}

/// Wants none of them.
impl DerivativeSink for () {
    #[inline(always)]
    fn put<const N: usize>(
        &mut self,
        _: usize,
        _: [f32; N],
        mut pairs: impl FnMut(usize) -> [(Vector, Vector); N],
    ) {
        for chunk in 0..CHUNKS {
            pairs(chunk);
        }
    }
}

/// The workspace and the results of a pass.
#[derive(Clone, Debug)]
pub struct Pass {
    /// The coordinate on each axis.
    pub point: Vec<Lanes>,
    /// For each centre, 1/(1 + d²). Its bump is the square of this.
    pub closeness: Vec<Lanes>,
    pub outputs: Vec<Lanes>,
    /// What [`backward`](Self::backward) weighs each output with.
    pub seeds: Vec<Lanes>,
    /// The derivative along each axis.
    pub slopes: Vec<Lanes>,
}

impl Pass {
    pub fn new(size: &Size) -> Self {
        let lanes = |count| vec![splat(0.0); count];
        Self {
            point: lanes(size.axes),
            closeness: lanes(size.centres),
            outputs: lanes(size.outputs),
            seeds: lanes(size.outputs),
            slopes: lanes(size.axes),
        }
    }

    /// Sets the point, the closeness and the outputs.
    #[inline(always)]
    pub fn forward(&mut self, surface: &Surface, batch: Batch<'_>) {
        let inputs = &surface.size.inputs;
        let rows = surface.axes().chain(surface.planes());
        for (result, weights) in self.point.iter_mut().chain(&mut self.outputs).zip(rows) {
            let mut sum = splat(weights.get(inputs.len()).copied().unwrap_or(0.0));
            for (&input, &weight) in inputs.iter().zip(weights) {
                add_scaled(&mut sum, weight, &batch.inputs[input]);
            }
            *result = sum;
        }
        for (stored, (geometry, heights)) in self.closeness.iter_mut().zip(surface.centres()) {
            set_closeness(stored, &self.point, geometry);
            for (output, &height) in self.outputs.iter_mut().zip(heights) {
                for (output, &closeness) in flat_mut(output).iter_mut().zip(flat(stored)) {
                    *output = (closeness * closeness).mul_add(height, *output);
                }
            }
        }
    }

    /// Makes the errors the seeds, and returns their mean square.
    #[inline(always)]
    pub fn seed_with_errors(&mut self, batch: Batch<'_>) -> f32 {
        let mut sum = 0.0;
        for ((seed, output), target) in self.seeds.iter_mut().zip(&self.outputs).zip(batch.targets)
        {
            for ((seed, output), target) in
                flat_mut(seed).iter_mut().zip(flat(output)).zip(flat(target))
            {
                *seed = output - target;
            }
            sum += dot(seed, seed);
        }
        sum / (BATCH * self.seeds.len()) as f32
    }

    /// [`backward`](Self::backward) for this `output` alone.
    pub fn differentiate(
        &mut self,
        surface: &Surface,
        batch: Batch<'_>,
        output: usize,
        sink: &mut impl DerivativeSink,
    ) {
        self.seeds.fill(splat(0.0));
        self.seeds[output] = splat(1.0);
        vectorised(
            #[inline(always)]
            || self.backward(surface, batch, sink),
        );
    }

    /// Differentiates Σ seed · output, after [`forward`](Self::forward), and sets the slopes.
    #[inline(always)]
    pub fn backward(
        &mut self,
        surface: &Surface,
        batch: Batch<'_>,
        sink: &mut impl DerivativeSink,
    ) {
        let size = &surface.size;
        self.slopes.fill(splat(0.0));
        let mut next = size.planes().end;
        for (closeness, (geometry, heights)) in self.closeness.iter().zip(surface.centres()) {
            // Twice the derivative by d², which is −2 · closeness³ for a bump of height 1.
            let mut pull = splat(0.0);
            for (seed, &height) in self.seeds.iter().zip(heights) {
                add_scaled(&mut pull, -4.0 * height, seed);
            }
            let mut bump = *closeness;
            for chunk in 0..CHUNKS {
                bump[chunk] = bump[chunk] * closeness[chunk];
                pull[chunk] = pull[chunk] * bump[chunk] * closeness[chunk];
            }
            let axes = self.point.iter().zip(&mut self.slopes).zip(geometry);
            for ((coordinate, slope), &[position, sharpness]) in axes {
                let square = sharpness * sharpness;
                sink.put(
                    next,
                    [-square, sharpness],
                    #[inline(always)]
                    |chunk| {
                        let offset = coordinate[chunk] - Vector::splat(position);
                        let pulled = pull[chunk] * offset;
                        slope[chunk] = pulled.mul_add(Vector::splat(square), slope[chunk]);
                        [(pull[chunk], offset), (pulled, offset)]
                    },
                );
                next += 2;
            }
            for seed in &self.seeds {
                put_product(sink, &mut next, seed, &bump);
            }
        }
        next = 0;
        for (row, weight) in self.slopes.iter().chain(&self.seeds).enumerate() {
            for &input in &size.inputs {
                put_product(sink, &mut next, weight, &batch.inputs[input]);
            }
            if row >= size.axes {
                put_product(sink, &mut next, weight, &splat(1.0));
            }
        }
    }
}

#[inline(always)]
fn put_product(sink: &mut impl DerivativeSink, next: &mut usize, a: &Lanes, b: &Lanes) {
    sink.put(
        *next,
        [1.0],
        #[inline(always)]
        |chunk| [(a[chunk], b[chunk])],
    );
    *next += 1;
}

/// Works out 1/(1 + d²), where d is the distance from `point` to a centre of this `geometry`.
#[inline(always)]
pub fn set_closeness(closeness: &mut Lanes, point: &[Lanes], geometry: &[[f32; 2]]) {
    let mut sums = splat(1.0);
    for (coordinate, &[position, sharpness]) in point.iter().zip(geometry) {
        let (factor, term) = (Vector::splat(sharpness), Vector::splat(-sharpness * position));
        for (sum, coordinate) in sums.iter_mut().zip(coordinate) {
            let distance = coordinate.mul_add(factor, term);
            *sum = distance.mul_add(distance, *sum);
        }
    }
    *closeness = sums;
    for value in flat_mut(closeness) {
        *value = value.recip();
    }
}

impl Surface {
    /// Calls `visit` after the forward pass of each of `batches`, with the errors as the seeds.
    /// It returns the mean squared error.
    pub fn sweep<'a>(
        &self,
        batches: impl ExactSizeIterator<Item = Batch<'a>>,
        mut visit: impl FnMut(&mut Pass, Batch<'a>),
    ) -> f64 {
        let (mut pass, count) = (Pass::new(&self.size), batches.len());
        let errors = batches.map(|batch| {
            let error = pass.measure(self, batch);
            visit(&mut pass, batch);
            f64::from(error)
        });
        errors.sum::<f64>() / count as f64
    }

    /// The mean squared error on about the first `rows` rows of `sample`.
    pub fn error(&self, sample: &Minibatches, rows: usize) -> f64 {
        self.sweep(sample.first(rows), |_, _| {})
    }

    /// The outputs for the rows of `sample`.
    pub fn predict(&self, sample: &Minibatches) -> Matrix {
        let mut outputs = Vec::new();
        self.sweep(sample.first(sample.rows), |pass, _| outputs.extend(&pass.outputs));
        sample.unbatch(&outputs, self.size.outputs)
    }
}

impl Pass {
    fn measure(&mut self, surface: &Surface, batch: Batch<'_>) -> f32 {
        vectorised(
            #[inline(always)]
            || {
                self.forward(surface, batch);
                self.seed_with_errors(batch)
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use super::super::descent::Sums;
    use super::*;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let wave = |at: usize| (1.7 * at as f64).sin();
        let columns = |count| Matrix::from_fn(BATCH, count, |row, at| wave(row * (at + count)));
        let sample = Minibatches::ordered(&columns(4), &columns(2));
        let size = Size { inputs: vec![0, 2, 3], outputs: 2, axes: 2, centres: 3 };
        let parameters = (1..=size.parameters()).map(|at| wave(at) as f32).collect();
        let (surface, mut sums) =
            (Surface { parameters, size: size.clone() }, Sums::new(size.parameters()));
        surface.sweep(sample.first(BATCH), |pass, batch| pass.backward(&surface, batch, &mut sums));

        for (at, &slope) in sums.total().iter().enumerate() {
            let [below, above] = [-0.003, 0.003].map(|step| {
                let mut moved = surface.clone();
                moved.parameters[at] += step;
                moved.error(&sample, BATCH)
            });
            // The gradient is of half the summed squares, and the error is their mean.
            let expected = (above - below) / 0.006 * BATCH as f64;
            assert!((f64::from(slope) - expected).abs() < 0.05, "{at}: {slope} for {expected}");
        }
    }
}
