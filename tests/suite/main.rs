//! Every integration test, in one binary so that it is linked once.

mod budget;
mod calibration;
mod commands;
mod device;
mod field;
mod files;
mod kernel;
mod layers;
mod linear;
mod model_format;
mod network;
mod numbers;
mod packaging;
mod report;
mod settings;
mod splines;
