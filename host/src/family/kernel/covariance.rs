//! A sum of kernels, each with its own view of the standardised inputs.

use smolfit_core::kernel::{Kernel, Shape};
use smolfit_core::model::kernel_sum::{InputMap, Knot};
use smolfit_core::scaling::Scaling;

use super::points::{Points, TermPoints};
use crate::math::Matrix;
use crate::math::linalg::Float;

/// k(x, x′) = Σ variance · kernel(map(x), map(x′))
#[derive(Clone, Debug)]
pub(crate) struct Covariance {
    /// From the smoothest to the roughest.
    pub terms: Vec<Term>,
}

#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub kernel: Kernel<f64>,
    pub variance: f64,
    pub map: Map,
}

/// An [`InputMap`] that owns its numbers.
#[derive(Clone, Debug)]
pub(crate) struct Map {
    pub scalings: Vec<Scaling<f64>>,
    pub knots: Vec<Knot<f64>>,
    pub projection: Vec<f64>,
}

impl Covariance {
    /// One kernel, on the inputs as they are.
    pub fn plain(kernel: Kernel<f64>, inputs: usize) -> Self {
        let map = Map {
            scalings: vec![Scaling::IDENTITY; inputs],
            knots: Vec::new(),
            projection: Vec::new(),
        };
        Self { terms: vec![Term { kernel, variance: 1.0, map }] }
    }

    /// The term with the finest detail, whose map says which rows are neighbours.
    pub fn finest(&self) -> &Term {
        &self.terms[self.terms.len() - 1]
    }

    /// What its maps do to the inputs, in words.
    pub fn learned_parts(&self) -> &'static str {
        let map = &self.finest().map;
        match (map.knots.is_empty(), map.projection.is_empty()) {
            (true, true) => "the inputs' scales",
            (true, false) => "the inputs' scales and mix",
            (false, true) => "the inputs' scales and warps",
            (false, false) => "the inputs' scales, warps and mix",
        }
    }

    /// The largest k(x, x) among `rows`.
    pub fn largest_diagonal(&self, rows: &Matrix) -> f64 {
        let terms = self.terms.iter().map(|term| match term.kernel.shape() {
            Shape::Radial(_) => term.variance,
            Shape::Polynomial { .. } => {
                term.variance
                    * term
                        .map
                        .apply(rows)
                        .iter_rows()
                        .map(|row| term.kernel.between(row, row))
                        .fold(0.0, f64::max)
            }
        });
        terms.sum()
    }

    /// Maps `rows` for each term, ready for kernel values in `T`.
    pub fn points<T: Float>(&self, rows: &Matrix) -> Points<T> {
        let terms = self.terms.iter().map(|term| {
            TermPoints::new(
                term.kernel.convert(T::narrow),
                T::narrow(term.variance),
                term.map.apply(rows).map(T::narrow),
            )
        });
        Points { terms: terms.collect() }
    }
}

impl Map {
    pub fn borrowed(&self) -> InputMap<'_, f64> {
        InputMap { scalings: &self.scalings, knots: &self.knots, projection: &self.projection }
    }

    pub fn apply(&self, rows: &Matrix) -> Matrix {
        let map = self.borrowed();
        let mut scratch = vec![[0.0]; map.scratch_len()];
        let mut mapped = Vec::with_capacity(rows.as_slice().len());
        for row in rows.iter_rows() {
            mapped.extend_from_slice(map.apply(row.as_chunks().0, &mut scratch).as_flattened());
        }
        Matrix::new(rows.columns(), mapped)
    }

    /// The same map of wider rows. `sources` gives, for each of their inputs, its place among this
    /// map's; one that has none is sent to zero.
    pub fn embedded(&self, sources: &[Option<usize>]) -> Self {
        let (width, knots) = (self.scalings.len(), self.borrowed().knots_per_input());
        let (idle, straight) =
            (Scaling { offset: 0.0, factor: 0.0 }, Knot { position: 0.0, bend: 0.0 });
        let pairs = sources.iter().flat_map(|row| sources.iter().map(|column| row.zip(*column)));
        let projection = pairs
            .filter(|_| !self.projection.is_empty())
            .map(|pair| pair.map_or(0.0, |(row, column)| self.projection[row * width + column]));
        Self {
            scalings: sources
                .iter()
                .map(|source| source.map_or(idle, |source| self.scalings[source]))
                .collect(),
            knots: (sources.iter())
                .flat_map(|source| {
                    (0..knots).map(|knot| {
                        source.map_or(straight, |source| self.knots[source * knots + knot])
                    })
                })
                .collect(),
            projection: projection.collect(),
        }
    }

    /// The map that first applies `first`, then this.
    pub fn after(&self, first: &[Scaling<f64>]) -> Self {
        let scalings = first.iter().zip(&self.scalings).map(|(first, then)| Scaling {
            offset: if first.factor == 0.0 {
                first.offset
            } else {
                first.offset + then.offset / first.factor
            },
            factor: first.factor * then.factor,
        });
        Self { scalings: scalings.collect(), ..self.clone() }
    }
}
