//! A segmenter's inventory of symbols.

use crate::error::{make_error, run_guarded, segue_error, segue_status};
use crate::pointers::{Output, OutputBuffer, borrow, borrow_mut, borrow_slice, borrow_str};
use crate::segmenter::segue_segmenter;
use crate::utterance::{SEGUE_EPSILON, segue_symbol};
use core::ffi::c_char;
use core::fmt;
use segue::notation::join_symbols;
use segue::{Inventory, Result};

/// For segue_symbol_flags: it is a pause or a noise, so a known boundary and never part of a word.
pub const SEGUE_SYMBOL_PAUSE: u32 = 1;
/// It is currently classified as a vowel, because it was listed, recognized or inferred.
pub const SEGUE_SYMBOL_VOWEL: u32 = 2;
/// It is the config's "delete": the symbol that a word with SEGUE_WORD_DELETED has lost.
pub const SEGUE_SYMBOL_DELETABLE: u32 = 4;
/// It is a CTC blank or the like. Unlike other pauses it is no boundary, so a word's span may cover it.
pub const SEGUE_SYMBOL_BLANK: u32 = 8;

fn get_name(symbol: segue_symbol, inventory: &Inventory) -> Result<&str> {
    let count = inventory.len();
    inventory
        .name(symbol)
        .ok_or_else(|| make_error!(Symbol, "symbol {symbol} is outside the inventory, which has {count}"))
}

/// The symbol with this name, which is added to the inventory if it is new.
///
/// If segue_config_wants_all_symbols_first is true, add every symbol before the first push.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_symbol_add(
    segmenter: *mut segue_segmenter,
    name: *const c_char,
    symbol: *mut segue_symbol,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `segmenter`, NUL-terminated `name`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            Output::new(symbol, "symbol")?
                .set(borrow_mut(segmenter, "segmenter")?.0.symbol(borrow_str(name, "name")?)?);
            Ok(())
        })
    }
}

/// The symbol with this name, or SEGUE_BAD_SYMBOL if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_symbol_find(
    segmenter: *const segue_segmenter,
    name: *const c_char,
    symbol: *mut segue_symbol,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `segmenter`, NUL-terminated `name`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let (inventory, name) = (borrow(segmenter, "segmenter")?.0.inventory(), borrow_str(name, "name")?);
            Output::new(symbol, "symbol")?
                .set(inventory.find(name).ok_or_else(|| make_error!(Symbol, "no symbol is named \"{name:.40}\""))?);
            Ok(())
        })
    }
}

/// Copies the name of a symbol.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_symbol_name(
    segmenter: *const segue_segmenter,
    symbol: segue_symbol,
    name: *mut c_char,
    capacity: usize,
    size: *mut usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `segmenter`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let inventory = borrow(segmenter, "segmenter")?.0.inventory();
            OutputBuffer::new(name, capacity, size, "name")?.fill_text(get_name(symbol, inventory)?)
        })
    }
}

/// The SEGUE_SYMBOL_ flags of a symbol.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_symbol_flags(
    segmenter: *const segue_segmenter,
    symbol: segue_symbol,
    flags: *mut u32,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `segmenter`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let (segmenter, flags) = (&borrow(segmenter, "segmenter")?.0, Output::new(flags, "flags")?);
            get_name(symbol, segmenter.inventory())?;
            let pause = SEGUE_SYMBOL_PAUSE * u32::from(segmenter.inventory().is_pause(symbol));
            let vowel = SEGUE_SYMBOL_VOWEL * u32::from(segmenter.inventory().is_vowel(symbol));
            let deletable = SEGUE_SYMBOL_DELETABLE * u32::from(segmenter.deleted_symbol() == Some(symbol));
            let blank = SEGUE_SYMBOL_BLANK * u32::from(segmenter.inventory().is_blank(symbol));
            flags.set(pause | vowel | deletable | blank);
            Ok(())
        })
    }
}

/// Copies a word's text as the command prints it: the names of its symbols, without blanks and SEGUE_EPSILON. With
/// `separate_integers`, "_" goes between all-digit names, so that "1 12" and "11 2" stay distinct.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_spell_word(
    segmenter: *const segue_segmenter,
    symbols: *const segue_symbol,
    length: usize,
    separate_integers: bool,
    text: *mut c_char,
    capacity: usize,
    size: *mut usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `segmenter`, readable `symbols`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let inventory = borrow(segmenter, "segmenter")?.0.inventory();
            let symbols = borrow_slice(symbols, length, "symbols")?.iter().copied();
            let symbols = symbols.filter(|&symbol| symbol != SEGUE_EPSILON && !inventory.is_blank(symbol));
            symbols.clone().try_for_each(|symbol| get_name(symbol, inventory).map(drop))?;
            OutputBuffer::new(text, capacity, size, "text")?.fill_text(fmt::from_fn(|formatter| {
                let mut names = symbols.clone().filter_map(|symbol| inventory.name(symbol));
                match separate_integers {
                    true => join_symbols(names).try_for_each(|part| formatter.write_str(part)),
                    false => names.try_for_each(|name| formatter.write_str(name)),
                }
            }))
        })
    }
}
