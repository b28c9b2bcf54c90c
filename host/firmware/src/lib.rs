//! The board support, as a library that each program links.

#![no_std]

mod board;

pub use board::*;
