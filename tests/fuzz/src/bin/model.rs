//! Any bytes as a model: viewed unchecked as firmware may, then loaded and described by the host.

#![no_main]

use smolfit::{Matrix, export};
use smolfit_core::Model;
use zerocopy::IntoBytes;

/// Enough rows that the host takes them in vector lanes.
const READINGS: [f32; 6] = [0.0, 0.7, -0.4, 1.5, -1e6, f32::MAX];
/// Counts in a few bytes can ask for more scratch than any firmware has.
const MOST_SCRATCH: usize = 1 << 16;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut words = vec![0_u32; data.len().div_ceil(4)];
    let bytes = &mut words.as_mut_bytes()[..data.len()];
    bytes.copy_from_slice(data);
    smolfit_fuzz::reseal(bytes, 4);

    if let Ok(model) = <Model>::view(bytes) {
        let (inputs, outputs) = (model.envelope().inputs.len(), model.envelope().outputs.len());
        let scratch = model.scratch_len().min(MOST_SCRATCH);
        for reading in READINGS {
            let (floats, codes) = (vec![reading; inputs], vec![(reading * 1e6) as i32; inputs]);
            let _ = model.predict(&floats, &mut vec![0.0; outputs], &mut vec![0.0; scratch]);
            let _ = model.predict_scaled(&codes, &mut vec![0; outputs], &mut vec![0; scratch]);
        }
    }
    if let Ok(model) = smolfit::Model::from_bytes(bytes) {
        let inputs = model.schema().input_names().len();
        let rows = Matrix::from_fn(READINGS.len(), inputs, |row, _| READINGS[row]);
        let (together, core) = (model.predict_rows(&rows), model.core());
        for (index, row) in rows.iter_rows().enumerate() {
            let mut alone = vec![0.0; together.outputs.columns()];
            let verdict = core.predict(row, &mut alone, &mut vec![0.0; core.scratch_len()]);
            assert_eq!(verdict, together.verdicts[index]);
            assert!(verdict.is_err() || alone == together.outputs.row(index));
        }
        let _ = (model.structure(), model.findings(), model.cost_counts());
        let _ = (core.envelope().interval_at(0, 1.0), export::c(&model, "model"));
        if let Some(codec) = model.codec() {
            let _ = codec.decode_rows(&codec.encode_rows(&rows).outputs);
        }
    }
});
