//! Pitman-Yor seating. The tables of a dish form a circular list, oldest first.
//!
//! The oldest tables tend to be the largest, so sampling a table usually visits only a few.

use super::cells::Store;
use super::records::{Dish, HEADER, Header, Id, Kind, Record, Table};
use crate::util::memory::Fallible;

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn iter_tables(store: &Store, dish: Id<Dish>) -> impl Iterator<Item = Record<'_, Table>> {
    let mut next = store.get(dish).first_table();
    (0..store.get(dish).table_count()).map(move |_| {
        let table = store.get(next);
        next = table.next();
        table
    })
}

/// Returns the first table at which the cumulative weight exceeds `threshold`, or else the last. Nil if there is none.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn select_table<'a>(
    tables: impl Iterator<Item = Record<'a, Table>>,
    discount: f64,
    mut threshold: f64,
) -> Id<Table> {
    let mut last = Id::NIL;
    for table in tables {
        (last, threshold) = (table.id, threshold - (f64::from(table.size()) - discount));
        if threshold < 0.0 {
            break;
        }
    }
    last
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn join_table(store: &mut Store, table: Id<Table>) -> Fallible {
    store.add(table, Table::SIZE, 1)?;
    store.add(store.get(table).dish(), Dish::CUSTOMER_COUNT, 1).map(drop)
}

/// Seats one customer at a new table. `label` and `attribute` are the table's two model-specific fields.
pub fn open_table(store: &mut Store, dish: Id<Dish>, label: u32, attribute: u32) -> Fallible<Id<Table>> {
    let (first, free) = (store.get(dish).first_table(), store.get(HEADER).first_free());
    let table = if free.is_nil() { Id::new(store.slot_count()) } else { free.cast() }; // The next slot to allocate.
    let (next, last) = if first.is_nil() { (table, table) } else { (first, store.get(first).previous()) };
    store.allocate_slot([dish.index(), Kind::Table.make_key(0), next.index(), 1, 0, last.index(), label, attribute])?;
    if first.is_nil() {
        store.set(dish, Dish::FIRST_TABLE, table)?;
    } else {
        store.set(last, Table::NEXT, table)?;
        store.set(first, Table::PREVIOUS, table)?;
    }
    store.add(dish, Dish::TABLE_COUNT, 1)?;
    store.add(dish, Dish::CUSTOMER_COUNT, 1)?;
    Ok(table)
}

/// Removes `count` customers from `table`. Returns whether that freed it; the caller must then release its label.
pub fn leave_table(store: &mut Store, table: Id<Table>, count: u32) -> Fallible<bool> {
    let record = store.get(table);
    let (dish, size, previous, next) = (record.dish(), record.size(), record.previous(), record.next());
    store.add(dish, Dish::CUSTOMER_COUNT, -(count as i32))?;
    if size > count {
        return store.set(table, Table::SIZE, size - count).map(|()| false);
    }
    if store.add(dish, Dish::TABLE_COUNT, -1)? == 0 {
        store.set(dish, Dish::FIRST_TABLE, Id::NIL)?;
    } else {
        store.set(previous, Table::NEXT, next)?;
        store.set(next, Table::PREVIOUS, previous)?;
        if store.get(dish).first_table() == table {
            store.set(dish, Dish::FIRST_TABLE, next)?;
        }
    }
    store.free_slot(table.cast()).map(|()| true)
}

pub fn retire_customers(store: &mut Store, table: Id<Table>, amount: i32) -> Fallible {
    store.add(table, Table::RETIRED_COUNT, amount)?;
    store.add(HEADER, Header::RETIRED_COUNT, amount).map(drop)
}
