//! Every conversion of a host pointer, with the checks that are possible on it: NULL, alignment and array size.
//!
//! Each unsafe function here requires that a pointer which passes those checks is valid for the access that the
//! function's name states, for the lifetime of the result. `name` is the parameter's name, for error messages.

use crate::error::make_error;
use alloc::alloc::{Layout, alloc};
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ffi::{CStr, c_char};
use core::ptr::NonNull;
use segue::{Error, Result};

#[cold]
fn make_argument_error(name: &str, cause: &str) -> Error {
    make_error!(Input, "{name} {cause}")
}

#[inline]
fn check_pointer<T>(pointer: *const T, name: &str) -> Result<NonNull<T>> {
    match NonNull::new(pointer.cast_mut()) {
        None => Err(make_argument_error(name, "is NULL")),
        Some(pointer) if !pointer.is_aligned() => Err(make_argument_error(name, "is not aligned")),
        Some(pointer) => Ok(pointer),
    }
}

/// An empty array may be NULL.
#[inline]
fn check_array<T>(pointer: *const T, length: usize, name: &str) -> Result<NonNull<T>> {
    match length {
        0 => Ok(NonNull::dangling()),
        _ if Layout::array::<T>(length).is_err() => Err(make_argument_error(name, "has an impossible length")),
        _ => check_pointer(pointer, name),
    }
}

#[inline]
pub(crate) unsafe fn borrow<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    // SAFETY: the pointer is non-null and aligned, and the caller guarantees an initialized `T` that nothing mutates.
    Ok(unsafe { check_pointer(pointer, name)?.as_ref() })
}

#[inline]
pub(crate) unsafe fn borrow_mut<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut T> {
    // SAFETY: the pointer is non-null and aligned, and the caller guarantees an initialized `T` with no alias.
    Ok(unsafe { check_pointer(pointer, name)?.as_mut() })
}

#[inline]
pub(crate) unsafe fn borrow_slice<'a, T>(pointer: *const T, length: usize, name: &str) -> Result<&'a [T]> {
    // SAFETY: `check_array` covers NULL, alignment and size overflow; the caller guarantees `length` readable elements.
    Ok(unsafe { core::slice::from_raw_parts(check_array(pointer, length, name)?.as_ptr(), length) })
}

pub(crate) unsafe fn borrow_str<'a>(pointer: *const c_char, name: &str) -> Result<&'a str> {
    // SAFETY: the pointer is non-null, and the caller guarantees a NUL terminator.
    let bytes = unsafe { CStr::from_ptr(check_pointer(pointer, name)?.as_ptr()) };
    bytes.to_str().map_err(|cause| make_error!(Input, "{name} is not valid UTF-8 at byte {}", cause.valid_up_to()))
}

/// The item at an index that the host supplied.
pub(crate) fn get_item<T>(items: &[T], index: usize) -> Result<&T> {
    items.get(index).ok_or_else(|| make_error!(Input, "index {index} is out of range: the count is {}", items.len()))
}

/// An output parameter. It may be uninitialized, so it is never read.
pub(crate) struct Output<T>(NonNull<T>);

impl<T> Output<T> {
    #[inline]
    pub(crate) unsafe fn new(pointer: *mut T, name: &str) -> Result<Self> {
        check_pointer(pointer, name).map(Self)
    }

    #[inline]
    pub(crate) fn set(&self, value: T) {
        // SAFETY: `new` checked the pointer, and its caller guarantees that it is writable.
        unsafe { self.0.write(value) }
    }
}

impl<T> Output<*mut T> {
    /// Moves `value` to the heap, as a handle for [`free_handle`]. `Box::new` would abort on allocation failure.
    pub(crate) fn set_handle(&self, value: T) -> Result<()> {
        const { assert!(size_of::<T>() > 0) };
        // SAFETY: the layout's size is not zero.
        let handle = NonNull::new(unsafe { alloc(Layout::new::<T>()) }.cast::<T>())
            .ok_or_else(|| make_error!(OutOfMemory, "out of memory: cannot allocate a handle"))?;
        // SAFETY: `handle` is a new allocation with the layout of `T`.
        unsafe { handle.write(value) };
        self.set(handle.as_ptr());
        Ok(())
    }

    /// Writes a handle to `entries`, and their number.
    pub(crate) fn set_list_handle<E>(
        &self,
        count: Output<usize>,
        entries: Vec<E>,
        wrap: fn(Vec<E>) -> T,
    ) -> Result<()> {
        let length = entries.len();
        self.set_handle(wrap(entries)).map(|()| count.set(length))
    }
}

pub(crate) unsafe fn free_handle<T>(handle: *mut T) {
    if !handle.is_null() {
        // SAFETY: `set_handle` allocated it with the layout that `Box` uses, and the caller transfers ownership.
        drop(unsafe { Box::from_raw(handle) });
    }
}

/// An output array. It may be uninitialized, so it is never read.
pub(crate) struct OutputSlice<T> {
    start: NonNull<T>,
    capacity: usize,
}

impl<T> OutputSlice<T> {
    #[inline]
    pub(crate) unsafe fn new(pointer: *mut T, capacity: usize, name: &str) -> Result<Self> {
        Ok(Self { start: check_array(pointer, capacity, name)?, capacity })
    }

    /// Like `new`, but NULL is an array that discards all writes.
    #[inline]
    pub(crate) unsafe fn new_optional(pointer: *mut T, capacity: usize, name: &str) -> Result<Self> {
        // SAFETY: this function has the contract of `new`.
        unsafe { Self::new(pointer, if pointer.is_null() { 0 } else { capacity }, name) }
    }

    /// Writes from index `offset`, and stops at the capacity.
    #[inline]
    pub(crate) fn write(&self, offset: usize, items: impl IntoIterator<Item = T>) {
        for (index, item) in (offset..self.capacity).zip(items) {
            // SAFETY: `index < capacity`, and the caller of `new` guarantees `capacity` writable elements.
            unsafe { self.start.add(index).write(item) }
        }
    }
}

/// The three parameters of a variable-size output: the array, its capacity, and the size written or required.
pub(crate) struct OutputBuffer<T> {
    pub(crate) items: OutputSlice<T>,
    pub(crate) size: Output<usize>,
    name: &'static str,
}

impl<T> OutputBuffer<T> {
    #[inline]
    pub(crate) unsafe fn new(pointer: *mut T, capacity: usize, size: *mut usize, name: &'static str) -> Result<Self> {
        // SAFETY: the caller guarantees that `size` and `capacity` elements at `pointer` are writable.
        unsafe {
            Ok(Self { items: OutputSlice::new(pointer, capacity, name)?, size: Output::new(size, "size")?, name })
        }
    }

    /// Fails, and reports the required size to the host, if the capacity is below `required`.
    #[inline]
    pub(crate) fn require_capacity(&self, required: usize) -> Result<()> {
        let (name, capacity) = (self.name, self.items.capacity);
        if required > capacity {
            self.size.set(required);
            return Err(make_error!(BufferTooSmall, "{name} needs a capacity of {required}, and has {capacity}"));
        }
        Ok(())
    }

    /// Writes `count` items, or none.
    pub(crate) fn fill(&self, count: usize, items: impl IntoIterator<Item = T>) -> Result<()> {
        self.require_capacity(count)?;
        self.items.write(0, items);
        self.size.set(count);
        Ok(())
    }
}

impl OutputBuffer<u8> {
    /// Passes `count` zeroed bytes to `write`.
    #[cfg(feature = "snapshot")]
    pub(crate) fn fill_with(&self, count: usize, write: impl FnOnce(&mut [u8]) -> Result<usize>) -> Result<()> {
        self.fill(count, core::iter::repeat_n(0, count))?;
        // SAFETY: `fill` checked the capacity and initialized these `count` bytes.
        write(unsafe { core::slice::from_raw_parts_mut(self.items.start.as_ptr(), count) }).map(drop)
    }
}

impl OutputBuffer<c_char> {
    /// Writes `text` and a NUL terminator, which the size includes.
    pub(crate) fn fill_text(&self, text: impl core::fmt::Display) -> Result<()> {
        struct Cursor<'a>(Option<&'a OutputSlice<c_char>>, usize);
        impl core::fmt::Write for Cursor<'_> {
            fn write_str(&mut self, part: &str) -> core::fmt::Result {
                self.0.inspect(|items| items.write(self.1, part.bytes().map(|byte| byte as c_char)));
                self.1 += part.len();
                Ok(())
            }
        }
        let write = |items| {
            let mut cursor = Cursor(items, 0);
            let _ = core::fmt::write(&mut cursor, format_args!("{text}\0"));
            cursor.1
        };
        self.require_capacity(write(None))?;
        self.size.set(write(Some(&self.items)));
        Ok(())
    }
}
