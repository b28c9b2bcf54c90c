//! From a surface to the bytes that ship, in 16 bits or in `f32`.

use smolfit_core::model::compact::Shape;
use smolfit_core::model::fixed::Grid;
use smolfit_core::model::{Compact, FamilyId, Span};
use smolfit_core::vector::dot;

use crate::error::Result;
use crate::fit::pilot::TrainingSet;
use crate::fit::{Affine, Fit};
use crate::math::lanes::{BATCH, flat};
use crate::math::surface::marquardt::F32_ROUNDING;
use crate::math::surface::{Size, Surface};

/// An axis has room for this many times its largest value in training.
const HEADROOM: f64 = 1.5;
const LARGEST: f64 = i16::MAX as f64;

/// How a model's numbers are stored and computed with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Integer,
    Float,
}

impl Format {
    /// See [`Marquardt::rounding`](crate::math::surface::marquardt::Marquardt::rounding).
    pub(super) fn rounding(self) -> f64 {
        match self {
            Self::Integer => 1e-8,
            Self::Float => F32_ROUNDING,
        }
    }

    /// The bytes of one number.
    pub(super) fn width(self) -> usize {
        match self {
            Self::Integer => size_of::<i16>(),
            Self::Float => size_of::<f32>(),
        }
    }

    /// The bytes of a body, before the padding at its end.
    pub(super) fn body_bytes(self, size: &Size) -> usize {
        let scales = match self {
            Self::Integer => (size.inputs.len() + size.outputs) * size_of::<Grid>() + size.centres,
            Self::Float => size.inputs.len() * size_of::<f32>(),
        };
        scales + size_of::<Shape>() + self.width() * size.parameters()
    }

    pub(super) fn ship(self, surface: &Surface, training: &TrainingSet) -> Result<Fit> {
        match self {
            Self::Integer => in_integers(surface, training),
            Self::Float => in_floats(surface, training),
        }
    }
}

/// A surface's function from readings to targets in the file's units, in rows as they are stored.
struct StoredParameters {
    shape: Shape,
    /// The columns of the training set's data.
    inputs: Vec<usize>,
    axes: Vec<Vec<f64>>,
    planes: Vec<Vec<f64>>,
    centres: Vec<Vec<f64>>,
}

impl StoredParameters {
    fn new(surface: &Surface, training: &TrainingSet, readings: &[Affine]) -> Self {
        let (size, scales) = (&surface.size, &training.scales);
        // A standardised input is gain · reading + shift.
        let (gains, shifts): (Vec<f64>, Vec<f64>) = (size.inputs.iter().zip(readings))
            .map(|(&input, reading)| reading.then(scales.inputs[input]))
            .map(|standardised| (standardised.step, standardised.origin))
            .unzip();
        let rewrite = |row: &[f32]| -> (Vec<f64>, f64) {
            let row: Vec<f64> = row.iter().copied().map(f64::from).collect();
            (
                row.iter().zip(&gains).map(|(weight, gain)| weight * gain).collect(),
                dot(&row, &shifts),
            )
        };
        let (axes, axis_shifts): (Vec<_>, Vec<_>) = surface.axes().map(rewrite).unzip();
        let planes = surface.planes().enumerate().map(|(output, plane)| {
            let ((slopes, shift), unit) = (rewrite(plane), scales.target_unit(output));
            let offset = scales.target_value(output, shift + f64::from(plane[slopes.len()]));
            slopes.iter().map(|slope| slope * unit).chain([offset]).collect()
        });
        let centres = surface.centres().map(|(geometry, heights)| {
            let geometry = geometry
                .iter()
                .zip(&axis_shifts)
                .flat_map(|(&[c, s], shift)| [f64::from(c) - shift, s.abs().into()]);
            let height = |(output, &height)| f64::from(height) * scales.target_unit(output);
            geometry.chain(heights.iter().enumerate().map(height)).collect()
        });
        Self {
            shape: Shape { centres: size.centres as u16, axes: size.axes as u8, has_gaps: 0 },
            inputs: size.inputs.iter().map(|&input| training.inputs[input]).collect(),
            planes: planes.collect(),
            centres: centres.collect(),
            axes,
        }
    }

    fn in_order(&self) -> impl Iterator<Item = f64> {
        let rows = self.axes.iter().chain(&self.planes).chain(&self.centres);
        rows.flatten().copied()
    }

    /// Stretches an axis as far as 16 bits hold its weights, and `reach` either way.
    fn stretch_axis(&mut self, axis: usize, reach: f64) {
        let one = f64::from(1 << Compact::PROJECTION_BITS);
        let weights = &mut self.axes[axis];
        // Rounding may add to each weight's magnitude.
        let limit = f64::from(Compact::PROJECTION_LIMIT) - weights.len() as f64;
        let gain = (LARGEST / reach)
            .min(LARGEST / one / largest(weights.iter().copied()))
            .min(limit / one / weights.iter().map(|weight| weight.abs()).sum::<f64>())
            .min(f64::MAX);
        weights.iter_mut().for_each(|weight| *weight *= gain * one);
        for centre in &mut self.centres {
            centre[2 * axis] *= gain;
            centre[2 * axis + 1] *= f64::from(1 << Compact::SHARPNESS_BITS) / gain;
        }
    }

    /// Puts an output on the finest grid on which its weights fit 16 bits, and returns that grid.
    fn place_output(&mut self, output: usize, mean_bumps: &[f64]) -> Grid {
        let (one, dropped) =
            (f64::from(1 << Compact::BUMP_BITS), f64::from(1 << Compact::WEIGHT_BITS));
        let place = 2 * self.axes.len() + output;
        let (slopes, offset) = self.planes[output].split_at_mut(self.inputs.len());
        let heights = self.centres.iter().map(|centre| centre[place]);
        let reach = 1.001 * largest(heights.chain(slopes.iter().map(|slope| slope * one)));
        let span = Span { low: (offset[0] - reach) as f32, high: (offset[0] + reach) as f32 };
        let grid = Grid::spanning(span, i16::BITS - 1 + Compact::BUMP_BITS - Compact::WEIGHT_BITS);
        let codes = Affine::of(grid);
        offset[0] = codes.code(offset[0]) * dropped / one;
        slopes.iter_mut().for_each(|slope| *slope *= dropped / codes.step);
        for (centre, mean_bump) in self.centres.iter_mut().zip(mean_bumps) {
            centre[place] *= dropped / one / codes.step;
            // The roundings of wide bumps would add up to a bias.
            offset[0] += (centre[place] - centre[place].round()) * mean_bump;
        }
        grid
    }

    /// Turns each position and sharpness into a sharpness and an offset, with as many fraction bits
    /// as the centre's largest leaves, and returns those bits.
    fn refine_distances(&mut self) -> Vec<u8> {
        let (allowed, geometry) = (Compact::DISTANCE_BITS, 2 * self.axes.len());
        let (dropped, limit) =
            (f64::from(1 << Compact::SHARPNESS_BITS), f64::from(Compact::OFFSET_LIMIT));
        let refine = |centre: &mut Vec<f64>| {
            let geometry = centre[..geometry].as_chunks_mut().0;
            let fill =
                geometry.iter().map(|&[c, s]| (s / LARGEST).max(s * c.abs() / dropped / limit));
            let bits = (-largest(fill).log2() as u8).clamp(*allowed.start(), *allowed.end());
            for pair in geometry {
                let sharpness = (pair[1] * f64::from(1 << bits)).round().min(LARGEST);
                // The device rounds z and the product down, and adds 1 to z.
                let offset = 0.5 - sharpness * (pair[0] + 0.5) / dropped;
                *pair = [sharpness, offset.clamp(-limit, limit)];
            }
            bits
        };
        self.centres.iter_mut().map(refine).collect()
    }
}

fn largest(numbers: impl Iterator<Item = f64>) -> f64 {
    numbers.map(f64::abs).fold(0.0, f64::max)
}

fn in_floats(surface: &Surface, training: &TrainingSet) -> Result<Fit> {
    let origins =
        surface.size.inputs.iter().map(|&input| training.scales.inputs[input].offset as f32);
    let readings: Vec<_> = origins.clone().map(Affine::centred_on).collect();
    let numbers = StoredParameters::new(surface, training, &readings);
    Fit::new(FamilyId::COMPACT_F32, numbers.inputs.clone(), |writer| {
        writer.floats(origins.clone());
        writer.put(&numbers.shape);
        writer.floats(numbers.in_order());
    })
}

fn in_integers(surface: &Surface, training: &TrainingSet) -> Result<Fit> {
    let spans = surface.size.inputs.iter().map(|&input| training.ranges[input]);
    let mut grids: Vec<Grid> = spans.map(Grid::for_input).collect();
    let readings: Vec<Affine> = grids.iter().copied().map(Affine::of).collect();
    let mut numbers = StoredParameters::new(surface, training, &readings);

    let (mut reaches, mut codes) = (vec![0.0_f64; surface.size.axes], Vec::new());
    for row in training.data.inputs.iter_rows() {
        codes.clear();
        codes.extend(
            numbers.inputs.iter().zip(&readings).map(|(&input, reading)| reading.code(row[input])),
        );
        reaches
            .iter_mut()
            .zip(&numbers.axes)
            .for_each(|(reach, axis)| *reach = reach.max(dot(axis, &codes).abs()));
    }
    reaches
        .iter()
        .enumerate()
        .for_each(|(axis, reach)| numbers.stretch_axis(axis, HEADROOM * reach));
    let (mut mean_bumps, batches) = (vec![0.0; surface.size.centres], training.sample.first(1024));
    let rows = (batches.len() * BATCH) as f64;
    surface.sweep(batches, |pass, _| {
        for (mean, closeness) in mean_bumps.iter_mut().zip(&pass.closeness) {
            *mean += f64::from(dot(flat(closeness), flat(closeness))) / rows;
        }
    });
    grids.extend((0..surface.size.outputs).map(|output| numbers.place_output(output, &mean_bumps)));
    let distance_bits = numbers.refine_distances();
    Fit::new(FamilyId::COMPACT, numbers.inputs.clone(), |writer| {
        writer.put(&grids[..]);
        writer.put(&numbers.shape);
        numbers.in_order().for_each(|number| writer.put(&(number.round() as i16)));
        writer.put(&distance_bits[..]);
        writer.align();
    })
}
