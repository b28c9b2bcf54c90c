//! Every case of `kernel.jsonl` and `jacobian.jsonl`: in core, through the library and through the CLI.

use serde_json::Value;
use smolfit::Matrix;
use smolfit_core::cholesky::packed_len;
use smolfit_core::descent::{self, Descent, Rule, Settings};
use smolfit_core::gram::{KernelGram, PackedGram};
use smolfit_core::kernel::{Kernel, Radial};
use smolfit_core::rows::Rows;
use smolfit_core::shrinking::{self, Outcome, Schedule, Shrinking};
use smolfit_core::{Real, bandwidth, ridge};
use smolfit_tests::*;

fn fits() -> Vec<Value> {
    let cases: Vec<_> = reference_cases("kernel.jsonl")
        .into_iter()
        .filter(|case| case.get("method").is_some())
        .collect();
    assert_eq!(cases.len(), 17);
    cases
}

fn case_with(key: &str) -> Value {
    reference_cases("kernel.jsonl").into_iter().find(|case| case.get(key).is_some()).unwrap()
}

fn flags(case: &Value) -> String {
    let results = ["predictions", "nonzero_weights", "steps_taken", "criteria", "bandwidths"];
    let settings =
        case.as_object().unwrap().iter().filter(|(key, _)| !results.contains(&key.as_str()));
    let flags = settings.map(|(key, value)| {
        format!("--{} {} ", key.replace('_', "-"), value.to_string().replace('"', ""))
    });
    flags.collect::<String>() + "--no-scaling --folds 0"
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .copy(reference("kernel.csv"), "train.csv")
        .copy(reference("kernel-query.csv"), "query.csv");
    sandbox
}

/// The case's predictions from core alone, if core has its method in one piece.
fn in_core<T: Real>(case: &Value, narrow: fn(f64) -> T) -> Option<Vec<T>> {
    let number = |key: &str| case[key].as_f64().map(narrow);
    let data = read_csv(reference("kernel.csv")).map(narrow);
    let (inputs, targets): (Matrix<T>, Vec<T>) =
        (data.select_columns(&[0, 1, 2]), data.column(3).collect());
    let (rows, count) = (Rows::new(inputs.as_slice(), 3).unwrap(), targets.len());
    let radial = |radial| Kernel::radial(radial, number("bandwidth").unwrap_or(T::ONE)).unwrap();
    let kernel = match case["kernel"].as_str().unwrap() {
        "gaussian" => radial(Radial::Gaussian),
        "laplace" => radial(Radial::Laplace),
        "cauchy" => radial(Radial::Cauchy),
        "matern32" => radial(Radial::Matern32),
        "matern52" => radial(Radial::Matern52),
        "linear" => Kernel::linear(),
        _ => Kernel::polynomial(case["degree"].as_u64().unwrap() as u8, number("offset").unwrap())
            .unwrap(),
    };
    let mut lower = vec![T::ZERO; packed_len(count)];
    let gram = PackedGram::of_kernel(kernel, rows, &mut lower).unwrap();
    let descend = |rule| {
        let settings = Settings {
            rule,
            momentum: number("momentum").unwrap_or(T::ZERO),
            step_size: number("step_size"),
        };
        let mut workspace = vec![T::ZERO; descent::workspace_len(count)];
        let mut descent = Descent::new(&gram, &targets, settings, &mut workspace).unwrap();
        (0..case["steps"].as_u64().unwrap()).for_each(|_| descent.step(&gram).unwrap());
        assert_eq!(
            descent.weights().iter().filter(|&&weight| weight != T::ZERO).count(),
            case["nonzero_weights"]
        );
        vec![(kernel, descent.weights().to_vec())]
    };
    let terms = match case["method"].as_str().unwrap() {
        "gradient" => descend(Rule::Gradient),
        "sign" => descend(Rule::Sign),
        "coordinate" => descend(Rule::Coordinate),
        "elastic" => descend(Rule::Elastic { alpha: number("alpha").unwrap() }),
        "ridge" => {
            let mut weights = targets.clone();
            ridge::solve(gram, number("lambda").unwrap(), &mut weights).unwrap();
            vec![(kernel, weights)]
        }
        "shrinking" => {
            let (start, step_size, speed) =
                (bandwidth::diameter(rows), number("step_size"), number("speed").unwrap());
            let schedule = Schedule {
                start,
                floor: narrow(1e-3),
                ratio: T::ONE + step_size.unwrap(),
                speed,
                step_size,
            };
            let (mut gram, mut workspace) =
                (KernelGram { kernel, rows }, vec![T::ZERO; shrinking::workspace_len(count)]);
            let mut shrinking =
                Shrinking::new(&mut gram, &targets, 0..0, schedule, &mut workspace).unwrap();
            let (mut terms, mut outcome) = (Vec::new(), Outcome::Continue);
            while outcome != Outcome::Finished {
                let (kernel, mut weights) = (gram.kernel, vec![T::ZERO; count]);
                outcome = shrinking.step(&mut gram, &mut weights).unwrap();
                terms.push((kernel, weights));
            }
            assert_eq!(terms.len(), case["steps_taken"]);
            terms
        }
        _ => return None,
    };
    let predict = |query: &[T]| {
        let each = terms.iter().map(|(kernel, weights)| {
            rows.iter().zip(weights).map(|(row, &weight)| weight * kernel.between(query, row)).sum()
        });
        each.sum()
    };
    Some(read_csv(reference("kernel-query.csv")).map(narrow).iter_rows().map(predict).collect())
}

#[test]
fn core_matches_in_both_precisions() {
    let mut checked = 0;
    for case in fits() {
        let Some(double) = in_core(&case, |value| value) else { continue };
        assert_close(&double, &numbers(&case["predictions"]), 1e-6);
        let single: Vec<f64> =
            in_core(&case, |value| value as f32).unwrap().into_iter().map(f64::from).collect();
        assert_close(&single, &numbers(&case["predictions"]), 1e-3);
        checked += 1;
    }
    assert_eq!(checked, 14);
}

#[test]
fn the_library_matches() {
    let (table, queries) =
        (table(&read_csv(reference("kernel.csv"))), read_csv(reference("kernel-query.csv")));
    for case in fits() {
        let model = smolfit::train(&table, &options(&flags(&case))).unwrap().model;
        let predicted: Vec<f64> =
            queries.iter_rows().map(|query| model.predict(query).unwrap().0[0]).collect();
        assert_close(&predicted, &numbers(&case["predictions"]), 1e-3);
    }
}

#[test]
fn the_cli_matches() {
    let sandbox = sandbox();
    for case in fits() {
        let printed = sandbox.json(&format!("train train.csv -o m.smol {}", flags(&case)));
        assert_close(
            &sandbox.predictions("m.smol", "query.csv"),
            &numbers(&case["predictions"]),
            1e-3,
        );
        for key in
            ["nonzero_weights", "steps_taken"].into_iter().filter(|key| case.get(key).is_some())
        {
            assert_eq!(printed[key], case[key], "{key} of {case}");
        }
    }
}

#[test]
fn criteria_match() {
    let case = case_with("criteria");
    let printed = &sandbox().json(&format!("bandwidth train.csv {}", flags(&case)))["rules"][0];
    let table = table(&read_csv(reference("kernel.csv")));
    let returned = serde_json::json!(
        smolfit::compare_bandwidths(&table, &options(&flags(&case)), &|_, _, _| {}).unwrap()[0]
    );
    for (name, expected) in case["criteria"].as_object().unwrap() {
        assert_close(
            &[printed[name].as_f64().unwrap(), returned[name].as_f64().unwrap()],
            &[expected.as_f64().unwrap(); 2],
            1e-9,
        );
    }
}

#[test]
fn closed_form_bandwidths_match() {
    let (case, table) = (case_with("bandwidths"), table(&read_csv(reference("kernel.csv"))));
    for (rule, expected) in case["bandwidths"].as_object().unwrap() {
        let flags = format!("--bandwidth {rule} {}", flags(&case));
        let printed = sandbox().json(&format!("train train.csv -o m.smol {flags}"))["bandwidth"]
            .as_f64()
            .unwrap();
        let returned = smolfit::train(&table, &options(&flags))
            .unwrap()
            .findings
            .hyperparameters
            .bandwidth
            .unwrap();
        assert_close(&[printed, returned], &[expected.as_f64().unwrap(); 2], 1e-9);
    }
}

#[test]
fn the_jacobian_formula_matches() {
    for case in reference_cases("jacobian.jsonl") {
        let [n, p, diameter, lambda, expected] =
            ["n", "p", "diameter", "lambda", "bandwidth"].map(|key| case[key].as_f64().unwrap());
        let double = bandwidth::jacobian(n as usize, p as usize, diameter, lambda).unwrap();
        let single =
            bandwidth::jacobian(n as usize, p as usize, diameter as f32, lambda as f32).unwrap();
        assert_close(&[double / expected], &[1.0], 1e-9);
        assert_close(&[f64::from(single) / expected], &[1.0], 1e-3);
    }
}
