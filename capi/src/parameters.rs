//! The model's parameters.

use crate::error::{run_guarded, segue_error, segue_status};
use crate::pointers::{Output, OutputBuffer, borrow, free_handle, get_item};
use crate::segmenter::segue_segmenter;
use alloc::vec::Vec;
use core::ffi::c_char;
use segue::Parameter;

/// A copy of the concentrations, discounts, deletion rates and rule probabilities.
pub struct segue_parameters(Vec<Parameter>);

/// Lists the parameters of the first chain or the particle of highest weight, and gives their number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_parameters_new(
    segmenter: *const segue_segmenter,
    parameters: *mut *mut segue_parameters,
    count: *mut usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `segmenter`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let (parameters, count) = (Output::new(parameters, "parameters")?, Output::new(count, "count")?);
            parameters.set_list_handle(count, borrow(segmenter, "segmenter")?.0.parameters()?, segue_parameters)
        })
    }
}

/// Frees the handle. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_parameters_free(parameters: *mut segue_parameters) {
    // SAFETY: `parameters` is NULL or a live handle, which the host does not use again.
    unsafe { free_handle(parameters) }
}

/// Copies a parameter's name, such as "alpha", "delete C_V" or "Word --> SSyll USyll", and gives its value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_parameters_entry(
    parameters: *const segue_parameters,
    index: usize,
    name: *mut c_char,
    capacity: usize,
    size: *mut usize,
    value: *mut f64,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `parameters`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let (entry, value) = (get_item(&borrow(parameters, "parameters")?.0, index)?, Output::new(value, "value")?);
            OutputBuffer::new(name, capacity, size, "name")?.fill_text(&entry.name)?;
            value.set(entry.value);
            Ok(())
        })
    }
}
