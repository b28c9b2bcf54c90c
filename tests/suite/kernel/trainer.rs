//! The device's trainers, run on the host.

use smolfit_core::descent::{Rule, Settings};
use smolfit_core::kernel::{Kernel, Radial};
use smolfit_core::rows::Rows;
use smolfit_core::train::{Problem, Stop, Trainer, workspace_len};
use smolfit_core::{Coverage, FitError};
use smolfit_tests::*;

type Small = Trainer<f32, 40, 1, { workspace_len(40, 1) }>;

fn trainer(samples: impl IntoIterator<Item = (f32, f32)>) -> Small {
    let mut trainer = Small::new();
    samples.into_iter().for_each(|(x, y)| trainer.push([x], y).unwrap());
    trainer
}

/// Through the host, which shows that a device's model is an ordinary one.
fn predict(model: &[u8], x: f64) -> (f64, Coverage) {
    let (outputs, coverage) = smolfit::Model::from_bytes(model).unwrap().predict(&[x]).unwrap();
    (outputs[0], coverage)
}

fn ridge(trainer: &mut Small, lambda: f32) -> Result<&[u8], FitError> {
    let problem = trainer.problem()?;
    let kernel = Kernel::radial(Radial::Gaussian, problem.jacobian_bandwidth(lambda)?)?;
    problem.ridge(kernel, lambda)
}

#[test]
fn every_method_learns_a_curve() {
    let curve = |x: f64| 300.0 + 10.0 * (x / 6.0).sin();
    let mut trainer = trainer((0..40).map(|x| (x as f32, curve(x.into()) as f32)));
    let check = |model: &[u8], name: &str| {
        for x in [3.5, 17.2, 33.9] {
            assert!(
                (predict(model, x).0 - curve(x)).abs() < 0.8,
                "{name} at {x}: {:?}",
                predict(model, x)
            );
        }
    };
    check(ridge(&mut trainer, 1e-3).unwrap(), "ridge");
    let (kernel, stop) =
        (Kernel::radial(Radial::Gaussian, 0.4).unwrap(), Stop::Early { limit: 2000 });
    for rule in [Rule::Gradient, Rule::Sign, Rule::Coordinate, Rule::Elastic { alpha: 0.5 }] {
        let run = trainer.problem().unwrap().descent(kernel, Settings::new(rule), stop).unwrap();
        check(run.finish().unwrap(), &format!("{rule:?}"));
    }
    check(
        trainer.problem().unwrap().shrinking(Radial::Gaussian, stop).unwrap().finish().unwrap(),
        "shrinking",
    );
}

#[test]
fn repeated_rows_with_no_ridge_are_averaged() {
    assert_close(
        &[predict(ridge(&mut trainer([(0.0, 1.0), (0.0, 3.0), (1.0, 5.0)]), 0.0).unwrap(), 0.0).0],
        &[2.0],
        0.02,
    );
}

#[test]
fn a_constant_target_comes_back_exactly() {
    assert_eq!(
        predict(ridge(&mut trainer((0..10).map(|x| (x as f32, 100.0))), 1e-3).unwrap(), 4.5).0,
        100.0
    );
}

#[test]
fn ends_and_gaps_are_flagged() {
    let mut trainer = trainer((0..20).chain(180..200).map(|x| (x as f32, x as f32)));
    let model = ridge(&mut trainer, 1e-3).unwrap();
    let coverage = [199.0, 10.5, 199.5, 100.0].map(|x| predict(model, x).1);
    assert_eq!(
        coverage,
        [Coverage::InRange, Coverage::InRange, Coverage::OutOfRange, Coverage::OutOfRange]
    );
}

#[test]
fn bad_samples_are_refused_and_change_nothing() {
    let mut full = trainer((0..40).map(|x| (x as f32, 0.0)));
    assert_eq!((full.push([1.0], 1.0), full.len()), (Err(FitError::Full), 40));
    let mut few = trainer([(0.0, 0.0), (1.0, 1.0)]);
    assert_eq!(few.push([f32::NAN], 1.0), Err(FitError::NotFinite));
    assert_eq!(few.push([1.0], f32::INFINITY), Err(FitError::NotFinite));
    assert_eq!(ridge(&mut few, 1e-3), Err(FitError::TooFewRows { needed: 3 }));
    assert_eq!(ridge(&mut trainer([]), 1e-3), Err(FitError::TooFewRows { needed: 1 }));
    assert_eq!(ridge(&mut trainer([(1.0, 1.0); 5]), 1e-3), Err(FitError::NoSpread));
}

#[test]
fn a_diverging_step_is_an_error() {
    let mut trainer = trainer((0..40).map(|x| (x as f32, (x * x) as f32)));
    let settings = Settings { step_size: Some(1.0), ..Settings::new(Rule::Gradient) };
    let run = trainer.problem().unwrap().descent(
        Kernel::radial(Radial::Gaussian, 1.0).unwrap(),
        settings,
        Stop::After(100),
    );
    assert_eq!(run.unwrap().finish(), Err(FitError::Diverged));
}

#[test]
fn exactly_the_advertised_workspace_is_enough() {
    for (rows, inputs) in [(3, 1), (9, 7), (30, 2), (70, 3)] {
        let values: Vec<f64> = (0..rows * inputs).map(|index| (index as f64 * 1.7).sin()).collect();
        let (samples, targets, needed) =
            (Rows::new(&values, inputs).unwrap(), &values[..rows], workspace_len(rows, inputs));
        let mut workspace = vec![0.0; needed];
        assert_eq!(
            Problem::new(samples, targets, &mut workspace[1..]).map(drop),
            Err(FitError::Workspace { needed })
        );
        Problem::new(samples, targets, &mut workspace)
            .unwrap()
            .ridge(Kernel::linear(), 0.1)
            .unwrap();

        let values: Vec<f32> = values.iter().map(|&value| value as f32).collect();
        let mut workspace = vec![0.0; needed];
        let problem =
            Problem::new(Rows::new(&values, inputs).unwrap(), &values[..rows], &mut workspace)
                .unwrap();
        problem.shrinking(Radial::Gaussian, Stop::After(200)).unwrap().finish().unwrap();
    }
}
