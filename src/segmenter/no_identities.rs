//! The interface of `identities.rs` for a build without the `identity` feature. Its words have no ids.

use super::answer::Answer;
use crate::config::{Config, Settings};
use crate::inventory::{Inventory, Symbol};
use crate::util::{Budget, Fallible};

pub struct Identities;

impl Identities {
    pub fn split_budget(config: &mut Config, _: Settings, _: &mut Budget) -> Fallible<Option<Budget>> {
        config.word_ids = Some(false);
        Ok(None)
    }

    pub fn new(_: Option<Budget>, _: &mut super::Workspace, _: usize) -> Fallible<Self> {
        Ok(Self)
    }

    pub fn reserve(&mut self, _: usize, _: &Inventory) -> Fallible {
        Ok(())
    }

    pub fn learn(&mut self, _: (&[Symbol], &Inventory), _: &mut Answer, _: bool, _: [bool; 2]) -> Fallible {
        Ok(())
    }

    pub fn decode(&self, _: (&[Symbol], &Inventory), _: &mut Answer, _: bool, _: bool) {}

    pub fn decode_live(&mut self, _: (&[Symbol], &Inventory), _: &mut Answer, _: [bool; 2]) {}

    pub fn add_listed_words(&mut self, _: (&[Symbol], &Inventory), _: &mut Answer) -> Fallible {
        Ok(())
    }

    #[cfg(feature = "snapshot")]
    pub fn save(&self, _: &mut crate::persist::Writer<'_>) {}

    #[cfg(feature = "snapshot")]
    pub fn load(&mut self, _: &mut crate::persist::Reader<'_>, _: &Inventory) -> crate::Result<()> {
        Ok(())
    }
}
