//! What is asked of a model, from the settings and from the rows.

use std::sync::Arc;

use smolfit_core::model::Span;

use crate::data::{Data, HoldOut, Trend, Yardstick, is_sparse, trend, widest_gap};
use crate::error::{Result, SettingsError, TrainError};
use crate::family::curve::Calibration;
use crate::family::linear::smallest_file;
use crate::fit::pilot::TrainingSet;
use crate::fit::{
    Bytes, Choice, Direction, ErrorKind, Job, ModelKind, Options, Precision, Sections, SizeLimit,
    Tolerance, Training,
};
use crate::math::linalg::least_squares;
use crate::math::summaries;
use crate::stage::Stages;

/// Everything that is decided before any family is fitted.
pub(super) struct Task<'a> {
    pub job: Job<'a>,
    pub rows: Arc<Data>,
    /// What each target's errors are measured by: when models are compared, and under a tolerance.
    pub yardsticks: Vec<Yardstick>,
    pub tolerance_yardsticks: Vec<Yardstick>,
    pub trends: Vec<Trend>,
    /// What the points say, if they are a calibration and a curve is allowed.
    pub calibration: Option<Arc<Calibration>>,
    /// The size of the smallest model.
    pub smallest_file: usize,
    stages: Stages,
    /// The sections of a model with no stages, and of one with them.
    plain: Arc<Sections>,
    staged: Arc<Sections>,
}

impl<'a> Task<'a> {
    pub fn new(job: Job<'a>, rows: Data) -> Result<Self> {
        (job.progress)("studying the data", 0, 1);
        let options = job.options;
        let condensed = condensed(options, &rows);
        let data = condensed.as_ref().unwrap_or(&rows);
        let origins = job.schema.target_origins();
        let yardsticks = yardsticks(options, data, &origins)?;
        let tolerance = |tolerance: Tolerance| {
            (0..yardsticks.len())
                .map(|target| tolerance.yardstick(data.targets.column(target), origins[target]))
                .collect()
        };
        let tolerance_yardsticks = options.max_error.map_or(Vec::new(), tolerance);
        let trends = trends(job, &rows)?;

        let has_relative = yardsticks.iter().any(|yardstick| yardstick.is_relative);
        let plain = Sections { gaps: gaps(options, &rows), has_relative, ..Sections::default() };
        let bytes = options.budget.map_or(usize::MAX, |Bytes(bytes)| bytes);
        let smallest = smallest_file(SizeLimit { bytes, schema: job.schema, sections: &plain });
        if bytes < smallest {
            return Err(TrainError::BudgetTooSmall { bytes, smallest }.into());
        }
        let calibration = (allows_curve(options) && Calibration::suits(&rows))
            .then(|| Calibration::new(&rows))
            .flatten();
        let stages = match calibration {
            Some(_) => Stages::default(),
            None => {
                Stages::choose(data, &yardsticks, options.leaves_all_open() && trends.is_empty())?
            }
        };
        // The body needs most of the room.
        let (staged, stages) = match stages.sections(&plain, (bytes - smallest) / 3) {
            Some(staged) => (staged, stages),
            None => (plain.clone(), Stages::default()),
        };
        let (rows, calibration, plain, staged) =
            (Arc::new(rows), calibration.map(Arc::new), Arc::new(plain), Arc::new(staged));
        Ok(Self {
            job,
            rows,
            yardsticks,
            tolerance_yardsticks,
            trends,
            calibration,
            smallest_file: smallest,
            stages,
            plain,
            staged,
        })
    }

    /// The sections of a model whose body sees the rows as they are, or through the stages.
    pub fn sections(&self, is_plain: bool) -> &Arc<Sections> {
        if is_plain { &self.plain } else { &self.staged }
    }

    /// Whether the points are enough to hold some out.
    pub fn can_judge(&self) -> bool {
        self.rows.points() >= HoldOut::REPORT.fewest
    }

    /// Some `rows` for the families to learn from. A pilot is fitted if it has `held_out` rows.
    pub fn training(&self, rows: Arc<Data>, held_out: Option<&Data>) -> Result<Training> {
        let data = self.seen(&rows).map_or(rows.clone(), Arc::new);
        let piloted = held_out.map(|held_out| {
            TrainingSet::new(data.clone(), self.seen(held_out).as_ref().unwrap_or(held_out))
        });
        let piloted = piloted.transpose()?;
        Ok(Training {
            unexplained: piloted.as_ref().map_or(1.0, TrainingSet::unexplained),
            rows,
            data,
            piloted,
        })
    }

    /// `training` with more `rows`. It keeps what the pilot chose, if that is still of use.
    pub fn extended(&self, training: Training, rows: Arc<Data>, keeps_pilot: bool) -> Training {
        let data = self.seen(&rows).map_or(rows.clone(), Arc::new);
        let piloted =
            training.piloted.filter(|_| keeps_pilot).map(|piloted| piloted.extend(data.clone()));
        Training { rows, data, piloted, unexplained: training.unexplained }
    }

    /// The `rows` as a body sees them, if that differs.
    fn seen(&self, rows: &Data) -> Option<Data> {
        let condensed = condensed(self.job.options, rows);
        if self.stages.is_empty() {
            condensed
        } else {
            Some(self.stages.apply(condensed.as_ref().unwrap_or(rows)))
        }
    }
}

/// Whether the settings let a curve compete.
pub(super) fn allows_curve(options: &Options) -> bool {
    (options.leaves_all_open() || options.model == Some(ModelKind::Curve))
        && options.precision != Some(Precision::F32)
}

/// The means of the set points, unless a setting is a number whose meaning depends on the rows.
pub(super) fn condensed(options: &Options, rows: &Data) -> Option<Data> {
    let counts_rows =
        options.lambda.and_then(Choice::value).or(options.time).or(options.step_size).is_some()
            || options.steps.is_some()
            || options.validation.is_some();
    (!counts_rows && !options.no_scaling && !options.has_no_target()).then(|| rows.condensed())?
}

fn yardsticks(options: &Options, data: &Data, origins: &[f64]) -> Result<Vec<Yardstick>> {
    let is_share = matches!(options.max_error, Some(Tolerance::PercentOfReading(_)));
    let kind = match options.error {
        None if is_share => Some(ErrorKind::Relative),
        None if options.max_error.is_some() || !options.leaves_all_open() => {
            Some(ErrorKind::Absolute)
        }
        given => given,
    };
    let yardsticks = (0..data.targets.columns()).map(|target| {
        let values = data.targets.column(target);
        let is_relative = kind.map_or_else(
            || Yardstick::spans_decades(values.clone()),
            |kind| kind == ErrorKind::Relative,
        );
        // A target that has an origin varies too little for shares of it to differ.
        if is_relative && origins[target] == 0.0 {
            Yardstick::relative(values)
        } else {
            Yardstick::default()
        }
    });
    let yardsticks: Vec<Yardstick> = yardsticks.collect();
    // Whoever spreads a few set points over decades cares for each. Many rows can show more.
    if kind.is_some()
        || is_sparse(data)
        || !yardsticks.iter().any(|yardstick| yardstick.is_relative)
    {
        return Ok(yardsticks);
    }
    let verdicts = Stages::errors_grow(data, &yardsticks)?.into_iter().zip(yardsticks);
    Ok(verdicts
        .map(|(grows, yardstick)| if grows { yardstick } else { Yardstick::default() })
        .collect())
}

fn trends(job: Job<'_>, rows: &Data) -> Result<Vec<Trend>> {
    let (options, targets) = (job.options, 0..rows.targets.columns());
    if options.monotone.is_empty() {
        if !(options.leaves_all_open() && allows_curve(options) && rows.inputs.columns() == 1) {
            return Ok(Vec::new());
        }
        let means = rows.set_points.is_some().then(|| rows.means().data);
        let data = means.as_ref().unwrap_or(rows);
        let signs: Vec<f64> = targets
            .map(|target| trend(data.inputs.column(0).zip(data.targets.column(target))))
            .collect();
        return Ok(Vec::from_iter((!signs.contains(&0.0)).then_some(Trend { input: 0, signs })));
    }
    let (data, _) = rows.standardised(false);
    let slopes: Vec<Vec<f64>> = targets
        .map(|target| least_squares(&data.inputs, &Vec::from_iter(data.targets.column(target))))
        .collect();
    let mut trends = Vec::new();
    for monotone in &options.monotone {
        let found = job.schema.find_inputs(&monotone.input);
        for input in found
            .map_err(|cause| SettingsError::UnknownMonotoneInput { cause: cause.to_string() })?
        {
            let sign = |slopes: &Vec<f64>| match monotone.direction {
                Some(Direction::Up) => 1.0,
                Some(Direction::Down) => -1.0,
                None => slopes[input].signum(),
            };
            /// A slope of this many deviations for each of the input's is no accident.
            const CLEAR: f64 = 0.5;
            if slopes.iter().any(|slopes| sign(slopes) * slopes[input] < -CLEAR) {
                return Err(TrainError::AgainstTheTrend.into());
            }
            trends.push(Trend { input, signs: slopes.iter().map(sign).collect() });
        }
    }
    Ok(trends)
}

/// For each input, a stretch between two that were swept. Between set points there is none.
fn gaps(options: &Options, rows: &Data) -> Vec<Option<Span>> {
    if rows.set_points.is_some() || options.has_no_target() {
        return Vec::new();
    }
    let gaps = summaries(&rows.inputs)
        .enumerate()
        .map(|(input, summary)| widest_gap(rows.inputs.column(input), &summary));
    gaps.map(|gap| gap.map(|[low, high]| Span { low: low as f32, high: high as f32 })).collect()
}
