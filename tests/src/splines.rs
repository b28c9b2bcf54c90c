//! Curves, stages and sections made by hand, as docs/model-format.md lays them out.

use rand::{Rng, RngExt};
use smolfit::{Matrix, Model};
use smolfit_core::model::fixed::Grid;
use smolfit_core::model::spline::Shape;
use smolfit_core::model::{
    Envelope, FamilyId, Gap, Labels, Output, Relative, SectionId, Span, Writer,
};
use zerocopy::IntoBytes;

use crate::rng;

/// The grid of a sample's readings and predictions.
pub const OUTER: Grid = Grid::new(20);
/// The range of each input that goes through a sample's curve.
pub const SPAN: Span = Span { low: -1.01, high: 1.17 };
/// The stored models, one for each body that is not a curve.
pub const BODIES: [&str; 9] = [
    "compact",
    "network-tanh",
    "autoencoder",
    "compact-f32",
    "network-f32",
    "autoencoder-f32",
    "kernel-sum",
    "linear",
    "polynomial",
];

/// The pieces along one input.
#[derive(Clone, Debug)]
pub struct Axis {
    /// The input or output that it reads.
    pub column: u16,
    /// The degree of every piece.
    pub degree: u8,
    /// The ends of the pieces.
    pub knots: Vec<i32>,
}

impl Axis {
    /// The number of pieces.
    pub fn pieces(&self) -> usize {
        self.knots.len() - 1
    }

    /// The number of control values.
    pub fn controls(&self) -> usize {
        self.pieces() * usize::from(self.degree) + 1
    }

    /// The gain of a `piece`.
    pub fn gain(&self, piece: usize) -> u32 {
        let width = self.knots[piece + 1].abs_diff(self.knots[piece]);
        ((1_u64 << 32) / u64::from(width)).try_into().unwrap_or(u32::MAX)
    }
}

/// A spline of one to three axes.
#[derive(Clone, Debug)]
pub struct Spline {
    /// The axes.
    pub axes: Vec<Axis>,
    /// The control values. The last axis varies fastest.
    pub controls: Vec<i32>,
}

impl Spline {
    /// For each of the `shapes`, so many pieces of such a degree, with uneven knots between these
    /// `ends`. The controls are within ±`height`.
    pub fn random(rng: &mut impl Rng, shapes: &[(u8, u8)], ends: [i32; 2], height: i32) -> Self {
        let [low, high] = ends.map(f64::from);
        let axes = (0..).zip(shapes).map(|(column, &(pieces, degree))| {
            let places = (1..pieces).map(|knot| f64::from(knot) + rng.random_range(-0.3..0.3));
            let inner = places.map(|place| (low + (high - low) * place / f64::from(pieces)) as i32);
            let mut knots = [vec![ends[0]], inner.collect(), vec![ends[1]]].concat();
            knots.dedup();
            Axis { column, degree, knots }
        });
        let axes: Vec<Axis> = axes.collect();
        let count = axes.iter().map(Axis::controls).product();
        Self { axes, controls: (0..count).map(|_| rng.random_range(-height..=height)).collect() }
    }

    /// The same with its controls in order, so that it never falls along any axis.
    pub fn rising(mut self) -> Self {
        self.controls.sort_unstable();
        self
    }

    /// The spline as a model holds it.
    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for axis @ &Axis { column, degree, .. } in &self.axes {
            bytes.extend(Shape { column, pieces: axis.pieces() as u8, degree }.as_bytes());
            bytes.extend(axis.knots.as_bytes());
            bytes.extend((0..axis.pieces()).flat_map(|piece| axis.gain(piece).to_le_bytes()));
        }
        [&bytes, self.controls.as_bytes()].concat()
    }
}

/// A whole model, in parts that a test can change.
#[derive(Clone, Debug)]
pub struct Parts {
    /// The body's family.
    pub family: FamilyId,
    /// The inputs' ranges.
    pub inputs: Vec<Span>,
    /// The outputs' ranges and errors.
    pub outputs: Vec<Output>,
    /// The contents of each section, in the order written.
    pub sections: Vec<(SectionId, Vec<u8>)>,
    /// The body.
    pub body: Vec<u8>,
    /// The grids of the inputs and of the outputs, if the body has them.
    grids: Option<[Vec<Grid>; 2]>,
}

impl Parts {
    /// A curve with one of these `splines` for each output. The first one's knots are its range.
    pub fn curve(splines: &[Spline]) -> Self {
        let span = |values: &[i32]| {
            let ends = [values.iter().min(), values.iter().max()];
            let [low, high] = ends.map(|end| OUTER.unscale(*end.unwrap()));
            Span { low, high }
        };
        let inputs: Vec<Span> = splines[0].axes.iter().map(|axis| span(&axis.knots)).collect();
        let outputs =
            splines.iter().map(|spline| Output::validated(span(&spline.controls), 0.1, 0.2));
        let grids = [inputs.len(), splines.len()].map(|count| vec![OUTER; count]);
        let mut body = grids.concat().as_bytes().to_vec();
        body.extend(splines.iter().flat_map(Spline::bytes));
        let (family, sections) = (FamilyId::CURVE, Vec::new());
        Self { family, inputs, outputs: outputs.collect(), sections, body, grids: Some(grids) }
    }

    /// A rising curve of these `shapes` over [`SPAN`], for each of so many `outputs`.
    pub fn sample_curve(shapes: &[(u8, u8)], outputs: usize) -> Self {
        let (mut rng, ends) = (rng(1), [SPAN.low, SPAN.high].map(|end| OUTER.scale(end)));
        let splines =
            (0..outputs).map(|_| Spline::random(&mut rng, shapes, ends, 1 << 27).rising());
        Self::curve(&splines.collect::<Vec<_>>())
    }

    /// The parts of a `model` that has no sections, without its labels.
    pub fn of(model: &Model) -> Self {
        let core = model.core();
        let Envelope { inputs, outputs, labels, .. } = *core.envelope();
        let labels = labels.inputs.len() + labels.outputs.len();
        Self {
            family: core.family(),
            inputs: inputs.to_vec(),
            outputs: outputs.to_vec(),
            sections: Vec::new(),
            body: core.bytes()[Envelope::encoded_len(inputs.len(), outputs.len(), labels)..].into(),
            grids: core.grids().map(|grids| [grids.inputs.to_vec(), grids.outputs.to_vec()]),
        }
    }

    /// Adds a section, in its place.
    pub fn with(mut self, id: SectionId, contents: &[u8]) -> Self {
        self.sections.push((id, contents.to_vec()));
        self.sections.sort();
        self
    }

    /// Adds a gap in an `input`.
    pub fn with_gap(self, input: u32, low: f32, high: f32) -> Self {
        self.with(SectionId::GAPS, Gap { input, span: Span { low, high } }.as_bytes())
    }

    /// Gives the first output relative errors.
    pub fn with_relative(self, first: Relative) -> Self {
        let mut all = vec![Relative::NONE; self.outputs.len()];
        all[0] = first;
        self.with(SectionId::RELATIVE, all.as_bytes())
    }

    /// Adds the stages that have any curves. Those columns are then on the grid [`OUTER`].
    pub fn staged(mut self, before: &[Spline], after: &[Spline]) -> Self {
        let counts = [self.inputs.len(), self.outputs.len()];
        let grids = self.grids.clone().unwrap_or(counts.map(|count| vec![OUTER; count]));
        let sides = [(SectionId::INPUT_CURVES, before), (SectionId::OUTPUT_CURVES, after)];
        for ((id, splines), mut grids) in sides.into_iter().zip(grids) {
            splines.iter().for_each(|spline| grids[usize::from(spline.axes[0].column)] = OUTER);
            let mut contents = grids.as_bytes().to_vec();
            contents.extend(splines.iter().flat_map(Spline::bytes));
            if !splines.is_empty() {
                self = self.with(id, &contents);
            }
        }
        before.iter().for_each(|spline| self.inputs[usize::from(spline.axes[0].column)] = SPAN);
        self
    }

    /// [`staged`](Self::staged), with [`sample_stages`] on these `inputs` and `outputs`.
    pub fn sample_staged(self, inputs: &[u16], outputs: &[u16], shape: (u8, u8)) -> Self {
        let [before, after] = sample_stages(inputs, outputs, shape);
        self.staged(&before, &after)
    }

    /// The model's bytes, which need not be sound.
    pub fn bytes(&self) -> Vec<u8> {
        let sections = Vec::from_iter(self.sections.iter().map(|(id, bytes)| (*id, &bytes[..])));
        let (mut buffer, inputs) = (vec![0; 1 << 17], self.inputs.iter().copied());
        let (outputs, labels) = (&self.outputs, Labels::default());
        let body = |writer: &mut Writer<'_>| writer.put(&self.body[..]);
        Writer::model_with_sections(
            &mut buffer,
            self.family,
            inputs,
            outputs,
            labels,
            &sections,
            body,
        )
        .unwrap()
        .to_vec()
    }

    /// The model.
    #[track_caller]
    pub fn model(&self) -> Model {
        Model::from_bytes(&self.bytes()).unwrap()
    }
}

/// Rising curves of one `shape`: for `inputs`, from [`SPAN`] to within ±1, and for `outputs`, from ±4.
pub fn sample_stages(inputs: &[u16], outputs: &[u16], shape: (u8, u8)) -> [Vec<Spline>; 2] {
    let (mut rng, span) = (rng(2), [SPAN.low, SPAN.high].map(|end| OUTER.scale(end)));
    [(inputs, span), (outputs, [-4 << 24, 4 << 24])].map(|(columns, ends)| {
        let curves = columns.iter().map(|&column| {
            let mut spline = Spline::random(&mut rng, &[shape], ends, 1 << 24).rising();
            spline.axes[0].column = column;
            spline
        });
        curves.collect()
    })
}

/// The model of this `name` that the first release wrote.
pub fn stored(name: &str) -> Model {
    Model::open(format!("{}/stored/{name}-v1.smol", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Rows all over a model's range, and as far outside as this share of it.
pub fn rows_over(model: &Model, count: usize, outside: f32) -> Matrix<f32> {
    let (mut rng, spans) = (rng(3), model.core().envelope().inputs);
    Matrix::from_fn(count, spans.len(), |_, input| {
        let Span { low, high } = spans[input];
        low + (high - low) * rng.random_range(-outside..=1.0 + outside)
    })
}

/// [`rows_over`] and a little beyond, and then a row for each extreme value of the first input.
pub fn probing_rows(model: &Model, count: usize) -> Matrix<f32> {
    let (mut rows, Span { low, high }) =
        (rows_over(model, count, 0.1), model.core().envelope().inputs[0]);
    for extreme in [low, high, f32::NAN, f32::INFINITY, f32::MAX, -1e20, 300.0, 1e-42, -0.0] {
        rows.push_row(&[&[extreme], &rows.row(0)[1..]].concat());
    }
    rows
}
