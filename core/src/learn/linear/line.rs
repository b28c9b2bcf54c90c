//! A fitted line, and the model that is made of it.

use zerocopy::IntoBytes;

use super::sums::Column;
use crate::math::{FitError, Real};
use crate::model::{FamilyId, Labels, Linear, Output, Span, Writer};

/// The `u32` words that the model of a [`Line`] with `inputs` selected inputs takes.
pub const fn encoded_len(inputs: usize) -> usize {
    // The header, an output and its offset; a span, a centre and a slope for each input.
    inputs.saturating_mul(4).saturating_add(6 + 4 + 1)
}

/// y = intercept + Σ coefficientⱼ · xⱼ, in raw units.
#[derive(Clone, Copy, Debug)]
pub struct Line<T, const INPUTS: usize> {
    pub(super) coefficients: [T; INPUTS],
    /// The training samples' columns. The line passes through their means.
    pub(super) inputs: [Column<T>; INPUTS],
    pub(super) target: Column<T>,
}

impl<T: Real, const INPUTS: usize> Line<T, INPUTS> {
    /// The change in the target per unit of each input.
    pub fn coefficients(&self) -> &[T; INPUTS] {
        &self.coefficients
    }

    /// The target where every input is zero.
    pub fn intercept(&self) -> T {
        self.value(|_| T::ZERO)
    }

    /// The indices of the inputs that the line uses, in ascending order.
    pub fn selected(&self) -> impl Iterator<Item = usize> + Clone {
        self.coefficients.iter().enumerate().filter(|(_, c)| **c != T::ZERO).map(|(input, _)| input)
    }

    /// Writes a [`Linear`] model that takes only the
    /// [selected](Self::selected) inputs, or the first if there is none. `buffer` needs
    /// [`encoded_len`] words.
    pub fn write<'b>(&self, buffer: &'b mut [u32]) -> Result<&'b [u8], FitError> {
        let span =
            |column: &Column<T>| Span { low: column.low.to_f32(), high: column.high.to_f32() };
        let count = self.selected().count();
        let terms = self.inputs.iter().zip(self.coefficients);
        let terms = terms.filter(|&(_, slope)| slope != T::ZERO || count == 0).take(count.max(1));
        let mut spans = terms.clone().map(|(column, _)| span(column));
        let spans = (0..count.max(1)).map(|_| spans.next().unwrap_or(span(&self.target)));
        let centre = |column: &Column<T>| column.mean_above(T::ZERO).to_f32();
        let offset = self.value(|column| T::from_f32(centre(column)));
        let body = |writer: &mut Writer<'_>| {
            let centres = terms.clone().map(|(column, _)| centre(column));
            Linear::write(writer, centres, [offset], terms.map(|(_, slope)| slope));
        };
        let outputs = [Output::unvalidated(span(&self.target))];
        let (bytes, labels) = (buffer.as_mut_bytes(), Labels::default());
        Ok(Writer::model(bytes, FamilyId::LINEAR, spans, &outputs, labels, body)?)
    }

    fn value(&self, input: impl Fn(&Column<T>) -> T) -> T {
        let terms = self.inputs.iter().zip(self.coefficients);
        let change: T = terms.map(|(column, slope)| slope * column.deviation(input(column))).sum();
        self.target.mean_above(T::ZERO) + change
    }

    /// The line's mean error on samples with these columns.
    pub(super) fn bias(&self, inputs: &[Column<T>; INPUTS], target: &Column<T>) -> T {
        let shift = |own: &Column<T>, other: &Column<T>| {
            other.mean_above(own.low) - own.mean_above(own.low)
        };
        let terms = self.inputs.iter().zip(inputs).zip(self.coefficients);
        let change: T = terms.map(|((own, other), slope)| slope * shift(own, other)).sum();
        change - shift(&self.target, target)
    }
}
