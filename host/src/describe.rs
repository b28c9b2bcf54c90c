//! A model in words.

use smolfit_core::kernel::{Radial, Shape};
use smolfit_core::model::Any;

use crate::Model;

impl Model {
    /// The family's name, as `--model` spells it.
    pub fn family_name(&self) -> &'static str {
        match self.core().body() {
            Any::KernelSum(_) => "kernel",
            Any::Linear(_) => "linear",
        }
    }

    /// What the model is made of, in a line.
    pub fn structure(&self) -> String {
        match self.core().body() {
            Any::Linear(_) => "linear".into(),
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

/// `value` to four significant digits, for people to read.
pub fn rounded(value: f64) -> String {
    let magnitude = value.abs();
    if magnitude == 0.0 || !magnitude.is_finite() {
        value.to_string()
    } else if (1e-4..1e9).contains(&magnitude) {
        let text = format!("{value:.*}", (3 - magnitude.log10().floor() as i32).max(0) as usize);
        if text.contains('.') {
            text.trim_end_matches('0').trim_end_matches('.').to_owned()
        } else {
            text
        }
    } else {
        format!("{value:.3e}")
    }
}
