//! Finding the clumps into which rows fall, with no scale given.
//!
//! Rows are split at their widest gap, again and again, until each part is a clump: small, and far
//! smaller than the gaps around it. Each column is measured as a share of its range.

use crate::math::{Matrix, range};

/// A clump spans at most this share of a column's range. Anything wider is a stretch of a sweep.
const WIDEST: f64 = 1.0 / 30.0;
/// The gaps around a clump are at least this many times its width.
const ISOLATION: f64 = 3.0;
/// More clumps than this are as good as a sweep.
const MOST: usize = 400;
/// Gaps are looked for between this many bins.
const BINS: usize = 1024;

/// Says whether two parts of a clump are set points of their own.
pub type AreDistinct<'a> = &'a dyn Fn(&[usize], &[usize]) -> bool;

/// The rows of each clump, unless there are too many. A lone row is a clump too.
///
/// Set points over many decades crowd into what looks like one clump. So a clump is split further
/// if its parts `are_distinct`, and end up as clumps of several rows each.
pub fn clusters(columns: &Matrix, are_distinct: AreDistinct<'_>) -> Option<Vec<Vec<usize>>> {
    let width = |column| {
        let [low, high] = range(columns.column(column));
        high - low
    };
    let widths = (0..columns.columns()).map(width).collect();
    let mut search = Search { columns, widths, are_distinct, found: Vec::new() };
    search.split((0..columns.rows()).collect(), 1.0, 1, 0).then_some(search.found)
}

struct Search<'a> {
    columns: &'a Matrix,
    widths: Vec<f64>,
    are_distinct: AreDistinct<'a>,
    found: Vec<Vec<usize>>,
}

impl Search<'_> {
    /// Adds the clumps among `rows`, which are `clearance` from all others and `depth` splits down.
    /// It fails if one has under `fewest` rows.
    fn split(&mut self, rows: Vec<usize>, clearance: f64, fewest: usize, depth: usize) -> bool {
        if rows.len() < fewest || self.found.len() + 1 > MOST || depth > MOST {
            return false;
        }
        let (width, gap, column, below) = self.measure(&rows);
        let is_clump = width <= WIDEST && ISOLATION * width <= clearance;
        if width > 0.0 {
            let (low, high): (Vec<_>, Vec<_>) =
                rows.iter().partition(|&&row| self.columns[(row, column)] <= below);
            let (before, fewest) = (self.found.len(), if is_clump { 2 } else { fewest });
            let mut parts = if low.len() < high.len() { [low, high] } else { [high, low] };
            if (!is_clump || (self.are_distinct)(&parts[0], &parts[1]))
                && parts.iter_mut().all(|part| {
                    self.split(std::mem::take(part), clearance.min(gap), fewest, depth + 1)
                })
            {
                return true;
            }
            self.found.truncate(before);
        }
        if is_clump {
            self.found.push(rows);
        }
        is_clump
    }

    /// The width of `rows`; and their widest gap, with its column and the value at which it starts.
    fn measure(&self, rows: &[usize]) -> (f64, f64, usize, f64) {
        let (mut width, mut widest) = (0.0_f64, (0.0, 0, 0.0));
        for (column, &whole) in self.widths.iter().enumerate() {
            let values = rows.iter().map(|&row| self.columns[(row, column)]);
            let ends = range(values.clone());
            if let Some([low, high]) =
                super::super::gaps::widest(values, ends, BINS.min(2 * rows.len()))
            {
                width = width.max((ends[1] - ends[0]) / whole);
                if (high - low) / whole > widest.0 {
                    widest = ((high - low) / whole, column, low);
                }
            }
        }
        (width, widest.0, widest.1, widest.2)
    }
}
