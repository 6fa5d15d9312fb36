//! Spreads large pieces of work over threads, with the `threads` feature.

/// Calls `task(offset, chunk)` on chunks of `items`, each a multiple of `unit` long but the last.
///
/// `work` estimates the multiply-adds of the whole job; a small job stays on this thread, in one
/// chunk. No task's result may depend on where the chunks are cut.
#[cfg_attr(not(feature = "threads"), allow(unused_variables))]
pub(crate) fn for_each_chunk<T: Send>(
    items: &mut [T],
    unit: usize,
    work: usize,
    task: impl Fn(usize, &mut [T]) + Sync,
) {
    #[cfg(feature = "threads")]
    {
        use rayon::prelude::*;

        /// About a tenth of a millisecond, several times the cost of waking a thread.
        const WORTH_A_THREAD: usize = 4_000_000;

        if work >= WORTH_A_THREAD && rayon::current_num_threads() > 1 && !items.is_empty() {
            // Items that share no work go in smaller chunks, so that a thread that is ahead takes more.
            let chunks = rayon::current_num_threads() * if unit == 1 { 8 } else { 1 };
            let size = items.len().div_ceil(chunks).next_multiple_of(unit);
            let chunks = items.par_chunks_mut(size).enumerate();
            return chunks.for_each(|(index, chunk)| task(index * size, chunk));
        }
    }
    task(0, items);
}
