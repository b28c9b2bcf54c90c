//! One kernel expansion, and the loop that evaluates it.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::InputMap;
use crate::math::Real;
use crate::math::kernel::{Kernel, Radial, Shape};
use crate::math::vector::add_scaled;
use crate::model::{ModelError, Reader};

/// Centres are stored in blocks of this many, input by input, and the last block is padded.
pub const BLOCK: usize = 8;

#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub(super) struct TermHeader {
    /// The kernel's code, then its degree if it has one.
    pub shape: [u8; 2],
    pub knots_per_input: u8,
    pub projected: u8,
    pub centres: u32,
    pub bandwidths: u32,
    pub squared_reach: f32,
}

pub(super) const fn encode_shape(shape: Shape) -> [u8; 2] {
    match shape {
        Shape::Radial(Radial::Gaussian) => [0, 0],
        Shape::Radial(Radial::Laplace) => [1, 0],
        Shape::Radial(Radial::Cauchy) => [2, 0],
        Shape::Radial(Radial::Matern32) => [3, 0],
        Shape::Radial(Radial::Matern52) => [4, 0],
        Shape::Polynomial { degree } => [5, degree],
    }
}

#[inline(always)]
const fn decode_shape(code: [u8; 2]) -> Result<Shape, ModelError> {
    Ok(match code {
        [0, 0] => Shape::Radial(Radial::Gaussian),
        [1, 0] => Shape::Radial(Radial::Laplace),
        [2, 0] => Shape::Radial(Radial::Cauchy),
        [3, 0] => Shape::Radial(Radial::Matern32),
        [4, 0] => Shape::Radial(Radial::Matern52),
        [5, degree @ 1..=u8::MAX] => Shape::Polynomial { degree },
        _ => return Err(ModelError::Malformed),
    })
}

/// Centres that share a kernel and an input map. Each has a weight for every bandwidth and output.
#[derive(Clone, Copy, Debug)]
pub struct Term<'a> {
    header: &'a TermHeader,
    shape: Shape,
    map: InputMap<'a, f32>,
    parameters: &'a [f32],
    /// For each block: a line for each input, then one for each bandwidth and output.
    lines: &'a [[f32; BLOCK]],
    lines_per_block: usize,
}

impl<'a> Term<'a> {
    #[inline(always)]
    pub(super) fn read(
        reader: &mut Reader<'a>,
        inputs: usize,
        outputs: usize,
    ) -> Result<Self, ModelError> {
        let header: &TermHeader = reader.one()?;
        if header.projected > 1 || header.bandwidths == 0 {
            return Err(ModelError::Malformed);
        }
        // It fits, and once the compiler knows that, a Cortex-M0 needs no call to check a product.
        let inputs = usize::from(inputs as u16);
        let map = InputMap {
            scalings: reader.many(inputs)?,
            knots: reader.many(inputs.saturating_mul(header.knots_per_input.into()))?,
            projection: reader.many(if header.projected == 1 {
                inputs.saturating_mul(inputs)
            } else {
                0
            })?,
        };
        let parameters: &[f32] = reader.many(header.bandwidths as usize)?;
        let lines_per_block = parameters.len().saturating_mul(outputs).saturating_add(inputs);
        let blocks = (header.centres as usize).div_ceil(BLOCK);
        let lines = reader.many(blocks.saturating_mul(lines_per_block))?;
        Ok(Self {
            header,
            shape: decode_shape(header.shape)?,
            map,
            parameters,
            lines,
            lines_per_block,
        })
    }

    /// The kernel.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// What happens to the inputs before the kernel sees them.
    #[inline(always)]
    pub fn map(&self) -> InputMap<'a, f32> {
        self.map
    }

    /// The number of centres.
    pub fn centres(&self) -> usize {
        self.header.centres as usize
    }

    /// The number of bandwidths at each centre. Only shrinking bandwidth gives more than one.
    pub fn bandwidths(&self) -> usize {
        self.parameters.len()
    }

    /// `outputs[lane] += Σⱼ aⱼ k(points[lane], cⱼ)`, centre by centre. Says which points are within
    /// reach of a centre.
    #[inline(always)]
    pub(super) fn accumulate<const LANES: usize, const GROUP: usize>(
        &self,
        points: &[[f32; LANES]],
        outputs: &mut [[f32; LANES]],
    ) -> [bool; LANES] {
        const { assert!(GROUP > 0 && BLOCK.is_multiple_of(GROUP)) };
        let mut nearest = [f32::INFINITY; LANES];
        let mut lines = self.lines;
        while let Some(mut weights) = lines.split_off(..self.lines_per_block.max(1)) {
            let Some(centres) = weights.split_off(..points.len()) else { break };
            let mut compared = [[0.0; LANES]; BLOCK];
            for (group, compared) in compared.as_chunks_mut::<GROUP>().0.iter_mut().enumerate() {
                *compared =
                    self.shape.compare(points, centres.iter().map(|line| part(line, group)));
            }
            for lanes in &compared {
                nearest
                    .iter_mut()
                    .zip(lanes)
                    .for_each(|(nearest, &to)| *nearest = to.at_most(*nearest));
            }
            for &parameter in self.parameters {
                let Some(weights) = weights.split_off(..outputs.len()) else { break };
                // A whole block at once: the jump to the kernel's formula is costly on a host.
                let mut values = compared;
                Kernel { shape: self.shape, parameter }.profile(values.as_flattened_mut());
                for (output, line) in outputs.iter_mut().zip(weights) {
                    let mut sums = *output;
                    values
                        .iter()
                        .zip(line)
                        .for_each(|(lanes, &weight)| add_scaled(&mut sums, weight, lanes));
                    *output = sums;
                }
            }
        }
        nearest.map(|nearest| nearest.to_bits() <= self.header.squared_reach.to_bits())
    }
}

/// One group's share of a line.
#[inline(always)]
fn part<const GROUP: usize>(line: &[f32; BLOCK], group: usize) -> [f32; GROUP] {
    line.as_chunks().0.get(group).copied().unwrap_or([0.0; GROUP])
}
