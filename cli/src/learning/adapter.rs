//! Gives a corpus's utterances to a segmenter.

use anyhow::{Context, Result, anyhow};
use segue::identity::{ConfusionNetwork, EPSILON};
use segue::{Posterior, Segmentation, Segmenter, Symbol, Utterance, Workspace};

use crate::input::{Corpus, EPSILON_NAME, Entry, is_long_for_a_symbol};
use crate::text::format_excerpt;

/// Names all of a corpus's symbols, if the model takes the size of its inventory from them.
pub fn name_symbols_first(segmenter: &mut Segmenter, corpus: &Corpus) -> Result<()> {
    CorpusAdapter::default().name_symbols_first(segmenter, corpus)
}

enum Input<'a> {
    Symbols(Utterance<'a>),
    Network(ConfusionNetwork<'a>),
}

/// Converts a corpus's symbols to a segmenter's, and adds the line to any error. Use one for each pair of the two.
#[derive(Clone, Debug, Default)]
pub struct CorpusAdapter {
    /// The segmenter's number for each of the corpus's that has been named.
    numbers: Vec<Symbol>,
    /// Whether any of them differs from the corpus's.
    renumbers: bool,
    /// The corpus's symbols that were pauses at the last [`name_new_symbols`](Self::name_new_symbols).
    pauses: Vec<Symbol>,
    symbols: Vec<Symbol>,
}

impl CorpusAdapter {
    /// [`name_symbols_first`], which also saves this adapter from looking for new symbols in each utterance.
    pub fn name_symbols_first(&mut self, segmenter: &mut Segmenter, corpus: &Corpus) -> Result<()> {
        let count = if segmenter.config()?.wants_all_symbols_first() { corpus.names().iter().len() } else { 0 };
        self.name_symbols(segmenter, corpus, count)
    }

    /// Whether the corpus has symbols that this adapter has not named.
    #[inline]
    pub fn has_unnamed_symbols(&self, corpus: &Corpus) -> bool {
        self.numbers.len() < corpus.names().iter().len()
    }

    /// The segmenter's number for a corpus's `symbol`, if it has been named and is not epsilon.
    #[inline]
    pub fn get_number(&self, symbol: Symbol) -> Option<Symbol> {
        self.numbers.get(usize::from(symbol)).copied().filter(|&number| number != EPSILON)
    }

    /// Names all of the corpus's symbols, and marks its blanks. Returns notes on the names that are newly taken as
    /// pauses, or no longer are.
    pub fn name_new_symbols(&mut self, segmenter: &mut Segmenter, corpus: &mut Corpus) -> Result<Vec<String>> {
        let (start, count) = (self.numbers.len(), corpus.names().iter().len());
        self.name_symbols(segmenter, corpus, count)?;
        let (inventory, numbers) = (segmenter.inventory(), &self.numbers);
        let is_epsilon = |symbol: &Symbol| numbers[usize::from(*symbol)] == EPSILON;
        let is_pause = |symbol: &Symbol| is_epsilon(symbol) || inventory.is_pause(numbers[usize::from(*symbol)]);
        let is_blank = |symbol: &Symbol| is_epsilon(symbol) || inventory.is_blank(numbers[usize::from(*symbol)]);
        let former: Vec<_> = self.pauses.extract_if(.., |symbol| !is_pause(symbol)).collect();
        let added: Vec<_> = (start as Symbol..count as Symbol).filter(is_pause).collect();
        if former.is_empty() && added.is_empty() {
            return Ok(Vec::new());
        }
        self.pauses.extend(&added);
        corpus.set_blanks(self.pauses.iter().copied().filter(is_blank).collect());
        if segmenter.config()?.pauses.is_some() {
            return Ok(Vec::new());
        }
        let (mut blanks, added): (Vec<_>, Vec<_>) = added.into_iter().partition(is_blank);
        // The format of confusion networks defines this one.
        blanks.retain(|symbol| !is_epsilon(symbol));
        let groups = [
            (added, "taken as pauses"),
            (blanks, "skipped as blanks"),
            (former, "no longer taken as pauses, because the other symbols are syllables"),
        ];
        let format_note = |(symbols, description): (Vec<Symbol>, &str)| {
            let names: Vec<_> =
                symbols.iter().map(|&symbol| format_excerpt(corpus.names().get(symbol.into()).0)).collect();
            format!("{description}: {} (--pauses replaces the list)", names.join(" "))
        };
        Ok(groups.into_iter().filter(|(symbols, _)| !symbols.is_empty()).map(format_note).collect())
    }

    /// [`Segmenter::feed`], for the symbols of `entry` from `start` on.
    pub fn feed(&mut self, segmenter: &mut Segmenter, entry: &Entry<'_>, mut start: usize) -> Result<()> {
        self.name_entry_symbols(segmenter, entry)?;
        let first_boundary = entry.boundaries.partition_point(|&boundary| (boundary as usize) < start);
        let boundaries = entry.boundaries[first_boundary..].iter().map(|&boundary| boundary as usize);
        for end in boundaries.chain([entry.symbols.len()]) {
            let symbols = self.convert_symbols(&entry.symbols[std::mem::replace(&mut start, end)..end]);
            segmenter.feed(symbols).with_context(|| entry.format_location())?;
            if end < entry.symbols.len() {
                segmenter.feed_boundary().with_context(|| entry.format_location())?;
            }
        }
        Ok(())
    }

    /// [`Segmenter::segment_with`]. The symbols of `entry` must have been named.
    pub fn segment_with<'w>(
        &mut self,
        segmenter: &Segmenter,
        workspace: &'w mut Workspace,
        entry: &Entry<'_>,
    ) -> Result<Segmentation<'w>> {
        let result = match self.convert_entry(entry)? {
            Input::Symbols(utterance) => segmenter.segment_with(workspace, utterance),
            Input::Network(network) => segmenter.segment_network_with(workspace, network),
        };
        result.with_context(|| entry.format_location())
    }

    /// [`Segmenter::push`].
    #[inline(always)]
    pub fn push<'s>(&mut self, segmenter: &'s mut Segmenter, entry: &Entry<'_>) -> Result<Segmentation<'s>> {
        let result = match self.build_input(segmenter, entry)? {
            Input::Symbols(utterance) => segmenter.push(utterance),
            Input::Network(network) => segmenter.push_network(network),
        };
        result.with_context(|| entry.format_location())
    }

    /// [`Segmenter::segment`].
    pub fn segment<'s>(&mut self, segmenter: &'s mut Segmenter, entry: &Entry<'_>) -> Result<Segmentation<'s>> {
        let result = match self.build_input(segmenter, entry)? {
            Input::Symbols(utterance) => segmenter.segment(utterance),
            Input::Network(network) => segmenter.segment_network(network),
        };
        result.with_context(|| entry.format_location())
    }

    /// [`Segmenter::revise`], for a corpus whose first utterance was push number `first`.
    pub fn revise<'s>(
        &mut self,
        segmenter: &'s mut Segmenter,
        first: u64,
        entry: &Entry<'_>,
    ) -> Result<Segmentation<'s>> {
        let result = match self.build_input(segmenter, entry)? {
            Input::Symbols(utterance) => segmenter.revise(first + entry.index as u64, utterance),
            Input::Network(network) => segmenter.revise_network(first + entry.index as u64, network),
        };
        result.with_context(|| entry.format_location())
    }

    /// [`Segmenter::posterior`]. For a confusion network, that of its best symbols.
    pub fn posterior(&mut self, segmenter: &mut Segmenter, entry: &Entry<'_>, count: usize) -> Result<Posterior> {
        let result = match self.build_input(segmenter, entry)? {
            Input::Symbols(utterance) => segmenter.posterior(utterance, count),
            Input::Network(network) => {
                let blank = segmenter.symbol(EPSILON_NAME)?;
                let symbols = network.one_best().map(|symbol| if symbol == EPSILON { blank } else { symbol });
                segmenter.posterior(&Vec::from_iter(symbols), count)
            }
        };
        result.with_context(|| entry.format_location())
    }

    #[inline(always)]
    fn build_input<'a>(&'a mut self, segmenter: &mut Segmenter, entry: &Entry<'a>) -> Result<Input<'a>> {
        self.name_entry_symbols(segmenter, entry)?;
        self.convert_entry(entry)
    }

    #[inline(always)]
    fn name_entry_symbols(&mut self, segmenter: &mut Segmenter, entry: &Entry<'_>) -> Result<()> {
        if !self.has_unnamed_symbols(entry.corpus) {
            return Ok(());
        }
        // A corpus numbers its symbols as they appear, so this names none from a later line.
        let symbols = entry.network().map_or(entry.symbols, |(alternatives, ..)| alternatives);
        self.name_symbols(segmenter, entry.corpus, symbols.iter().max().map_or(0, |&last| usize::from(last) + 1))
    }

    #[inline(always)]
    fn convert_symbols<'a>(&'a mut self, symbols: &'a [Symbol]) -> &'a [Symbol] {
        if !self.renumbers {
            return symbols;
        }
        self.symbols.clear();
        self.symbols.extend(symbols.iter().map(|&symbol| self.numbers[usize::from(symbol)]));
        &self.symbols
    }

    #[inline(always)]
    fn convert_entry<'a>(&'a mut self, entry: &Entry<'a>) -> Result<Input<'a>> {
        if let Some((symbols, posteriors, slot_ends)) = entry.network() {
            let network = ConfusionNetwork::new(self.convert_symbols(symbols), posteriors, slot_ends);
            return network.map(Input::Network).with_context(|| entry.format_location());
        }
        let symbols = self.convert_symbols(entry.symbols);
        Ok(Input::Symbols(match entry.corpus.is_segmented() {
            true => Utterance::segmented(symbols, entry.boundaries),
            false => Utterance::with_boundaries(symbols, entry.boundaries),
        }))
    }

    /// Names the first `count` of the corpus's symbols.
    #[inline(never)]
    fn name_symbols(&mut self, segmenter: &mut Segmenter, corpus: &Corpus, count: usize) -> Result<()> {
        for number in self.numbers.len()..count {
            let (name, line) = corpus.names().get(number);
            let symbol =
                if name == EPSILON_NAME && corpus.has_networks() { Ok(EPSILON) } else { segmenter.symbol(name) };
            let symbol = symbol.map_err(|error| {
                let hint =
                    if is_long_for_a_symbol(name) { "; if each character is a symbol, pass --chars" } else { "" };
                anyhow!("{}, line {line}: {error}{hint}", corpus.name())
            })?;
            self.renumbers |= usize::from(symbol) != number;
            self.numbers.push(symbol);
        }
        Ok(())
    }
}
