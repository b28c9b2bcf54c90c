//! A prediction's verdict as one word. The host and the firmware both compile this file.

use smolfit_core::{Coverage, PredictError};

pub fn encode(verdict: Result<Coverage, PredictError>) -> u32 {
    match verdict {
        Ok(Coverage::InRange) => 0,
        Ok(Coverage::OutOfRange) => 1,
        Err(PredictError::Overflow) => 2,
        Err(PredictError::NotFinite { input }) => 3 + input as u32,
        Err(_) => u32::MAX,
    }
}
