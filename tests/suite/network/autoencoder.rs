//! `--model autoencoder`, `encode` and `decode`

use smolfit_tests::assert_close;

use super::*;

const TRAIN: &str = "train train.csv --model autoencoder -o m.smol";

/// Sixteen sensors with different responses, each of which sees one of three quantities.
fn sensors(rows: usize, seed: u64) -> Matrix {
    let responses: [fn(f64) -> f64; 4] = [|x| x, f64::exp, |x| x * x, |x| (2.0 * x).sin()];
    sampled(rows, seed, |rng| {
        let causes = [(); 3].map(|()| rng.random_range(-1.0..1.0));
        std::array::from_fn::<_, 16, _>(|at| responses[at % 4](causes[at % 3]) + noise(rng, 0.03))
    })
}

#[test]
fn each_input_of_the_clusters_is_tied_to_one_latent() {
    let tied = (0..10).filter(|&seed| {
        let sandbox = sandbox(&clusters(seed), &clusters(100 + seed));
        let latents = input_sets(&sandbox.json(&format!("{TRAIN} --latent 2"))["latents"]);
        let scores = sandbox.json("eval m.smol test.csv");
        let squares =
            [0, 1, 2, 3].map(|at| scores["targets"][at]["rmse"].as_f64().unwrap().powi(2));
        // The four inputs are uncorrelated, with variance 0.26. So any linear map through two
        // dimensions, PCA and SparsePCA among them, loses at least half of that.
        assert!(squares.iter().sum::<f64>() / 4.0 < 0.13 / 4.0, "seed {seed}: {squares:?}");
        let mut names: Vec<&str> = latents.iter().flat_map(|inputs| inputs.split(' ')).collect();
        names.sort_unstable();
        names == ["x1", "x2", "x3", "y"]
    });
    assert!(tied.count() >= 9);
}

#[test]
fn sensors_are_grouped_by_cause_and_a_failing_one_shows() {
    let healthy = sensors(500, 2);
    let sandbox = sandbox(&sensors(1500, 1), &healthy);
    let trained = sandbox.json(&format!("{TRAIN} --latent 3"));
    let mut latents = input_sets(&trained["latents"]);
    latents.sort();
    assert_eq!(latents, ["x1 x4 x7 x10 x13 y", "x2 x5 x8 x11 x14", "x3 x6 x9 x12 x15"]);
    assert_eq!(sandbox.json("inspect m.smol")["latents"], trained["latents"]);

    let drifted = Matrix::from_fn(500, 16, |i, j| healthy[(i, j)] + if j == 4 { 0.6 } else { 0.0 });
    sandbox.write("drifted.csv", csv_text(&drifted));
    let alarms = |file: &str| {
        let errors = column(&sandbox.run(&format!("encode m.smol {file}")).stdout, 3);
        errors.iter().filter(|&&error| error > trained["error_limit"].as_f64().unwrap()).count()
    };
    assert!(alarms("test.csv") <= 15);
    assert!(alarms("drifted.csv") >= 490);
}

#[test]
fn predicting_is_decoding_after_encoding_and_cut_paths_carry_nothing() {
    let (train, test) = (clusters(1), clusters(3));
    let sandbox = sandbox(&train, &test);
    let moved =
        Matrix::from_fn(1600, 4, |i, j| if j == 0 { 1.0 - test[(i, j)] } else { test[(i, j)] });
    sandbox.write("moved.csv", csv_text(&moved));
    for precision in ["i16", "f32"] {
        let latents =
            input_sets(&sandbox.json(&format!("{TRAIN} --precision {precision}"))["latents"]);
        let encoded = sandbox.run("encode m.smol test.csv").stdout;
        assert!(encoded.starts_with("z1,z2,reconstruction_error,in_range\n"));
        let decoded = sandbox.write("z.csv", &encoded).run("decode m.smol z.csv").stdout;
        let predicted = sandbox.run("predict m.smol test.csv").stdout;
        assert!(predicted.starts_with("x1,x2,x3,y,reconstruction_error,in_range\n"));
        let rebuilt = [0, 1, 2, 3].map(|at| column(&predicted, at));
        assert_eq!([0, 1, 2, 3].map(|at| column(&decoded, at)), rebuilt);

        let error = |row: usize| {
            let squares = (0..4).map(|at| (rebuilt[at][row] - test[(row, at)]).powi(2) / 0.26);
            (squares.sum::<f64>() / 4.0).sqrt()
        };
        assert_close(&column(&encoded, 2), &(0..1600).map(error).collect::<Vec<_>>(), 0.02);

        let again = sandbox.run("encode m.smol moved.csv").stdout;
        for (latent, inputs) in latents.iter().enumerate() {
            assert_eq!(column(&again, latent) != column(&encoded, latent), inputs.contains("x1"));
        }
    }
}

#[test]
fn categories_and_gaps_are_handled_and_mistakes_get_help() {
    let sandbox = Sandbox::new();
    let line =
        |row: u32| format!("{},{},{}\n", ["A", "B"][row as usize % 2], row % 7, row % 7 * 3 + 1);
    sandbox.write("train.csv", "batch,a,b\n".to_owned() + &(0..40).map(line).collect::<String>());
    assert!(sandbox.run(&format!("{TRAIN} --folds 0")).stderr.contains("left out \"batch\""));
    let encoded = sandbox.write("gap.csv", "a,b\n1,\n2,7\n").run("encode m.smol gap.csv").stdout;
    assert_eq!((encoded.lines().nth(1), encoded.lines().count()), (Some(",,false"), 3));
    sandbox.write("far.csv", "z1\n0\n1e99\n").attempt("decode m.smol far.csv").failed(1, "line 3");
    sandbox.attempt("decode m.smol gap.csv").failed(1, "z1");

    sandbox.attempt(&format!("{TRAIN} --latent 2")).failed(2, "from 1 to 1");
    sandbox.attempt(&format!("{TRAIN} --latent 0")).failed(2, "from 1 to 1");
    sandbox.attempt(&format!("{TRAIN} --target b")).failed(2, "--target does not apply");
    sandbox.attempt(&format!("{TRAIN} --inputs a")).failed(1, "two or more columns");
    sandbox.attempt("train train.csv --latent 1").failed(2, "--latent does not apply");
    sandbox.run("train train.csv --model linear -o line.smol");
    sandbox.attempt("encode line.smol train.csv").failed(1, "not an autoencoder");
}
