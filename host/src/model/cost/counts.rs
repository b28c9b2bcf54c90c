//! The things in a model that take instructions, code or stack.

use std::collections::BTreeMap;

use smolfit_core::Model;
use smolfit_core::kernel::Shape;
use smolfit_core::model::kernel_sum::BLOCK;
use smolfit_core::model::network::{Activation, Feedforward, Layer, Stack, Weight};
use smolfit_core::model::spline::{Axis, MOST_PIECES_IN_TURN};
use smolfit_core::model::{Any, Autoencoder, Curve, Envelope, KernelSum, Polynomial, compact};

use crate::model::shape_name;

/// The measures, with which the name of a count starts.
pub const INSTRUCTIONS: &str = "instructions";
pub const FLASH: &str = "flash";
pub const STACK: &str = "stack";

/// The compiler unrolls a short loop in full, and up to about this length its code grows.
const UNROLLED: usize = 16;
/// A dense layer works on this many units at once.
const UNITS_AT_ONCE: usize = 4;

/// Everything that `model` has, by name.
pub fn of(model: &Model<'_>) -> BTreeMap<String, usize> {
    let (inputs, outputs) = (model.envelope().inputs.len(), model.envelope().outputs.len());
    let mut tally = Tally { family: "any", inputs, outputs, counts: BTreeMap::new() };
    tally.add(STACK, "input", inputs);
    tally.add(STACK, "output", outputs);
    tally.add(STACK, "scratch", model.scratch_len());
    tally.family = match model.body() {
        Any::Autoencoder(_) => "Network",
        Any::AutoencoderF32(_) => "NetworkF32",
        body => body.type_name(),
    };
    [INSTRUCTIONS, FLASH, STACK].iter().for_each(|measure| tally.has(measure, "base"));
    tally.add(INSTRUCTIONS, "input", inputs);
    tally.add(FLASH, "output", outputs.min(UNROLLED) - 1);
    match model.body() {
        Any::Linear(_) => {
            tally.add(INSTRUCTIONS, "weight", inputs * outputs);
            tally.add(FLASH, "input", inputs.min(UNROLLED));
        }
        Any::Curve(body) => tally.curve(body),
        Any::Polynomial(body) => tally.polynomial(body),
        Any::Compact(body) => tally.compact(body.parameters().shape),
        Any::CompactF32(body) => tally.compact(body.parameters().shape),
        Any::KernelSum(body) => tally.kernel_sum(body),
        Any::Network(body) => tally.network(body.stack(), inputs),
        Any::NetworkF32(body) => tally.network(body.stack(), inputs),
        Any::Autoencoder(body) => tally.autoencoder(body),
        Any::AutoencoderF32(body) => tally.autoencoder(body),
    }
    tally.family = if model.grids().is_some() { "integer stage" } else { "f32 stage" };
    tally.stages(model.envelope());
    tally.family = "any";
    for measure in [INSTRUCTIONS, FLASH] {
        tally.add(measure, "gap", model.envelope().gaps.len());
    }
    tally.counts
}

/// The steps of de Casteljau's rule in one piece.
fn interpolations(axis: &Axis<'_>) -> usize {
    (1..=usize::from(axis.shape.degree)).sum()
}

/// The most knots that a curve's search looks at. A step of bisection costs about two.
fn comparisons(axis: &Axis<'_>) -> usize {
    match usize::from(axis.shape.pieces) {
        pieces @ ..=MOST_PIECES_IN_TURN => pieces - 1,
        pieces => 2 * (pieces.ilog2() as usize + 1),
    }
}

struct Tally {
    family: &'static str,
    inputs: usize,
    outputs: usize,
    counts: BTreeMap<String, usize>,
}

impl Tally {
    fn entry(&mut self, measure: &str, thing: &str) -> &mut usize {
        self.counts.entry(format!("{measure}: {} {thing}", self.family)).or_default()
    }

    fn add(&mut self, measure: &str, thing: &str, count: usize) {
        *self.entry(measure, thing) += count;
    }

    /// Counts a `thing` that costs the same however often it is used.
    fn has(&mut self, measure: &str, thing: &str) {
        *self.entry(measure, thing) = 1;
    }

    fn curve(&mut self, body: &Curve<'_>) {
        for spline in body.splines() {
            // Each axis blends once for every control value of a piece of the axes before it.
            let mut blends = 1;
            for axis in spline.axes() {
                self.add(INSTRUCTIONS, "comparison", comparisons(axis));
                self.add(INSTRUCTIONS, "interpolation", blends * interpolations(axis));
                if self.inputs > 1 {
                    self.add(INSTRUCTIONS, "blend", blends);
                }
                blends *= usize::from(axis.shape.degree) + 1;
            }
            self.add(INSTRUCTIONS, "output", 1);
        }
        let kind = match (self.inputs, self.outputs) {
            (1, 1) => "line",
            (1, _) => "lines",
            (_, 1) => "surface",
            _ => "surfaces",
        };
        [INSTRUCTIONS, FLASH, STACK].iter().for_each(|measure| self.has(measure, kind));
        self.add(FLASH, "input", self.inputs);
        self.add(STACK, "input", self.inputs);
        // The code of a single spline is made for its shape.
        if let (1, Some(spline)) = (self.outputs, body.splines().next()) {
            for axis in spline.axes() {
                self.add(FLASH, "comparison", comparisons(axis));
                if self.inputs == 1 {
                    self.add(FLASH, "interpolation", interpolations(axis));
                }
            }
        }
    }

    fn stages(&mut self, envelope: &Envelope<'_>) {
        for (stage, side) in [(envelope.input_curves, "input"), (envelope.output_curves, "output")]
        {
            let Some(stage) = stage else { continue };
            for measure in [FLASH, STACK] {
                self.has(measure, "code");
                self.has(measure, side);
            }
            self.add(INSTRUCTIONS, "column", stage.splines().count());
            for spline in stage.splines().flatten() {
                self.add(INSTRUCTIONS, side, 1);
                for axis in spline.axes() {
                    self.add(INSTRUCTIONS, "piece", axis.shape.pieces.into());
                    self.add(INSTRUCTIONS, "interpolation", interpolations(axis));
                }
            }
        }
    }

    fn polynomial(&mut self, body: &Polynomial<'_>) {
        self.add(INSTRUCTIONS, "term", body.terms());
        self.add(INSTRUCTIONS, "coefficient", body.terms() * self.outputs);
        self.add(INSTRUCTIONS, "factor", body.degrees().sum());
    }

    fn compact(&mut self, shape: &compact::Shape) {
        let (axes, centres) = (usize::from(shape.axes), usize::from(shape.centres));
        self.add(INSTRUCTIONS, "weight", (axes + self.outputs) * self.inputs);
        self.add(INSTRUCTIONS, "centre", centres);
        self.add(INSTRUCTIONS, "distance", centres * axes);
        self.add(INSTRUCTIONS, "height", centres * self.outputs);
        self.add(FLASH, "axis", axes);
        self.add(FLASH, "input", self.inputs.min(2 * UNROLLED));
        self.add(STACK, "axis", axes);
    }

    fn kernel_sum(&mut self, body: &KernelSum<'_>) {
        let inputs = self.inputs;
        for term in body.terms() {
            let (map, centres) = (term.map(), term.centres().next_multiple_of(BLOCK));
            let values = centres * term.bandwidths();
            let shape = match term.shape() {
                Shape::Polynomial { degree } => {
                    self.add(INSTRUCTIONS, "product", centres * inputs);
                    self.add(INSTRUCTIONS, "power", values * usize::from(degree));
                    "polynomial".into()
                }
                radial => {
                    self.add(INSTRUCTIONS, "distance", centres * inputs);
                    self.add(INSTRUCTIONS, &shape_name(radial), values);
                    shape_name(radial)
                }
            };
            self.add(INSTRUCTIONS, "map", inputs + map.knots.len() + map.projection.len());
            self.add(INSTRUCTIONS, "weight", values * self.outputs);
            for measure in [FLASH, STACK] {
                // With several terms the compiler cannot tell their kernels, and links every one.
                if body.terms().count() > 1 {
                    self.has(measure, "several terms");
                    self.add(measure, "input of several terms", inputs.min(UNROLLED));
                    continue;
                }
                self.has(measure, &shape);
                match inputs {
                    ..10 => self.add(measure, "unrolled input", inputs),
                    _ => self.has(measure, "loop over inputs"),
                }
            }
        }
    }

    fn autoencoder<'a>(&mut self, body: &Autoencoder<'a, impl Feedforward<'a>>) {
        self.network(body.encoder().stack(), self.inputs);
        self.network(body.decoder().stack(), body.latents().len());
        self.add(INSTRUCTIONS, "input", body.latents().len());
        self.has(FLASH, "decoder");
        self.has(STACK, "decoder");
    }

    fn network<W: Weight>(&mut self, stack: &Stack<'_, W>, inputs: usize) {
        self.add(FLASH, "input", inputs.min(UNROLLED));
        let (mut width, mut below) = (inputs, Activation::Linear);
        for layer in stack.layers() {
            self.layer(layer, width, below);
            (width, below) = (layer.units(), layer.activation());
        }
    }

    fn layer<W: Weight>(&mut self, layer: &Layer<'_, W>, width: usize, below: Activation) {
        let units = layer.units();
        let links: usize = layer.links().map(|(links, _)| links.count()).sum();
        let in_blocks = width * (units - units % UNITS_AT_ONCE);
        let kinds = match links == width * units {
            true => [("block link", in_blocks), ("single link", links - in_blocks)],
            false => [("sparse link", links), ("single link", 0)],
        };
        for (kind, count) in kinds.into_iter().filter(|&(_, count)| count > 0) {
            self.add(INSTRUCTIONS, kind, count);
            self.has(FLASH, kind);
        }
        // Software floats are quick on the zeros that a relu gives, so this rate is negative.
        if below == Activation::Relu && self.family == "NetworkF32" {
            self.add(INSTRUCTIONS, "link from a relu", links);
        }
        self.add(INSTRUCTIONS, "unit", units);
        self.add(INSTRUCTIONS, "layer", 1);
        self.add(FLASH, "layer", 1);
        if layer.activation() == Activation::Tanh {
            self.add(INSTRUCTIONS, "tanh", units);
            self.has(FLASH, "tanh");
        }
    }
}
