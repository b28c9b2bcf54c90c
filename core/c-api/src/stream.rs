//! Learning from samples without end.

use core::ffi::c_void;

use smolfit_core::train::stream;

use crate::pointers::{many, many_mut, one, put, put_bytes};
use crate::status::{Status, attempt};

/// A trainer that takes samples without end. All that it learns is in its workspace.
#[repr(C)]
pub struct Stream {
    /// As given to smolfit_stream_init.
    pub workspace: *mut f32,
    /// As given to smolfit_stream_init.
    pub workspace_len: usize,
    /// As given to smolfit_stream_init.
    pub capacity: usize,
    /// As given to smolfit_stream_init.
    pub inputs: usize,
}

unsafe fn open<'a>(stream: *const Stream) -> Result<stream::Stream<'a>, Status> {
    // SAFETY: the caller's promises.
    unsafe {
        let &Stream { workspace, workspace_len, capacity, inputs } = one(stream)?;
        Ok(stream::Stream::open(many_mut(workspace, workspace_len)?, capacity, inputs)?)
    }
}

/// Returns the numbers of workspace for a stream that keeps `capacity` prototypes.
#[unsafe(no_mangle)]
pub extern "C" fn smolfit_stream_workspace_len(capacity: usize, inputs: usize) -> usize {
    stream::workspace_len(capacity, inputs)
}

/// Starts an empty stream in `workspace`, which is its own from now on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_stream_init(
    stream: *mut Stream,
    workspace: *mut f32,
    workspace_len: usize,
    capacity: usize,
    inputs: usize,
) -> Status {
    // SAFETY: the caller's promises.
    attempt(|| unsafe {
        put(stream, Stream { workspace, workspace_len, capacity, inputs })?;
        open(stream)?;
        workspace.write_bytes(0, workspace_len);
        Ok(())
    })
}

/// Takes in a sample. After an error, nothing has changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_stream_push(
    stream: *mut Stream,
    inputs: *const f32,
    inputs_len: usize,
    target: f32,
) -> Status {
    // SAFETY: the caller's promises.
    attempt(|| unsafe { Ok(open(stream)?.push(many(inputs, inputs_len)?, target)?) })
}

/// Does one bounded slice of refitting. It returns SMOLFIT_MORE if more is waiting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_stream_step(stream: *mut Stream) -> Status {
    // SAFETY: the caller's promises.
    attempt(|| unsafe {
        Ok(if open(stream)?.step() { Status::SmolfitMore } else { Status::SmolfitOk })
    })
}

/// Predicts with the last good model. `scratch` needs as many numbers as there are inputs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_stream_predict(
    stream: *mut Stream,
    inputs: *const f32,
    inputs_len: usize,
    output: *mut f32,
    scratch: *mut f32,
    scratch_len: usize,
) -> Status {
    // SAFETY: the caller's promises.
    attempt(|| unsafe {
        let stream = open(stream)?;
        let model = stream.model().ok_or(Status::SmolfitNotLoaded)?;
        Ok(model.predict(
            many(inputs, inputs_len)?,
            many_mut(output, 1)?,
            many_mut(scratch, scratch_len)?,
        )?)
    })
}

/// Points `bytes` and `size` at the last good model, a model file that lasts until the next step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_stream_model(
    stream: *mut Stream,
    bytes: *mut *const c_void,
    size: *mut usize,
) -> Status {
    // SAFETY: the caller's promises.
    attempt(|| unsafe {
        put_bytes(bytes, size, open(stream)?.model().ok_or(Status::SmolfitNotLoaded)?.bytes())
    })
}

/// Points `bytes` and `size` at all that has been learned, with a checksum. Copy it to flash before
/// the next push or step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_stream_save(
    stream: *mut Stream,
    bytes: *mut *const c_void,
    size: *mut usize,
) -> Status {
    // SAFETY: the caller's promises.
    attempt(|| unsafe { put_bytes(bytes, size, open(stream)?.saved()) })
}

/// Carries on from saved `bytes`. After an error, nothing has changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_stream_restore(
    stream: *mut Stream,
    bytes: *const c_void,
    size: usize,
) -> Status {
    // SAFETY: the caller's promises.
    attempt(|| unsafe { Ok(open(stream)?.restore(many(bytes.cast(), size)?)?) })
}
