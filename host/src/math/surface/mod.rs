//! A compact model while it is being trained: on standardised data, and free to change its shape.

mod centres;
mod descent;
pub(crate) mod fitter;
pub(crate) mod marquardt;
mod moments;
pub(crate) mod pass;
pub(crate) mod relevance;

use std::ops::Range;

/// How many of everything a [`Surface`] has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Size {
    /// The columns that it reads, in ascending order.
    pub inputs: Vec<usize>,
    pub outputs: usize,
    pub axes: usize,
    pub centres: usize,
}

impl Size {
    /// The numbers that describe one centre.
    pub fn per_centre(&self) -> usize {
        2 * self.axes + self.outputs
    }

    pub fn projection(&self) -> Range<usize> {
        0..self.axes * self.inputs.len()
    }

    pub fn planes(&self) -> Range<usize> {
        let start = self.projection().end;
        start..start + self.outputs * (self.inputs.len() + 1)
    }

    pub fn parameters(&self) -> usize {
        self.planes().end + self.centres * self.per_centre()
    }

    /// What each parameter is, in order.
    pub fn roles(&self) -> impl Iterator<Item = Role> + use<> {
        use std::iter::repeat_n;
        let geometry = repeat_n([Role::Position, Role::Sharpness], self.axes).flatten();
        let centre = geometry.chain(repeat_n(Role::Height, self.outputs));
        repeat_n(Role::Projection, self.projection().len())
            .chain(repeat_n(Role::Plane, self.planes().len()))
            .chain(repeat_n(centre, self.centres).flatten())
    }
}

/// The kinds of parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Projection,
    Plane,
    Position,
    Sharpness,
    Height,
}

impl Role {
    /// One over the variance of a normal prior about 0.
    pub fn precision(self) -> f32 {
        match self {
            Self::Projection | Self::Sharpness => 0.3,
            Self::Plane => 0.01,
            Self::Position => 0.03,
            Self::Height => 0.5,
        }
    }
}

/// The function of [`smolfit_core::model::compact`], with its parameters in the same order.
#[derive(Clone, Debug)]
pub struct Surface {
    pub size: Size,
    pub parameters: Vec<f32>,
}

impl Surface {
    /// The function that is 0 everywhere, with this `projection` ready for its centres.
    pub fn flat(inputs: Vec<usize>, outputs: usize, mut projection: Vec<f32>) -> Self {
        let size = Size { axes: projection.len() / inputs.len(), inputs, outputs, centres: 0 };
        projection.resize(size.parameters(), 0.0);
        Self { size, parameters: projection }
    }

    /// Each row of the projection.
    #[inline(always)]
    pub fn axes(&self) -> impl ExactSizeIterator<Item = &[f32]> + Clone {
        self.parameters[self.size.projection()].chunks(self.size.inputs.len())
    }

    /// Each output's slopes, followed by its offset.
    #[inline(always)]
    pub fn planes(&self) -> impl ExactSizeIterator<Item = &[f32]> + Clone {
        self.parameters[self.size.planes()].chunks(self.size.inputs.len() + 1)
    }

    /// Each centre's position and sharpness on each axis, and its height for each output.
    #[inline(always)]
    pub fn centres(&self) -> impl ExactSizeIterator<Item = (&[[f32; 2]], &[f32])> + Clone {
        let centres = self.parameters[self.size.planes().end..].chunks(self.size.per_centre());
        centres.map(|centre| {
            let (geometry, heights) = centre.split_at(2 * self.size.axes);
            (geometry.as_chunks().0, heights)
        })
    }

    pub fn push_centre(&mut self, geometry: &[[f32; 2]], heights: impl IntoIterator<Item = f32>) {
        self.parameters.extend(geometry.as_flattened());
        self.parameters.extend(heights);
        self.size.centres += 1;
    }

    /// Drops the input at `place` in the list, and reads Σ `stand_in`ᵢ · xᵢ for it.
    pub fn drop_input(&mut self, place: usize, stand_in: &[f64]) {
        let mut kept = Vec::new();
        for row in self.axes().chain(self.planes()) {
            let shares = stand_in.iter().map(|&share| share as f32 * row[place]).chain([0.0]);
            let merged = row.iter().zip(shares).map(|(weight, share)| weight + share);
            kept.extend(
                merged.enumerate().filter(|&(at, _)| at != place).map(|(_, weight)| weight),
            );
        }
        self.parameters.splice(..self.size.planes().end, kept);
        self.size.inputs.remove(place);
    }

    /// Drops an axis. The heights need fitting again.
    pub fn drop_axis(&mut self, axis: usize) {
        let (inputs, start) = (self.size.inputs.len(), self.size.planes().end);
        let belongs = |at: usize| match at.checked_sub(start) {
            None => at / inputs == axis,
            Some(at) => at % self.size.per_centre() / 2 == axis,
        };
        let kept = self.parameters.iter().enumerate().filter(|&(at, _)| !belongs(at));
        self.parameters = kept.map(|(_, &parameter)| parameter).collect();
        self.size.axes -= 1;
    }
}
