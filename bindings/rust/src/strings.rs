//! Strings on their way to C and back.

use std::ffi::{CStr, c_char};
use std::fmt::Display;
use std::io::Write;
use std::{mem, ptr};

use crate::Error;

/// Room for the longest of `oci-spec`'s names for an action, operator, flag or architecture.
pub const WORD_SIZE: usize = 64;

/// The unused part of one zeroed buffer, which holds all the C strings of a call.
pub struct Strings<'a>(pub &'a mut [u8]);

pub fn size_of_texts<T: AsRef<[u8]>>(texts: impl IntoIterator<Item = T>) -> usize {
    texts.into_iter().map(|text| text.as_ref().len() + 1).sum()
}

impl Strings<'_> {
    /// Gives away the next `length` bytes and the NUL after them.
    fn take(&mut self, length: usize) -> *const c_char {
        let (taken, rest) = mem::take(&mut self.0).split_at_mut(length + 1);
        self.0 = rest;
        taken.as_ptr().cast()
    }

    pub fn text(&mut self, text: impl AsRef<[u8]>) -> Result<*const c_char, Error> {
        let text = text.as_ref();
        if text.contains(&0) {
            return Err(Error::bad_argument(format!("\"{}\" contains a NUL", text.escape_ascii())));
        }
        self.0[..text.len()].copy_from_slice(text);
        Ok(self.take(text.len()))
    }

    pub fn optional(&mut self, text: Option<&[u8]>) -> Result<*const c_char, Error> {
        text.map_or(Ok(ptr::null()), |text| self.text(text))
    }

    /// `oci-spec` displays its enums as the OCI's strings.
    pub fn word(&mut self, word: impl Display) -> *const c_char {
        let mut room = &mut self.0[..WORD_SIZE - 1];
        write!(room, "{word}").expect("a word is shorter than WORD_SIZE");
        let length = WORD_SIZE - 1 - room.len();
        self.take(length)
    }
}

/// # Safety
/// `text` must be NULL, or a C string that lasts for `'a`.
pub unsafe fn bytes<'a>(text: *const c_char) -> Option<&'a [u8]> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_bytes())
}

/// For the strings that the header promises to be ASCII.
///
/// # Safety
/// `text` must be a C string that lasts for `'a`.
pub unsafe fn ascii<'a>(text: *const c_char) -> &'a str {
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(text) }.to_str().expect("the library's text is ASCII")
}
