//! The terms of an additive network.

use super::Component;

/// One term of the sum.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term {
    pub inputs: Vec<usize>,
    pub linear: bool,
}

/// The `sets` that lie within no other.
pub fn widest(mut sets: Vec<Vec<usize>>) -> Vec<Vec<usize>> {
    sets.sort();
    sets.dedup();
    let is_within = |set: &Vec<usize>, other: &Vec<usize>| {
        set != other && set.iter().all(|input| other.binary_search(input).is_ok())
    };
    let stands =
        |set: &&Vec<usize>| !set.is_empty() && !sets.iter().any(|other| is_within(set, other));
    sets.iter().filter(stands).cloned().collect()
}

/// The terms of a network whose units read `sets`, once the `linear` inputs are split off.
pub fn components(mut sets: Vec<Vec<usize>>, linear: &[bool]) -> Vec<Term> {
    sets.iter_mut().for_each(|set| set.retain(|&input| !linear[input]));
    let curved = widest(sets).into_iter().map(|inputs| Term { inputs, linear: false });
    let straight = (0..linear.len()).filter(|&input| linear[input]);
    let mut all: Vec<_> =
        curved.chain(straight.map(|input| Term { inputs: vec![input], linear: true })).collect();
    all.sort();
    all
}

/// Such as `c1·speed + f2(pressure, humidity)`.
pub fn formula(components: &[Term], names: &[String]) -> String {
    let terms = components.iter().zip(1..).map(|(component, number)| {
        let inputs = named(&component.inputs, names).join(", ");
        if component.linear {
            format!("c{number}·{inputs}")
        } else {
            format!("f{number}({inputs})")
        }
    });
    if components.is_empty() { "a constant".into() } else { terms.collect::<Vec<_>>().join(" + ") }
}

pub fn with_names(terms: &[Term], names: &[String]) -> Vec<Component> {
    let component = |term: &Term| Component {
        inputs: named(&term.inputs, names),
        linear: term.linear,
        slope: None,
    };
    terms.iter().map(component).collect()
}

pub fn named(inputs: &[usize], names: &[String]) -> Vec<String> {
    inputs.iter().map(|&input| names[input].clone()).collect()
}
