//! What a user should know of, though the work went on.

use std::fmt;

use super::Setting;
use crate::text::{counted, list, quoted, rounded};

/// Something that the user should know of. It displays as one line.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Notice {
    // Of reading a file.
    ReadTable { file: String, format: String, rows: usize, inputs: usize, targets: Vec<String> },
    ReadRows { file: String, format: String, rows: usize },
    ColumnsLeftOut { names: Vec<String>, reason: &'static str },
    RowCounters { names: Vec<String> },
    RowsLeftOut { count: usize, rows: usize, worst_column: String, worst_count: usize },
    IncompleteRows { count: usize },
    Origin { name: String, origin: f64, is_target: bool },
    Categories { name: String, levels: Vec<String> },

    // Of training any model. Rows count from 0.
    TooFewPoints { points: usize },
    HeldOutInBlocks,
    Outliers { rows: Vec<usize> },
    Confounded { names: Vec<String>, reading: String },
    TooManyDecades { name: String },
    Glitches { rows: Vec<usize> },
    OnlyALineIsMonotone { most_inputs: usize },

    // Of one method.
    CategoriesNotEncoded { names: Vec<String> },
    LambdaRaised { given: f64, used: f64 },
    StillImproving,
    KernelUnconverged { steps: u32 },
    LinearUnconverged,
    StiffFlow { time: f64 },
    ConvexUnconverged,
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Setting::{Inputs, Lambda, Momentum, Steps};
        match self {
            Self::ReadTable { file, format, rows, inputs, targets } => {
                let (rows, inputs) = (counted(*rows, "row"), counted(*inputs, "input"));
                write!(f, "read {file} as {format}: {rows}, {inputs}")?;
                if targets.is_empty() {
                    Ok(())
                } else {
                    write!(f, ", predicting {}", list(targets))
                }
            }
            Self::ReadRows { file, format, rows } => {
                write!(f, "read {file} as {format}: {}", counted(*rows, "row"))
            }
            Self::ColumnsLeftOut { names, reason } => write!(f, "{} {reason}", left_out(names)),
            Self::RowCounters { names } => {
                write!(f, "{} is a row counter (name it in {Inputs} to keep it)", left_out(names))
            }
            Self::RowsLeftOut { count, rows, worst_column, worst_count } => write!(
                f,
                "left out {} of {rows} with missing values ({worst_count} in {worst_column})",
                counted(*count, "row")
            ),
            Self::IncompleteRows { count } => {
                write!(f, "{} had missing values", counted(*count, "row"))
            }
            Self::Origin { name, origin, is_target } => write!(
                f,
                "f32 cannot tell the values of {0} apart, so the model counts them from {origin}. \
                 Firmware must {1} {0}, in integers or f64",
                quoted(name),
                if *is_target { "add it to" } else { "subtract it from" }
            ),
            Self::Categories { name, levels } => {
                write!(f, "{} holds categories: {}", quoted(name), list(levels))
            }

            Self::TooFewPoints { points } => write!(
                f,
                "the error between the points is unknown: {points} are too few to tell. To get a \
                 figure, measure 6 or more set points. If there are other inputs, use 3 or more \
                 settings of each"
            ),
            Self::HeldOutInBlocks => write!(
                f,
                "neighbouring rows are alike, as in a log, so the error is measured on rows that \
                 are held out in blocks"
            ),
            Self::Outliers { rows } => {
                write!(f, "the fit and its error leave out gross outliers ({})", some_rows(rows))
            }
            Self::Confounded { names, reading } => write!(
                f,
                "{} moved along with {} in this run, so their effects cannot be told apart. To \
                 correct for it, measure each set point at several of its values. If it is the \
                 sensor's reading, name it alone in {Inputs}",
                left_out(names),
                quoted(reading)
            ),
            Self::TooManyDecades { name } => write!(
                f,
                "{} spans more than six decades, and a model resolves only the top six. To cover \
                 them all, train on its logarithm",
                quoted(name)
            ),
            Self::Glitches { rows } => write!(
                f,
                "an input has a glitch: a value far beyond all its other values. Such rows are \
                 left out of the fit and of the model's range ({})",
                some_rows(rows)
            ),
            Self::OnlyALineIsMonotone { most_inputs } => write!(
                f,
                "with more than {most_inputs} inputs, only a straight line can be kept monotone; \
                 to get a curve, choose fewer inputs with {Inputs}"
            ),

            Self::CategoriesNotEncoded { names } => {
                write!(f, "left out {}: an autoencoder rebuilds only numbers", list(names))
            }
            Self::LambdaRaised { given, used } => write!(
                f,
                "lambda was raised from {} to {}, because a smaller one gives weights that need \
                 more precision than f32 has",
                rounded(*given),
                rounded(*used)
            ),
            Self::StillImproving => write!(
                f,
                "the held-out error was still falling at the last step tried; more {Steps} or \
                 {Momentum} may do better"
            ),
            Self::KernelUnconverged { steps } => write!(
                f,
                "the solver stopped after {steps} steps, before it reached the optimum; try a \
                 larger {Lambda} or a narrower kernel"
            ),
            Self::LinearUnconverged => write!(
                f,
                "the fit ran out of steps before it reached its optimum; a larger {Lambda} needs \
                 fewer steps"
            ),
            Self::StiffFlow { time } => write!(
                f,
                "the flow needs very small steps on these inputs (it is stiff), so it was only \
                 approximated, up to time {}",
                rounded(*time)
            ),
            Self::ConvexUnconverged => {
                write!(f, "the convex solver stopped early, so the relaxed optimum may be lower")
            }
        }
    }
}

fn left_out(names: &[String]) -> String {
    format!("left out {}: {}", list(names), if names.len() == 1 { "it" } else { "each" })
}

fn some_rows(rows: &[usize]) -> String {
    const SHOWN: usize = 5;
    let shown: Vec<_> = rows.iter().take(SHOWN).map(|row| (row + 1).to_string()).collect();
    format!(
        "{} in all; usable row {}{}",
        rows.len(),
        shown.join(", "),
        if rows.len() > SHOWN { ", …" } else { "" }
    )
}
