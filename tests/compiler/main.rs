//! Each file in `ui` is a program with mistakes, beside what rustc says about it.
//!
//! A comment `// error` stands before each line with a mistake. After a change to a message, run
//! `TRYBUILD=overwrite cargo test -p test-compiler`, and read the difference.

mod everyday;
mod inference;
mod mistakes;
