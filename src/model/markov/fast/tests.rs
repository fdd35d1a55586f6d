//! Each fast path against the general one, on random states and utterances.

use super::site_odds::SiteOdds;
use crate::inventory::alphabet::{Alphabet, CONSONANT, VOWEL};
use crate::model::markov::counters::{ENDS, TOKENS};
use crate::model::markov::parameters::Markov;
use crate::model::markov::sites::{Site, unpack_seats};
use crate::model::{ChartMode, Cut, Decode, Evict, Model, Text, Unit, Update, Work, WorkBuffers};
use crate::store::{HEADER, Region, Store, Table};
use crate::util::{Budget, Random};
use alloc::vec::Vec;

/// Calls `check` with each variant of a model, for a series of utterances. It then adds a sample of each to the store.
fn for_each_utterance(alpha1: Option<f64>, mut check: impl FnMut(&Markov, &mut Store, &mut Work<'_, Markov>)) {
    for (needs_vowel, stop, joint_generator) in
        [(false, None, false), (true, None, false), (false, Some(0.4), false), (true, None, true)]
    {
        let model = Markov { alpha: 3.0, alpha1, stop, joint_generator, needs_vowel, ..Markov::default() };
        let (mut budget, mut random) = (Budget::new(1 << 30, false), Random::new(1, 0));
        let mut alphabet = Alphabet::new(3, false, &mut budget).unwrap();
        [VOWEL, CONSONANT, CONSONANT].into_iter().for_each(|class| _ = alphabet.add(class).unwrap());
        let mut buffers = WorkBuffers::new([&model].into_iter(), 16, &mut budget).unwrap();
        let mut store = Store::new(budget, model.counter_count(3), 0, 0).unwrap();
        model.initialize_store(&mut store).unwrap();
        for round in 0..300 {
            let symbols = (0..round % 12).map(|_| random.sample_index(3) as u16).chain([0]);
            let units: Vec<_> = symbols.map(|symbol| Unit { symbol, ..Unit::default() }).collect();
            let text = Text { units: &units, alphabet: &alphabet };
            model.fill_chart(&store, text, ChartMode::SAMPLES, &mut buffers.scratch).unwrap();
            let work = &mut Work { text, buffers: &mut buffers, random: &mut random };
            model.trace_path(&store, work).unwrap();
            store.commit();
            check(&model, &mut store, &mut Work { text, buffers: work.buffers, random: &mut work.random.clone() });
            store.roll_back(0);
            model.add_analysis::<true>(&mut store, work).unwrap();
        }
    }
}

#[track_caller]
fn assert_close(actual: f64, expected: f64) {
    assert!((actual - expected).abs() <= 1e-9 * expected, "{actual} is not {expected}");
}

/// The counters, the retired count and each table's counts, independent of the slots' order.
fn summarize_and_roll_back(store: &mut Store) -> (Vec<u32>, u32, Vec<[u32; 3]>) {
    let mut tables: Vec<_> =
        store.records::<Table>().map(|table| [table.word_length(), table.size(), table.retired_count()]).collect();
    tables.sort_unstable();
    let summary = (store.cells(Region::Counters).to_vec(), store.get(HEADER).retired_count(), tables);
    store.roll_back(0);
    summary
}

#[test]
fn the_unigram_chart_has_the_total_of_the_general_chart() {
    for_each_utterance(None, |model, store, work| {
        let (text, scratch) = (work.text, &mut work.buffers.scratch);
        let best = scratch.unigram_chart.fill::<true, true>(model, store, text, 0).unwrap().unwrap();
        assert_close(best, scratch.chart.fill(model, store, text, ChartMode::Best).unwrap().value());
        let sum = scratch.unigram_chart.fill::<false, false>(model, store, text, 0).unwrap().unwrap();
        assert_close(sum, scratch.chart.fill(model, store, text, ChartMode::SAMPLES).unwrap().value());
    });
}

/// A new table changes the base weights of the later words, which fast seating takes from the chart regardless.
#[test]
fn fast_seating_equals_general_seating_until_a_table_opens() {
    let mut compared_count = 0;
    for_each_utterance(None, |model, store, work| {
        let (table_count, saved_random) = (store.records::<Table>().count(), work.random.clone());
        model.add_analysis::<false>(store, work).unwrap();
        let (actual_seats, actual) = (work.buffers.scratch.seats.to_vec(), summarize_and_roll_back(store));
        *work.random = saved_random;
        model.add_analysis::<true>(store, work).unwrap();
        let expected = summarize_and_roll_back(store);
        [TOKENS, ENDS, ENDS + 1]
            .iter()
            .for_each(|&index| assert_eq!(actual.0[index as usize], expected.0[index as usize]));
        if expected.2.len() == table_count || work.buffers.path.len() == 1 {
            assert_eq!((&*actual_seats, actual), (&*work.buffers.scratch.seats, expected));
            compared_count += 1;
        }
    });
    assert!(compared_count > 600, "{compared_count}");
}

#[test]
fn adding_retired_customers_equals_adding_and_evicting() {
    for alpha1 in [None, Some(2.0)] {
        for_each_utterance(alpha1, |model, store, work| {
            let saved_random = work.random.clone();
            model.add_retired(store, work).unwrap();
            *work.random = saved_random;
            let actual = summarize_and_roll_back(store);
            let (analysis, _) = model.add_analysis::<false>(store, work).unwrap();
            model.evict_analysis(store, work.text, analysis, false).unwrap();
            assert_eq!(actual, summarize_and_roll_back(store));
        });
    }
}

#[test]
fn the_site_odds_equal_the_general_probabilities() {
    for alpha1 in [None, Some(2.0)] {
        for_each_utterance(alpha1, |model, store, work| {
            let (analysis, _) = model.add_analysis::<true>(store, work).unwrap();
            let (text, mut seats) = (work.text, alloc::vec![0; work.text.len() + 2]);
            unpack_seats(store, analysis, &mut seats);
            let odds = SiteOdds::new(model, store, text, 0.7);
            for position in 1..text.len() {
                let (site, current) =
                    (Site::new(model, text, &seats, position, 0.7), Cut::ALL[usize::from(seats[position] != 0)]);
                let expected = site.compute_general_probabilities(store, &seats, current);
                let actual = odds.compute_probabilities(&seats, position).unwrap();
                (0..3).for_each(|state| assert_close(actual[state], expected[state]));
            }
        });
    }
}
