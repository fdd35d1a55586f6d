//! Updates of the unigram model without deletion, which mostly only change the sizes of existing tables.

use crate::model::markov::counters::{ENDS, TOKENS};
use crate::model::markov::parameters::Markov;
use crate::model::markov::seating::{Seating, try_join_table};
use crate::model::markov::word::{Seat, Word, iter_seated_words};
use crate::model::{ChartMode, Work, WorkBuffers};
use crate::store::{Id, List, Node, Store, Table, list};
use crate::util::Fallible;

/// Seats `buffers.path` without a weight. Known words update the totals once, and use the chart's base weights, which
/// ignore the tables that the utterance itself opens. So only moves that are not exact anyway may call it.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn seat_path(model: &Markov, store: &mut Store, Work { text, buffers, random }: &mut Work<'_, Markov>) -> Fallible {
    let (mut known_count, mut includes_last) = (0, false);
    for word in buffers.path.iter() {
        buffers.scratch.seats.push(if !word.node.is_nil() && word.base_weight > 0.0 {
            (known_count, includes_last) = (known_count + 1, word.end as usize == text.len());
            match try_join_table(store, word.node.cast(), word.base_weight.into(), random)? {
                Id::NIL => model.open_shared_table(store, *text, word)?.0.index(),
                table => table.index(),
            }
        } else {
            Seating::new(model, store, *text).seat_word(word, false, random)?.0
        })?;
    }
    store.increment_counter(TOKENS, known_count)?;
    store.increment_counter(ENDS, known_count - u32::from(includes_last))?;
    store.increment_counter(ENDS + 1, u32::from(includes_last)).map(drop)
}

/// Samples a path after subtracting `analysis` from its words' customer counts only. Returns whether the path is the
/// same; another is written to `buffers.path`. On `None` the caller must roll back and use the general move.
pub fn propose_path(
    model: &Markov,
    store: &mut Store,
    analysis: Id<List>,
    work: &mut Work<'_, Markov>,
) -> Fallible<Option<bool>> {
    let Work { text, buffers: WorkBuffers { scratch, path, old_path, .. }, random } = work;
    let (chart, mut table_filter) = (&mut scratch.unigram_chart, 0_u64);
    old_path.clear();
    for (word, Seat(item)) in iter_seated_words(store, analysis) {
        let table = store.get(Seat(item).table());
        // An upper bound on the number of earlier words at the same table, which a full removal might free.
        let earlier_count = (table_filter >> (item % 64) & 1) as u32 * old_path.len() as u32;
        if table.size() <= earlier_count + 1 {
            return Ok(None);
        }
        table_filter |= 1 << (item % 64);
        old_path.push(Word { node: table.dish().cast(), ..word })?;
    }
    old_path.iter().try_for_each(|word| store.add(word.node, Node::CUSTOMER_COUNT, -1).map(drop))?;
    // Firmware has no copy of the pass without the cache.
    if chart.fill::<false, { cfg!(target_os = "none") }>(model, store, *text, old_path.len() as u32)?.is_none() {
        return Ok(None);
    }
    let saved_random = random.clone();
    if chart.would_trace_path(store, old_path, random) {
        return Ok(Some(true));
    }
    **random = saved_random;
    chart.set_preferred_path(store, old_path);
    chart.trace_path(store, ChartMode::SAMPLES, path, random)?;
    Ok(Some(**path == **old_path))
}

/// Resamples the tables of the analysis that [`propose_path`] subtracted. If a table would open, it returns false part
/// way through, and prepares `work` so that the general move repeats the same samples.
pub fn reseat_in_place(store: &mut Store, mut chunk: Id<List>, work: &mut Work<'_, Markov>) -> Fallible<bool> {
    let (saved_random, Work { buffers, random, .. }) = (work.random.clone(), work);
    list::visit_items::<false>(store, chunk, |store, item| store.add(Seat(item).table(), Table::SIZE, -1).map(drop))?;
    for words in buffers.old_path.chunks(list::ITEMS_PER_CHUNK) {
        for (index, word) in words.iter().enumerate() {
            let base_weight = buffers.scratch.unigram_chart.compute_base_weight(word);
            let table = try_join_table(store, word.node.cast(), base_weight, random)?;
            if table.is_nil() {
                **random = saved_random;
                buffers.swap_paths();
                return Ok(false);
            }
            list::set_item(store, chunk, index, table.index())?;
        }
        chunk = store.get(chunk).next();
    }
    Ok(true)
}
