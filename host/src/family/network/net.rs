//! A feed-forward network as the trainer holds it.

use std::ops::Range;

use rand::{Rng, RngExt};
use smolfit_core::model::network::Activation;

/// One layer's shape, and where its parameters lie.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layer {
    pub inputs: usize,
    pub units: usize,
    pub activation: Activation,
    start: usize,
}

impl Layer {
    /// The parameters of each unit: a weight for every input, then a bias.
    pub fn stride(&self) -> usize {
        self.inputs + 1
    }

    /// Where the layer's parameters lie.
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.units * self.stride()
    }

    /// Where the weight from `input` to `unit` lies.
    pub fn link(&self, unit: usize, input: usize) -> usize {
        self.start + unit * self.stride() + input
    }

    /// Where the bias of `unit` lies.
    pub fn bias(&self, unit: usize) -> usize {
        self.link(unit, self.inputs)
    }

    /// Where the weights of each unit lie, without its bias.
    pub fn links(self) -> impl Iterator<Item = Range<usize>> {
        (0..self.units).map(move |unit| self.link(unit, 0)..self.bias(unit))
    }
}

/// Layers, with all their parameters in one vector for the optimiser. A pruned link has weight 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Net {
    pub layers: Vec<Layer>,
    pub parameters: Vec<f32>,
}

impl Net {
    /// A network of zeros, given each layer's units and activation.
    pub fn zeros(mut inputs: usize, shape: &[(usize, Activation)]) -> Self {
        let mut layers = Vec::new();
        let mut start = 0;
        for &(units, activation) in shape {
            let layer = Layer { inputs, units, activation, start };
            (inputs, start) = (units, layer.range().end);
            layers.push(layer);
        }
        Self { layers, parameters: vec![0.0; start] }
    }

    /// A network to start training from, with Glorot's uniform weights.
    pub fn random(inputs: usize, shape: &[(usize, Activation)], rng: &mut impl Rng) -> Self {
        let mut net = Self::zeros(inputs, shape);
        for layer in &net.layers {
            let bound = (6.0 / (layer.inputs + layer.units) as f32).sqrt();
            net.parameters[layer.range()].fill_with(|| rng.random_range(-bound..bound));
        }
        net
    }

    pub fn inputs(&self) -> usize {
        self.layers[0].inputs
    }

    pub fn outputs(&self) -> usize {
        self.layers[self.layers.len() - 1].units
    }

    /// The weight from `input` to `unit` in `layer`.
    pub fn weight(&self, layer: usize, unit: usize, input: usize) -> f32 {
        self.parameters[self.layers[layer].link(unit, input)]
    }

    /// Where the weights lie, as runs between the biases.
    pub fn links(&self) -> impl Iterator<Item = Range<usize>> {
        self.layers.iter().flat_map(|layer| layer.links())
    }

    /// The inputs of `layer` that `unit` reads.
    pub fn reads(&self, layer: usize, unit: usize) -> impl Iterator<Item = usize> {
        (0..self.layers[layer].inputs).filter(move |&input| self.weight(layer, unit, input) != 0.0)
    }

    /// Whether any unit of `layer` reads its `input`.
    pub fn is_read(&self, layer: usize, input: usize) -> bool {
        (0..self.layers[layer].units).any(|unit| self.weight(layer, unit, input) != 0.0)
    }

    /// The same function, without the non-linear units that read nothing or that nothing reads.
    pub fn without_idle_units(mut self) -> Self {
        let all = |count: usize| (0..count).collect::<Vec<_>>();
        let mut kept = vec![all(self.inputs())];
        for index in 0..self.layers.len() {
            let layer = self.layers[index];
            let mut units = all(layer.units);
            if layer.activation != Activation::Linear {
                let next = self.layers[index + 1];
                units.retain(|&unit| {
                    if self.reads(index, unit).next().is_none() {
                        // Its output is a constant, which the next biases take over.
                        let mut constant = [self.parameters[layer.bias(unit)]];
                        layer.activation.apply(&mut constant);
                        for reader in 0..next.units {
                            let weight =
                                std::mem::take(&mut self.parameters[next.link(reader, unit)]);
                            self.parameters[next.bias(reader)] += weight * constant[0];
                        }
                    }
                    self.is_read(index + 1, unit)
                });
            }
            kept.push(units);
        }
        self.select(0, &kept)
    }

    /// The network of these `layers` alone, which reads only `inputs`.
    pub fn part(&self, layers: Range<usize>, inputs: Vec<usize>) -> Self {
        let units = self.layers[layers.clone()].iter().map(|layer| (0..layer.units).collect());
        self.select(layers.start, &[inputs].into_iter().chain(units).collect::<Vec<_>>())
    }

    /// The part from layer `first` on that has the inputs `kept[0]`, and then the units `kept[1..]`.
    fn select(&self, first: usize, kept: &[Vec<usize>]) -> Self {
        let layers = self.layers[first..].iter().zip(kept.windows(2));
        let shape: Vec<_> =
            layers.clone().map(|(layer, kept)| (kept[1].len(), layer.activation)).collect();
        let mut part = Self::zeros(kept[0].len(), &shape);
        part.parameters.clear();
        for (layer, kept) in layers {
            for &unit in &kept[1] {
                let links = kept[0].iter().map(|&input| layer.link(unit, input));
                part.parameters
                    .extend(links.chain([layer.bias(unit)]).map(|at| self.parameters[at]));
            }
        }
        part
    }
}
