//! From C's pointers to Rust's references.
//!
//! Each function needs the promises that the header's introduction asks of the caller.

use core::slice;

use crate::status::Status;

#[inline(always)]
pub fn check<T>(pointer: *const T) -> Result<(), Status> {
    if pointer.is_null() {
        Err(Status::SmolfitNull)
    } else if !pointer.is_aligned() {
        Err(Status::SmolfitMisaligned)
    } else {
        Ok(())
    }
}

#[inline(always)]
pub unsafe fn one<'a, T>(pointer: *const T) -> Result<&'a T, Status> {
    // SAFETY: the caller's promises, and the check.
    check(pointer).map(|()| unsafe { &*pointer })
}

#[inline(always)]
pub unsafe fn one_mut<'a, T>(pointer: *mut T) -> Result<&'a mut T, Status> {
    // SAFETY: the caller's promises, and the check.
    check(pointer).map(|()| unsafe { &mut *pointer })
}

/// Writes a result over memory that may never have been set.
#[inline(always)]
pub unsafe fn put<T>(pointer: *mut T, value: T) -> Result<(), Status> {
    // SAFETY: the caller's promises, and the check.
    check(pointer).map(|()| unsafe { pointer.write(value) })
}

#[inline(always)]
pub unsafe fn many<'a, T>(pointer: *const T, len: usize) -> Result<&'a [T], Status> {
    check_many(pointer, len)?;
    // SAFETY: the caller's promises, and the check.
    Ok(unsafe { slice::from_raw_parts(pointer, len) })
}

#[inline(always)]
pub unsafe fn many_mut<'a, T>(pointer: *mut T, len: usize) -> Result<&'a mut [T], Status> {
    check_many(pointer, len)?;
    // SAFETY: the caller's promises, and the check.
    Ok(unsafe { slice::from_raw_parts_mut(pointer, len) })
}

#[inline(always)]
fn check_many<T>(pointer: *const T, len: usize) -> Result<(), Status> {
    check(pointer)?;
    if len <= isize::MAX as usize / size_of::<T>() { Ok(()) } else { Err(Status::SmolfitLength) }
}

/// Hands `bytes` back through a pointer and a size.
pub unsafe fn put_bytes(
    start: *mut *const core::ffi::c_void,
    size: *mut usize,
    bytes: &[u8],
) -> Result<(), Status> {
    // SAFETY: the caller's promises.
    unsafe { put(start, bytes.as_ptr().cast()).and_then(|()| put(size, bytes.len())) }
}
