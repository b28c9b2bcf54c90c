//! What a stored network is made of, read from its bytes.

use smolfit_core::model::Autoencoder;
use smolfit_core::model::network::{Activation, Feedforward, Layer, Stack, Weight};

use super::components::{Term, components, formula, named, with_names};
use super::{Latent, ModelFindings};
use crate::data::Schema;
use crate::text::{rounded, widened};

/// The family's name.
pub fn network_name<W: Weight>(stack: &Stack<'_, W>) -> &'static str {
    if stack.linear_inputs().is_some() { "additive" } else { "network" }
}

/// A plain or additive network in a line.
pub fn network_structure<W: Weight>(stack: &Stack<'_, W>, schema: &Schema) -> String {
    let hidden = stack.layers().filter(|layer| layer.activation() != Activation::Linear);
    let widths: Vec<String> = hidden.map(|layer| layer.units().to_string()).collect();
    let is_relu = stack.layers().any(|layer| layer.activation() == Activation::Relu);
    let units = format!("{} {} units", widths.join("×"), if is_relu { "relu" } else { "tanh" });
    let links = links_in_words::<W>(live_links(stack));
    match stored_components(stack) {
        Some(terms) => {
            format!("{}, from {units} and {links}", formula(&terms, &schema.input_names()))
        }
        None => format!("network of {units} and {links}"),
    }
}

/// An autoencoder in a line.
pub fn autoencoder_structure<'a, N: Feedforward<'a>>(
    body: &Autoencoder<'a, N>,
    schema: &Schema,
) -> String {
    let names = &schema.input_names();
    let latents = stored_latents(body).into_iter().zip(1..);
    let latents =
        latents.map(|(inputs, number)| format!("z{number}({})", named(&inputs, names).join(", ")));
    let links = live_links(body.encoder().stack()) + live_links(body.decoder().stack());
    format!(
        "autoencoder to {}, from {}; 99% of reconstruction errors are within {}",
        latents.collect::<Vec<_>>().join(", "),
        links_in_words::<N::Weight>(links),
        rounded(body.error_limit().into()),
    )
}

/// An additive model's `components`.
pub fn network_findings<W: Weight>(stack: &Stack<'_, W>, schema: &Schema) -> ModelFindings {
    let components =
        stored_components(stack).map(|terms| with_names(&terms, &schema.input_names()));
    ModelFindings { components, ..ModelFindings::default() }
}

/// An autoencoder's `latents` and `error_limit`.
pub fn autoencoder_findings<'a, N: Feedforward<'a>>(
    body: &Autoencoder<'a, N>,
    schema: &Schema,
) -> ModelFindings {
    let names = schema.input_names();
    let latents = stored_latents(body).into_iter().zip(1..).map(|(inputs, number)| Latent {
        name: format!("z{number}"),
        inputs: named(&inputs, &names),
    });
    ModelFindings {
        latents: Some(latents.collect()),
        error_limit: Some(widened(body.error_limit())),
        ..ModelFindings::default()
    }
}

fn stored_components<W: Weight>(stack: &Stack<'_, W>) -> Option<Vec<Term>> {
    let linear: Vec<bool> = stack.linear_inputs()?.collect();
    Some(components(sources(stack.layers().next()?), &linear))
}

/// For each latent, the channels that a path joins it to, through the encoder or the decoder.
fn stored_latents<'a, N: Feedforward<'a>>(body: &Autoencoder<'a, N>) -> Vec<Vec<usize>> {
    let mut latents = origins(body.encoder().stack());
    for (channel, read) in origins(body.decoder().stack()).into_iter().enumerate() {
        read.into_iter().for_each(|latent| latents[latent].push(channel));
    }
    latents.into_iter().map(distinct).collect()
}

/// For each output, the inputs from which a path leads to it.
fn origins<W: Weight>(stack: &Stack<'_, W>) -> Vec<Vec<usize>> {
    let compose = |below: Vec<Vec<usize>>, above: Vec<Vec<usize>>| {
        let through = |units: Vec<usize>| {
            distinct(units.iter().flat_map(|&unit| &below[unit]).copied().collect())
        };
        above.into_iter().map(through).collect()
    };
    stack.layers().map(sources).reduce(compose).unwrap_or_default()
}

/// For each unit, what it reads.
fn sources<W: Weight>(layer: &Layer<'_, W>) -> Vec<Vec<usize>> {
    let live = |(input, weight)| (weight != W::default()).then_some(input);
    let mut units: Vec<_> =
        layer.links().map(|(links, _bias)| distinct(links.filter_map(live).collect())).collect();
    units.resize(layer.units(), Vec::new());
    units
}

fn distinct(mut indices: Vec<usize>) -> Vec<usize> {
    indices.sort_unstable();
    indices.dedup();
    indices
}

fn live_links<W: Weight>(stack: &Stack<'_, W>) -> usize {
    stack.layers().flat_map(sources).map(|unit| unit.len()).sum()
}

fn links_in_words<W>(links: usize) -> String {
    format!(
        "{links} links in {}",
        if size_of::<W>() == size_of::<i16>() { "16 bits" } else { "f32" }
    )
}
