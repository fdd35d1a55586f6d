//! States that only years of input would reach.

use super::{create_segmenter, parse_config};
use crate::model::COUNT_CEILING;
use crate::store::{HEADER, Header, Region, Store};
use crate::util::Random;
use crate::{Result, Segmenter};
use alloc::vec::Vec;

const MODELS: [&str; 4] =
    ["model=unigram delete=1 rejuvenate=2", "model=bigram end=learned rejuvenate=2", "model=colloc1", "particles=3"];

const REGIONS: [Region; 2] = [Region::Slots, Region::Counters];

fn get_store(segmenter: &mut Segmenter) -> &mut Store {
    with_parts!(segmenter, |learner, _, _| &mut learner.state.chains[0].store)
}

/// Loading checks every count against a recount.
fn push_and_reload(segmenter: &mut Segmenter, utterances: u32) -> Result<()> {
    let mut random = Random::new(0, 0);
    for _ in 0..utterances {
        segmenter.push(&(0..=random.sample_index(6)).map(|_| random.sample_index(3) as u16).collect::<Vec<_>>())?;
        assert!(segmenter.log_probability()?.is_finite());
        *segmenter = Segmenter::load(&segmenter.save()?)?;
    }
    Ok(())
}

#[test]
fn the_count_of_utterances_can_pass_32_bits() {
    let start = (1 << 32) - 20;
    for options in MODELS.into_iter().chain(["learner=dmcmc samples=20"]) {
        let mut segmenter = create_segmenter(&parse_config(&alloc::format!("{options} window=7")), 3);
        with_parts!(segmenter, |learner, _, _| learner.state.history.set_origin(start, 1 << 40));
        let store = get_store(&mut segmenter);
        store.run_irreversibly(|store| store.set(HEADER, Header::EVICTED_COUNT, start as u32)).unwrap();
        push_and_reload(&mut segmenter, 60).unwrap();
        assert_eq!(with_parts!(segmenter, |learner, _, _| learner.state.history.end()), start + 60);
        assert!(segmenter.hypotheses().unwrap()[0].words.iter().map(|words| words.is_empty()).eq([false; 7]));
    }
}

#[test]
fn counts_stop_growing_at_their_ceiling() {
    // With so small a concentration, each repeat of a word increments the same counts.
    for options in ["model=unigram", "model=bigram alpha1=0.000001", "model=colloc1 rejuvenate=0 discount=0"] {
        let mut segmenter = create_segmenter(&parse_config(&alloc::format!("{options} window=1 alpha=0.000001")), 3);
        let mut push_word = |times| {
            segmenter.seed_word(&[0, 1], times).unwrap();
            REGIONS.map(|region| get_store(&mut segmenter).cells(region).to_vec())
        };
        let (before, after) = (push_word(10), push_word(2));
        let times = COUNT_CEILING / if options.contains("bigram") { 4 } else { 2 } - 20;
        let store = get_store(&mut segmenter);
        for (region, (before, after)) in REGIONS.into_iter().zip(before.iter().zip(&after)) {
            for (cell, (old, new)) in (0..).zip(before.iter().zip(after)) {
                let is_evicted_count = matches!(region, Region::Slots) && cell == 8 * HEADER.index() + 6;
                let value = new + if is_evicted_count { 0 } else { (new - old) * times };
                store.run_irreversibly(|store| store.write_cell(region, cell, value)).unwrap();
            }
        }
        let get_retired_count = |segmenter: &mut Segmenter| get_store(segmenter).get(HEADER).retired_count();
        assert!((COUNT_CEILING - 100..COUNT_CEILING).contains(&get_retired_count(&mut segmenter)), "{options}");
        push_and_reload(&mut segmenter, 300).unwrap();
        assert!(get_retired_count(&mut segmenter) <= COUNT_CEILING, "{options}");
        assert!(segmenter.lexicon().unwrap()[0].count > u64::from(COUNT_CEILING / 4), "{options}");
    }
}
