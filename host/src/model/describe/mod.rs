//! A model in words.

pub(crate) mod components;
mod findings;
mod network;

pub use findings::{Component, Latent, ModelFindings};
use smolfit_core::kernel::{Radial, Shape};
use smolfit_core::model::network::Feedforward;
use smolfit_core::model::{Any, Curve, Stage, compact, spline};

use self::network::{
    autoencoder_findings, autoencoder_structure, network_findings, network_name, network_structure,
};
use super::Model;
use crate::text::list;

impl Model {
    /// The family's name, such as `kernel` or `linear`.
    pub fn family_name(&self) -> &'static str {
        match self.core().body() {
            Any::KernelSum(_) => "kernel",
            Any::Compact(_) | Any::CompactF32(_) => "compact",
            Any::Curve(_) => "curve",
            Any::Polynomial(_) => "polynomial",
            Any::Linear(_) => "linear",
            Any::Network(body) => network_name(body.stack()),
            Any::NetworkF32(body) => network_name(body.stack()),
            Any::Autoencoder(_) | Any::AutoencoderF32(_) => "autoencoder",
        }
    }

    /// What the bytes say of an additive model's components or an autoencoder's latents.
    pub fn findings(&self) -> ModelFindings {
        match self.core().body() {
            Any::Network(body) => network_findings(body.stack(), self.schema()),
            Any::NetworkF32(body) => network_findings(body.stack(), self.schema()),
            Any::Autoencoder(body) => autoencoder_findings(body, self.schema()),
            Any::AutoencoderF32(body) => autoencoder_findings(body, self.schema()),
            _ => ModelFindings::default(),
        }
    }

    /// What the model is made of, in a line.
    pub fn structure(&self) -> String {
        let (envelope, mut text) = (*self.core().envelope(), self.body_structure());
        let sides = [
            (envelope.input_curves, self.schema().input_names(), "after"),
            (envelope.output_curves, self.schema().target_names(), "before"),
        ];
        for (stage, names, place) in sides {
            let splines = stage.into_iter().flat_map(Stage::splines).zip(names);
            let names: Vec<String> =
                splines.filter_map(|(spline, name)| spline.map(|_| name)).collect();
            if !names.is_empty() {
                text += &format!(", {place} a curve on {}", list(names));
            }
        }
        text
    }

    fn body_structure(&self) -> String {
        match self.core().body() {
            Any::Linear(_) => "linear".into(),
            Any::Curve(body) => curve(body),
            Any::Network(body) => network_structure(body.stack(), self.schema()),
            Any::NetworkF32(body) => network_structure(body.stack(), self.schema()),
            Any::Autoencoder(body) => autoencoder_structure(body, self.schema()),
            Any::AutoencoderF32(body) => autoencoder_structure(body, self.schema()),
            Any::Polynomial(body) => format!(
                "polynomial of degree {}, with {} terms",
                body.degrees().last().unwrap_or(0),
                body.terms()
            ),
            Any::Compact(body) => compact(body.parameters().shape, "16-bit integers"),
            Any::CompactF32(body) => compact(body.parameters().shape, "f32"),
            Any::KernelSum(sum) => {
                let terms = sum.terms().map(|term| {
                    let mut text = format!(
                        "{} kernel on {} centres",
                        shape_name(term.shape()),
                        term.centres()
                    );
                    if term.bandwidths() > 1 {
                        text += &format!(" at {} bandwidths", term.bandwidths());
                    }
                    text
                });
                terms.collect::<Vec<_>>().join(" + ")
            }
        }
    }
}

/// Such as `curve of 4 cubic pieces`, or `surface of 2 cubic × 1 linear pieces`.
fn curve(body: &Curve<'_>) -> String {
    let splines = body.splines().map(|spline| {
        let shapes = spline.axes().iter().map(|axis| *axis.shape);
        let words = shapes.map(|spline::Shape { pieces, degree, .. }| {
            format!("{pieces} {}", ["linear", "quadratic", "cubic"][usize::from(degree) - 1])
        });
        match spline.axes() {
            [axis] if axis.shape.pieces == 1 => {
                format!("curve of {} piece", String::from_iter(words))
            }
            [_] => format!("curve of {} pieces", String::from_iter(words)),
            _ => format!("surface of {} pieces", words.collect::<Vec<_>>().join(" × ")),
        }
    });
    format!("{}, in integers", splines.collect::<Vec<_>>().join(" and "))
}

fn compact(shape: &compact::Shape, numbers: &str) -> String {
    let centres = if shape.centres == 1 { "centre" } else { "centres" };
    let axes = if shape.axes == 1 { "axis" } else { "axes" };
    format!(
        "compact, with {} learned {centres} on {} {axes}, in {numbers}",
        shape.centres, shape.axes
    )
}

pub(crate) fn shape_name(shape: Shape) -> String {
    match shape {
        Shape::Radial(Radial::Gaussian) => "Gaussian".into(),
        Shape::Radial(Radial::Laplace) => "Laplace".into(),
        Shape::Radial(Radial::Cauchy) => "Cauchy".into(),
        Shape::Radial(Radial::Matern32) => "Matérn 3/2".into(),
        Shape::Radial(Radial::Matern52) => "Matérn 5/2".into(),
        Shape::Polynomial { degree: 1 } => "linear".into(),
        Shape::Polynomial { degree } => format!("degree-{degree} polynomial"),
    }
}
