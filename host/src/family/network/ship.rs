//! From a trained network to a model's body, in the number format that suits it.

use smolfit_core::model::autoencoder::write_head;
use smolfit_core::model::fixed::Grid;
use smolfit_core::model::{FamilyId, Span};
use smolfit_core::scaling::{Scaling, Summary};

use super::coding::{ColumnCoding, ScaledNetwork, peaks};
use super::net::Net;
use super::pass::{squared_errors, sweep};
use super::{ScaledRows, TrainedNet};
use crate::error::{Result, TrainError};
use crate::fit::{Errors, Fit, Precision};
use crate::math::lanes::flat;
use crate::math::{Matrix, order_statistic};

/// 16 bits must keep each target's squared error within this factor of that in `f32`.
const ROUNDING_TOLERANCE: f64 = 1.01;
/// The rows on which the two formats are compared.
const COMPARED_ROWS: usize = 2048;

/// A plain network, or an additive one with its `linear` inputs. Unread inputs are left out.
pub fn network(
    net: &Net,
    rows: &ScaledRows<'_>,
    linear: &[bool],
    precision: Option<Precision>,
) -> Result<Fit> {
    let mut kept: Vec<usize> = (0..net.inputs()).filter(|&input| net.is_read(0, input)).collect();
    if kept.is_empty() {
        kept.push(0);
    }
    let ports = ColumnCoding::inputs(rows.data, rows.scales);
    let scaled = ScaledNetwork {
        net: &net.part(0..net.layers.len(), kept.clone()),
        inputs: &kept.iter().map(|&input| ports[input]).collect::<Vec<_>>(),
        outputs: &ColumnCoding::outputs(rows.data, rows.scales),
        peaks: &peaks(net, rows.sample),
        linear_inputs: &kept
            .iter()
            .filter_map(|&input| linear.get(input).copied())
            .collect::<Vec<_>>(),
    };
    let narrow = scaled.in_16_bits().map(|body| Fit::new(FamilyId::NETWORK, kept.clone(), body));
    let wide = Fit::new(FamilyId::NETWORK_F32, kept.clone(), scaled.in_f32())?;
    choose(narrow.transpose()?, wide, rows, precision)
}

/// An autoencoder, with its latents standardised.
pub fn autoencoder(
    found: &TrainedNet,
    rows: &ScaledRows<'_>,
    precision: Option<Precision>,
) -> Result<Fit> {
    let net = &found.net;
    let (latents, spans): (Vec<ColumnCoding>, Vec<Span>) = latent_ports(net, rows).unzip();
    let (channels, peaks): (Vec<usize>, _) = ((0..net.inputs()).collect(), peaks(net, rows.sample));
    let encoder = ScaledNetwork {
        net: &net.part(0..2, channels.clone()),
        inputs: &ColumnCoding::inputs(rows.data, rows.scales),
        outputs: &latents,
        peaks: &peaks[..2],
        linear_inputs: &[],
    };
    let decoder = ScaledNetwork {
        net: &net.part(2..4, (0..latents.len()).collect()),
        inputs: &latents,
        outputs: &ColumnCoding::outputs(rows.data, rows.scales),
        peaks: &peaks[2..],
        linear_inputs: &[],
    };
    // Take the larger limit: errors on training rows are too small, and a few held-out rows can
    // miss the rare large ones.
    let errors = [&found.errors[..], &squared_errors(net, rows.sample)];
    let error_limit = errors.map(percentile_99).into_iter().fold(0.0, f32::max).sqrt();
    let factors: Vec<f32> = rows.scales.inputs.iter().map(|input| input.factor as f32).collect();
    let fit = |family, halves: [super::coding::Body<'_>; 2]| {
        Fit::new(family, channels.clone(), |writer| {
            write_head(writer, error_limit, &factors, &spans);
            halves.iter().for_each(|half| half(writer));
        })
    };
    let narrow = encoder.in_16_bits().zip(decoder.in_16_bits());
    let narrow = narrow.map(|halves| fit(FamilyId::AUTOENCODER, halves.into())).transpose()?;
    let wide = fit(FamilyId::AUTOENCODER_F32, [encoder.in_f32(), decoder.in_f32()])?;
    choose(narrow, wide, rows, precision)
}

/// For each latent, the port that gives it mean 0 and deviation 1, and its range then.
fn latent_ports(net: &Net, rows: &ScaledRows<'_>) -> impl Iterator<Item = (ColumnCoding, Span)> {
    let mut columns = vec![Vec::new(); net.layers[1].units];
    sweep(net, rows.sample, |pass, count| {
        for (column, lanes) in columns.iter_mut().zip(pass.values(2)) {
            column.extend_from_slice(&flat(lanes)[..count]);
        }
    });
    columns.into_iter().map(|column| {
        let summary = Summary::of(column.iter().copied().map(f64::from));
        let deviation = if summary.deviation > 0.0 { summary.deviation } else { 1.0 };
        // The margin keeps the extreme training rows in range after rounding.
        let end = |value: f64, margin: f64| ((value - summary.mean) / deviation + margin) as f32;
        let span = Span { low: end(summary.low, -0.01), high: end(summary.high, 0.01) };
        let scaling = Scaling { offset: -summary.mean / deviation, factor: deviation };
        (ColumnCoding { scaling, grid: Grid::for_input(span) }, span)
    })
}

/// It rounds up, so that at most 1% of the `values` are above it however few they are.
fn percentile_99(values: &[f32]) -> f32 {
    let rank = (99 * values.len()).div_ceil(100);
    order_statistic(values.iter().copied().map(f64::from).collect(), rank - 1) as f32
}

/// The format that was asked for, or else 16 bits unless that loses accuracy.
fn choose(
    narrow: Option<Fit>,
    wide: Fit,
    rows: &ScaledRows<'_>,
    asked: Option<Precision>,
) -> Result<Fit> {
    let narrow = match (narrow, asked) {
        (_, Some(Precision::F32)) | (None, None) => return Ok(wide),
        (Some(narrow), Some(Precision::I16)) => return Ok(narrow),
        (None, Some(Precision::I16)) => {
            return Err(TrainError::WeightsOutgrow16Bits.into());
        }
        (Some(narrow), None) => narrow,
    };
    let data = rows.data.sample(COMPARED_ROWS);
    let (rounded, exact) =
        (Errors::of(&narrow, &data)?.predicted, Errors::of(&wide, &data)?.predicted);
    let is_as_good = (0..data.targets.columns()).all(|target| {
        let error = |predicted: &Matrix| -> f64 {
            predicted
                .column(target)
                .zip(data.targets.column(target))
                .map(|(a, b)| (a - b).powi(2))
                .sum()
        };
        error(&rounded) <= ROUNDING_TOLERANCE * error(&exact)
    });
    Ok(if is_as_good { narrow } else { wide })
}
