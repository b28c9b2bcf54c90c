//! The integer path against the same formulas in `f64`, on any numbers that the format can hold.

use proptest::prelude::*;
use smolfit_core::model::compact::Shape;
use smolfit_core::model::fixed::Grid;
use smolfit_core::model::{Any, FamilyId, Labels, Output, Span, Writer};
use smolfit_core::{Coverage, Model, ModelError, PredictError};
use zerocopy::IntoBytes;

/// A model of each family as format version 1 wrote it, and the bits of its prediction at
/// (0.25, −0.5), where the function that it learnt is 0.3683.
const STORED: [(&[u8], u32); 3] = [
    (include_bytes!("../../stored/compact-v1.smol"), 0x3ebcc200),
    (include_bytes!("../../stored/compact-f32-v1.smol"), 0x3ebf8017),
    (include_bytes!("../../stored/polynomial-v1.smol"), 0x3ebc90a6),
];
const INPUTS: usize = 5;
/// On its grid, a code is the value itself.
const CODES: Span = Span { low: -16_384.0, high: 16_384.0 };

/// A 16-bit model with one centre, and as many axes as inputs.
#[derive(Clone, Debug)]
struct Numbers {
    projection: [[i16; INPUTS]; INPUTS],
    plane: [i16; INPUTS + 1],
    geometry: [[i16; 2]; INPUTS],
    height: i16,
    distance_bits: u8,
}

impl Numbers {
    fn predict(&self, codes: [i32; INPUTS]) -> Result<(i32, Coverage), ModelError> {
        let (mut words, outputs) = ([0_u32; 64], [Output::unvalidated(CODES)]);
        let spans = [CODES; INPUTS].into_iter();
        let bytes = Writer::model(
            words.as_mut_bytes(),
            FamilyId::COMPACT,
            spans,
            &outputs,
            Labels::default(),
            |writer| {
                writer.put(&[Grid::for_input(CODES); INPUTS + 1]);
                writer.put(&Shape { centres: 1, axes: INPUTS as u8, has_gaps: 0 });
                writer.put(&self.projection);
                writer.put(&self.plane);
                writer.put(&self.geometry);
                writer.put(&self.height);
                writer.put(&self.distance_bits);
                writer.align();
            },
        );
        let (model, mut output) = (Model::<Any>::load(bytes.unwrap())?, [0]);
        let coverage = model.predict_scaled(&codes, &mut output, &mut [0; 2 * INPUTS]).unwrap();
        Ok((output[0], coverage))
    }

    /// The formula of docs/model-format.md with no rounding but that of the axes and distances,
    /// and whether an axis saturates.
    fn exact(&self, codes: [i32; INPUTS]) -> (f64, bool) {
        let dot = |row: &[i16]| -> f64 {
            row.iter().zip(codes).map(|(&w, x)| f64::from(w) * f64::from(x)).sum()
        };
        let point = self.projection.map(|axis| (dot(&axis) / 16_384.0).floor());
        let distances = point.iter().zip(self.geometry).map(|(z, [s, o])| {
            let distance =
                f64::from(s) * (z.clamp(-32_768.0, 32_767.0) + 1.0) / 65_536.0 + f64::from(o);
            distance.floor() / 2_f64.powi(self.distance_bits.into())
        });
        let bump = (1.0 + distances.map(|d| d * d).sum::<f64>()).powi(-2);
        let weighted = 8.0 * (f64::from(self.plane[INPUTS]) + f64::from(self.height) * bump);
        (
            weighted + dot(&self.plane) / 4096.0,
            point.iter().any(|z| !(-32_768.0..32_768.0).contains(z)),
        )
    }
}

/// Any number up to `largest` either way: often an extreme, and often small.
fn number(largest: i16) -> impl Strategy<Value = i16> {
    prop_oneof![Just(largest), Just(-largest), -largest..=largest, -300..300_i16].boxed()
}

prop_compose! {
    fn numbers()(
        projection in prop::array::uniform(prop::array::uniform(number(13_107))),
        plane in prop::array::uniform(number(i16::MAX)),
        geometry in prop::array::uniform((number(i16::MAX), number(16_382)).prop_map(|(s, o)| [s.abs(), o])),
        height in number(i16::MAX),
        distance_bits in 2..=12_u8,
    ) -> Numbers {
        Numbers { projection, plane, geometry, height, distance_bits }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn integers_follow_the_formula_and_never_wrap(numbers in numbers(), codes in prop::array::uniform(number(i16::MAX))) {
        let codes = codes.map(i32::from);
        let ((output, coverage), (exact, saturates)) = (numbers.predict(codes).unwrap(), numbers.exact(codes));
        // The bump is within 4 parts in 2^15, and each of the 6 products is rounded down.
        let tolerance = 6.0 + 32.0 * f64::from(numbers.height).abs() / 32_768.0;
        prop_assert!((f64::from(output) - exact).abs() <= tolerance, "{output} for {exact}");
        prop_assert_eq!(coverage, Coverage::from(!saturates && codes.iter().all(|code| code.abs() <= 16_384)));
    }

    #[test]
    fn scaling_rounds_to_the_nearest_and_saturates(low in -1e3..1e3_f32, width in 1e-3..1e3_f32, decade in -20..20, share in -3.0..3.0_f32, wild: f32) {
        let unit = 10_f32.powi(decade);
        let span = Span { low: low * unit, high: (low + width) * unit };
        let grid = Grid::for_input(span);
        let one = 2_f64.powi(grid.fraction_bits().into());
        for value in [span.low + share * width * unit, wild] {
            let exact = (f64::from(value) * one).round().clamp(-1_073_741_824.0, 1_073_741_824.0);
            prop_assert_eq!(f64::from(grid.scale(value)), exact);
            prop_assert_eq!(grid.unscale(grid.scale(value)), (exact / one) as f32);
        }
        for end in [span.low, span.high] {
            prop_assert!(grid.code(grid.scale(end)).abs() <= 16_384);
        }
    }

    #[test]
    fn damage_behind_the_checksum_never_panics(family in 0..3_usize, edits in prop::collection::vec((8..160_usize, any::<u8>()), 1..6), value: f32, scaled: i32) {
        let mut words = vec![0_u32; STORED[family].0.len() / 4];
        words.as_mut_bytes().copy_from_slice(STORED[family].0);
        edits.into_iter().for_each(|(at, byte)| words.as_mut_bytes()[at] = byte);
        if let Ok(model) = Model::<Any>::view(words.as_bytes()) {
            let mut output = [0.0];
            let verdict = model.predict(&[value, 0.5], &mut output, &mut [0.0; 300]);
            prop_assert!(verdict.is_err() || output[0].is_finite());
            let _ = model.predict_scaled(&[scaled, 7], &mut [0], &mut [0; 300]);
        }
    }
}

#[test]
fn numbers_that_could_wrap_are_refused() {
    let sound = Numbers {
        projection: [[13_107; _]; _],
        plane: [0; _],
        geometry: [[0; 2]; _],
        height: 0,
        distance_bits: 8,
    };
    assert!(sound.predict([0; _]).is_ok());
    for unsound in [
        Numbers { projection: [[-13_108; _]; _], ..sound },
        Numbers { geometry: [[-1, 0]; _], ..sound },
        Numbers { geometry: [[0, -16_383]; _], ..sound },
        Numbers { distance_bits: 13, ..sound },
    ] {
        assert_eq!(unsound.predict([0; _]), Err(ModelError::Malformed));
    }
}

#[test]
fn stored_models_predict_the_same_bits_through_every_entry_point() {
    for (bytes, bits) in STORED {
        let model = smolfit::Model::from_bytes(bytes).unwrap();
        let value = model.predict(&[0.25, -0.5]).unwrap().0[0] as f32;
        assert!((value - 0.3683).abs() < 0.03);
        assert_eq!(value.to_bits(), bits, "{}", model.structure());

        let (core, mut output) = (model.core(), [0]);
        let Some(grids) = core.grids() else {
            assert_eq!(
                core.predict_scaled(&[0, 0], &mut output, &mut [0; 4]),
                Err(PredictError::NeedsFloats)
            );
            continue;
        };
        let one = |grid: Grid| 1_i32 << grid.fraction_bits();
        let inputs = [one(grids.inputs[0]) / 4, -one(grids.inputs[1]) / 2];
        assert_eq!(core.predict_scaled(&inputs, &mut output, &mut [0; 4]), Ok(Coverage::InRange));
        assert_eq!(output[0] as f32 / one(grids.outputs[0]) as f32, value);
    }
}
