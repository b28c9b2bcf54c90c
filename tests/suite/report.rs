//! `smolfit report`

use std::process::{Command, Stdio};

use rand::RngExt;
use serde_json::Value;
use smolfit_tests::{Finished, Sandbox, csv_text, sampled};

const REPORT: &str = "report m.smol d.csv -o report.html";

/// y = 3·x1 + x2·x3 and a little noise.
fn sandbox(rows: usize) -> Sandbox {
    let rows = sampled(rows, 1, |rng| {
        let [a, b, c, noise] = [(); 4].map(|()| rng.random_range(-1.0..1.0));
        [a, b, c, 3.0 * a + b * c + 0.05 * noise]
    });
    let sandbox = Sandbox::new();
    sandbox.write("d.csv", csv_text(&rows));
    sandbox
}

/// Names that are markup or very long, a row of units, categories, and extreme magnitudes.
fn awkward() -> Sandbox {
    let mut text = format!(
        "\"a\"\"b</script><img src=x onerror=alert(1)>\",{},batch,température\n",
        "flow_".repeat(20)
    );
    text += "[Pa],[A],-,[°C]\n";
    for (row, values) in
        sampled(300, 2, |rng| [rng.random::<f64>(), rng.random()]).iter_rows().enumerate()
    {
        let (pressure, current) = (1_700_000_000.0 + 60.0 * values[0], 1e-12 * values[1]);
        let (batch, offset) = [("<b>", 0.0), ("B", 5.0)][row % 2];
        text += &format!(
            "{pressure},{current},{batch},{}\n",
            101_325.0 + values[0] + values[1] + offset
        );
    }
    let sandbox = Sandbox::new();
    sandbox.write("d.csv", text);
    sandbox
}

fn page(sandbox: &Sandbox, flags: &str) -> String {
    sandbox.run(&format!("train d.csv -o m.smol {flags}"));
    sandbox.run(REPORT);
    String::from_utf8(sandbox.read("report.html")).unwrap()
}

/// The cells after the first cell that is `name`, up to the end of its row.
fn cells_after(page: &str, name: &str) -> Vec<String> {
    let row =
        page.split_once(&format!("<td>{name}</td>")).unwrap().1.split_once("</tr>").unwrap().0;
    row.split_terminator("</td>").map(|cell| cell.trim_start_matches("<td>").to_owned()).collect()
}

#[test]
fn the_figures_are_those_of_eval_and_of_the_true_function() {
    let sandbox = sandbox(1500);
    let page = page(&sandbox, "--model additive");
    let score = &sandbox.json("eval m.smol d.csv")["targets"][0];
    let cells = cells_after(&page, "y");
    assert_eq!(cells[0], smolfit::internal::rounded(score["rmse"].as_f64().unwrap()));
    assert_eq!(cells[5], format!("{:.1}%", 100.0 * score["interval_coverage"].as_f64().unwrap()));

    // Swapping x1 changes y by 3·√(2/3), and swapping x2 by √(2/3 · 1/3).
    for (input, expected) in [("x1", 2.449), ("x2", 0.471)] {
        let importance: f64 = cells_after(&page, input)[1].parse().unwrap();
        assert!((importance / expected - 1.0).abs() < 0.1, "{input}: {importance}");
    }
    for words in
        ["c1·x1, a linear term", "f2(x2, x3)", "Effect of x3", "1,500 scored", "1,000 drawn"]
    {
        assert!(page.contains(words), "no `{words}`");
    }
    for board in ["cortex-m0", "cortex-m3", "cortex-m4f", "riscv32"] {
        let flash: usize = cells_after(&page, board)[0].replace(',', "").parse().unwrap();
        assert!(flash > sandbox.read("m.smol").len());
    }
}

#[test]
fn each_kind_of_training_has_its_own_charts() {
    let sandbox = sandbox(200);
    let titles = ["Error against size", "Early stopping", "Coefficient paths", "<h2>Latents"];
    for (flags, expected) in [
        ("--budget 400", [true, false, false, false]),
        ("--model network", [false, true, false, false]),
        ("--method sign --bandwidth 2", [false, true, false, false]),
        ("--model linear --method elastic", [false, true, true, false]),
        ("--model linear --penalty lasso", [false, false, true, false]),
        // The last history is still there, and is of another model.
        ("--bandwidth 2 --lambda 0.1 --folds 0", [false; 4]),
        ("--model autoencoder", [false, false, false, true]),
    ] {
        let page = page(&sandbox, flags);
        assert_eq!(titles.map(|title| page.contains(title)), expected, "{flags}");
    }
}

#[test]
fn histories_of_the_first_release_open() {
    for name in ["sizes", "curve", "path"] {
        let file = format!("{}/stored/history-{name}-v1.json", env!("CARGO_MANIFEST_DIR"));
        let history = smolfit::report::History::open(file.as_ref()).unwrap();
        let stored: serde_json::Value =
            serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
        assert_eq!(serde_json::to_value(history).unwrap()[name], stored[name]);
    }
}

#[test]
fn names_stay_text_and_axes_carry_units() {
    let page = page(&awkward(), "--model linear");
    assert!(!page.contains("</script") && !page.contains("<img") && !page.contains("<b>"));
    assert!(page.contains("predicted température (°C) against measured température (°C)"));
    let level = |name| cells_after(&page, name)[0].parse::<f64>().unwrap();
    assert_eq!(level("B") - level("&lt;b&gt;"), 5.0);
}

#[test]
fn odd_files_work_and_mistakes_lose_nothing() {
    let sandbox = sandbox(100);
    page(&sandbox, "--model network");
    sandbox.write("one.csv", "x1,x2,x3,y\n1e30,0,0,1\n0,,0,1\n").write("m.smol.history.json", "{");
    let mut piped = sandbox.command("report m.smol - -o one.html");
    piped.stdin(Stdio::from(std::fs::File::open(sandbox.path("one.csv")).unwrap()));
    assert!(
        Finished::from(piped.output().unwrap())
            .succeeded()
            .stderr
            .contains("curves of training are left out")
    );
    let page = String::from_utf8(sandbox.read("one.html")).unwrap();
    assert!(
        page.contains("1 scored, of which 1 are out")
            && page.contains("1 left out")
            && !page.contains("NaN")
    );

    sandbox.attempt("report m.smol d.csv -o d.csv").failed(1, "would overwrite");
    sandbox.attempt("report m.smol d.csv -o m.smol").failed(1, "would overwrite");
    let before = sandbox.read("report.html");
    sandbox.write("d.csv", "x1,x2,x3\n0,0,0\n").attempt(REPORT).failed(1, "\"y\"");
    assert!(sandbox.read("report.html") == before);
}

/// What `layout.html` finds of the sandbox's report.
fn in_chromium(sandbox: &Sandbox) -> Value {
    sandbox.write("layout.html", include_str!("report/layout.html"));
    let mut chromium = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--dump-dom",
    ]);
    chromium.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]);
    chromium.arg("--allow-file-access-from-files");
    chromium.arg(format!("--user-data-dir={}", sandbox.path("profile").display()));
    // Chromium's sandbox refuses to start as root.
    if Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n") {
        chromium.arg("--no-sandbox");
    }
    let output = chromium.arg(sandbox.path("layout.html")).output();
    let dom = Finished::from(output.expect("install Chromium, or name it in CHROMIUM"))
        .succeeded()
        .stdout;

    let mut pieces = dom.split_once("<pre>").unwrap().1.split_once("</pre>").unwrap().0.split('%');
    let mut json = pieces.next().unwrap().as_bytes().to_vec();
    for (code, rest) in pieces.map(|piece| piece.split_at(2)) {
        json.extend([u8::from_str_radix(code, 16).unwrap()].into_iter().chain(rest.bytes()));
    }
    serde_json::from_slice(&json).unwrap()
}

#[test]
#[ignore = "needs Chromium"]
fn chromium_shows_every_label_whole_and_runs_nothing() {
    for (sandbox, flags, words) in [
        (awkward(), "--model linear", "a\"b</script><img src=x onerror=alert(1)> (Pa)"),
        (sandbox(200), "--budget 400", "Error against size"),
        (sandbox(500), "--model additive", "Additive components"),
    ] {
        page(&sandbox, flags);
        let found = in_chromium(&sandbox);
        assert_eq!(found["faults"], Value::Array(Vec::new()), "{flags}");
        assert!(found["text"].as_str().unwrap().contains(words), "no `{words}`");
    }
}
