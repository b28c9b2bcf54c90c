//! Groups of nearby rows. An exact fit within each stands in for one on all the rows.

use smolfit_core::scaling::Summary;
use smolfit_core::vector::squared_distance;

use crate::math::Matrix;

/// Splits the rows into cells of at most `most`, by halving along the widest input again and again.
pub(crate) fn partition(rows: &Matrix, most: usize) -> Vec<Vec<usize>> {
    fn split(rows: &Matrix, members: &mut [usize], cells: usize, done: &mut Vec<Vec<usize>>) {
        if cells <= 1 {
            members.sort_unstable();
            return done.push(members.to_vec());
        }
        let probes = members.iter().step_by(members.len().div_ceil(512));
        let spread =
            |input: usize| Summary::of(probes.clone().map(|&row| rows[(row, input)])).deviation;
        let widest = (0..rows.columns())
            .map(|input| (spread(input), input))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        let input = widest.map_or(0, |(_, input)| input);
        let middle = members.len() * (cells / 2) / cells;
        members
            .select_nth_unstable_by(middle, |&a, &b| rows[(a, input)].total_cmp(&rows[(b, input)]));
        let (low, high) = members.split_at_mut(middle);
        split(rows, low, cells / 2, done);
        split(rows, high, cells - cells / 2, done);
    }
    let mut cells = Vec::new();
    split(rows, &mut (0..rows.rows()).collect::<Vec<_>>(), rows.rows().div_ceil(most), &mut cells);
    cells
}

/// The `count` rows nearest to row `anchor`, itself included.
pub(crate) fn neighbourhood(rows: &Matrix, anchor: usize, count: usize) -> Vec<usize> {
    let mut gaps: Vec<(f64, usize)> =
        rows.iter_rows().map(|row| squared_distance(row, rows.row(anchor))).zip(0..).collect();
    if count < gaps.len() {
        gaps.select_nth_unstable_by(count, |a, b| a.0.total_cmp(&b.0));
    }
    gaps.iter().take(count).map(|&(_, row)| row).collect()
}
