//! Kernel models: the mathematics in core, and training on the host.

mod automatic;
mod mathematics;
mod references;
mod selection;
mod trainer;
