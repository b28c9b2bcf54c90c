//! A quick test of each input alone, for when there are too many to fit together.

use std::cmp::Reverse;

use crate::data::Data;

const ROWS: usize = 4096;

/// The inputs of `data`, from the one that has most to do with a target to the one that has least.
///
/// Each comes with its strongest correlation in standard errors: of x with y, of x² with y, or of
/// x² with y², which shows an input that acts only through a product.
pub fn ranked(data: &Data) -> Vec<(usize, f64)> {
    let (plain, _) = data.sample(ROWS).standardised(false);
    let (inputs, targets) = (plain.inputs.map(|x| x * x), plain.targets.map(|y| y * y));
    let (squares, _) = plain.with(inputs, targets).standardised(false);
    let strength = |input: usize| {
        let pairs = [(&plain, &plain), (&squares, &plain), (&squares, &squares)];
        let sums = pairs.into_iter().flat_map(|(x, y)| {
            (0..y.targets.columns()).map(move |target| {
                x.inputs
                    .column(input)
                    .zip(y.targets.column(target))
                    .map(|(x, y)| x * y)
                    .sum::<f64>()
            })
        });
        sums.map(f64::abs).fold(0.0, f64::max) / (plain.rows() as f64).sqrt()
    };
    let mut ranked: Vec<_> =
        (0..data.inputs.columns()).map(|input| (input, strength(input))).collect();
    // Numbers that are not negative are ordered as their bits are.
    ranked.sort_by_key(|(_, strength)| Reverse(strength.to_bits()));
    ranked
}
