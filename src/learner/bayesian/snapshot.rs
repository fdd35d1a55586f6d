//! Saves and loads a learner. The stores are copied cell by cell, so a loaded one continues exactly as the saved one.

use super::answer::has_vowels;
use super::{Bayesian, ConfigurableModel, pack_id};
use crate::error::{Result, error};
use crate::inference::batch::{BatchSampler, MAX_SAMPLES};
use crate::inference::{AnyMethod, History, Scratch, State};
use crate::inventory::Alphabet;
use crate::learner::{Gap, PhraseId, Unit};
use crate::persist::{Reader, Writer, require, require_fit};
use crate::store::audit::AuditError;
use crate::util::{AllocError, Buffer};

impl<M: ConfigurableModel> Bayesian<M> {
    pub fn write_payload(&self, writer: &mut Writer<'_>) {
        let State { chains, history, needs_eviction, .. } = &self.state;
        writer.write(&(history.first, history.get_start(history.first), history.end() - history.first, needs_eviction));
        (history.first..history.end())
            .for_each(|index| writer.write(&(history.get_id(index), history.get_units(index))));
        for chain in chains.iter() {
            writer.write(&(&chain.random, chain.pending_steps));
            chain.store.regions().into_iter().for_each(|cells| writer.write(cells));
        }
        match &self.method {
            AnyMethod::Particles(filter) => {
                let graph = &filter.states.graph;
                writer.write(&(filter.states.current, graph.ring_size, &*graph.nodes, &*graph.cells))
            }
            #[cfg(feature = "research")]
            AnyMethod::Batch(batch) => batch.write_votes(history, writer),
            _ => {}
        }
    }

    /// `units` is scratch space for one utterance.
    pub fn read_payload(
        &mut self,
        alphabet: &Alphabet,
        units: &mut Buffer<Unit>,
        reader: &mut Reader<'_>,
    ) -> Result<()> {
        let State { chains, history, needs_eviction, .. } = &mut self.state;
        let ((first, position), count) = (reader.read::<(u64, u64)>()?, reader.read_count()?);
        *needs_eviction = reader.read()?;
        require(first.max(position) < 1 << 62 && count < history.window_size() + usize::from(*needs_eviction))?;
        history.set_origin(first, position);
        for _ in 0..count {
            let id = reader.read()?;
            reader.read_into(units)?;
            require(units.first().is_some_and(|unit| unit.gap == Gap::Unknown))?;
            require(units.iter().all(|unit| usize::from(unit.symbol) < alphabet.len()))?;
            require(!self.requires_vowel || has_vowels(units, alphabet))?;
            // Format 1 has one phrase per utterance.
            let id = if reader.version == 1 { pack_id(PhraseId { utterance: id, index: 0 }) } else { id };
            require_fit(history.push(id, units))?;
        }
        for chain in chains.iter_mut() {
            (chain.random, chain.pending_steps) = reader.read()?;
            chain.store.regions_mut().iter_mut().try_for_each(|cells| reader.read_into(cells))?;
        }
        match &mut self.method {
            AnyMethod::Particles(filter) => {
                (filter.states.current, filter.states.graph.ring_size) = reader.read()?;
                reader.read_into(&mut filter.states.graph.nodes)?;
                reader.read_into(&mut filter.states.graph.cells)?;
            }
            #[cfg(feature = "research")]
            AnyMethod::Batch(batch) => batch.read_votes(history, reader)?,
            _ => {}
        }
        self.audit(alphabet).map_err(|error| match error {
            AuditError::Invalid(message) => error!(Snapshot, "the snapshot is damaged: {message}"),
            AuditError::Allocation => AllocError::Allocation.into(),
        })
    }
}

#[cfg_attr(not(feature = "research"), expect(dead_code))]
impl<M: ConfigurableModel> BatchSampler<M> {
    fn write_votes(&self, history: &History, writer: &mut Writer<'_>) {
        writer.write(&self.schedule.completed);
        for workspace in self.workspaces.iter().filter(|_| self.schedule.completed > 0) {
            for index in 0..history.end() {
                let votes = || workspace.scratch.votes.iter_votes(index as usize, history.get_units(index).len());
                writer.write(&votes().count());
                // Oldest first, as they were added.
                (0..votes().count()).rev().filter_map(|age| votes().nth(age)).for_each(|vote| writer.write(&vote));
            }
        }
    }

    fn read_votes(&mut self, history: &History, reader: &mut Reader<'_>) -> Result<()> {
        self.schedule.completed = reader.read()?;
        require(self.schedule.completed <= self.schedule.total && history.first == 0)?;
        for workspace in self.workspaces.iter_mut().filter(|_| self.schedule.completed > 0) {
            for index in 0..history.end() {
                let (Scratch { buffers, votes }, count) = (&mut workspace.scratch, reader.read_count()?);
                // Bounds the time of adding a vote. A sweep that failed and was repeated has voted twice.
                require(count <= 10 * MAX_SAMPLES as usize)?;
                for _ in 0..count {
                    reader.read_into(&mut buffers.cuts)?;
                    let (cuts, weight) = (&buffers.cuts, reader.read()?);
                    require(cuts.len() == history.get_units(index).len() && cuts[cuts.len() - 1].ends_word())?;
                    require((1.0..=1e9).contains(&weight))?;
                    require_fit(votes.add_vote(index as usize, cuts, weight))?;
                }
            }
        }
        Ok(())
    }
}
