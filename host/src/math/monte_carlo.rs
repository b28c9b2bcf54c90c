//! Sampling a posterior by sequential Monte Carlo (Del Moral, Doucet and Jasra, 2006).
//!
//! The prior is uniform on the unit cube. The likelihood is raised to a power that grows from 0 to
//! 1, so that the particles find modes that are far too narrow to hit by chance.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, RngExt, SeedableRng};
use rayon::prelude::*;

/// Each rise in the power leaves this share of the particles' effective number.
const KEPT: f64 = 0.5;
/// With this many rises, the power goes to 1 at once.
const MOST_STAGES: usize = 60;

/// How hard to search.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Effort {
    pub particles: usize,
    /// The Metropolis steps of each particle after each rise.
    pub moves: usize,
}

#[derive(Clone, Copy)]
struct Particle<const N: usize> {
    place: [f64; N],
    log_likelihood: f64,
}

/// Equally likely draws from the posterior, or none if the likelihood is zero wherever it was tried.
pub(crate) fn sample<const N: usize>(
    effort: Effort,
    rng: &mut impl Rng,
    log_likelihood: &(dyn Fn(&[f64; N]) -> f64 + Sync),
) -> Vec<[f64; N]> {
    let at = |place: [f64; N]| {
        let value = log_likelihood(&place);
        Particle { place, log_likelihood: if value.is_finite() { value } else { f64::MIN } }
    };
    // The prior is cheap to draw from, and decides which modes are seen at all.
    let places: Vec<[f64; N]> =
        (0..8 * effort.particles).map(|_| std::array::from_fn(|_| rng.random())).collect();
    let mut particles: Vec<_> = places.into_par_iter().with_min_len(64).map(at).collect();
    particles.retain(|particle| particle.log_likelihood > f64::MIN);

    let mut power = 0.0;
    for stage in 1..=MOST_STAGES {
        if power >= 1.0 || particles.is_empty() {
            break;
        }
        let enough = if stage < MOST_STAGES { KEPT * effort.particles as f64 } else { 0.0 };
        let rise = largest_rise(&particles, 1.0 - power, enough.min(KEPT * particles.len() as f64));
        power += rise;
        let parents = resample(&particles, rise, effort.particles, rng);
        let seeds: Vec<u64> = parents.iter().map(|_| rng.random()).collect();
        let walks = parents.par_iter().zip(seeds).with_min_len(16).map(|(&start, seed)| {
            let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
            (0..effort.moves).fold(start, |current, _| {
                let Some(next) = propose(current.place, &parents, rng).map(at) else {
                    return current;
                };
                let gain = power * (next.log_likelihood - current.log_likelihood);
                if rng.random::<f64>().ln() < gain { next } else { current }
            })
        });
        particles = walks.collect();
    }
    particles.into_iter().map(|particle| particle.place).collect()
}

fn weights<const N: usize>(particles: &[Particle<N>], rise: f64) -> Vec<f64> {
    let logs = particles.iter().map(|particle| particle.log_likelihood);
    let best = logs.clone().fold(f64::MIN, f64::max);
    logs.map(|log| (rise * (log - best)).exp()).collect()
}

/// The largest rise in the power, up to `most`, that leaves an effective number of `enough`.
fn largest_rise<const N: usize>(particles: &[Particle<N>], most: f64, enough: f64) -> f64 {
    let leaves_enough = |rise: f64| {
        let weights = weights(particles, rise);
        weights.iter().sum::<f64>().powi(2) >= enough * weights.iter().map(|w| w * w).sum::<f64>()
    };
    if leaves_enough(most) {
        return most;
    }
    let (mut low, mut high) = (1e-18 * most, most);
    for _ in 0..12 {
        let middle = (low * high).sqrt();
        if leaves_enough(middle) { low = middle } else { high = middle }
    }
    low
}

/// Systematic resampling: each particle gets as many copies as its weight earns, give or take one.
fn resample<const N: usize>(
    particles: &[Particle<N>],
    rise: f64,
    count: usize,
    rng: &mut impl Rng,
) -> Vec<Particle<N>> {
    let weights = weights(particles, rise);
    let per_weight = count as f64 / weights.iter().sum::<f64>();
    let (mut earned, mut copies) = (rng.random::<f64>(), Vec::with_capacity(count));
    for (&particle, weight) in particles.iter().zip(weights) {
        earned += weight * per_weight;
        copies.resize((earned as usize).clamp(copies.len(), count), particle);
    }
    copies
}

/// A symmetric proposal. It draws a coordinate or two afresh, or moves some along the difference
/// of two other particles, which has the posterior's own scale and slant.
fn propose<const N: usize>(
    mut place: [f64; N],
    others: &[Particle<N>],
    rng: &mut impl Rng,
) -> Option<[f64; N]> {
    if rng.random_bool(0.35) {
        let first = rng.random_range(..N);
        let count = rng.random_range(1..=3);
        place.iter_mut().skip(first).take(count).for_each(|value| *value = rng.random());
        return Some(place);
    }
    let [a, b] = [(); 2].map(|()| &others[rng.random_range(..others.len())].place);
    let length = if rng.random_bool(0.25) { 1.0 } else { 0.01_f64.powf(rng.random()) };
    let share = [0.12, 0.3, 1.0][rng.random_range(..3_usize)];
    let mut has_moved = false;
    for ((value, a), b) in place.iter_mut().zip(a).zip(b) {
        if rng.random_bool(share) && a != b {
            // Reflection at the cube's faces keeps the proposal symmetric.
            *value = 1.0 - (1.0 - (*value + length * (a - b)).abs()).abs();
            has_moved = true;
        }
    }
    has_moved.then_some(place)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrow_mode_gets_its_share() {
        // Two normal densities of equal mass, one 300 times as narrow as the other.
        let normal = |x: f64, mean: f64, deviation: f64| {
            (-0.5 * ((x - mean) / deviation).powi(2)).exp() / deviation
        };
        let density = |&[x, _]: &[f64; 2]| (normal(x, 0.3, 0.06) + normal(x, 0.8, 2e-4)).ln();
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
        let draws = sample(Effort { particles: 4000, moves: 10 }, rng, &density);
        let narrow = draws.iter().filter(|[x, _]| (x - 0.8).abs() < 1e-3).count();
        assert!((1500..2500).contains(&narrow), "{narrow}");
    }
}
