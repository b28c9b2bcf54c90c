use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use rand::Rng;
use smolfit::Model;
use smolfit_core::RestoreError;
use smolfit_core::recalibration::{CorrectError, Corrector, Estimate};
use smolfit_tests::{Sandbox, csv_text, rng, sampled, shared};

use super::{model_of_a_sum, normal};

/// A corrector on a model of a sum. The true sum stands in for the model's prediction.
struct Rig {
    model: Model,
    corrector: Corrector,
}

impl Rig {
    fn new(inputs: usize) -> Self {
        let model = model_of_a_sum(inputs, 1);
        Self { corrector: Corrector::new(&model.core(), 0).unwrap(), model }
    }

    fn correct(&self, inputs: &[f32]) -> Estimate {
        self.corrector.correct(&self.model.core(), inputs, inputs.iter().sum()).unwrap()
    }

    fn update(&mut self, inputs: &[f32], reference: f32) {
        self.corrector.update(&self.model.core(), inputs, inputs.iter().sum(), reference).unwrap();
    }

    /// Updates on noisy readings of a sensor with this gain and offset. Returns the RMSE against
    /// them over that of the noise alone, and the intervals' coverage.
    fn follow(&mut self, rng: &mut impl Rng, updates: usize, gain: f32, offset: f32) -> (f32, f32) {
        let (mut squares, mut noise_squares, mut covered) = (0.0, 0.0_f32, 0.0);
        for _ in 0..updates {
            let inputs: Vec<f32> =
                self.model.core().envelope().inputs.iter().map(|_| normal(rng)).collect();
            let noise = 0.1 * normal(rng);
            let reference = gain * inputs.iter().sum::<f32>() + offset + noise;
            noise_squares += noise * noise;
            let Estimate { value, interval } = self.correct(&inputs);
            squares += (value - reference).powi(2);
            covered += f32::from((value - reference).abs() <= interval);
            self.update(&inputs, reference);
        }
        ((squares / noise_squares).sqrt(), covered / updates as f32)
    }
}

#[test]
fn follows_gain_and_offset_with_honest_intervals_for_any_number_of_inputs() {
    for inputs in [1, 8, 25] {
        let (mut rig, mut rng) = (Rig::new(inputs), rng(2));
        rig.follow(&mut rng, 100, 1.1, 0.5);
        let (rmse, coverage) = rig.follow(&mut rng, 2000, 1.1, 0.5);
        assert!(rmse < 1.25, "{inputs} inputs: {rmse}");
        assert!((0.85..0.94).contains(&coverage), "{inputs} inputs: {coverage}");
    }
}

#[test]
fn leaves_a_steady_sensor_alone() {
    let (rmse, coverage) = Rig::new(8).follow(&mut rng(3), 5000, 1.0, 0.0);
    assert!(rmse < 1.03 && (0.85..0.94).contains(&coverage), "{rmse} {coverage}");
}

#[test]
fn a_million_updates_leave_it_tracking() {
    let (mut rig, mut rng) = (Rig::new(8), rng(4));
    let model = rig.model.core();
    let rows: Vec<[f32; 9]> =
        (0..1009).map(|_| std::array::from_fn(|_| normal(&mut rng))).collect();
    for (count, [inputs @ .., noise]) in rows.iter().cycle().take(1_000_000).enumerate() {
        let reference = (count as f32 / 5e4).sin() + 0.1 * noise;
        rig.corrector.update(&model, inputs, 0.0, reference).unwrap();
    }
    rig.follow(&mut rng, 150, 1.0, -2.0);
    assert!(rig.follow(&mut rng, 300, 1.0, -2.0).0 < 1.3);
}

#[test]
fn follows_a_step_after_twenty_thousand_identical_updates() {
    let (mut rig, inputs) = (Rig::new(2), [0.5, 1.0]);
    (0..20_000).for_each(|_| rig.update(&inputs, 1.5));
    assert_eq!(rig.correct(&inputs).value, 1.5);
    for (updates, tolerance) in [(5, 0.1), (30, 0.02)] {
        (0..updates).for_each(|_| rig.update(&inputs, 4.5));
        assert!((rig.correct(&inputs).value - 4.5).abs() < tolerance, "{:?}", rig.correct(&inputs));
    }
}

#[test]
fn a_wild_reading_does_little_harm() {
    for (offset, wild) in [(0.0, 1e3), (1.0, -1e3), (1.0, f32::MAX)] {
        let mut rig = Rig::new(2);
        rig.follow(&mut rng(5), 200, 1.0, offset);
        let before = rig.correct(&[0.5, 1.0]).value;
        rig.update(&[0.5, 1.0], wild);
        assert!((rig.correct(&[0.5, 1.0]).value - before).abs() < 0.1);
    }
}

#[test]
fn refusals_leave_the_state_unchanged() {
    let mut rig = Rig::new(2);
    rig.follow(&mut rng(6), 20, 1.0, 1.0);
    let (before, model, other) = (rig.corrector.clone(), rig.model.core(), model_of_a_sum(2, 2));
    let corrector = &mut rig.corrector;
    for bad in [f32::NAN, f32::INFINITY] {
        assert_eq!(corrector.update(&model, &[0.0, 0.0], 0.0, bad), Err(CorrectError::NotFinite));
        assert_eq!(corrector.update(&model, &[0.0, 0.0], bad, 0.0), Err(CorrectError::NotFinite));
        assert_eq!(corrector.update(&model, &[0.0, bad], 0.0, 0.0), Err(CorrectError::NotFinite));
    }
    assert_eq!(corrector.update(&model, &[0.0], 0.0, 0.0), Err(CorrectError::Mismatched));
    assert_eq!(
        corrector.update(&other.core(), &[0.0, 0.0], 0.0, 0.0),
        Err(CorrectError::OtherModel)
    );
    assert_eq!(Corrector::new(&model, 1), Err(CorrectError::Mismatched));
    assert_eq!(*corrector, before);
}

#[test]
fn a_restart_changes_no_bit() {
    let (mut straight, mut restarted, mut rng_of_restarted) = (Rig::new(3), Rig::new(3), rng(7));
    straight.follow(&mut rng(7), 40, 1.0, 1.0);
    restarted.follow(&mut rng_of_restarted, 20, 1.0, 1.0);
    let saved = restarted.corrector.to_bytes();
    restarted.corrector = Corrector::from_bytes(&restarted.model.core(), &saved).unwrap();
    restarted.follow(&mut rng_of_restarted, 20, 1.0, 1.0);
    assert_eq!(restarted.corrector.to_bytes(), straight.corrector.to_bytes());
}

#[test]
fn saved_state_is_laid_out_as_documented() {
    let rig = Rig::new(1);
    let saved = rig.corrector.to_bytes();
    let words: Vec<u32> =
        saved.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    assert_eq!((&saved[..4], words.len(), words[1]), (&b"SMRC"[..], 167, 1));
    assert_eq!(words[3..7], [rig.model.core().checksum(), 0, 0, 0.05_f32.to_bits()]);
    assert_eq!(
        [words[23], words[24], words[36], words[166]].map(f32::from_bits),
        [0.3, 0.0, 0.3, 0.3]
    );
}

#[test]
fn damaged_or_foreign_state_is_refused() {
    let rig = Rig::new(2);
    let (saved, model) = (rig.corrector.to_bytes(), rig.model.core());
    let refusal = |bytes: &[u8]| Corrector::from_bytes(&model, bytes).unwrap_err();
    for bit in 0..8 * saved.len() {
        let mut flipped = saved;
        flipped[bit / 8] ^= 1 << (bit % 8);
        let expected = [RestoreError::NotState, RestoreError::Version].get(bit / 32).copied();
        assert_eq!(refusal(&flipped), expected.unwrap_or(RestoreError::Damaged));
    }
    (4..saved.len())
        .for_each(|length| assert_eq!(refusal(&saved[..length]), RestoreError::Damaged));
    assert_eq!(refusal(&[0xFF; Corrector::SAVED_LEN]), RestoreError::NotState);
    assert_eq!(
        Corrector::from_bytes(&model_of_a_sum(2, 2).core(), &saved),
        Err(RestoreError::Foreign)
    );
}

#[test]
fn any_finite_readings_leave_it_able_to_learn() {
    let number =
        || prop_oneof![-3.0_f32..3.0, prop::num::f32::NORMAL, Just(f32::MAX), Just(f32::MIN)];
    let readings = prop::collection::vec([number(), number(), number(), number()], 1..60);
    let model = model_of_a_sum(2, 1);
    let config =
        Config { failure_persistence: None, rng_seed: RngSeed::Fixed(1), ..Config::default() };
    let mut runner = TestRunner::new(config);
    let outcome = runner.run(&readings, |readings| {
        let mut corrector = Corrector::new(&model.core(), 0).unwrap();
        for [a, b, predicted, reference] in readings {
            corrector.update(&model.core(), &[a, b], predicted, reference).unwrap();
        }
        (0..400).for_each(|_| corrector.update(&model.core(), &[1.0, 1.0], 2.0, 3.0).unwrap());
        let estimate = corrector.correct(&model.core(), &[1.0, 1.0], 2.0).unwrap();
        prop_assert!((estimate.value - 3.0).abs() < 1.1, "{estimate:?}");
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn adapt_predicts_each_row_before_it_learns_from_it() {
    let sandbox = Sandbox::new();
    model_of_a_sum(1, 1).save(sandbox.path("m.smol")).unwrap();
    let rows = sampled(400, 8, |rng| {
        let input = f64::from(normal(rng));
        [input, input + 2.0]
    });
    sandbox.write("shifted.csv", csv_text(&rows)).write("one.csv", "x1,y\n0,2\n");
    let replay = sandbox.json("adapt m.smol shifted.csv --every 4");
    assert_eq!(replay["frozen_rmse"], sandbox.rmse("m.smol", "shifted.csv"));
    assert!(replay["adapted_rmse"].as_f64().unwrap() < 0.35, "{replay}");
    assert_eq!(replay["targets"][0]["references"], 100);

    let first = sandbox.json("adapt m.smol one.csv --every 1");
    assert_eq!(first["adapted_rmse"], first["frozen_rmse"]);
    sandbox.attempt("adapt m.smol one.csv --every 0").failed(2, "--every");
    sandbox
        .write("gaps.csv", "x1,y\n0,\n,1\n")
        .attempt("adapt m.smol gaps.csv --every 1")
        .failed(1, "nothing to replay");
}

#[test]
#[ignore = "needs SMOLFIT_SHARED"]
fn recalibration_follows_drifting_gas_sensors() {
    let sandbox = Sandbox::new();
    sandbox
        .copy(shared("data/drift.train.csv"), "train.csv")
        .copy(shared("data/drift.stream.csv"), "stream.csv");
    sandbox.run("train train.csv --budget 1KiB -o m.smol");
    let replay = sandbox.json("adapt m.smol stream.csv --every 25");
    assert!(replay["adapted_rmse"].as_f64().unwrap() <= 0.55, "{replay}");
}
