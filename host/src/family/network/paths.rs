//! The path lasso (Allerbo and Jörnsten 2021): penalties on all the paths between an autoencoder's
//! input j and its latent k.
//!
//! Their strength is Gⱼₖ = √(Σ over hidden units of (outer · inner)²), through encoder and decoder,
//! where `outer` links the unit to channel j and `inner` links it to latent k. Matrices like G are
//! stored channel by channel.

use super::net::Net;

/// Keeps the gradient finite where a strength is zero.
const TINY: f32 = 1e-12;

/// The encoder or the decoder, as the places of its two weight matrices.
#[derive(Clone, Copy)]
struct Half {
    hidden: usize,
    outer: Places,
    inner: Places,
}

/// Where the weight between a channel or latent and a hidden unit lies.
#[derive(Clone, Copy)]
struct Places {
    ends: usize,
    start: usize,
    per_end: usize,
    per_unit: usize,
}

impl Places {
    #[inline(always)]
    fn at(&self, end: usize, unit: usize) -> usize {
        self.start + end * self.per_end + unit * self.per_unit
    }

    /// `convert` of every weight, end by end.
    #[inline(always)]
    fn gather(&self, net: &Net, hidden: usize, convert: impl Fn(f32) -> f32) -> Vec<Vec<f32>> {
        let row =
            |end| (0..hidden).map(|unit| convert(net.parameters[self.at(end, unit)])).collect();
        (0..self.ends).map(row).collect()
    }
}

impl Half {
    fn both(net: &Net) -> [Self; 2] {
        let into_hidden = |layer: usize| {
            let layer = net.layers[layer];
            Places {
                ends: layer.inputs,
                start: layer.link(0, 0),
                per_end: 1,
                per_unit: layer.stride(),
            }
        };
        let from_hidden = |layer: usize| {
            let layer = net.layers[layer];
            Places {
                ends: layer.units,
                start: layer.link(0, 0),
                per_end: layer.stride(),
                per_unit: 1,
            }
        };
        [
            Self { hidden: net.layers[0].units, outer: into_hidden(0), inner: from_hidden(1) },
            Self { hidden: net.layers[2].units, outer: from_hidden(3), inner: into_hidden(2) },
        ]
    }

    #[inline(always)]
    fn gather(&self, net: &Net, convert: impl Fn(f32) -> f32) -> Factors {
        Factors([self.outer, self.inner].map(|places| places.gather(net, self.hidden, &convert)))
    }
}

/// A half's outer and inner matrices, each with a row of hidden units for every end.
#[derive(Clone)]
struct Factors([Vec<Vec<f32>>; 2]);

impl Factors {
    /// outer · innerᵀ
    #[inline(always)]
    fn product(&self) -> Vec<f32> {
        let [outer, inner] = &self.0;
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum();
        outer.iter().flat_map(|outer| inner.iter().map(move |inner| dot(outer, inner))).collect()
    }

    /// The derivative of Σ `weights`ⱼₖ · productⱼₖ by the outer (`side` 0) or inner (1) matrix.
    #[inline(always)]
    fn pull(&self, side: usize, weights: &[f32]) -> Vec<Vec<f32>> {
        let latents = self.0[1].len();
        let mut pulled: Vec<_> = self.0[side].iter().map(|row| vec![0.0; row.len()]).collect();
        for (path, weight) in weights.iter().enumerate() {
            let ends = [path / latents, path % latents];
            let pairs = pulled[ends[side]].iter_mut().zip(&self.0[1 - side][ends[1 - side]]);
            pairs.for_each(|(sum, other)| *sum += weight * other);
        }
        pulled
    }

    /// Refactors towards the product `target` by Lee and Seung's multiplicative updates, with no
    /// entry growing.
    fn approach(&mut self, target: &[f32]) {
        const ROUNDS: usize = 3;
        let bounds = self.clone();
        for side in [0, 1].repeat(ROUNDS) {
            let (wanted, present) = (self.pull(side, target), self.pull(side, &self.product()));
            let ratios = wanted.iter().flatten().zip(present.iter().flatten());
            let entries = self.0[side].iter_mut().flatten().zip(bounds.0[side].iter().flatten());
            for ((entry, bound), (wanted, present)) in entries.zip(ratios) {
                *entry = (*entry * wanted / present.max(f32::MIN_POSITIVE)).min(*bound);
            }
        }
    }

    /// Cuts every path whose `target` is zero, at whichever of its two links carries less of the
    /// paths that stay.
    fn cut(&mut self, target: &[f32]) {
        let staying: Vec<f32> = target.iter().map(|&size| f32::from(size > 0.0)).collect();
        let loads = [0, 1].map(|side| self.pull(side, &staying));
        let [outer, inner] = &mut self.0;
        for (path, _) in target.iter().enumerate().filter(|(_, size)| **size == 0.0) {
            let (j, k) = (path / inner.len(), path % inner.len());
            for (unit, (outer, inner)) in outer[j].iter_mut().zip(&mut inner[k]).enumerate() {
                if *outer * loads[0][j][unit] < *inner * loads[1][k][unit] {
                    *outer = if *inner == 0.0 { *outer } else { 0.0 };
                } else if *outer != 0.0 {
                    *inner = 0.0;
                }
            }
        }
    }
}

#[inline(always)]
fn squares(net: &Net) -> [Factors; 2] {
    Half::both(net).map(|half| half.gather(net, |weight| weight * weight))
}

#[inline(always)]
fn strengths_of([encoder, decoder]: &[Factors; 2]) -> Vec<f32> {
    encoder.product().iter().zip(decoder.product()).map(|(a, b)| (a + b).sqrt()).collect()
}

/// G
pub fn strengths(net: &Net) -> Vec<f32> {
    strengths_of(&squares(net))
}

/// Whether any path joins each channel to each latent. Unlike G, this cannot underflow.
pub fn connections(net: &Net) -> Vec<bool> {
    let live = Half::both(net).map(|half| half.gather(net, |weight| f32::from(weight != 0.0)));
    strengths_of(&live).iter().map(|&paths| paths > 0.0).collect()
}

/// Adds the gradient of Σ `costs`ⱼₖ Gⱼₖ.
#[inline(always)]
pub fn add_gradient(net: &Net, costs: &[f32], gradient: &mut [f32]) {
    add_gradient_through(net, |_| costs.to_vec(), gradient);
}

/// Adds the gradient of λ Σⱼ (Σₖ Gⱼₖ)².
#[inline(always)]
pub fn add_exclusive_gradient(net: &Net, lambda: f32, gradient: &mut [f32]) {
    let latents = net.layers[1].units;
    let slopes = |strengths: &[f32]| {
        let sums = strengths.chunks(latents).map(|channel| channel.iter().sum::<f32>());
        sums.flat_map(|sum| std::iter::repeat_n(2.0 * lambda * sum, latents)).collect()
    };
    add_gradient_through(net, slopes, gradient);
}

/// The chain rule, given a penalty's derivatives by G. ∂G/∂w = w · (∂G²/∂w²) / G.
#[inline(always)]
fn add_gradient_through(net: &Net, slopes: impl Fn(&[f32]) -> Vec<f32>, gradient: &mut [f32]) {
    let squares = squares(net);
    let strengths = strengths_of(&squares);
    let mut weights = slopes(&strengths);
    weights.iter_mut().zip(&strengths).for_each(|(weight, strength)| *weight /= strength + TINY);
    for (half, squares) in Half::both(net).iter().zip(&squares) {
        for (side, places) in [half.outer, half.inner].iter().enumerate() {
            for (end, row) in squares.pull(side, &weights).iter().enumerate() {
                for (unit, pulled) in row.iter().enumerate() {
                    let at = places.at(end, unit);
                    gradient[at] += net.parameters[at] * pulled;
                }
            }
        }
    }
}

/// The proximal step of `step_size` · Σ `costs`ⱼₖ Gⱼₖ: it shrinks the paths as groups, and then
/// finds links that give those paths. A path that reaches zero does so exactly.
pub fn shrink(net: &mut Net, costs: &[f32], step_size: f32) {
    let kept = |(strength, cost): (f32, &f32)| (1.0 - step_size * cost / strength).max(0.0);
    let kept: Vec<f32> = strengths(net).into_iter().zip(costs).map(kept).collect();
    for half in Half::both(net) {
        let mut sizes = half.gather(net, f32::abs);
        let target: Vec<f32> = sizes.product().iter().zip(&kept).map(|(a, b)| a * b).collect();
        sizes.approach(&target);
        sizes.cut(&kept);
        for (places, rows) in [half.outer, half.inner].iter().zip(&sizes.0) {
            for (end, row) in rows.iter().enumerate() {
                for (unit, size) in row.iter().enumerate() {
                    let weight = &mut net.parameters[places.at(end, unit)];
                    *weight = if *size > TINY { size.copysign(*weight) } else { 0.0 };
                }
            }
        }
    }
}
