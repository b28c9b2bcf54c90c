//! The rules that choose a bandwidth or a strength.

use rand::RngExt;
use rand_distr::{Cauchy, StandardNormal};
use smolfit::Matrix;
use smolfit_tests::*;

fn wave(rows: usize, seed: u64, noise: f64) -> Matrix {
    sampled(rows, seed, |rng| {
        let x: f64 = rng.random_range(-3.0..3.0);
        [x, (2.0 * x).sin() + noise * rng.sample::<f64, _>(StandardNormal)]
    })
}

#[test]
fn every_rule_and_method_gets_near_the_true_curve() {
    let (train, truth) = (wave(150, 1, 0.1), wave(300, 2, 0.0));
    let rules = ["loo", "gcv", "likelihood", "cv"];
    let methods = ["gradient", "sign", "coordinate", "elastic", "flow", "l1", "linf"];
    let flags = (rules.iter().flat_map(|rule| {
        [format!("--bandwidth {rule}"), format!("--bandwidth 0.5 --lambda {rule}")]
    }))
    .chain(methods.iter().map(|method| format!("--method {method} --bandwidth 0.4")))
    .chain(
        ["--method shrinking", "--method sign", "--method gradient --bandwidth cv"]
            .map(String::from),
    );
    for flags in flags {
        // With no folds, shrinking bandwidth would not stop early.
        let folds = if flags.contains("shrinking") { 3 } else { 0 };
        let error = rmse(&fit(&train, &format!("--folds {folds} {flags}")), &truth);
        assert!(error < 0.075, "{flags}: {error}");
    }
}

#[test]
fn each_criterion_is_best_at_its_own_rules_choice() {
    let results = smolfit::compare_bandwidths(
        &table(&wave(100, 3, 0.2)),
        &options("--lambda 0.05"),
        &|_, _, _| {},
    )
    .unwrap();
    assert_eq!(
        results.iter().map(|result| &result.rule[..]).collect::<Vec<_>>(),
        ["jacobian", "silverman", "loo", "gcv", "likelihood", "cv"]
    );
    for other in &results {
        assert!(results[2].criteria.loo_mse <= other.criteria.loo_mse * 1.002);
        assert!(results[3].criteria.gcv <= other.criteria.gcv * 1.002);
        assert!(
            results[4].criteria.log_marginal_likelihood
                >= other.criteria.log_marginal_likelihood - 0.1
        );
        assert!((0.15..0.5).contains(&other.held_out[0].rmse), "{other:?}");
    }
}

#[test]
fn sign_descent_shrugs_off_heavy_tails() {
    let train = sampled(200, 4, |rng| {
        let x: f64 = rng.random_range(-3.0..3.0);
        [x, (2.0 * x).sin() + rng.sample(Cauchy::new(0.0, 0.1).unwrap())]
    });
    let error = |method: &str| {
        rmse(
            &fit(&train, &format!("--method {method} --bandwidth 0.4 --folds 0")),
            &wave(300, 5, 0.0),
        )
    };
    assert!(
        error("sign") < 0.08 && error("ridge") > 2.0 * error("sign"),
        "{} and {}",
        error("sign"),
        error("ridge")
    );
}

#[test]
fn coordinate_descent_ships_only_the_centres_that_it_uses() {
    let size = |method: &str| {
        fit(&wave(400, 6, 0.1), &format!("--method {method} --bandwidth 0.4 --steps 300"))
            .bytes()
            .len()
    };
    assert!(3 * size("coordinate") < size("gradient"));
}

#[test]
fn a_descent_over_many_tiles_reaches_the_flow() {
    let (train, queries) = (wave(1300, 7, 0.1), wave(50, 8, 0.0));
    let predict = |flags: &str| {
        predictions(&fit(&train, &format!("{flags} --bandwidth 0.3 --folds 0")), &queries)
    };
    assert_close(
        &predict("--method gradient --steps 500 --step-size 0.0002"),
        &predict("--method flow --time 0.1"),
        1e-3,
    );
}
