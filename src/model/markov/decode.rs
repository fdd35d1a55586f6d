//! The capabilities that only read the store.

use super::chart::{self, Chart};
use super::counters::{ALPHA, ALPHA1, SYMBOLS};
use super::fast::unigram_chart::UnigramChart;
use super::parameters::Markov;
use super::probability::FrozenModel;
use super::trace::Tracer;
use super::word::{Word, iter_seated_words};
use crate::model::{ChartMode, Cut, Decode, Lexicon, Model, Text, Work, WorkBuffers};
use crate::store::{Id, List, Node, Pair, ROOT, Store, trie};
use crate::util::{Budget, Buffer, Fallible, Wide};

pub struct Scratch {
    pub(super) chart: Chart,
    pub(super) unigram_chart: UnigramChart,
    /// The mode of the unigram chart, if it is the chart that was filled last.
    unigram_mode: Option<ChartMode>,
    /// The items of one analysis.
    pub(super) seats: Buffer<u32>,
}

impl Model for Markov {
    type Step = Word;
    type Scratch = Scratch;

    fn counter_count(&self, symbol_count: usize) -> usize {
        SYMBOLS as usize + symbol_count
    }

    fn steps_per_symbol(&self) -> usize {
        1
    }

    fn bytes_per_symbol(&self) -> usize {
        chart::BYTES_PER_SYMBOL + 2 * size_of::<Word>() + size_of::<u32>() + size_of::<Cut>()
    }

    fn create_scratch(&self, max_length: usize, budget: &mut Budget) -> Fallible<Scratch> {
        Ok(Scratch {
            unigram_chart: UnigramChart::new(if self.is_plain_unigram() { max_length } else { 0 }, budget)?,
            chart: Chart::new(max_length, budget)?,
            unigram_mode: None,
            seats: budget.buffer(max_length + 2)?,
        })
    }

    fn initialize_store(&self, store: &mut Store) -> Fallible {
        store.set_f64(ALPHA, self.alpha)?;
        store.set_f64(ALPHA1, self.alpha1.unwrap_or(0.0))
    }
}

impl Decode for Markov {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn fill_chart(&self, store: &Store, text: Text<'_>, mode: ChartMode, scratch: &mut Scratch) -> Fallible<Wide> {
        let total = match mode {
            _ if !self.is_plain_unigram() => None,
            ChartMode::Best => scratch.unigram_chart.fill::<true, true>(self, store, text, 0)?,
            ChartMode::SAMPLES => scratch.unigram_chart.fill::<false, true>(self, store, text, 0)?,
            ChartMode::Sum(_) => None,
        };
        scratch.unigram_mode = total.map(|_| mode);
        total.map_or_else(|| scratch.chart.fill(self, store, text, mode), |total| Ok(Wide::new(total, 0)))
    }

    fn trace_path(&self, store: &Store, work: &mut Work<'_, Self>) -> Fallible {
        let Work { buffers: WorkBuffers { scratch, path, .. }, text, random } = work;
        match scratch.unigram_mode {
            // With a constant mode, each call is inlined as a specialised copy.
            Some(ChartMode::Best) => scratch.unigram_chart.trace_path(store, ChartMode::Best, path, random),
            Some(_) => scratch.unigram_chart.trace_path(store, ChartMode::SAMPLES, path, random),
            None => Tracer::new(&scratch.chart, self, store, *text).trace_path(path, random),
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn write_path_cuts(&self, _: &Store, Work { text, buffers, .. }: &mut Work<'_, Self>) -> Fallible {
        buffers.cuts.reset(text.len(), Cut::None)?;
        let cuts = &mut *buffers.cuts;
        buffers.path.iter().for_each(|word| cuts[word.end as usize - 1] = Cut::after_word(word.deleted));
        Ok(())
    }

    fn write_analysis_cuts(&self, store: &Store, analysis: Id<List>, cuts: &mut [Cut]) {
        let words = iter_seated_words(store, analysis).filter(|(word, _)| word.node != ROOT);
        words.for_each(|(word, _)| cuts[word.end as usize - 1] = Cut::after_word(word.deleted));
    }

    fn compute_proposal_weight(&self, store: &Store, work: &mut Work<'_, Self>) -> Fallible<Wide> {
        let frozen = FrozenModel::new(self, store, work.text, ChartMode::SAMPLES);
        let (mut weight, mut context) = (Wide::ONE, ROOT);
        for word in work.buffers.path.iter().chain(self.is_bigram().then_some(&Word::new_edge(work.text.len()))) {
            let (node, base_weight) = frozen.look_up_word(word);
            weight = weight * frozen.score_word(context, node, base_weight, &[]) * frozen.get_end_probability(word);
            context = node;
        }
        Ok(weight)
    }
}

impl Lexicon for Markov {
    fn visit_words(&self, store: &Store, visit: &mut dyn FnMut(&[u16], u32) -> Fallible) -> Fallible {
        let mut visit = |node, count| if count == 0 { Ok(()) } else { visit(&trie::read_spelling(store, node), count) };
        match self.is_bigram() {
            true => store.records::<Pair>().try_for_each(|pair| visit(pair.word(), pair.customer_count())),
            false => store.records::<Node>().try_for_each(|node| visit(node.id, node.customer_count())),
        }
    }
}
