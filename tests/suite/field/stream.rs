use rand::seq::SliceRandom;
use rand::{Rng, RngExt};
use smolfit_core::train::stream::{Stream, StreamTrainer, saved_len, workspace_len};
use smolfit_core::{FitError, Model, RestoreError};
use smolfit_tests::{Sandbox, read_csv, rng, shared};

use super::normal;

type Small = StreamTrainer<32, 2, { workspace_len(32, 2) }>;

/// Only the first input matters.
fn truth([input, _]: [f32; 2]) -> f32 {
    (3.0 * input).sin()
}

fn point(rng: &mut impl Rng) -> [f32; 2] {
    [rng.random_range(-2.0..2.0), rng.random_range(1000.0..1010.0)]
}

fn feed(trainer: &mut Small, rng: &mut impl Rng, samples: usize) {
    for _ in 0..samples {
        let inputs = point(rng);
        trainer.push(inputs, truth(inputs) + 0.2 * normal(rng)).unwrap();
        trainer.step();
    }
}

fn finish(trainer: &mut Small) {
    while trainer.step() {}
}

fn rmse(trainer: &Small, truth: impl Fn([f32; 2]) -> f32) -> f32 {
    let (model, mut rng) = (trainer.model().unwrap(), rng(0));
    let errors = (0..500).map(|_| {
        let (inputs, mut output) = (point(&mut rng), [0.0]);
        let _ = model.predict(&inputs, &mut output, &mut [0.0; 2]).unwrap();
        (output[0] - truth(inputs)).powi(2)
    });
    (errors.sum::<f32>() / 500.0).sqrt()
}

#[test]
fn averages_the_noise_of_far_more_samples_than_it_keeps() {
    let mut trainer = Small::new();
    assert!(trainer.model().is_none() && !trainer.step());
    feed(&mut trainer, &mut rng(1), 5000);
    assert!(rmse(&trainer, truth) < 0.04, "{}", rmse(&trainer, truth));
}

#[test]
fn a_slow_sweep_is_not_forgotten() {
    let (mut trainer, mut rng) = (Small::new(), rng(2));
    for tick in 0..4000 {
        let inputs = [tick as f32 / 1000.0 - 2.0, point(&mut rng)[1]];
        trainer.push(inputs, truth(inputs) + 0.05 * normal(&mut rng)).unwrap();
        trainer.step();
    }
    finish(&mut trainer);
    assert!(rmse(&trainer, truth) < 0.08, "{}", rmse(&trainer, truth));
}

#[test]
fn learns_with_all_steps_after_all_samples() {
    let (mut trainer, mut rng) = (Small::new(), rng(3));
    (0..2000).map(|_| point(&mut rng)).for_each(|inputs| trainer.push(inputs, inputs[0]).unwrap());
    finish(&mut trainer);
    assert!(rmse(&trainer, |[input, _]| input) < 0.02);
}

#[test]
fn every_slice_leaves_a_whole_model_that_the_host_opens() {
    let (mut trainer, mut rng) = (Small::new(), rng(4));
    feed(&mut trainer, &mut rng, 40);
    for _ in 0..200 {
        feed(&mut trainer, &mut rng, 1);
        let _: Model = Model::load(trainer.model().unwrap().bytes()).unwrap();
    }
    let sandbox = Sandbox::new();
    sandbox.write("m.smol", trainer.model().unwrap().bytes()).write("data.csv", "0.5,1005,1\n");
    let score = &sandbox.json("eval m.smol data.csv")["targets"][0];
    assert!(
        score["rmse"].as_f64().unwrap() < 0.4 && score["interval_coverage"].is_null(),
        "{score}"
    );
}

#[test]
fn bad_samples_are_refused_and_wild_ones_do_little_harm() {
    let (mut trainer, mut rng) = (Small::new(), rng(5));
    feed(&mut trainer, &mut rng, 3000);
    let before = trainer.saved().to_vec();
    assert_eq!(trainer.push([0.0, f32::NAN], 0.0), Err(FitError::NotFinite));
    assert_eq!(trainer.push([0.0, 0.0], f32::INFINITY), Err(FitError::NotFinite));
    assert_eq!(trainer.saved(), before);

    trainer.push([0.3, 1005.0], 1e9).unwrap();
    trainer.push([1e30, 1005.0], 0.0).unwrap();
    trainer.push([0.3, -9999.0], -9999.0).unwrap();
    feed(&mut trainer, &mut rng, 1000);
    assert!(rmse(&trainer, truth) < 0.08, "{}", rmse(&trainer, truth));
}

#[test]
fn a_constant_stream_gives_that_constant() {
    let mut trainer = Small::new();
    for _ in 0..200 {
        trainer.push([1.0, 1005.0], 100.0).unwrap();
        trainer.step();
    }
    assert_eq!(rmse(&trainer, |_| 100.0), 0.0);
}

#[test]
fn a_restart_between_refits_changes_no_bit() {
    let (mut straight, mut restarted) = (Small::new(), Small::new());
    feed(&mut straight, &mut rng(6), 100);
    finish(&mut straight);
    restarted.restore(straight.saved()).unwrap();
    assert_eq!(straight.saved().len(), saved_len(32, 2));
    for trainer in [&mut straight, &mut restarted] {
        feed(trainer, &mut rng(7), 100);
    }
    assert_eq!(restarted.saved(), straight.saved());
}

#[test]
fn damaged_or_foreign_state_is_refused() {
    let mut trainer = Small::new();
    feed(&mut trainer, &mut rng(8), 50);
    let saved = trainer.saved().to_vec();
    for byte in 8..saved.len() {
        let mut flipped = saved.clone();
        flipped[byte] ^= 0x10;
        assert_eq!(trainer.restore(&flipped), Err(RestoreError::Damaged));
    }
    assert_eq!(trainer.restore(&vec![0xFF; saved.len()]), Err(RestoreError::NotState));
    assert_eq!(trainer.saved(), saved);
    let mut other = StreamTrainer::<31, 2, { workspace_len(31, 2) }>::new();
    assert_eq!(other.restore(&saved), Err(RestoreError::Foreign));
}

#[test]
fn needs_exactly_the_advertised_workspace() {
    for (capacity, inputs) in [(3, 1), (9, 7), (41, 1), (5, 30), (300, 2)] {
        let needed = workspace_len(capacity, inputs);
        let (mut workspace, mut rng) = (vec![0.0; needed], rng(9));
        let short = Stream::open(&mut workspace[1..], capacity, inputs);
        assert_eq!(short.unwrap_err(), FitError::Workspace { needed });

        let mut stream = Stream::open(&mut workspace, capacity, inputs).unwrap();
        for _ in 0..2 * capacity {
            let row: Vec<f32> = (0..inputs).map(|_| normal(&mut rng)).collect();
            stream.push(&row, normal(&mut rng)).unwrap();
        }
        while stream.step() {}
        assert_eq!(stream.model().unwrap().body().terms().next().unwrap().centres(), capacity);
    }
}

#[test]
fn a_workspace_of_rubbish_causes_no_panic() {
    let (mut rng, mut trainer) = (rng(10), Small::new());
    feed(&mut trainer, &mut rng, 60);
    let saved = trainer.saved().to_vec();
    for _ in 0..300 {
        let mut workspace = vec![0.0; workspace_len(32, 2)];
        Stream::open(&mut workspace, 32, 2).unwrap().restore(&saved).unwrap();
        for _ in 0..40 {
            let bits = [0, 1, 2, 3, 4, u32::MAX, rng.random()][rng.random_range(0..7)];
            workspace[rng.random_range(0..saved.len() / 4 + 4)] = f32::from_bits(bits);
        }
        let mut stream = Stream::open(&mut workspace, 32, 2).unwrap();
        for _ in 0..30 {
            assert_eq!(stream.push(&point(&mut rng), 0.5), Ok(()));
            stream.step();
        }
    }
}

#[test]
#[ignore = "needs SMOLFIT_SHARED"]
fn sixteen_kibibytes_learn_a_power_plant() {
    let rows = |name| {
        read_csv(shared(name)).map(|value| value as f32).as_slice().as_chunks::<5>().0.to_vec()
    };
    let (mut train, test) = (rows("data/power.train.csv"), rows("data/power.test.csv"));
    for seed in 0..3 {
        let mut trainer = StreamTrainer::<168, 4, { workspace_len(168, 4) }>::new();
        assert!(size_of_val(&trainer) <= 16 * 1024);
        train.shuffle(&mut rng(seed));
        for &[inputs @ .., target] in &train {
            trainer.push(inputs, target).unwrap();
            trainer.step();
        }
        let model = trainer.model().unwrap();
        let errors = test.iter().map(|[inputs @ .., target]| {
            let mut output = [0.0];
            let _ = model.predict(inputs, &mut output, &mut [0.0; 4]).unwrap();
            (output[0] - target).powi(2)
        });
        let rmse = (errors.sum::<f32>() / test.len() as f32).sqrt();
        assert!(rmse <= 4.15, "seed {seed}: {rmse}");
    }
}
