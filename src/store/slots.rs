//! Allocating, reading and writing records.

use super::cells::{Region, Store};
use super::records::{CELLS_PER_SLOT, FIRST_SLOT, Field, HEADER, Header, Id, Kind, Record, Slot, Tagged, Untyped};
use crate::util::memory::Fallible;

impl Store {
    pub(super) fn slots(&self) -> &[Slot] {
        self.cells(Region::Slots).as_chunks().0
    }

    pub fn get<R: Copy>(&self, id: Id<R>) -> Record<'_, R> {
        Record { id, cells: &self.slots()[id.index() as usize] }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn set<R, V: Into<u32>>(&mut self, id: Id<R>, field: Field<R, V>, value: V) -> Fallible {
        self.write_cell(Region::Slots, id.index() * CELLS_PER_SLOT as u32 + field.0 as u32, value.into())
    }

    /// Adds `amount`, which may be negative, to a field, and returns the new value.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn add<R>(&mut self, id: Id<R>, field: Field<R, u32>, amount: i32) -> Fallible<u32> {
        self.add_to_slot_cell(id.index() * CELLS_PER_SLOT as u32 + field.0 as u32, amount)
    }

    /// Not generic, so that firmware has one copy.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn add_to_slot_cell(&mut self, index: u32, amount: i32) -> Fallible<u32> {
        Ok(self.update_cell(Region::Slots, index, |old| old.wrapping_add_signed(amount))?.wrapping_add_signed(amount))
    }

    pub fn slot_count(&self) -> u32 {
        self.get(HEADER).slot_count()
    }

    pub fn used_slot_count(&self) -> u32 {
        self.slot_count() - self.get(HEADER).free_count()
    }

    pub fn slot_capacity(&self) -> u32 {
        (self.capacity(Region::Slots) / CELLS_PER_SLOT) as u32
    }

    pub fn records<R: Tagged>(&self) -> impl Iterator<Item = Record<'_, R>> {
        let slots = (FIRST_SLOT..).zip(&self.slots()[FIRST_SLOT as usize..self.slot_count() as usize]);
        slots.map(|(index, cells)| Record { id: Id::new(index), cells }).filter(|record| record.is::<R>())
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn allocate_slot(&mut self, contents: Slot) -> Fallible<u32> {
        let free = self.get(HEADER).first_free();
        if free.is_nil() {
            let index = self.slot_count();
            self.reserve_slots(index + 1)?;
            self.set(HEADER, Header::SLOT_COUNT, index + 1)?;
            // Slots past `slot_count` are never read, so only the count needs a journal entry.
            self.regions[Region::Slots as usize].as_chunks_mut().0[index as usize] = contents;
            return Ok(index);
        }
        self.set(HEADER, Header::FIRST_FREE, self.get(free).next())?;
        self.add(HEADER, Header::FREE_COUNT, -1)?;
        self.overwrite_slot(free.index(), contents).map(|()| free.index())
    }

    pub fn reserve_slots(&mut self, slot_count: u32) -> Fallible {
        let length = slot_count * CELLS_PER_SLOT as u32;
        let is_short = self.cells(Region::Slots).len() < length as usize;
        if is_short { self.grow_region(Region::Slots, length - 1) } else { Ok(()) }
    }

    /// Adds a slot to the free list. Its counts stay readable until it is allocated again.
    pub(super) fn free_slot(&mut self, id: Id<Untyped>) -> Fallible {
        self.set(id, Untyped::KEY, Kind::Free.make_key(0))?;
        self.set(id, Untyped::NEXT, self.get(HEADER).first_free())?;
        self.set(HEADER, Header::FIRST_FREE, id)?;
        self.add(HEADER, Header::FREE_COUNT, 1).map(drop)
    }
}
