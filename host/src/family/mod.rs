//! The families of models. None of them imports another.

pub(crate) mod compact;
pub(crate) mod curve;
pub(crate) mod kernel;
pub(crate) mod linear;
pub(crate) mod network;
pub(crate) mod polynomial;
