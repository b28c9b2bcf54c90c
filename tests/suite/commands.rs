//! The command line's contract: its output, its exit status, and that it loses nothing.

use std::fs::{self, File};
use std::io::Read;
use std::process::Stdio;

use rand::RngExt;
use serde_json::json;
use smolfit_tests::*;

const QUICK: &str = "--bandwidth 1 --lambda 0.001";

fn sandbox() -> Sandbox {
    let rows = sampled(600, 1, |rng| {
        let (a, b) = (rng.random::<f64>(), rng.random::<f64>());
        [a, b, a * b + 0.01 * rng.random::<f64>()]
    });
    let sandbox = Sandbox::new();
    sandbox.write("d.csv", csv_text(&rows)).run(&format!("train d.csv -o m.smol {QUICK}"));
    sandbox
}

#[test]
fn train_tells_what_a_user_needs() {
    let sandbox = sandbox();
    let printed = sandbox.run(&format!("train d.csv -o m.smol {QUICK}")).stdout;
    let bytes = sandbox.read("m.smol").len();
    for words in [
        "600",
        "x1, x2",
        "y: RMSE 0.00",
        "held-out",
        &format!("{bytes} bytes"),
        "smolfit export m.smol",
    ] {
        assert!(printed.contains(words), "no `{words}` in {printed}");
    }
    let object = sandbox.json(&format!("train d.csv -o m.smol {QUICK}"));
    assert_eq!(
        json!(["rows", "inputs", "targets", "model_bytes"].map(|key| &object[key])),
        json!([600, ["x1", "x2"], ["y"], bytes])
    );
    assert_eq!(sandbox.json("inspect m.smol")["model_bytes"], bytes);
}

#[test]
fn eval_agrees_with_a_hand_calculation() {
    let sandbox = Sandbox::new();
    sandbox.write("d.csv", "x,y\n1,2\n2,4\n3,6\n").write("t.csv", "x,y\n1,3\n2,4\n3,8\n2,\n");
    sandbox.run("train d.csv --kernel linear --lambda 1e-6 --folds 0");
    let printed = sandbox.json("eval model.smol t.csv");
    let score = &printed["targets"][0];
    assert_eq!(
        json!([printed["rows"], score["name"], score["interval_coverage"]]),
        json!([3, "y", null])
    );
    assert_close(
        &["rmse", "r2", "max_error"].map(|key| score[key].as_f64().unwrap()),
        &[(5.0_f64 / 3.0).sqrt(), 9.0 / 14.0, 2.0],
        1e-4,
    );
}

#[test]
fn predict_keeps_one_row_for_each_and_names_an_infinite_cell() {
    let sandbox = sandbox();
    sandbox
        .write("q.csv", "x2,x1\n0.5,0.5\nNA,0.5\n0.5,7\n")
        .write("inf.csv", "x1,x2\n0.5,0.5\n0.5,inf\n");
    let printed = sandbox
        .command("predict m.smol -")
        .stdin(File::open(sandbox.path("q.csv")).unwrap())
        .output()
        .unwrap();
    let printed = Finished::from(printed).succeeded().stdout;
    let lines: Vec<&str> = printed.lines().collect();
    assert!(
        lines.len() == 4
            && lines[1].starts_with("0.25")
            && lines[1].ends_with(",true")
            && lines[3].ends_with(",false"),
        "{printed}"
    );
    assert_eq!((lines[0], lines[2]), ("y,in_range", ",false"));
    sandbox.attempt("predict m.smol inf.csv").failed(1, "line 3");
}

#[test]
fn names_stay_text_in_csv() {
    for (name, header) in [
        ("=1+1", "'=1+1"),
        ("\"a\"\"b</script>*/\"", "\"a\"\"b</script>*/\""),
        ("température °C", "température °C"),
    ] {
        let sandbox = Sandbox::new();
        sandbox
            .write("d.csv", format!("x,{name}\n1,2\n2,4\n3,7\n"))
            .run(&format!("train d.csv {QUICK}"));
        assert!(
            sandbox
                .run("predict model.smol d.csv")
                .stdout
                .starts_with(&format!("{header},in_range\n"))
        );
    }
}

#[test]
fn the_model_depends_on_the_seed_and_not_on_threads_or_vectors() {
    let sandbox = sandbox();
    let train = |flags: &str| {
        sandbox.run(&format!("train d.csv -o m.smol --kernel laplace {flags}"));
        sandbox.read("m.smol")
    };
    let first = train("--seed 1");
    assert!(first == train("--seed 1") && first != train("--seed 2"));
    let narrow = sandbox
        .command("predict m.smol d.csv --threads 1")
        .env("SMOLFIT_NO_AVX512", "1")
        .output()
        .unwrap();
    assert_eq!(Finished::from(narrow).stdout, sandbox.run("predict m.smol d.csv").stdout);
}

#[test]
fn wrong_usage_exits_with_2() {
    let sandbox = sandbox();
    for (flags, words) in [
        ("--steps 10", "--steps does not apply"),
        ("--method sign --lambda 1", "--lambda does not apply"),
        ("--kernel linear --bandwidth 1", "--bandwidth does not apply"),
        ("--degree 2", "--degree does not apply"),
        ("--method l1 --lambda gcv", "is for ridge"),
        ("--bandwidth wide", "jacobian"),
        ("--bandwidth -1", "bandwidth must be above 0"),
        ("--lambda nan", "--lambda must be finite"),
        ("--method gradient --bandwidth 1 --momentum 1", "momentum must be"),
        ("--folds 1", "--folds must be"),
    ] {
        sandbox.attempt(&format!("train d.csv {flags}")).failed(2, words);
    }
}

#[test]
fn no_failure_costs_a_file() {
    let sandbox = sandbox();
    let (data, model) = (sandbox.read("d.csv"), sandbox.read("m.smol"));
    std::os::unix::fs::symlink("d.csv", sandbox.path("link.csv")).unwrap();
    sandbox.attempt("train d.csv -o ./d.csv").failed(1, "would overwrite");
    sandbox.attempt("train d.csv -o link.csv").failed(1, "would overwrite");
    sandbox.attempt("train d.csv -o nowhere/m.smol").failed(1, "folder does not exist");
    sandbox
        .attempt("train d.csv -o m.smol --method gradient --bandwidth 1 --step-size 9")
        .failed(1, "diverged");
    sandbox.attempt("predict d.csv m.smol").failed(1, "d.csv: this is not a smolfit model");

    let mut endless =
        sandbox.command("train d.csv -o m.smol --method sign --bandwidth 1 --steps 4000000000");
    let mut training = endless.stderr(Stdio::piped()).spawn().unwrap();
    // The first notice shows that it has read the file and is under way.
    training.stderr.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    std::process::Command::new("sh")
        .args(["-c", &format!("kill -INT {0}; kill -TERM {0}", training.id())])
        .status()
        .unwrap();
    assert!(!training.wait().unwrap().success());

    assert!(sandbox.read("d.csv") == data && sandbox.read("m.smol") == model);
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 4, "the model has a history");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = sandbox();
    for command in
        ["predict m.smol d.csv", "inspect m.smol", "eval m.smol d.csv --json", "completions bash"]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let finished =
            Finished::from(sandbox.command(command).stdout(writer).output().unwrap()).succeeded();
        assert!(!finished.stderr.contains("pipe"), "{}", finished.stderr);
    }
}
