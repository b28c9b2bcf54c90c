//! From the chosen fit to the model that ships, its error, and what to say of it.

use smolfit_core::model::{Output, Relative};

use super::Trained;
use super::goals::Outcome;
use super::task::Task;
use crate::data::Means;
use crate::error::{Notice, Result, TrainError};
use crate::family::curve::Curve;
use crate::fit::{Direction, ErrorKind, Errors, Findings, Fit, Monotone, SetPoint};
use crate::math::summaries;
use crate::model::ModelFindings;

pub(super) fn ship(task: &Task<'_>, Outcome { mut fit, held_out }: Outcome) -> Result<Trained> {
    let (options, schema, rows) = (task.job.options, task.job.schema, &task.rows);
    let held_out = held_out.filter(|_| options.folds != Some(0));
    let held_out_rows = held_out.as_ref().map_or(0, Errors::rows);
    let errors = match (&task.calibration, held_out) {
        (Some(calibration), _) if options.folds != Some(0) => {
            calibration.errors(&fit, rows, &task.yardsticks)?
        }
        (_, Some(errors)) if rows.has_tight_set_points() => Some(at_a_single_gap(errors, &fit)?),
        (_, errors) => errors,
    };
    if errors
        .as_ref()
        .is_some_and(|errors| errors.predicted.as_slice().iter().any(|value| value.is_nan()))
    {
        return Err(TrainError::Overflow.into());
    }

    let (mut scores, mut outputs) = (Vec::new(), Vec::new());
    for (target, (summary, name)) in summaries(&rows.targets).zip(schema.target_names()).enumerate()
    {
        let (score, output) = errors
            .as_ref()
            .map(|errors| errors.summary(target, name, summary.into(), task.yardsticks[target]))
            .unzip();
        scores.extend(score);
        outputs.push(output.unwrap_or((Output::unvalidated(summary.into()), Relative::NONE)));
    }
    let model = fit.ship(rows, schema, &outputs)?;

    let notices = [
        (errors.is_none() && options.folds != Some(0))
            .then(|| Notice::TooFewPoints { points: rows.means().members.len() }),
        (held_out_rows > 0 && rows.correlation_time.is_some()).then_some(Notice::HeldOutInBlocks),
        (!task.trends.is_empty()
            && options.model.is_none()
            && rows.inputs.columns() > Curve::MOST_INPUTS)
            .then_some(Notice::OnlyALineIsMonotone { most_inputs: Curve::MOST_INPUTS }),
    ];
    let targets = summaries(&rows.targets).zip(&task.yardsticks).zip(schema.target_names());
    let too_wide = targets.filter_map(|((target, yardstick), name)| {
        let is_too_wide =
            yardstick.is_relative && target.high.max(-target.low) > 2e6 * yardstick.floor;
        is_too_wide.then_some(Notice::TooManyDecades { name })
    });
    let set_points = set_points(task, &fit)?;
    if fit.sections.has_stages() && fit.findings.coefficients.take().is_some() {
        // A line's equation is in the logarithms, and would mislead.
        fit.findings.intercept = None;
        fit.summary.retain(|line| !line.contains(" = "));
    }
    let monotone = task.trends.iter().map(|trend| Monotone {
        input: schema.input_names().swap_remove(trend.input),
        direction: Some(if trend.signs[0] > 0.0 { Direction::Up } else { Direction::Down }),
    });
    let (stored, is_relative) = (model.findings(), fit.sections.has_relative);
    let findings = Findings {
        // Training knows more of the components than the bytes do.
        model: ModelFindings {
            components: fit.findings.model.components.or(stored.components),
            ..stored
        },
        error: Some(if is_relative { ErrorKind::Relative } else { ErrorKind::Absolute }),
        error_is_between_points: task.calibration.is_some() && errors.is_some(),
        monotone: monotone.collect(),
        set_points,
        ..fit.findings
    };
    let notices = notices.into_iter().flatten().chain(too_wide).chain(fit.notices).collect();
    Ok(Trained {
        model,
        held_out: scores,
        held_out_rows,
        summary: fit.summary,
        notices,
        findings,
        path: fit.path,
    })
}

/// A set point that is held out is predicted across a double gap, which the model of all points
/// never has to bridge. At least half of what that changes goes with the second gap.
fn at_a_single_gap(mut errors: Errors, fit: &Fit) -> Result<Errors> {
    let of_all = fit.predict(&errors.inputs, errors.measured.columns())?;
    let pairs = errors.predicted.as_mut_slice().iter_mut().zip(of_all.as_slice());
    pairs.for_each(|(held_out, &of_all)| *held_out = held_out.midpoint(of_all));
    Ok(errors)
}

fn set_points(task: &Task<'_>, fit: &Fit) -> Result<Vec<SetPoint>> {
    if task.rows.set_points.is_none() && task.calibration.is_none() {
        return Ok(Vec::new());
    }
    let (Means { data, members, .. }, schema) = (task.rows.means(), task.job.schema);
    let predicted = fit.predict(&data.inputs, data.targets.columns())?;
    let (origins, target_origins) = (schema.input_origins(), schema.target_origins());
    let points = members.iter().enumerate().map(|(point, members)| SetPoint {
        readings: members.len(),
        inputs: fit
            .inputs
            .iter()
            .map(|&input| data.inputs[(point, input)] + origins[input])
            .collect(),
        targets: data
            .targets
            .row(point)
            .iter()
            .zip(&target_origins)
            .map(|(value, origin)| value + origin)
            .collect(),
        errors: predicted
            .row(point)
            .iter()
            .zip(data.targets.row(point))
            .map(|(a, b)| a - b)
            .collect(),
    });
    let mut points: Vec<SetPoint> = points.collect();
    points.sort_by(|a, b| a.targets[0].total_cmp(&b.targets[0]));
    Ok(points)
}
