//! The terms of a transformed law. Each is scaled so that its weight is a standard normal.

use super::Points;
use super::prior::Hypothesis;

/// The prior deviation of the offset and the slope. Both axes run from −1 to 1.
const LINE: f64 = 2.0;
const MOST_DEGREE: usize = 13;
/// The highest powers of the argument and of a side input in their products.
const PRODUCT_DEGREES: [usize; 2] = [5, 4];
/// A term with a smaller deviation is left out.
const NEGLIGIBLE: f64 = 1e-7;

pub struct Basis {
    /// The deviation of each Chebyshev term.
    series: Vec<f64>,
    /// The place and the deviation of each bend.
    bends: Vec<[f64; 2]>,
    squared_rounding: f64,
    /// The degree in the argument, the degree in each side input, and the deviation.
    products: Vec<(usize, [usize; 2], f64)>,
}

impl Basis {
    /// The basis for points whose arguments, in ascending order, are `sorted`.
    pub fn new(hypothesis: &Hypothesis, sorted: &[f64], points: &Points) -> Self {
        let sides = points.sides.columns();
        let most = |input: usize, most| if points.is_straight(input) { 1 } else { most };
        let Hypothesis { series, bends, .. } = *hypothesis;
        let sizes = std::iter::successors(Some(series.size), |size| Some(size * series.decay));
        let curved =
            sizes.take(series.degree.min(MOST_DEGREE) - 1).take_while(|&size| size > NEGLIGIBLE);

        let count = match sides {
            _ if bends.size == 0.0 => 0,
            0 => (2 * sorted.len()).clamp(14, 48),
            _ => 12,
        };
        // Half evenly, and half where the points are.
        let edge = |index: usize| {
            let share = index as f64 / count as f64;
            let rank = share * (sorted.len() - 1) as f64;
            let below = (rank as usize).min(sorted.len() - 2);
            let quantile =
                sorted[below] + (rank - below as f64) * (sorted[below + 1] - sorted[below]);
            0.5 * quantile + share - 0.5
        };
        let bend = |index: usize| {
            let (start, end) = (edge(index), edge(index + 1));
            let place = start.midpoint(end);
            let reach = (place - bends.centre).abs() - if bends.focus < 0.0 { 1.0 } else { 0.0 };
            [place, bends.size * (end - start).sqrt() * (-bends.focus * reach).exp()]
        };

        let mut products = Vec::new();
        for degree in 0..=most(0, PRODUCT_DEGREES[0]) {
            let size = hypothesis.sides.sizes[degree.min(2)]
                * series.decay.powi(degree as i32 - 2).min(1.0);
            let [firsts, seconds] = [0, 1]
                .map(|side| if side < sides { most(side + 1, PRODUCT_DEGREES[1]) } else { 0 });
            for first in 0..=firsts {
                for second in usize::from(first == 0)..=seconds.min(PRODUCT_DEGREES[1] - first) {
                    let size = size * hypothesis.sides.decay.powi((first + second) as i32 - 1);
                    products.extend((size > NEGLIGIBLE).then_some((degree, [first, second], size)));
                }
            }
        }
        Self {
            series: [LINE; 2].into_iter().chain(curved).collect(),
            bends: (0..count).map(bend).collect(),
            squared_rounding: bends.rounding.powi(2),
            products,
        }
    }

    pub fn len(&self) -> usize {
        self.series.len() + self.bends.len() + self.products.len()
    }

    /// Appends the terms at `argument` and `sides`. Beyond ±1, polynomials follow their tangents.
    pub fn append(&self, argument: f64, sides: &[f64], terms: &mut Vec<f64>) {
        let powers: [f64; MOST_DEGREE + 1] = chebyshev(argument);
        terms.extend(self.series.iter().zip(powers).map(|(size, power)| size * power));
        terms.extend(self.bends.iter().map(|&[place, size]| {
            size * ((argument - place).powi(2) + self.squared_rounding).sqrt()
        }));
        if !self.products.is_empty() {
            let [first, second]: [[f64; PRODUCT_DEGREES[1] + 1]; 2] =
                [0, 1].map(|side| chebyshev(sides.get(side).copied().unwrap_or_default()));
            let products = self.products.iter();
            terms.extend(
                products.map(|&(own, [i, j], size)| size * powers[own] * first[i] * second[j]),
            );
        }
    }
}

fn chebyshev<const N: usize>(x: f64) -> [f64; N] {
    let (within, mut powers) = (x.clamp(-1.0, 1.0), [1.0; N]);
    powers[1] = within;
    for degree in 2..N {
        powers[degree] = 2.0 * within * powers[degree - 1] - powers[degree - 2];
    }
    if x != within {
        // At ±1, Tₙ′ = ±n² Tₙ.
        for (degree, power) in powers.iter_mut().enumerate() {
            *power *= 1.0 + (degree * degree) as f64 * (x.abs() - 1.0);
        }
    }
    powers
}
