//! Writes curves and staged models of many shapes, each as `NAME.smol` with rows in `NAME.csv`.
//! They are what the costs of splines are fitted to, and seeds for the fuzzer.
//!
//! Usage: `sample-splines FOLDER`

use std::error::Error;
use std::fs;
use std::path::Path;

use smolfit_core::model::Relative;
use smolfit_tests::splines::{BODIES, Parts, rows_over, stored};

/// For each input, the pieces and their degree; and the number of outputs.
const CURVES: &[(&[(u8, u8)], usize)] = &[
    (&[(1, 1)], 1),
    (&[(4, 1)], 1),
    (&[(16, 1)], 1),
    (&[(1, 2)], 1),
    (&[(5, 2)], 1),
    (&[(9, 2)], 1),
    (&[(1, 3)], 1),
    (&[(2, 3)], 1),
    (&[(4, 3)], 1),
    (&[(7, 3)], 1),
    (&[(10, 3)], 1),
    (&[(24, 3)], 1),
    (&[(3, 3)], 2),
    (&[(5, 2)], 3),
    (&[(1, 1), (1, 1)], 1),
    (&[(4, 3), (1, 1)], 1),
    (&[(3, 3), (1, 2)], 1),
    (&[(1, 2), (5, 3)], 1),
    (&[(2, 2), (2, 2)], 1),
    (&[(4, 3), (2, 3)], 1),
    (&[(2, 3), (1, 2)], 2),
    (&[(1, 1), (1, 1), (1, 1)], 1),
    (&[(3, 3), (1, 2), (1, 1)], 1),
    (&[(1, 2), (2, 2), (3, 3)], 1),
    (&[(2, 3), (2, 3), (2, 3)], 1),
];

fn samples() -> Vec<Parts> {
    let mut samples = Vec::from_iter(
        CURVES.iter().map(|&(shapes, outputs)| Parts::sample_curve(shapes, outputs)),
    );
    let relative = Relative { rmse: 0.01, interval: 0.02, floor: 0.1 };
    samples.push(Parts::sample_curve(&[(3, 3)], 1).with_gap(0, 0.2, 0.4).with_relative(relative));
    for body in BODIES.map(|name| Parts::of(&stored(name))) {
        samples.push(body.clone().sample_staged(&[0, 1], &[0], (4, 3)));
    }
    for name in ["compact", "network-tanh", "compact-f32", "linear"] {
        let body = Parts::of(&stored(name));
        samples.push(body.clone().sample_staged(&[1], &[], (9, 3)));
        samples.push(body.clone().sample_staged(&[], &[0], (2, 2)));
        samples.push(body.clone().sample_staged(&[0, 1], &[], (6, 1)).with_gap(0, 0.2, 0.4));
        samples.push(body);
    }
    samples
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args().nth(1).ok_or("usage: sample-splines FOLDER")?;
    for (index, model) in samples().iter().map(Parts::model).enumerate() {
        let path = Path::new(&folder).join(format!("spline-{index:02}"));
        let mut text = model.schema().input_names().join(",") + "\n";
        for row in rows_over(&model, 60, 0.0).iter_rows() {
            text += &(Vec::from_iter(row.iter().map(f32::to_string)).join(",") + "\n");
        }
        model.save(path.with_extension("smol"))?;
        fs::write(path.with_extension("csv"), text)?;
    }
    Ok(())
}
