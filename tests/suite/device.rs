//! Firmware on the four emulated boards. A missing QEMU or target fails these tests.

mod c_interface;
mod examples;
mod learning;
pub(crate) mod program;
mod simulate;
mod splines;

use rand::RngExt;
use smolfit::{Matrix, Model};
use smolfit_tests::{Sandbox, csv_text, sampled};

/// Rows of `inputs` inputs, and then a smooth function of them with a little noise.
fn smooth_rows(rows: usize, inputs: usize, seed: u64) -> Matrix {
    sampled(rows, seed, |rng| {
        let mut row: Vec<f64> = (0..inputs).map(|_| rng.random_range(-1.0..1.0)).collect();
        let ripple: f64 = row.windows(2).map(|pair| (2.0 * pair[0] + pair[1]).sin()).sum();
        row.push(row[0] + ripple + rng.random_range(-0.1..0.1));
        row
    })
}

/// A folder with `data.csv`, and `m.smol` trained on it with `flags`.
fn trained(rows: &Matrix, flags: &str) -> (Sandbox, Model) {
    let sandbox = Sandbox::new();
    sandbox.write("data.csv", csv_text(rows)).run(&format!("train data.csv -o m.smol {flags}"));
    let model = Model::open(sandbox.path("m.smol")).unwrap();
    (sandbox, model)
}

/// A Gaussian model with a centre for each row.
const PLAIN_GAUSSIAN: &str = "--kernel gaussian --bandwidth 2 --lambda 0.001 --folds 0";

/// Names that are awkward in source code, a category, and a time that needs an origin.
fn awkward_file() -> String {
    let header =
        "\"a\"\"b</script>*/\",=1+1,température °C,type,Type,\"two\nlines\\\",time,batch,self\n";
    let rows = smooth_rows(60, 6, 1);
    let lines = rows.iter_rows().enumerate().map(|(index, row)| {
        let (inputs, time) = (row[..6].iter().map(|input| format!("{input},")), index * 7 % 60);
        let (batch, target) = (["A", "B"][index % 2], row[6] + (time + index % 2) as f64);
        format!("{}{},{batch},{target}\n", inputs.collect::<String>(), 1_700_000_000 + time)
    });
    header.to_owned() + &lines.collect::<String>()
}
