//! The host's files, over semihosting.

use core::ffi::CStr;

use semihosting::sys::arm_compat::syscall::{OperationNumber, ParamRegW, syscall};

use super::{Exit, exit};

/// An open file on the host. A failure ends the emulation.
///
/// `semihosting::fs` has assertions, which would put a panic into firmware that is shown to have none.
pub struct HostFile(usize);

impl HostFile {
    /// Opens a file to read.
    pub fn open(name: &CStr) -> Self {
        Self::with_mode(name, 1)
    }

    /// Makes an empty file to write.
    pub fn create(name: &CStr) -> Self {
        Self::with_mode(name, 5)
    }

    /// Reads on into `buffer`, and says whether the file had enough to fill it.
    pub fn fill(&mut self, buffer: &mut [u8]) -> bool {
        // SAFETY: the host writes no more than the buffer's length.
        unsafe {
            call(OperationNumber::SYS_READ, [self.0, buffer.as_mut_ptr() as usize, buffer.len()])
                == 0
        }
    }

    /// Appends `bytes`.
    pub fn write(&mut self, bytes: &[u8]) {
        // SAFETY: the host only reads the bytes.
        if unsafe {
            call(OperationNumber::SYS_WRITE, [self.0, bytes.as_ptr() as usize, bytes.len()])
        } != 0
        {
            exit(Exit::Failure)
        }
    }

    fn with_mode(name: &CStr, mode: usize) -> Self {
        // SAFETY: the host only reads the name.
        match unsafe {
            call(OperationNumber::SYS_OPEN, [name.as_ptr() as usize, mode, name.count_bytes()])
        } {
            usize::MAX => exit(Exit::Failure),
            handle => Self(handle),
        }
    }
}

/// # Safety
///
/// `arguments` must be valid for `operation`.
unsafe fn call(operation: OperationNumber, mut arguments: [usize; 3]) -> usize {
    // SAFETY: the caller's promise.
    unsafe { syscall(operation, ParamRegW::ref_(&mut arguments)).usize() }
}
