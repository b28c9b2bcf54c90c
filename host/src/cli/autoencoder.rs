//! `smolfit encode` and `smolfit decode`, and `smolfit predict` for an autoencoder.

use anyhow::Context as _;
use smolfit::internal::rounded;
use smolfit::table::Wanted;
use smolfit::{Codec, Matrix, Model, Predictions};

use crate::console;
use crate::predict::{Args, print};

pub fn encode(args: &Args) -> anyhow::Result<()> {
    let model = Model::open(&args.model)?;
    let codec = codec(&model, args)?;
    let columns = codec.latent_schema().input_names().into_iter().map(|name| (name, 0.0));
    print_with_errors(args, &model, &codec, columns.collect(), |inputs, _| {
        codec.encode_rows(inputs)
    })
}

pub fn decode(args: &Args) -> anyhow::Result<()> {
    let model = Model::open(&args.model)?;
    let codec = codec(&model, args)?;
    let schema = codec.latent_schema();
    print(args.data.rows_of(&schema, Wanted::Inputs)?, crate::predict::columns(&model), |rows| {
        let next = Predictions::next(rows, &schema, |latents| codec.decode_rows(latents))?;
        Ok(next.map(|(_, predictions)| predictions))
    })
}

fn codec<'a>(model: &'a Model, args: &Args) -> anyhow::Result<Codec<'a>> {
    model.codec().with_context(|| {
        format!(
            "{} is not an autoencoder; train one with --model autoencoder",
            args.model.display()
        )
    })
}

/// Prints what `shown` makes of each batch and its reconstruction, and then the reconstruction error.
pub fn print_with_errors(
    args: &Args,
    model: &Model,
    codec: &Codec<'_>,
    mut columns: Vec<(String, f64)>,
    shown: impl Fn(&Matrix<f32>, Predictions) -> Predictions,
) -> anyhow::Result<()> {
    columns.push(("reconstruction_error".into(), 0.0));
    let (limit, mut unusual) = (codec.error_limit(), 0);
    print(args.data.rows(model, Wanted::Inputs)?, columns, |rows| {
        let Some((batch, rebuilt)) = model.predict_next(rows)? else { return Ok(None) };
        let inputs = batch.inputs.map(|input| input as f32);
        let errors = codec.reconstruction_errors(&inputs, &rebuilt.outputs);
        unusual += errors.iter().filter(|&&error| error > limit).count();
        let Predictions { outputs, verdicts } = shown(&inputs, rebuilt);
        let outputs = Matrix::from_fn(outputs.rows(), outputs.columns() + 1, |row, column| {
            *outputs.row(row).get(column).unwrap_or(&errors[row])
        });
        Ok(Some(Predictions { outputs, verdicts }))
    })?;
    if unusual > 0 {
        let limit = rounded(limit.into());
        let note = format!(
            "rows with a reconstruction error above {limit}, as 1% had in training: {unusual}"
        );
        console::tell("note", &note);
    }
    Ok(())
}
