//! Leaving glitches and gross outliers out of a fit, whatever its family.

use crate::data::{Data, Table, Yardstick, glitches, is_strictly_monotone};
use crate::error::{Notice, Result};
use crate::family::curve::Calibration;
use crate::family::kernel::outliers;
use crate::fit::Job;
use crate::math::Matrix;

/// The rows to fit.
pub(super) struct Screened {
    pub rows: Data,
    /// The table's inputs that they have.
    pub inputs: Vec<usize>,
    /// The table's rows that are left out, in ascending order.
    pub left_out: Vec<usize>,
    pub notices: Vec<Notice>,
}

impl Screened {
    pub fn new(job: Job<'_>, table: &Table) -> Result<Self> {
        let data = |rows: &[usize], inputs: &[usize]| {
            let inputs = Matrix::from_fn(rows.len(), inputs.len(), |i, j| {
                table.inputs[(rows[i], inputs[j])]
            });
            Data::new(inputs, table.targets.select_rows(rows), job.options.seed)
        };
        let [mut kept, mut inputs] =
            [table.inputs.rows(), table.inputs.columns()].map(|count| Vec::from_iter(0..count));
        if !outliers::screens(job.options) {
            return Ok(Self {
                rows: data(&kept, &inputs),
                inputs,
                left_out: Vec::new(),
                notices: Vec::new(),
            });
        }
        let glitches = remove(&mut kept, &glitches(&table.inputs));
        let mut rows = data(&kept, &inputs);
        if job.options.monotone.is_empty() && !remove(&mut inputs, &rows.bystanders()).is_empty() {
            rows = data(&kept, &inputs);
        }
        let names = job.schema.input_names();
        let confounded = rows.confounded().filter(|_| job.options.monotone.is_empty()).map(
            |(reading, others)| {
                let reading = names[inputs[reading]].clone();
                let names = remove(&mut inputs, &others)
                    .into_iter()
                    .map(|input| names[input].clone())
                    .collect();
                rows = data(&kept, &inputs);
                Notice::Confounded { names, reading }
            },
        );
        let outliers = remove(&mut kept, &wild_rows(job, &rows)?);
        if !outliers.is_empty() {
            rows = data(&kept, &inputs);
        }
        let mut left_out = [&glitches[..], &outliers].concat();
        left_out.sort_unstable();
        let notices = [
            confounded,
            (!glitches.is_empty()).then_some(Notice::Glitches { rows: glitches }),
            (!outliers.is_empty()).then_some(Notice::Outliers { rows: outliers }),
        ];
        Ok(Self { rows, inputs, left_out, notices: notices.into_iter().flatten().collect() })
    }
}

/// Takes the entries at some ascending `places` out of `kept`.
fn remove(kept: &mut Vec<usize>, places: &[usize]) -> Vec<usize> {
    let mut all = 0..;
    kept.extract_if(.., |_| all.next().is_some_and(|place| places.binary_search(&place).is_ok()))
        .collect()
}

fn wild_rows(job: Job<'_>, rows: &Data) -> Result<Vec<usize>> {
    let targets = || (0..rows.targets.columns()).map(|target| rows.targets.column(target));
    if rows.has_tight_set_points() {
        return Ok(rows.strays());
    }
    let is_sweep = rows.inputs.columns() == 1
        && targets().all(|target| is_strictly_monotone(rows.inputs.column(0).zip(target)));
    if is_sweep || (rows.set_points.is_none() && Calibration::suits(rows)) {
        return Ok(Vec::new());
    }
    // Over decades, every large target would look wild.
    let floor = |values| {
        Yardstick::spans_decades(Clone::clone(&values)).then(|| Yardstick::relative(values).floor)
    };
    let floors: Vec<Option<f64>> = targets().map(floor).collect();
    let tamed = floors.iter().any(Option::is_some).then(|| {
        let targets = Matrix::from_fn(rows.rows(), floors.len(), |row, target| {
            let value = rows.targets[(row, target)];
            floors[target].map_or(value, |floor| value.abs().max(floor).ln())
        });
        rows.with(rows.inputs.clone(), targets)
    });
    let found = outliers::without(tamed.as_ref().unwrap_or(rows), job.progress)?;
    Ok(found.map(|(_, outliers)| outliers).unwrap_or_default())
}
