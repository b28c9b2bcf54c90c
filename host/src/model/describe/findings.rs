//! What a model's bytes say of its parts.

use serde::Serialize;

/// What a model's bytes say of its parts. What its family lacks is `None`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ModelFindings {
    /// The terms of an additive model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub components: Option<Vec<Component>>,
    /// The latents of an autoencoder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latents: Option<Vec<Latent>>,
    /// The reconstruction error that 99 in 100 rows like the training data stay within.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_limit: Option<f64>,
}

/// One term of an additive model.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Component {
    /// The names of the inputs that it reads.
    pub inputs: Vec<String>,
    /// Whether it is a straight line in one input.
    pub linear: bool,
    /// That line's slope for the first target, in the file's units. Only training knows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slope: Option<f64>,
}

/// One latent of an autoencoder.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Latent {
    /// `z1`, `z2`, ….
    pub name: String,
    /// The names of the inputs that a path joins it to.
    pub inputs: Vec<String>,
}
