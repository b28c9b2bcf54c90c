//! What learning costs on a board, and that it gives the host's bits.

use smolfit::Matrix;
use smolfit::simulate::Board;
use smolfit::table::{Rows, Source, Wanted};
use smolfit_core::kernel::{Kernel, Radial};
use smolfit_core::recalibration::Corrector;
use smolfit_core::train::stream::{self, Stream};
use smolfit_core::train::{Trainer, workspace_len};
use smolfit_tests::{Sandbox, csv_text};
use zerocopy::IntoBytes;

use super::program::{Log, example, run};
use super::{PLAIN_GAUSSIAN, smooth_rows, trained};

/// Runs the check `name` on `rows`, and returns its log and its result.
fn check(name: &str, board: Board, sandbox: &Sandbox, rows: &Matrix<f32>) -> (Log, Vec<u8>) {
    sandbox.write("rows", rows.as_slice().as_bytes());
    let log = run(&example(name, board), board, sandbox);
    println!("{board}\n{}", log.0);
    (log, sandbox.read("result"))
}

#[test]
fn bandwidth_and_ridge_for_128_rows_stay_within_their_costs() {
    let rows = smooth_rows(128, 4, 1).map(|value| value as f32);
    let (log, model) = check("check-ridge", Board::CortexM4f, &Sandbox::new(), &rows);
    assert_eq!(log.number("ridge", "rows"), 128.0);
    assert!(log.number("ridge", "instructions") <= 2.5e6, "{log:?}");
    assert!(log.number("ridge", "ram") + log.number("ridge", "stack") <= 40.0 * 1024.0, "{log:?}");

    let mut trainer = Trainer::<f32, 128, 4, { workspace_len(128, 4) }>::new();
    for &[inputs @ .., target] in rows.as_slice().as_chunks::<5>().0 {
        trainer.push(inputs, target).unwrap();
    }
    let problem = trainer.problem().unwrap();
    let kernel = Kernel::radial(Radial::Gaussian, problem.jacobian_bandwidth(1e-3).unwrap());
    assert!(model == problem.ridge(kernel.unwrap(), 1e-3).unwrap());
}

#[test]
fn a_board_recalibrates_as_adapt_does_within_its_costs() {
    let (sandbox, model) = trained(&smooth_rows(16, 8, 1), PLAIN_GAUSSIAN);
    let mut rows = smooth_rows(500, 8, 2);
    (250..500).for_each(|row| rows[(row, 8)] += 100.0);
    let source = Source::from_bytes("rows", csv_text(&rows));
    let mut reader = Rows::open(&source, model.schema(), Wanted::InputsAndTargets, &[]).unwrap();
    let replay = model.adapt(&mut reader, 25.try_into().unwrap()).unwrap();

    let rows = rows.map(|value| value as f32);
    sandbox.write("model", model.bytes());
    for board in Board::ALL {
        let (log, result) = check("check-recalibrate", board, &sandbox, &rows);
        let (estimates, state) = result.split_at(result.len() - Corrector::SAVED_LEN);
        assert_eq!(state, replay.correctors[0].to_bytes(), "{board}");
        let values =
            estimates.as_chunks().0.iter().step_by(2).map(|&bytes| f32::from_le_bytes(bytes));
        let measured = rows.column(8);
        let squares: f64 =
            values.zip(measured).map(|(value, measured)| f64::from(value - measured).powi(2)).sum();
        assert!(((squares / 500.0).sqrt() / replay.targets[0].adapted_rmse - 1.0).abs() < 1e-6);
        if board == Board::CortexM4f {
            assert!(
                log.number("update", "worst") <= 3000.0 && log.number("corrector", "ram") <= 1024.0,
                "{log:?}"
            );
        }
    }
}

#[test]
fn a_stream_gives_the_hosts_model_in_bounded_slices() {
    let rows = smooth_rows(300, 4, 1).map(|value| value as f32);
    for (board, capacity, sample, slice) in
        [(Board::CortexM4f, 168, 45e3, 300e3), (Board::CortexM0, 32, 500e3, 3.2e6)]
    {
        let (log, model) = check("check-stream", board, &Sandbox::new(), &rows);
        assert!(
            log.number("sample", "worst") <= sample && log.number("slice", "worst") <= slice,
            "{log:?}"
        );
        assert!(log.number("trainer", "ram") <= 16384.0, "{log:?}");

        let mut workspace = vec![0.0; stream::workspace_len(capacity, 4)];
        let mut stream = Stream::open(&mut workspace, capacity, 4).unwrap();
        for row in rows.iter_rows() {
            stream.push(&row[..4], row[4]).unwrap();
            stream.step();
        }
        assert!(model == stream.model().unwrap().bytes(), "{board}");
    }
}
