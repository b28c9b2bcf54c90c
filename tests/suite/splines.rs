//! Curves, stages and sections, on models made by hand.

mod curves;
mod damage;
mod reference;
mod sections;
mod stages;

use smolfit::{Matrix, Model};
use smolfit_core::{Coverage, PredictError};

/// One row through core's `predict`.
fn predict(model: &Model, inputs: &[f32]) -> Result<(Vec<f32>, Coverage), PredictError> {
    let core = model.core();
    let mut outputs = vec![0.0; core.envelope().outputs.len()];
    let coverage = core.predict(inputs, &mut outputs, &mut vec![0.0; core.scratch_len()])?;
    Ok((outputs, coverage))
}

/// One row through core's `predict_scaled`.
fn predict_scaled(model: &Model, inputs: &[i32]) -> (Vec<i32>, Coverage) {
    let core = model.core();
    let mut outputs = vec![0; core.envelope().outputs.len()];
    let coverage = core.predict_scaled(inputs, &mut outputs, &mut vec![0; core.scratch_len()]);
    (outputs, coverage.unwrap())
}

/// Checks that vector lanes, single rows and scaled integers all give the same.
#[track_caller]
fn assert_every_entry_agrees(model: &Model, rows: &Matrix<f32>) {
    let bits = |outputs: &[f32]| Vec::from_iter(outputs.iter().map(|output| output.to_bits()));
    let together = model.predict_rows(rows);
    for ((row, outputs), verdict) in
        rows.iter_rows().zip(together.outputs.iter_rows()).zip(together.verdicts)
    {
        let about = || format!("{} at {row:?}", model.structure());
        let alone = predict(model, row).map(|(outputs, coverage)| (bits(&outputs), coverage));
        assert_eq!(alone, verdict.map(|coverage| (bits(outputs), coverage)), "{}", about());
        assert!(verdict.is_ok() || outputs.iter().all(|output| output.is_nan()));

        if let (Some(grids), Ok(coverage)) = (model.core().grids(), verdict) {
            let scaled =
                Vec::from_iter(row.iter().zip(grids.inputs).map(|(&x, grid)| grid.scale(x)));
            let (scaled, scaled_coverage) = predict_scaled(model, &scaled);
            let values =
                Vec::from_iter(scaled.iter().zip(grids.outputs).map(|(&y, grid)| grid.unscale(y)));
            assert_eq!((bits(&values), scaled_coverage), (bits(outputs), coverage), "{}", about());
        }
    }
}
