// The loaders: their two names, what they open a model for, and its family. The library defines
// them from this table, and `header` declares them.

loaders! {
    /// Verifies a model of any family, and opens it for smolfit_predict and smolfit_predict_scaled.
    /// `bytes` must start at a multiple of 4, and may run on past the model's end.
    ///
    /// This links every family. Each pair below links one, and refuses the others. The _plain form
    /// links no code for stages or gaps, and gives SMOLFIT_SECTION for a model that has sections.
    smolfit_load, smolfit_load_plain: both(Any);

    /// Loads a kernel model for smolfit_predict.
    smolfit_load_kernel_sum, smolfit_load_kernel_sum_plain: floats(KernelSum);

    /// Loads a linear model for smolfit_predict.
    smolfit_load_linear, smolfit_load_linear_plain: floats(Linear);

    /// Loads a polynomial model for smolfit_predict.
    smolfit_load_polynomial, smolfit_load_polynomial_plain: floats(Polynomial);

    /// Loads a curve for smolfit_predict.
    smolfit_load_curve, smolfit_load_curve_plain: floats(Curve);

    /// Loads a 16-bit compact model for smolfit_predict.
    smolfit_load_compact, smolfit_load_compact_plain: floats(Compact);

    /// Loads an f32 compact model for smolfit_predict.
    smolfit_load_compact_f32, smolfit_load_compact_f32_plain: floats(CompactF32);

    /// Loads a 16-bit network or additive model for smolfit_predict.
    smolfit_load_network, smolfit_load_network_plain: floats(Network);

    /// Loads an f32 network or additive model for smolfit_predict.
    smolfit_load_network_f32, smolfit_load_network_f32_plain: floats(NetworkF32);

    /// Loads a 16-bit autoencoder for smolfit_predict, which rebuilds its inputs, and for its own
    /// functions.
    smolfit_load_autoencoder, smolfit_load_autoencoder_plain: codec(Autoencoder);

    /// Loads an f32 autoencoder for smolfit_predict, which rebuilds its inputs, and for its own
    /// functions.
    smolfit_load_autoencoder_f32, smolfit_load_autoencoder_f32_plain: codec(AutoencoderF32);

    /// Loads a curve for smolfit_predict_scaled.
    smolfit_load_curve_scaled, smolfit_load_curve_scaled_plain: scaled(Curve);

    /// Loads a 16-bit compact model for smolfit_predict_scaled.
    smolfit_load_compact_scaled, smolfit_load_compact_scaled_plain: scaled(Compact);

    /// Loads a 16-bit network or additive model for smolfit_predict_scaled.
    smolfit_load_network_scaled, smolfit_load_network_scaled_plain: scaled(Network);

    /// Loads a 16-bit autoencoder for smolfit_predict_scaled.
    smolfit_load_autoencoder_scaled, smolfit_load_autoencoder_scaled_plain: scaled(Autoencoder);
}
