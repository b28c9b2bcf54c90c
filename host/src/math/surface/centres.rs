//! Adding centres where the errors are, and taking away those that do least.

use rand::{Rng, RngExt};
use rand_distr::StandardNormal;
use smolfit_core::vector::add_scaled;

use super::moments::Moments;
use super::pass::set_closeness;
use super::{Role, Surface};
use crate::math::elimination::{Elimination, solve_ridge};
use crate::math::lanes::{BATCH, Lanes, dot, flat, flat_mut, splat};
use crate::math::linalg::Mat;
use crate::math::minibatches::Minibatches;
use crate::math::simd::vectorised;

/// The rows on which a new centre is tried.
const TRIAL_ROWS: usize = 2048;
/// Each new centre is the best of this many.
const TRIALS: usize = 16;
/// The rows to which heights are fitted.
const FITTED_ROWS: usize = 4096;

/// Adds centres until there are `count`. Each starts on a row, a little sharper than a centre that
/// is there already, with `trust` times the heights that would take most off the errors.
pub fn grow(
    surface: &mut Surface,
    count: usize,
    trust: f32,
    sample: &Minibatches,
    rng: &mut impl Rng,
) {
    let (mut points, mut errors) = (Vec::new(), vec![Vec::new(); surface.size.outputs]);
    let skipped = rng.random_range(0..=sample.rows.saturating_sub(TRIAL_ROWS) / BATCH);
    surface.sweep(sample.first(sample.rows).skip(skipped).take(TRIAL_ROWS / BATCH), |pass, _| {
        points.push(pass.point.clone());
        errors.iter_mut().zip(&pass.seeds).for_each(|(errors, seed)| errors.push(*seed));
    });
    let first = (0.5 / surface.size.axes as f32).sqrt();
    let mut parents: Vec<Vec<f32>> = surface
        .centres()
        .map(|(geometry, _)| geometry.iter().map(|[_, s]| 1.3 * s.abs() + 0.05).collect())
        .collect();
    if parents.is_empty() {
        parents.push(vec![first; surface.size.axes]);
    }
    while surface.size.centres < count {
        let trials = (0..TRIALS).map(|_| {
            let (point, lane) =
                (&points[rng.random_range(..points.len())], rng.random_range(..BATCH));
            let parent = &parents[rng.random_range(..parents.len())];
            let factor = (0.4 * rng.sample::<f32, _>(StandardNormal)).exp();
            let geometry = point.iter().zip(parent).map(|(axis, s)| [flat(axis)[lane], factor * s]);
            TrialCentre::new(geometry.collect(), &points, &errors)
        });
        let Some(best) = trials.max_by(|a, b| a.gain.total_cmp(&b.gain)) else { return };
        for (errors, &height) in errors.iter_mut().zip(&best.heights) {
            add_scaled(
                flat_mut(errors.as_flattened_mut()),
                height,
                flat(best.bumps.as_flattened()),
            );
        }
        surface.push_centre(&best.geometry, best.heights.iter().map(|height| trust * height));
    }
}

/// A centre that might be added.
struct TrialCentre {
    geometry: Vec<[f32; 2]>,
    /// Its values on the rows, less their mean.
    bumps: Vec<Lanes>,
    heights: Vec<f32>,
    /// What it would take off the sum of squared errors.
    gain: f32,
}

impl TrialCentre {
    fn new(geometry: Vec<[f32; 2]>, points: &[Vec<Lanes>], errors: &[Vec<Lanes>]) -> Self {
        let (mut bumps, mut heights) = (vec![splat(0.0); points.len()], vec![0.0; errors.len()]);
        let gain = vectorised(
            #[inline(always)]
            || {
                let mut sum = 0.0;
                for (bumps, point) in bumps.iter_mut().zip(points) {
                    set_closeness(bumps, point, &geometry);
                    sum += dot(bumps, bumps);
                }
                let (bumps, mean) = (bumps.as_flattened_mut(), sum / (points.len() * BATCH) as f32);
                for bump in flat_mut(bumps) {
                    *bump = *bump * *bump - mean;
                }
                // Adding 1 keeps a bump that covers a single row from seeming valuable.
                let weight = dot(bumps, bumps) + 1.0;
                for (height, errors) in heights.iter_mut().zip(errors) {
                    *height = -dot(bumps, errors.as_flattened()) / weight;
                }
                weight * heights.iter().map(|height| height * height).sum::<f32>()
            },
        );
        Self { geometry, bumps, heights, gain }
    }
}

/// The least-squares problem for the heights and the planes, with everything else fixed.
pub struct Heights {
    /// Of the bumps, the inputs, the constant 1, and then the targets.
    moments: Moments,
    features: usize,
    ridge: f64,
}

impl Heights {
    /// `noise` is the variance of the errors over the number of rows.
    pub fn new(surface: &Surface, sample: &Minibatches, noise: f64) -> Self {
        let size = &surface.size;
        let features = size.centres + size.inputs.len() + 1;
        let mut moments = Moments::new(features + size.outputs);
        surface.sweep(sample.first(FITTED_ROWS), |pass, batch| {
            let bumps = pass.closeness.iter().map(|closeness| closeness.map(|value| value * value));
            let inputs = size.inputs.iter().map(|&input| batch.inputs[input]);
            moments
                .add(bumps.chain(inputs).chain([splat(1.0)]).chain(batch.targets.iter().copied()));
        });
        Self { moments, features, ridge: noise * f64::from(Role::Height.precision()) + 1e-13 }
    }

    /// The moments of the `kept` features with each other, and with the targets.
    fn equations(&self, kept: &[usize], outputs: usize) -> (Mat<f64>, Mat<f64>) {
        (
            Mat::from_fn(kept.len(), kept.len(), |i, j| self.moments.mean(kept[i], kept[j])),
            Mat::from_fn(kept.len(), outputs, |i, j| self.moments.mean(kept[i], self.features + j)),
        )
    }

    fn elimination(&self, outputs: usize) -> Elimination {
        let (gram, products) = self.equations(&(0..self.features).collect::<Vec<_>>(), outputs);
        Elimination::of_regression(&gram, products, self.ridge)
    }

    /// What each centre takes off the squared error, from the most useful to the least.
    pub fn worth(&self, surface: &Surface) -> Vec<f64> {
        let mut elimination = self.elimination(surface.size.outputs);
        let removals = std::iter::from_fn(|| elimination.remove_cheapest(surface.size.centres));
        let mut costs: Vec<f64> = removals.map(|removal| removal.cost).collect();
        costs.reverse();
        costs
    }

    /// `surface` with its `count` most useful centres, and the best heights and planes for them.
    pub fn prune(&self, surface: &Surface, count: usize) -> Surface {
        let size = &surface.size;
        let (mut elimination, count) = (self.elimination(size.outputs), count.min(size.centres));
        for _ in count..size.centres {
            elimination.remove_cheapest(size.centres);
        }
        let (gram, products) = self.equations(&elimination.left, size.outputs);
        let weights = solve_ridge(&gram, products, self.ridge);
        let projection = surface.parameters[size.projection()].to_vec();
        let mut pruned = Surface::flat(size.inputs.clone(), size.outputs, projection);
        let planes = (0..size.outputs).flat_map(|output| &weights.col_as_slice(output)[count..]);
        pruned.parameters.splice(size.planes(), planes.map(|&weight| weight as f32));
        let centres: Vec<_> = surface.centres().collect();
        for (place, &centre) in elimination.left[..count].iter().enumerate() {
            pruned.push_centre(
                centres[centre].0,
                (0..size.outputs).map(|output| weights[(place, output)] as f32),
            );
        }
        pruned
    }
}
