//! The config: options set by name, so that new ones break no compiled caller.

use crate::error::{make_error, run_guarded, segue_error, segue_status};
use crate::pointers::{Output, OutputBuffer, borrow, borrow_mut, borrow_slice, borrow_str, free_handle, get_item};
use alloc::vec::Vec;
use core::ffi::c_char;
use segue::Config;

/// The settings of a segmenter.
pub struct segue_config(pub(crate) Config);

/// Creates a config with every option at its default.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_config_new(config: *mut *mut segue_config, error: *mut segue_error) -> segue_status {
    // SAFETY: the host guarantees writable outputs.
    unsafe { run_guarded(error, || Output::new(config, "config")?.set_handle(segue_config(Config::default()))) }
}

/// Frees the handle. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_config_free(config: *mut segue_config) {
    // SAFETY: `config` is NULL or a live handle, which the host does not use again.
    unsafe { free_handle(config) }
}

/// Sets an option by the name and value that the command line takes: "model" and "bigram", or "defer" and "true".
/// "grammar" takes the text of the grammar. Ranges are checked by segue_config_check and segue_new.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_config_set(
    config: *mut segue_config,
    name: *const c_char,
    value: *const c_char,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `config`, NUL-terminated `name` and `value`, and writable
    // outputs.
    unsafe {
        run_guarded(error, || {
            borrow_mut(config, "config")?.0.set(borrow_str(name, "name")?, borrow_str(value, "value")?)
        })
    }
}

/// Gives the default learner the contents of a weights file from the trainer, in place of its built-in weights.
/// The bytes are copied, and segue_new checks them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_config_set_weights(
    config: *mut segue_config,
    bytes: *const u8,
    size: usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `config`, readable `bytes`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let (config, bytes) = (&mut borrow_mut(config, "config")?.0, borrow_slice(bytes, size, "bytes")?);
            let mut weights = Vec::new();
            weights
                .try_reserve_exact(size)
                .map_err(|_| make_error!(OutOfMemory, "out of memory: cannot copy the weights"))?;
            weights.extend_from_slice(bytes);
            config.weights = Some(weights);
            Ok(())
        })
    }
}

/// Copies an option's value, as segue_config_set reads it. One that was left at its default gives a size of 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_config_get(
    config: *const segue_config,
    name: *const c_char,
    value: *mut c_char,
    capacity: usize,
    size: *mut usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `config`, NUL-terminated `name`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let (config, name) = (&borrow(config, "config")?.0, borrow_str(name, "name")?);
            let buffer = OutputBuffer::new(value, capacity, size, "value")?;
            match config.entries().find(|entry| entry.0 == name) {
                Some((_, value)) => buffer.fill_text(value),
                None if Config::OPTIONS.iter().any(|option| option.name == name) => buffer.fill(0, []),
                None => Err(make_error!(Config, "there is no option \"{name:.40}\"")),
            }
        })
    }
}

/// Checks that every option is in range and is consistent with the others.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_config_check(config: *const segue_config, error: *mut segue_error) -> segue_status {
    // SAFETY: the host guarantees shared access to `config`, and writable outputs.
    unsafe { run_guarded(error, || borrow(config, "config")?.0.check()) }
}

/// Whether the model takes the size of its inventory from the symbols named so far, as the published models do.
/// A host that has all of its input should then name every symbol before it pushes the first utterance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_config_wants_all_symbols_first(
    config: *const segue_config,
    result: *mut bool,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `config`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            Output::new(result, "result")?.set(borrow(config, "config")?.0.wants_all_symbols_first());
            Ok(())
        })
    }
}

/// The number of options in this release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_option_count(count: *mut usize, error: *mut segue_error) -> segue_status {
    // SAFETY: the host guarantees writable outputs.
    unsafe {
        run_guarded(error, || {
            Output::new(count, "count")?.set(Config::OPTIONS.len());
            Ok(())
        })
    }
}

/// Copies the name of an option.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_option_name(
    index: usize,
    name: *mut c_char,
    capacity: usize,
    size: *mut usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees writable outputs.
    unsafe {
        run_guarded(error, || {
            OutputBuffer::new(name, capacity, size, "name")?.fill_text(get_item(Config::OPTIONS, index)?.name)
        })
    }
}

/// Copies the description of an option.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_option_help(
    index: usize,
    help: *mut c_char,
    capacity: usize,
    size: *mut usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees writable outputs.
    unsafe {
        run_guarded(error, || {
            OutputBuffer::new(help, capacity, size, "help")?.fill_text(get_item(Config::OPTIONS, index)?.help)
        })
    }
}
