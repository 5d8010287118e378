//! Text of a bounded length, from users' `Debug` and `Display`.

use alloc::string::String;
use bt_core::machine::catch;
use core::fmt::{self, Write};

/// Appends at most `limit` bytes, and `…` if there was more, or if formatting failed or panicked.
pub fn append_clipped(text: &mut String, limit: usize, content: fmt::Arguments<'_>) {
    let mut clip = Clip { text, room: limit };
    if !matches!(catch(|| clip.write_fmt(content)), Ok(Ok(()))) {
        text.push('…');
    }
}

pub fn clipped(limit: usize, content: fmt::Arguments<'_>) -> String {
    let mut text = String::new();
    append_clipped(&mut text, limit, content);
    text
}

/// Fails once it is full, so that the rest of a huge value is not even formatted.
struct Clip<'a> {
    text: &'a mut String,
    room: usize,
}

impl Write for Clip<'_> {
    fn write_str(&mut self, part: &str) -> fmt::Result {
        let fitting = (0..=self.room.min(part.len())).rev().find_map(|end| part.get(..end)).unwrap_or_default();
        self.text.push_str(fitting);
        let is_whole = fitting.len() == part.len();
        self.room = if is_whole { self.room - part.len() } else { 0 };
        if is_whole { Ok(()) } else { Err(fmt::Error) }
    }
}
