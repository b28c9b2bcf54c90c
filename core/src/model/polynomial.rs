//! The family of polynomials: f(x) = Σ coefficient · monomial of u, where u is x centred and scaled.
//!
//! On smooth data with no noise, nothing else is as accurate in as few bytes.

use super::fixed::Grid;
use super::loops::{stay_rolled, uncounted};
use super::{Envelope, Family, FamilyId, ModelError, Reader};
use crate::math::Real;
use crate::math::scaling::Scaling;
use crate::math::vector::{add_scaled, pieces};

/// The body of a polynomial: a [`Grid`] for each input, the number of terms, and then for each of
/// the first so many [`Monomials`] a coefficient for each output.
#[derive(Clone, Copy, Debug)]
pub struct Polynomial<'a> {
    grids: &'a [Grid],
    terms: usize,
    coefficients: &'a [f32],
}

impl Polynomial<'_> {
    /// The map from an input to its u, which stays within ±1 over the training range: the code
    /// that the `grid` gives it, not rounded, over 2^14.
    #[inline(always)]
    pub const fn scaling(grid: Grid) -> Scaling<f32> {
        let exponent =
            (127 - Grid::INPUT_BITS as i32 + grid.fraction_bits() as i32).cast_unsigned();
        Scaling { offset: grid.unscale(grid.origin()), factor: f32::from_bits(exponent << 23) }
    }

    /// The number of monomials.
    pub fn terms(&self) -> usize {
        self.terms
    }

    /// The degree of each monomial.
    pub fn degrees(&self) -> impl Iterator<Item = usize> + use<> {
        let mut monomial = Monomials::new(self.grids.len());
        (0..self.terms).map(move |_| {
            let degree = monomial.degree();
            monomial.advance();
            degree
        })
    }
}

impl<'a> Family<'a> for Polynomial<'a> {
    #[inline(always)]
    fn parse(
        id: FamilyId,
        envelope: &Envelope<'a>,
        body: &mut Reader<'a>,
    ) -> Result<Self, ModelError> {
        id.require(FamilyId::POLYNOMIAL)?;
        let grids = body.many(envelope.inputs.len())?;
        let terms = *body.one::<u32>()? as usize;
        Ok(Self {
            grids,
            terms,
            coefficients: body.many(terms.saturating_mul(envelope.outputs.len()))?,
        })
    }

    #[inline(always)]
    fn scratch_len(&self) -> usize {
        self.grids.len()
    }

    #[inline(always)]
    fn evaluate(&self, inputs: &[f32], outputs: &mut [f32], scratch: &mut [f32]) -> bool {
        for ((scaled, &input), &grid) in
            uncounted(&mut *scratch).iter_mut().zip(uncounted(inputs)).zip(uncounted(self.grids))
        {
            stay_rolled::<1>();
            *scaled = Self::scaling(grid).apply(input);
        }
        outputs.fill(0.0);
        let mut rows = pieces(uncounted(self.coefficients), outputs.len());
        let (constants, mut monomial) = (rows.next(), Monomials::new(self.grids.len()));
        for coefficients in rows {
            stay_rolled::<1>();
            monomial.advance();
            add_scaled(outputs, monomial.value(scratch), coefficients);
        }
        // Last, so that a large constant does not round away each small addition.
        add_scaled(outputs, 1.0, constants.unwrap_or_default());
        true
    }
}

/// A cursor over the monomials in some variables: by degree, and within a degree those in the
/// earliest variables first.
///
/// ```
/// use smolfit_core::model::polynomial::Monomials;
///
/// // 1, a, b, a², ab, b², a³
/// let mut monomial = Monomials::new(2);
/// for expected in [1.0, 2.0, 5.0, 4.0, 10.0, 25.0, 8.0] {
///     assert_eq!(monomial.value(&[2.0_f32, 5.0]), expected);
///     monomial.advance();
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Monomials {
    last_variable: u16,
    degree: usize,
    /// The variable of each factor, in ascending order.
    factors: [u16; Self::MAX_DEGREE],
}

impl Monomials {
    /// The highest degree. After its last monomial, that degree starts again.
    pub const MAX_DEGREE: usize = 16;

    /// Starts at the constant 1.
    #[inline(always)]
    pub const fn new(variables: usize) -> Self {
        Self { last_variable: variables.saturating_sub(1) as u16, degree: 0, factors: [0; _] }
    }

    /// This monomial's degree.
    #[inline(always)]
    pub const fn degree(&self) -> usize {
        self.degree
    }

    /// This monomial's value.
    #[inline(always)]
    pub fn value<T: Real>(&self, variables: &[T]) -> T {
        let factors = self.factors.iter().take(self.degree);
        let mut values =
            factors.map(|&factor| variables.get(usize::from(factor)).copied().unwrap_or_default());
        let first = values.next().unwrap_or(T::ONE);
        values.inspect(|_| stay_rolled::<1>()).fold(first, |product, value| product * value)
    }

    /// Moves on to the next, as an odometer does whose every wheel stops at the one above it.
    #[inline(always)]
    pub fn advance(&mut self) {
        let mut wheels = self.factors.get_mut(..self.degree).unwrap_or_default();
        while let Some((wheel, above)) = wheels.split_first_mut() {
            stay_rolled::<1>();
            if *wheel < above.first().copied().unwrap_or(self.last_variable) {
                *wheel += 1;
                return;
            }
            (*wheel, wheels) = (0, above);
        }
        self.degree = Self::MAX_DEGREE.min(self.degree + 1);
    }
}
