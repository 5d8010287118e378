//! Finds the few rows of a column that matter.

const RUN: usize = 32;

/// Reports the index of each item that passes. A run of items is tested without a branch, by vector instructions.
#[inline]
pub(crate) fn positions<T>(items: &[T], passes: impl Fn(&T) -> bool + Copy, mut found: impl FnMut(usize)) {
    let (runs, rest) = items.as_chunks::<RUN>();
    for (number, run) in runs.iter().enumerate() {
        let mut bits =
            run.iter().enumerate().fold(0_u32, |bits, (index, item)| bits | u32::from(passes(item)) << index);
        while bits != 0 {
            found(number * RUN + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
    }
    (runs.len() * RUN..).zip(rest).filter(|(_, item)| passes(item)).for_each(|(index, _)| found(index));
}
