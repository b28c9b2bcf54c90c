//! A loaded model, and prediction.

use core::ffi::c_void;

use smolfit_core::model::Family;
use smolfit_core::model::fixed::Grids;
use smolfit_core::{Coverage, Model, PredictError, Real};

use crate::pointers::{check, many, many_mut, one, put};
use crate::status::{Status, attempt};

/// A loaded model. It points into the model's bytes, and may be copied.
#[repr(C)]
pub struct Handle {
    /// The number of inputs.
    pub inputs: usize,
    /// The number of outputs.
    pub outputs: usize,
    /// The numbers of scratch that a prediction needs.
    pub scratch_len: usize,
    /// The model's identity.
    pub checksum: u32,
    /// The library's own.
    pub opaque: [usize; 128],
}

/// Maps inputs to outputs with the model in a [`Loaded`], of a family that only the function knows.
pub type Run<T> = unsafe fn(*const Loaded<()>, &[T], &mut [T], &mut [T]) -> Status;

/// What a model has been loaded for. Only what is named here gets linked.
pub struct Entries {
    pub predict: Option<Run<f32>>,
    pub predict_scaled: Option<Run<i32>>,
    pub encode: Option<Run<f32>>,
    pub decode: Option<Run<f32>>,
    pub reconstruction_error: Option<Run<f32>>,
}

impl Entries {
    pub const NONE: Self = Self {
        predict: None,
        predict_scaled: None,
        encode: None,
        decode: None,
        reconstruction_error: None,
    };
}

/// What `opaque` holds. A model's body comes last, so any of these is also a `Loaded<()>`.
#[repr(C)]
pub struct Loaded<F, const SECTIONS: bool = true> {
    entries: &'static Entries,
    grids: Option<Grids<'static>>,
    pub model: Model<'static, F, SECTIONS>,
}

/// Loads a model of the family `F`, for which `entries` must have been made.
#[inline(always)]
pub unsafe fn load<F: Family<'static>, const SECTIONS: bool>(
    handle: *mut Handle,
    bytes: *const c_void,
    size: usize,
    entries: &'static Entries,
) -> Status {
    const {
        assert!(
            size_of::<Loaded<F, SECTIONS>>()
                <= size_of::<Handle>() - core::mem::offset_of!(Handle, opaque)
        )
    };
    const { assert!(align_of::<Loaded<F, SECTIONS>>() <= align_of::<usize>()) };
    // SAFETY: the caller's promises. The assertions show that `opaque` has room.
    attempt(|| unsafe {
        // A failure leaves a handle that every function refuses.
        check(handle)?;
        let opaque = &raw mut (*handle).opaque;
        opaque.cast::<usize>().write(0);

        let model = Model::<F, SECTIONS>::load(many(bytes.cast(), size)?)?;
        (*handle).inputs = model.envelope().inputs.len();
        (*handle).outputs = model.envelope().outputs.len();
        (*handle).scratch_len = model.scratch_len();
        (*handle).checksum = model.checksum();
        opaque.cast::<Loaded<F, SECTIONS>>().write(Loaded { entries, grids: model.grids(), model });
        Ok(())
    })
}

/// What a successful load left in `handle`.
#[inline(always)]
pub unsafe fn loaded(handle: *const Handle) -> Result<*const Loaded<()>, Status> {
    check(handle)?;
    // SAFETY: the caller's promises. The first word is `entries`, or else zero.
    unsafe {
        let opaque = &raw const (*handle).opaque;
        if opaque.cast::<usize>().read() == 0 {
            Err(Status::SmolfitNotLoaded)
        } else {
            Ok(opaque.cast())
        }
    }
}

/// Calls the entry that `choose` picks.
#[inline(always)]
pub unsafe fn dispatch<T>(
    handle: *const Handle,
    choose: impl FnOnce(&Entries) -> Option<Run<T>>,
    inputs: (*const T, usize),
    outputs: (*mut T, usize),
    scratch: (*mut T, usize),
) -> Status {
    // SAFETY: the caller's promises, and `load` pairs entries with their own family.
    attempt(|| unsafe {
        let loaded = loaded(handle)?;
        let run = choose((*loaded).entries).ok_or(Status::SmolfitNotLoaded)?;
        let (outputs, scratch) = (many_mut(outputs.0, outputs.1)?, many_mut(scratch.0, scratch.1)?);
        Ok(run(loaded, many(inputs.0, inputs.1)?, outputs, scratch))
    })
}

/// The body of an entry: `work` on the model, which must have been loaded as an `F`.
#[inline(always)]
pub unsafe fn with_model<F, const SECTIONS: bool>(
    loaded: *const Loaded<()>,
    work: impl FnOnce(&Model<'static, F, SECTIONS>) -> Result<Coverage, PredictError>,
) -> Status {
    // SAFETY: the caller's promise.
    attempt(|| Ok(work(unsafe { &(*loaded.cast::<Loaded<F, SECTIONS>>()).model })?))
}

/// Predicts `outputs` from `inputs`, in the units of the training data. `scratch` needs the model's
/// scratch_len numbers. It returns SMOLFIT_OK or SMOLFIT_OUT_OF_RANGE if there is a prediction.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_predict(
    model: *const Handle,
    inputs: *const f32,
    inputs_len: usize,
    outputs: *mut f32,
    outputs_len: usize,
    scratch: *mut f32,
    scratch_len: usize,
) -> Status {
    // SAFETY: the caller's promises.
    unsafe {
        dispatch(
            model,
            |it| it.predict,
            (inputs, inputs_len),
            (outputs, outputs_len),
            (scratch, scratch_len),
        )
    }
}

/// smolfit_predict with no floating-point code, for an integer model that a _scaled function
/// has loaded. Each input and output is its value times 2 to the power of its column's
/// fraction_bits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_predict_scaled(
    model: *const Handle,
    inputs: *const i32,
    inputs_len: usize,
    outputs: *mut i32,
    outputs_len: usize,
    scratch: *mut i32,
    scratch_len: usize,
) -> Status {
    // SAFETY: the caller's promises.
    unsafe {
        dispatch(
            model,
            |it| it.predict_scaled,
            (inputs, inputs_len),
            (outputs, outputs_len),
            (scratch, scratch_len),
        )
    }
}

/// What a model knows of one input or output.
#[repr(C)]
pub struct Column {
    /// The smallest value in training.
    pub low: f32,
    /// The largest value in training.
    pub high: f32,
    /// Nine true values in ten are within this of an output. It is negative for an input, and for a
    /// model that was never validated. smolfit_interval_at gives the width at one prediction.
    pub interval: f32,
    /// The binary point of its scaled integers. It is 0 in a model that has none.
    pub fraction_bits: i32,
}

/// Describes a column. The inputs come first, from 0, and then the outputs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_describe(
    model: *const Handle,
    index: usize,
    column: *mut Column,
) -> Status {
    // SAFETY: the caller's promises.
    attempt(|| unsafe {
        let Loaded { model, grids, .. } = one(loaded(model)?)?;
        let inputs = model.envelope().inputs.iter().map(|&span| (span, None));
        let outputs =
            model.envelope().outputs.iter().map(|output| (output.span, output.interval()));
        let (span, interval) = inputs.chain(outputs).nth(index).ok_or(Status::SmolfitLength)?;
        let grid = grids.and_then(|grids| grids.inputs.iter().chain(grids.outputs).nth(index));
        let fraction_bits = grid.map_or(0, |grid| grid.fraction_bits().into());
        put(
            column,
            Column {
                low: span.low,
                high: span.high,
                interval: interval.unwrap_or(-1.0),
                fraction_bits,
            },
        )
    })
}

/// Finds half the width of the 90% interval about this `prediction` of an `output`, from 0. It
/// grows with the prediction where errors are relative, and is negative for a model that was never
/// validated.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_interval_at(
    model: *const Handle,
    output: usize,
    prediction: f32,
    interval: *mut f32,
) -> Status {
    // SAFETY: the caller's promises.
    attempt(|| unsafe {
        let envelope = one(loaded(model)?)?.model.envelope();
        if output >= envelope.outputs.len() {
            return Err(Status::SmolfitLength);
        }
        if !Real::is_finite(prediction) {
            return Err(Status::SmolfitNotFinite);
        }
        put(interval, envelope.interval_at(output, prediction).unwrap_or(-1.0))
    })
}
