//! Properties of each proximal operator, and of the solver that uses them.

use proptest::collection::vec;
use proptest::prelude::*;
use smolfit_core::FitError;
use smolfit_core::gram::PackedGram;
use smolfit_core::penalty::Penalty;
use smolfit_core::proximal::{Proximal, workspace_len};

use super::*;

const SIZE: usize = 7;
const COSTS: [f64; SIZE] = [0.0, 0.5, 1.0, 2.0, 0.1, 7.0, 1.0];
/// The last two weights are groups of their own.
const GROUPS: [usize; 2] = [3, 2];
const PENALTIES: [Penalty<'static, f64>; 7] = [
    Penalty::Ridge,
    Penalty::Lasso,
    Penalty::ElasticNet { alpha: 0.3 },
    Penalty::AdaptiveLasso { costs: &COSTS },
    Penalty::GroupLasso { groups: &GROUPS },
    Penalty::ExclusiveLasso { groups: &GROUPS },
    Penalty::Linf,
];

/// Each of `PENALTIES`, written out from its definition.
fn values(x: &[f64]) -> [f64; 7] {
    let l1 = |x: &[f64]| x.iter().map(|x| x.abs()).sum::<f64>();
    let groups = [&x[..3], &x[3..5], &x[5..6], &x[6..]];
    [
        dot(x, x) / 2.0,
        l1(x),
        0.3 * l1(x) + 0.35 * dot(x, x),
        x.iter().zip(COSTS).map(|(x, cost)| cost * x.abs()).sum(),
        groups.iter().map(|group| dot(group, group).sqrt()).sum(),
        groups.iter().map(|group| l1(group).powi(2)).sum(),
        x.iter().fold(0.0, |most, x| x.abs().max(most)),
    ]
}

/// Whether `slope` is a subgradient of `strength` · P at `point`, as far as `probes` near and far show.
fn supports(
    index: usize,
    strength: f64,
    point: &[f64],
    slope: &[f64],
    probes: &[Vec<f64>],
    slack: f64,
) -> bool {
    let mut moves = probes.iter().flat_map(|probe| [1.0, -1e-2, 1e-3].map(|scale| (probe, scale)));
    moves.all(|(probe, scale)| {
        let moved: Vec<_> = point.iter().zip(probe).map(|(x, step)| x + scale * step).collect();
        strength * (values(&moved)[index] - values(point)[index])
            >= scale * dot(slope, probe) - slack * scale.abs()
    })
}

/// Vectors with many zeros and ties.
fn vectors() -> impl Strategy<Value = Vec<f64>> {
    vec(prop_oneof![-5.0..5.0, Just(0.0), Just(2.0), Just(-2.0)], SIZE)
}

proptest! {
    #![proptest_config(seeded(100))]

    /// θ is the proximal point of v exactly if v − θ is a subgradient at θ.
    #[test]
    fn operators_are_exact(start in vectors(), probes in vec(vectors(), 12), power in -3.0..1.5_f64) {
        let strength = 10_f64.powf(power);
        for (index, penalty) in PENALTIES.iter().enumerate() {
            let mut point = start.clone();
            penalty.shrink(&mut point, strength);
            let slope: Vec<_> = start.iter().zip(&point).map(|(v, x)| v - x).collect();
            let probes = [&probes[..], &[slope.clone(), point.clone()]].concat();
            prop_assert!(supports(index, strength, &point, &slope, &probes, 1e-8), "{penalty:?}");
            prop_assert!((penalty.value(&start) - values(&start)[index]).abs() < 1e-12);
        }
    }

    #[test]
    fn the_zeroing_strength_is_the_least_that_zeroes(start in vec(0.1..5.0_f64, SIZE)) {
        for penalty in PENALTIES {
            let Some(strength) = penalty.zeroing_strength(&start) else { continue };
            for (factor, is_zero) in [(1.0001, true), (0.999, false)] {
                let mut point = start.clone();
                penalty.shrink(&mut point, factor * strength);
                prop_assert_eq!(point == [0.0; SIZE], is_zero, "{:?}", penalty);
            }
        }
    }

    #[test]
    fn the_solver_stops_at_the_optimum(seed: u64, probes in vec(vectors(), 6), lambda in 0.1..20.0) {
        let (inputs, target) = split(&correlated((12, SIZE), 0.8, &[2.0, -1.0], 1.0, seed));
        let columns: Vec<Vec<f64>> = (0..SIZE).map(|j| inputs.column(j).collect()).collect();
        let pairs = (0..SIZE).flat_map(|i| (0..=i).map(move |j| (i, j)));
        let mut lower: Vec<_> = pairs.map(|(i, j)| dot(&columns[i], &columns[j])).collect();
        let gram = PackedGram::new(&mut lower, SIZE).unwrap();
        let moments: Vec<_> = columns.iter().map(|column| dot(column, &target)).collect();
        for (index, penalty) in PENALTIES.into_iter().enumerate() {
            let mut workspace = [0.0; workspace_len(SIZE)];
            let mut solver = Proximal::new(&gram, &moments, penalty, lambda, &mut workspace).unwrap();
            prop_assert!(solver.solve(&gram, 1e-10, 3000).unwrap(), "{penalty:?}");
            let weights = solver.weights();
            let errors: Vec<_> = inputs.iter_rows().zip(&target).map(|(x, y)| y - dot(x, weights)).collect();
            let slope: Vec<_> = columns.iter().map(|column| dot(column, &errors)).collect();
            prop_assert!(supports(index, lambda, weights, &slope, &probes, 1e-6), "{penalty:?}");
        }
    }
}

#[test]
fn bad_settings_are_errors() {
    let mut lower = [1.0, 0.0, 1.0];
    let gram = PackedGram::new(&mut lower, 2).unwrap();
    let attempt = |penalty, lambda, workspace: usize| {
        Proximal::new(&gram, &[1.0, 2.0], penalty, lambda, &mut vec![0.0; workspace]).err()
    };
    assert_eq!(attempt(Penalty::Lasso, 1.0, 12), None);
    assert_eq!(attempt(Penalty::Lasso, 1.0, 11), Some(FitError::Workspace { needed: 12 }));
    assert!(matches!(attempt(Penalty::Lasso, -1.0, 12), Some(FitError::Invalid(_))));
    assert_eq!(attempt(Penalty::GroupLasso { groups: &[3] }, 1.0, 12), Some(FitError::Mismatched));
}
