//! The text of a failed [`check`](super::check).

/// Text built during constant evaluation, which has no `format!`.
pub(super) struct Message {
    bytes: [u8; 1024],
    len: usize,
}

impl Message {
    pub(super) const fn new() -> Self {
        Self { bytes: [0; 1024], len: 0 }
    }

    pub(super) const fn text(mut self, text: &str) -> Self {
        let free = self.bytes.split_at_mut(self.len).1;
        if text.len() <= free.len() {
            free.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
            self.len += text.len();
        }
        self
    }

    pub(super) const fn name(self, name: &str) -> Self {
        self.text("`").text(name).text("`")
    }

    pub(super) const fn number(self, number: usize) -> Self {
        let leading = if number >= 10 { self.number(number / 10) } else { self };
        leading.text("0123456789".split_at(number % 10).1.split_at(1).0)
    }

    pub(super) const fn count(self, number: usize, one: &str, many: &str) -> Self {
        self.number(number).text(if number == 1 { one } else { many })
    }

    #[track_caller]
    pub(super) const fn fail(&self) -> ! {
        match core::str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => panic!("{}", text),
            Err(_) => unreachable!(),
        }
    }
}
