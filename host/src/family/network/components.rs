//! Reading an additive network: its components, its linear terms, and each input's importance.

use super::ScaledRows;
use super::net::Net;
use super::pass::sweep;
use crate::fit::Fit;
use crate::math::lanes::flat;
use crate::model::components::{Term, components, widest, with_names};

/// An input is a linear term if the slope along it varies by less than this share of its mean.
const LINEAR_VARIATION: f64 = 0.2;

/// The sets of inputs that hidden units read, without those that lie within another.
pub fn groups(net: &Net) -> Vec<Vec<usize>> {
    widest((0..net.layers[0].units).map(|unit| net.reads(0, unit).collect()).collect())
}

/// What an additive network does on its training rows. Each list has an entry for every input.
pub struct AdditiveSummary {
    components: Vec<Term>,
    pub linear: Vec<bool>,
    /// The mean |∂f/∂x| over rows and targets, both in standard deviations.
    importance: Vec<f64>,
    /// The mean ∂f/∂x of the first target, in the file's units.
    slopes: Vec<f64>,
}

impl AdditiveSummary {
    pub fn new(net: &Net, rows: &ScaledRows<'_>) -> Self {
        // For each input and target: the means of the slope, of its size and of its square.
        let mut means = vec![vec![[0.0; 3]; net.outputs()]; net.inputs()];
        sweep(net, rows.sample, |pass, count| {
            for target in 0..net.outputs() {
                for (means, slopes) in means.iter_mut().zip(pass.slopes(net, target)) {
                    for slope in flat(slopes)[..count].iter().copied().map(f64::from) {
                        let terms =
                            means[target].iter_mut().zip([slope, slope.abs(), slope * slope]);
                        terms.for_each(|(mean, term)| *mean += term / rows.sample.rows as f64);
                    }
                }
            }
        });
        let is_linear = |(input, targets): (usize, &Vec<[f64; 3]>)| {
            let steady: f64 = targets.iter().map(|[mean, ..]| mean * mean).sum();
            let total: f64 = targets.iter().map(|[.., square]| square).sum();
            net.is_read(0, input) && total - steady < LINEAR_VARIATION.powi(2) * steady
        };
        let linear: Vec<bool> = means.iter().enumerate().map(is_linear).collect();
        let size = |targets: &Vec<[f64; 3]>| targets.iter().map(|[_, size, _]| size).sum::<f64>();
        let slopes = means.iter().zip(&rows.scales.inputs);
        Self {
            components: components(groups(net), &linear),
            linear,
            importance: means.iter().map(|targets| size(targets) / net.outputs() as f64).collect(),
            slopes: slopes
                .map(|(targets, input)| targets[0][0] * input.factor * rows.scales.target_unit(0))
                .collect(),
        }
    }

    /// Adds this to the summary and the findings of `fit`.
    pub fn report(&self, names: &[String], fit: &mut Fit) {
        let mut components = with_names(&self.components, names);
        for (index, term) in self.components.iter().enumerate().filter(|(_, term)| term.linear) {
            let slope = self.slopes[term.inputs[0]];
            components[index].slope = Some(slope);
            fit.summary.push(format!("c{} = {}", index + 1, crate::text::rounded(slope)));
        }
        let mut ranked: Vec<_> =
            names.iter().zip(&self.importance).filter(|(_, size)| **size > 0.0).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(a.1));
        let ranked: Vec<_> =
            ranked.iter().map(|(name, size)| format!("{name} {size:.2}")).collect();
        if !ranked.is_empty() {
            fit.summary.push(format!("importance: {}", ranked.join(", ")));
        }
        fit.findings.model.components = Some(components);
        fit.findings.importance = Some(self.importance.clone());
    }
}
