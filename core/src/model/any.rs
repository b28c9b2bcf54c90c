//! A model of whichever family its bytes say.

use super::fixed::Grids;
use super::{
    Autoencoder, AutoencoderF32, Compact, CompactF32, Curve, Envelope, Family, FamilyId, KernelSum,
    Linear, ModelError, Network, NetworkF32, Polynomial, Reader,
};

macro_rules! families {
    ($($(#[$doc:meta])* $id:ident => $family:ident,)*) => {
        /// The body of any model. Firmware that loads this links the code of every family.
        #[derive(Clone, Copy, Debug)]
        pub enum Any<'a> {
            $($(#[$doc])* $family($family<'a>),)*
        }

        impl Any<'_> {
            /// The name of the family's own type in this module, for generated code.
            pub const fn type_name(&self) -> &'static str {
                match self {
                    $(Self::$family(_) => stringify!($family),)*
                }
            }
        }

        impl<'a> Family<'a> for Any<'a> {
            fn parse(id: FamilyId, envelope: &Envelope<'a>, body: &mut Reader<'a>) -> Result<Self, ModelError> {
                match id {
                    $(FamilyId::$id => $family::parse(id, envelope, body).map(Self::$family),)*
                    found => Err(ModelError::Family { found }),
                }
            }

            fn verify(&self) -> Result<(), ModelError> {
                match self {
                    $(Self::$family(body) => body.verify(),)*
                }
            }

            fn scratch_len(&self) -> usize {
                match self {
                    $(Self::$family(body) => body.scratch_len(),)*
                }
            }

            fn evaluate(&self, inputs: &[f32], outputs: &mut [f32], scratch: &mut [f32]) -> bool {
                match self {
                    $(Self::$family(body) => body.evaluate(inputs, outputs, scratch),)*
                }
            }

            fn grids(&self) -> Option<Grids<'a>> {
                match self {
                    $(Self::$family(body) => body.grids(),)*
                }
            }

            fn evaluate_codes(&self, inputs: impl Iterator<Item = i32>, outputs: &mut [i32], scratch: &mut [i32]) -> bool {
                match self {
                    $(Self::$family(body) => body.evaluate_codes(inputs, outputs, scratch),)*
                }
            }
        }
    };
}

families! {
    /// A weighted sum of kernels.
    KERNEL_SUM => KernelSum,
    /// A straight line.
    LINEAR => Linear,
    /// A plane and a few bumps, in 16 bits.
    COMPACT => Compact,
    /// A plane and a few bumps, in `f32`.
    COMPACT_F32 => CompactF32,
    /// A piecewise polynomial in one to three inputs, in integers.
    CURVE => Curve,
    /// A polynomial.
    POLYNOMIAL => Polynomial,
    /// A feed-forward network in 16 bits.
    NETWORK => Network,
    /// A feed-forward network in `f32`.
    NETWORK_F32 => NetworkF32,
    /// An autoencoder in 16 bits.
    AUTOENCODER => Autoencoder,
    /// An autoencoder in `f32`.
    AUTOENCODER_F32 => AutoencoderF32,
}
