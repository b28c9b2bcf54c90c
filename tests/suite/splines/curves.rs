//! The curve family's arithmetic.

use rand::{Rng, RngExt};
use smolfit_core::Coverage;
use smolfit_core::model::spline::LIMIT;
use smolfit_tests::rng;
use smolfit_tests::splines::{Parts, Spline, probing_rows};

use super::{assert_every_entry_agrees, predict_scaled, reference};

fn shapes(rng: &mut impl Rng, axes: usize) -> Vec<(u8, u8)> {
    let most = [14, 5, 3][axes - 1];
    (0..axes).map(|_| (rng.random_range(1..=most), rng.random_range(1..=3))).collect()
}

/// A number of any size and either sign.
fn any_size(rng: &mut impl Rng) -> i32 {
    rng.random::<i32>() >> rng.random_range(0..32)
}

/// A spline of any scale, from pieces one code wide to the whole of an `i32`.
fn wild(rng: &mut impl Rng, axes: usize) -> Spline {
    let (shapes, one, other) = (shapes(rng, axes), any_size(rng), any_size(rng));
    let ends = match rng.random_range(0..8) {
        0 => [i32::MIN, i32::MAX],
        _ => [one.min(other).saturating_sub(1), one.max(other).saturating_add(1)],
    };
    let height = LIMIT >> rng.random_range(0..30);
    let mut spline = Spline::random(rng, &shapes, ends, height);
    if rng.random_bool(0.3) {
        spline.controls.iter_mut().for_each(|control| *control = control.signum() * LIMIT);
    }
    spline
}

/// A code on a knot, beside one, between them, or anywhere at all.
fn coordinate(rng: &mut impl Rng, knots: &[i32]) -> i32 {
    let knot = knots[rng.random_range(0..knots.len())];
    match rng.random_range(0..6) {
        0 => knot.saturating_add(rng.random_range(-1..=1)),
        1 | 2 => knot.saturating_add(any_size(rng)),
        3 => [i32::MIN, i32::MAX][rng.random_range(0..2)],
        _ => between(rng, knots),
    }
}

fn between(rng: &mut impl Rng, knots: &[i32]) -> i32 {
    rng.random_range(knots[0]..=knots[knots.len() - 1])
}

#[test]
fn curves_of_any_scale_give_the_exact_integers_for_any_input() {
    let mut rng = rng(1);
    for case in 0..600 {
        let splines = [wild(&mut rng, 1 + case % 3), wild(&mut rng, 1 + case % 3)];
        let model = Parts::curve(&splines).model();
        for _ in 0..40 {
            let point = Vec::from_iter(
                splines[0].axes.iter().map(|axis| coordinate(&mut rng, &axis.knots)),
            );
            let expected = splines.each_ref().map(|spline| reference::exact(spline, &point));
            assert_eq!(predict_scaled(&model, &point).0, expected, "{splines:?} at {point:?}");
        }
    }
}

#[test]
fn the_integers_are_within_their_bound_of_the_polynomial() {
    let (mut rng, mut closest) = (rng(2), 0.0_f64);
    for case in 0..150 {
        let (shapes, reach, height) =
            (shapes(&mut rng, 1 + case % 3), 1 << (10 + case % 13), 1 << 26);
        let spline = Spline::random(&mut rng, &shapes, [-reach, reach], height);
        let model = Parts::curve(std::slice::from_ref(&spline)).model();
        // A position is short by under 2⁻¹⁶ + width / 2³², and each round drops under one code.
        let shortfall = 2_f64.powi(-16) + 2.0 * f64::from(reach) / 2_f64.powi(32);
        let rounds: f64 = shapes.iter().map(|&(_, degree)| f64::from(degree)).sum();
        let bound = rounds * (2.0 * f64::from(height) * shortfall + 1.0);
        for _ in 0..40 {
            let point =
                Vec::from_iter(spline.axes.iter().map(|axis| between(&mut rng, &axis.knots)));
            let (outputs, coverage) = predict_scaled(&model, &point);
            let error = (f64::from(outputs[0]) - reference::ideal(&spline, &point)).abs();
            assert!(error <= bound && coverage == Coverage::InRange, "{error} of {bound}");
            closest = closest.max(error / bound);
        }
    }
    assert!(closest > 0.1, "the bound is so loose that it tests little: {closest}");
}

#[test]
fn monotone_controls_give_monotone_output_to_the_last_bit() {
    let mut rng = rng(3);
    for case in 0..240 {
        let (mut spline, sign) = (wild(&mut rng, 1 + case % 3).rising(), [1, -1][case % 2]);
        spline.controls.iter_mut().for_each(|control| *control *= sign);
        let model = Parts::curve(std::slice::from_ref(&spline)).model();
        for (along, axis) in spline.axes.iter().enumerate() {
            // The other inputs stay between their knots, and this one goes anywhere.
            let mut point =
                Vec::from_iter(spline.axes.iter().map(|axis| between(&mut rng, &axis.knots)));
            let starts = Vec::from_iter((0..30).map(|_| coordinate(&mut rng, &axis.knots)));
            let runs =
                starts.iter().flat_map(|start| (-4..4).map(|step| start.saturating_add(step)));
            let mut codes = Vec::from_iter(runs);
            codes.sort_unstable();
            let outputs = codes.iter().map(|&code| {
                point[along] = code;
                sign * predict_scaled(&model, &point).0[0]
            });
            assert!(outputs.is_sorted(), "{spline:?} along {along}");
        }
    }
}

#[test]
fn lanes_rows_and_scaled_integers_agree() {
    let singles = [(1, 1), (5, 1), (3, 2), (4, 3), (30, 3), (255, 2)].map(|shape| vec![shape]);
    let surfaces = [vec![(4, 3), (1, 2)], vec![(2, 1), (2, 3), (3, 2)]];
    for (index, shapes) in singles.iter().chain(&surfaces).enumerate() {
        let model = Parts::sample_curve(shapes, 1 + index % 2).with_gap(0, 0.2, 0.3).model();
        assert_every_entry_agrees(&model, &probing_rows(&model, 1500));
    }
}
