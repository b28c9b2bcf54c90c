//! Saved state with any damage behind a valid checksum: restored, and then put to work.

#![no_main]

use std::sync::LazyLock;

use smolfit_core::Model;
use smolfit_core::recalibration::Corrector;
use smolfit_core::train::stream::{StreamTrainer, workspace_len};

type Trainer = StreamTrainer<8, 2, { workspace_len(8, 2) }>;

/// A trainer's saved state, and the model that it had published.
static TRAINED: LazyLock<(Vec<u8>, smolfit::Model)> = LazyLock::new(|| {
    let mut trainer = Trainer::new();
    feed(&mut trainer, 200);
    let model = smolfit::Model::from_bytes(trainer.model().unwrap().bytes()).unwrap();
    (trainer.saved().to_vec(), model)
});

fn feed(trainer: &mut Trainer, samples: u8) {
    for sample in 0..samples {
        let inputs = [f32::from(sample % 7), f32::from(sample % 5)];
        let _ = trainer.push(inputs, inputs[0] * inputs[1]);
        trainer.step();
    }
}

/// Each four bytes of `edits` are a place, and two bytes to put there.
fn damaged(saved: &[u8], edits: &[u8]) -> Vec<u8> {
    let mut bytes = saved.to_vec();
    for &[low, high, first, second] in edits.as_chunks().0 {
        let at = usize::from(u16::from_le_bytes([low, high])) % (bytes.len() - 1);
        bytes[at..at + 2].copy_from_slice(&[first, second]);
    }
    smolfit_fuzz::reseal(&mut bytes, 8);
    bytes
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (saved, model): (_, Model<'_>) = (&TRAINED.0, TRAINED.1.core());
    let fresh = Corrector::new(&model, 0).unwrap().to_bytes();
    for bytes in [data.to_vec(), damaged(&fresh, data)] {
        if let Ok(mut corrector) = Corrector::from_bytes(&model, &bytes) {
            for reference in [1.0, -50.0, 2.0] {
                let _ = corrector.update(&model, &[1.0, 2.0], 1.5, reference);
                let _ = corrector.correct(&model, &[1.0, 2.0], 1.5);
            }
        }
    }
    for bytes in [data.to_vec(), damaged(saved, data)] {
        let mut trainer = Trainer::new();
        if trainer.restore(&bytes).is_ok() {
            if let Some(model) = trainer.model() {
                let _ = model.predict(&[1.0, 2.0], &mut [0.0], &mut [0.0; 8]);
            }
            feed(&mut trainer, 12);
        }
    }
});
