//! Any bytes as a model: viewed unchecked as firmware may, then loaded and described by the host.

#![no_main]

use smolfit::Matrix;
use smolfit_core::Model;
use zerocopy::IntoBytes;

const READINGS: [f32; 4] = [0.0, 0.7, -1e6, f32::MAX];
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
            let (floats, codes) = (vec![reading; inputs], vec![reading as i32; inputs]);
            let _ = model.predict(&floats, &mut vec![0.0; outputs], &mut vec![0.0; scratch]);
            let _ = model.predict_scaled(&codes, &mut vec![0; outputs], &mut vec![0; scratch]);
        }
    }
    if let Ok(model) = smolfit::Model::from_bytes(bytes) {
        let inputs = model.schema().input_names().len();
        let rows = Matrix::from_fn(READINGS.len(), inputs, |row, _| READINGS[row]);
        let _ = (model.predict_rows(&rows), model.structure(), model.findings());
        if let Some(codec) = model.codec() {
            let _ = codec.decode_rows(&codec.encode_rows(&rows).outputs);
        }
    }
});
