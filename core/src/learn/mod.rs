//! Learning on the device: trainers that own their memory, and recalibration.

pub mod linear;
mod noise;
pub mod recalibration;
pub mod saved;
pub mod train;
