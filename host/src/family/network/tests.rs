//! Gradients against finite differences of losses that are written out again here, in `f64`.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use smolfit_core::model::network::Activation::{self, Linear, Relu, Tanh};

use super::net::Net;
use super::paths;
use super::trainer::{Penalty, Trainer};
use crate::math::Matrix;
use crate::math::lanes::flat;
use crate::math::minibatches::Minibatches;

/// A batch holds a whole number of copies of these, so its mean is theirs.
const ROWS: usize = 8;
const AUTOENCODER: [(usize, Activation); 4] = [(6, Tanh), (2, Linear), (5, Tanh), (3, Linear)];

fn widened(net: &Net) -> Vec<f64> {
    net.parameters.iter().copied().map(f64::from).collect()
}

fn outputs(net: &Net, parameters: &[f64], inputs: &[f64]) -> Vec<f64> {
    net.layers.iter().fold(inputs.to_vec(), |below, layer| {
        let unit = |unit| {
            let links =
                below.iter().enumerate().map(|(at, x)| x * parameters[layer.link(unit, at)]);
            let sum = links.sum::<f64>() + parameters[layer.bias(unit)];
            match layer.activation {
                Linear => sum,
                Tanh => sum.tanh(),
                Relu => sum.max(0.0),
            }
        };
        (0..layer.units).map(unit).collect()
    })
}

fn slope(function: impl Fn(&[f64]) -> f64, point: &[f64], along: usize, step: f64) -> f64 {
    let at = |step: f64| {
        let mut point = point.to_vec();
        point[along] += step;
        function(&point)
    };
    (at(step) - at(-step)) / (2.0 * step)
}

/// G = √(W₁² W₂² + (W₃² W₄²)ᵀ), channel by channel.
fn path_strengths(net: &Net, parameters: &[f64]) -> Vec<f64> {
    let square =
        |layer: usize, unit, input| parameters[net.layers[layer].link(unit, input)].powi(2);
    let strength = |j, k| {
        let encoder = (0..net.layers[0].units).map(|h| square(0, h, j) * square(1, k, h));
        let decoder = (0..net.layers[2].units).map(|h| square(2, h, k) * square(3, j, h));
        encoder.chain(decoder).sum::<f64>().sqrt()
    };
    let latents = net.layers[1].units;
    (0..net.inputs() * latents).map(|path| strength(path / latents, path % latents)).collect()
}

fn loss(net: &Net, parameters: &[f64], sample: &Minibatches, penalty: &Penalty) -> f64 {
    let mut sum = 0.0;
    let batch = sample.batches().next().unwrap();
    for row in 0..ROWS {
        let inputs: Vec<f64> = batch.inputs.iter().map(|column| flat(column)[row].into()).collect();
        for (target, column) in batch.targets.iter().enumerate() {
            let output = |inputs: &[f64]| outputs(net, parameters, inputs)[target];
            sum += (output(&inputs) - f64::from(flat(column)[row])).powi(2);
            if let &Penalty::Jacobian(lambda) = penalty {
                let squares = (0..inputs.len()).map(|at| slope(output, &inputs, at, 1e-5).powi(2));
                sum += f64::from(lambda) * squares.sum::<f64>();
            }
        }
    }
    let weighted = |costs: &[f32], sizes: &[f64]| -> f64 {
        costs.iter().zip(sizes).map(|(&cost, size)| f64::from(cost) * size.abs()).sum()
    };
    let added = match penalty {
        Penalty::Jacobian(_) => 0.0,
        &Penalty::Ridge(lambda) => {
            f64::from(lambda) * net.links().flatten().map(|at| parameters[at].powi(2)).sum::<f64>()
        }
        Penalty::Lasso(costs) => weighted(costs, parameters),
        Penalty::Paths(costs) => weighted(costs, &path_strengths(net, parameters)),
        &Penalty::ExclusivePaths(lambda) => {
            let strengths = path_strengths(net, parameters);
            let sums = strengths.chunks(net.layers[1].units).map(|row| row.iter().sum::<f64>());
            f64::from(lambda) * sums.map(|sum| sum * sum).sum::<f64>()
        }
    };
    sum / (ROWS * net.outputs()) as f64 + added
}

fn numbers(count: usize, range: std::ops::Range<f32>, rng: &mut Xoshiro256PlusPlus) -> Vec<f32> {
    (0..count).map(|_| rng.random_range(range.clone())).collect()
}

fn check_gradient(
    shape: &[(usize, Activation)],
    penalty: impl Fn(&Net, &mut Xoshiro256PlusPlus) -> Penalty,
) {
    for seed in 0..3 {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let net = Net::random(3, shape, rng);
        let mut columns =
            |count| Matrix::new(count, numbers(count * ROWS, -1.5..1.5, rng)).map(f64::from);
        let sample = Minibatches::ordered(&columns(3), &columns(net.outputs()));
        let penalty = penalty(&net, rng);

        let mut trainer = Trainer::new(net.clone(), &sample);
        for (at, &computed) in trainer.next_gradient(&penalty).iter().enumerate() {
            let expected =
                slope(|point| loss(&net, point, &sample, &penalty), &widened(&net), at, 1e-5);
            let error = (f64::from(computed) - expected).abs();
            assert!(
                error < 2e-5 * (1.0 + expected.abs()),
                "{penalty:?}, {at}: {computed}, not {expected}"
            );
        }
    }
}

#[test]
fn the_gradient_of_the_error_and_of_each_weight_penalty_is_right() {
    for hidden in [Tanh, Relu] {
        let shape = [(5, hidden), (4, hidden), (2, Linear)];
        check_gradient(&shape, |_, _| Penalty::Ridge(0.0));
        check_gradient(&shape, |_, _| Penalty::Ridge(0.3));
        check_gradient(&shape, |net, rng| {
            Penalty::Lasso(numbers(net.parameters.len(), 0.0..1.0, rng))
        });
    }
}

#[test]
fn the_gradient_of_the_jacobian_penalty_is_right() {
    for hidden in [Tanh, Relu] {
        check_gradient(&[(5, hidden), (1, Linear)], |_, _| Penalty::Jacobian(0.7));
        check_gradient(&[(5, hidden), (4, hidden), (3, hidden), (2, Linear)], |_, _| {
            Penalty::Jacobian(0.7)
        });
    }
}

#[test]
fn the_gradients_of_the_path_penalties_are_right() {
    check_gradient(&AUTOENCODER, |_, _| Penalty::ExclusivePaths(0.4));
    check_gradient(&AUTOENCODER, |_, rng| Penalty::Paths(numbers(6, 0.0..1.0, rng)));
}

#[test]
fn a_zero_path_strength_means_a_zero_derivative() {
    let (mut cut, mut joined) = (0, 0);
    for seed in 0..200 {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut net = Net::random(3, &AUTOENCODER, rng);
        let (costs, before) = (numbers(6, 0.0..1.0, rng), paths::strengths(&net));
        paths::shrink(&mut net, &costs, 1.0);

        let (encoder, decoder) = (net.part(0..2, vec![0, 1, 2]), net.part(2..4, vec![0, 1]));
        let point: Vec<f64> = numbers(3, -2.0..2.0, rng).into_iter().map(f64::from).collect();
        for (path, &strength) in paths::strengths(&net).iter().enumerate() {
            let (j, k) = (path / 2, path % 2);
            let slopes = [
                slope(|x| outputs(&encoder, &widened(&encoder), x)[k], &point, j, 0.5),
                slope(|z| outputs(&decoder, &widened(&decoder), z)[j], &point[..2], k, 0.5),
            ];
            assert_eq!(strength == 0.0, slopes == [0.0; 2], "seed {seed}, path {path}");
            assert!(strength <= before[path] && (strength == 0.0 || costs[path] < before[path]));
            *if strength == 0.0 { &mut cut } else { &mut joined } += 1;
        }
    }
    assert!(cut > 200 && joined > 200, "{cut} paths were cut, and {joined} stayed");
}

#[test]
fn dropping_idle_units_keeps_the_function() {
    let mut net =
        Net::random(3, &[(4, Tanh), (2, Linear)], &mut Xoshiro256PlusPlus::seed_from_u64(0));
    let [hidden, last] = [net.layers[0], net.layers[1]];
    (0..3).for_each(|input| net.parameters[hidden.link(1, input)] = 0.0);
    (0..2).for_each(|output| net.parameters[last.link(output, 3)] = 0.0);

    let lean = net.clone().without_idle_units();
    assert_eq!(lean.layers[0].units, 2);
    let [full, lean] = [net, lean].map(|net| outputs(&net, &widened(&net), &[0.3, -1.0, 0.8]));
    assert!(full.iter().zip(lean).all(|(a, b)| (a - b).abs() < 1e-6));
}
