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
    /// The table's rows that are left out, in ascending order.
    pub left_out: Vec<usize>,
    pub notices: Vec<Notice>,
}

impl Screened {
    pub fn new(job: Job<'_>, table: &Table) -> Result<Self> {
        let data = |rows: &[usize]| {
            Data::new(
                table.inputs.select_rows(rows),
                table.targets.select_rows(rows),
                job.options.seed,
            )
        };
        let mut kept: Vec<usize> = (0..table.inputs.rows()).collect();
        if !outliers::screens(job.options) {
            return Ok(Self { rows: data(&kept), left_out: Vec::new(), notices: Vec::new() });
        }
        let glitches = remove(&mut kept, &glitches(&table.inputs));
        let mut rows = data(&kept);
        let outliers = remove(&mut kept, &wild_rows(job, &rows)?);
        if !outliers.is_empty() {
            rows = data(&kept);
        }
        let mut left_out = [&glitches[..], &outliers].concat();
        left_out.sort_unstable();
        let notices = [
            (!glitches.is_empty()).then_some(Notice::Glitches { rows: glitches }),
            (!outliers.is_empty()).then_some(Notice::Outliers { rows: outliers }),
        ];
        Ok(Self { rows, left_out, notices: notices.into_iter().flatten().collect() })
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
    if rows.condensed().is_some() {
        return Ok(rows.strays());
    }
    let is_sweep = rows.inputs.columns() == 1
        && targets().all(|target| is_strictly_monotone(rows.inputs.column(0).zip(target)));
    if is_sweep || (rows.set_points.is_none() && Calibration::suits(rows)) {
        return Ok(Vec::new());
    }
    // Over decades, every large target would look wild.
    let is_wide: Vec<bool> = targets().map(Yardstick::spans_decades).collect();
    let tamed = is_wide.contains(&true).then(|| {
        let targets = Matrix::from_fn(rows.rows(), is_wide.len(), |row, target| {
            let value = rows.targets[(row, target)];
            if is_wide[target] { value.abs().ln() } else { value }
        });
        rows.with(rows.inputs.clone(), targets)
    });
    let found = outliers::without(tamed.as_ref().unwrap_or(rows), job.progress)?;
    Ok(found.map(|(_, outliers)| outliers).unwrap_or_default())
}
