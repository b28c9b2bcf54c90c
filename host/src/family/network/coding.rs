//! Recoding a trained network for the numbers that a device holds, in `f32` or in 16 bits.

use smolfit_core::model::fixed::Grid;
use smolfit_core::model::network::{
    Activation, BIAS_BITS, LayerParts, TANH_INPUT_BITS, TANH_OUTPUT_BITS, Weight, write_stack,
};
use smolfit_core::model::{Span, Writer};
use smolfit_core::scaling::Scaling;

use super::net::{Layer, Net};
use super::pass::sweep;
use crate::data::{Data, Scales};
use crate::fit::Affine;
use crate::math::lanes::flat;
use crate::math::minibatches::Minibatches;
use crate::math::summaries;

/// Output codes span this many bits, which is finer than 16-bit weights can be right to.
const OUTPUT_BITS: u32 = 17;
/// A relu unit's largest output in training is stored as this. It saturates at four times as much.
const RELU_PEAK: f64 = 8192.0;

/// An input or output of a network.
#[derive(Clone, Copy, Debug)]
pub struct ColumnCoding {
    /// From a value to the trainer's number.
    pub scaling: Scaling<f64>,
    pub grid: Grid,
}

impl ColumnCoding {
    pub fn inputs(data: &Data, scales: &Scales) -> Vec<Self> {
        let ports = summaries(&data.inputs)
            .zip(&scales.inputs)
            .map(|(summary, &scaling)| Self { scaling, grid: Grid::for_input(summary.into()) });
        ports.collect()
    }

    /// A constant target has an infinite factor, so that its output is the offset alone.
    pub fn outputs(data: &Data, scales: &Scales) -> Vec<Self> {
        let ports = summaries(&data.targets).enumerate().map(|(at, summary)| Self {
            scaling: Scaling { factor: scales.target_unit(at).recip(), ..scales.targets[at] },
            grid: Grid::spanning(Span::from(summary), OUTPUT_BITS),
        });
        ports.collect()
    }

    fn centre(&self) -> f32 {
        self.scaling.offset as f32
    }

    /// From what the first layer reads to the trainer's number.
    fn reading(&self, is_integer: bool) -> Affine {
        let stored =
            if is_integer { Affine::of(self.grid) } else { Affine::centred_on(self.centre()) };
        stored.then(self.scaling)
    }

    /// From the trainer's number to what the last layer writes.
    fn writing(&self, is_integer: bool) -> Affine {
        let stored = if is_integer { Affine::of(self.grid) } else { Affine::steps_of(1.0) };
        let Scaling { offset, factor } = self.scaling;
        Affine { origin: stored.code(offset), step: 1.0 / (factor * stored.step) }
    }
}

/// A trained network with all that its bytes depend on.
pub struct ScaledNetwork<'a> {
    pub net: &'a Net,
    pub inputs: &'a [ColumnCoding],
    pub outputs: &'a [ColumnCoding],
    /// For each layer, the largest output of each unit; see [`peaks`].
    pub peaks: &'a [Vec<f32>],
    /// Empty unless the model is additive.
    pub linear_inputs: &'a [bool],
}

/// A network's body, ready to append.
pub type Body<'a> = Box<dyn Fn(&mut Writer<'_>) + 'a>;

impl ScaledNetwork<'_> {
    /// The body of a `NetworkF32`.
    pub fn in_f32(&self) -> Body<'_> {
        let narrow = |weights: Vec<f64>| (weights.iter().map(|&weight| weight as f32).collect(), 0);
        let layers: Vec<(Vec<f32>, u8)> = self.recoded(false).map(narrow).collect();
        Box::new(move |writer| {
            writer.floats(self.inputs.iter().map(ColumnCoding::centre));
            self.write_layers(writer, &layers);
        })
    }

    /// The body of a `Network`, unless some weight is too large for 16 bits.
    pub fn in_16_bits(&self) -> Option<Body<'_>> {
        let mut below = Activation::Linear;
        let layers = self.recoded(true).zip(&self.net.layers).map(|(weights, layer)| {
            quantise(&weights, layer, std::mem::replace(&mut below, layer.activation))
        });
        let layers = layers.collect::<Option<Vec<_>>>()?;
        Some(Box::new(move |writer| {
            self.inputs.iter().chain(self.outputs).for_each(|port| writer.put(&port.grid));
            self.write_layers(writer, &layers);
        }))
    }

    fn write_layers<W: Weight>(&self, writer: &mut Writer<'_>, layers: &[(Vec<W>, u8)]) {
        let parts =
            layers.iter().zip(&self.net.layers).map(|((weights, shift), layer)| LayerParts {
                inputs: layer.inputs,
                weights,
                activation: layer.activation,
                shift: *shift,
            });
        write_stack(writer, &parts.collect::<Vec<_>>(), self.linear_inputs);
    }

    /// Each layer's parameters, for the numbers that the device holds in place of the trainer's.
    fn recoded(&self, is_integer: bool) -> impl Iterator<Item = Vec<f64>> {
        let mut reading: Vec<_> = self.inputs.iter().map(|port| port.reading(is_integer)).collect();
        self.net.layers.iter().enumerate().map(move |(index, layer)| {
            let (writing, next_reading): (Vec<_>, Vec<_>) = if index + 1 == self.net.layers.len() {
                (self.outputs.iter().map(|port| port.writing(is_integer)).collect(), Vec::new())
            } else {
                let steps = self.hidden_steps(index, is_integer);
                steps
                    .map(|(sum, output)| (Affine::steps_of(1.0 / sum), Affine::steps_of(output)))
                    .unzip()
            };
            let mut recoded = Vec::new();
            for (unit, out) in
                self.net.parameters[layer.range()].chunks(layer.stride()).zip(writing)
            {
                let links = unit.iter().map(|&weight| f64::from(weight)).zip(&reading);
                recoded.extend(links.clone().map(|(weight, input)| weight * input.step * out.step));
                let moved: f64 = links.map(|(weight, input)| weight * input.origin).sum();
                recoded.push((f64::from(unit[layer.inputs]) + moved) * out.step + out.origin);
            }
            reading = next_reading;
            recoded
        })
    }

    /// What 1 stands for in the sum, and in the output, of each unit of a hidden layer.
    fn hidden_steps(&self, layer: usize, is_integer: bool) -> impl Iterator<Item = (f64, f64)> {
        let activation = self.net.layers[layer].activation;
        // A unit that hardly fires must not get weights that dwarf the others'.
        let least = self.peaks[layer].iter().fold(1e-6_f32, |most, &peak| most.max(peak)) / 8.0;
        self.peaks[layer].iter().map(move |peak| match activation {
            _ if !is_integer => (1.0, 1.0),
            Activation::Tanh => {
                [TANH_INPUT_BITS, TANH_OUTPUT_BITS].map(|bits| 1.0 / f64::from(1 << bits)).into()
            }
            _ => [f64::from(peak.max(least)) / RELU_PEAK; 2].into(),
        })
    }
}

/// Rounds a layer's parameters with as many fraction bits as cannot overflow a sum.
fn quantise(parameters: &[f64], layer: &Layer, below: Activation) -> Option<(Vec<i16>, u8)> {
    (0..i32::BITS as u8).rev().find_map(|shift| {
        let round =
            |value: f64| i16::try_from((value * 2_f64.powi(shift.into())).round() as i64).ok();
        let mut rounded = Vec::with_capacity(parameters.len());
        for unit in parameters.chunks(layer.stride()) {
            let start = rounded.len();
            for &weight in &unit[..layer.inputs] {
                rounded.push(round(weight)?);
            }
            // The half makes the device's shift round to the nearest.
            let bias = round((unit[layer.inputs] + 0.5) / f64::from(1 << BIAS_BITS))?;
            i16::cannot_overflow(rounded[start..].iter().copied(), bias, below).then_some(())?;
            rounded.push(bias);
        }
        Some((rounded, shift))
    })
}

/// For each layer, the largest magnitude that each unit gives on `sample`.
pub fn peaks(net: &Net, sample: &Minibatches) -> Vec<Vec<f32>> {
    let mut peaks: Vec<_> = net.layers.iter().map(|layer| vec![0.0_f32; layer.units]).collect();
    if net.layers.iter().any(|layer| layer.activation == Activation::Relu) {
        sweep(net, sample, |pass, _| {
            for (index, peaks) in peaks.iter_mut().enumerate() {
                for (peak, lanes) in peaks.iter_mut().zip(pass.values(index + 1)) {
                    // Magnitudes are ordered as their bits are, and integers vectorise.
                    let bits = flat(lanes).iter().map(|value| value.abs().to_bits());
                    *peak = f32::from_bits(bits.fold(peak.to_bits(), u32::max));
                }
            }
        });
    }
    peaks
}
