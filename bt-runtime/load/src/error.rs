//! Why a file is refused.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use bt_compiler::diagnostics::Errors;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// A file with thousands of mistakes is not a tree file at all.
const MAX_SHOWN: usize = 100;
/// How many bytes of a line are shown on each side of a mistake.
const MAX_AROUND: usize = 400;

/// Why a tree file was refused. It prints as rustc would show its mistakes; `{:#}` adds colours.
#[derive(Clone, PartialEq, Eq)]
pub struct LoadError {
    file: String,
    text: Arc<str>,
    mistakes: Vec<Mistake>,
}

/// One thing that is wrong with a tree file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mistake {
    /// What is wrong, and how to put it right.
    pub message: String,
    /// The line, from 1. It is 0 for a mistake that is about the whole file.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    bytes: Range<usize>,
}

impl LoadError {
    pub(crate) fn about(file: &str, message: impl fmt::Display) -> Self {
        let mistake = Mistake { message: message.to_string(), line: 0, column: 0, bytes: 0..0 };
        Self { file: file.to_owned(), text: "".into(), mistakes: vec![mistake] }
    }

    /// Call it on the thread that made the errors, since only that knows their spans.
    pub(crate) fn new(file: &str, text: &str, errors: Errors) -> Self {
        let starts: Vec<_> = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let mut errors: Vec<_> = errors.into_iter().map(|error| (error.span(), error.to_string())).collect();
        errors.sort_by_cached_key(|(span, message)| (span.start(), message.clone()));
        errors.dedup_by(|(ours, our_message), (theirs, their_message)| {
            ours.start() == theirs.start() && our_message == their_message
        });
        let offset = |at: proc_macro2::LineColumn| {
            let start = starts.get(at.line.saturating_sub(1)).copied().unwrap_or(text.len());
            text[start..].char_indices().nth(at.column).map_or(text.len(), |(within, _)| start + within)
        };
        let (count, shown) = (errors.len(), errors.into_iter().take(MAX_SHOWN));
        let mut mistakes: Vec<_> = shown
            .map(|(span, message)| {
                let (start, bytes) = (span.start(), offset(span.start())..offset(span.end()));
                Mistake { message, line: start.line, column: start.column + 1, bytes }
            })
            .collect();
        if count > MAX_SHOWN {
            mistakes.extend(Self::about(file, format_args!("there are {} more mistakes", count - MAX_SHOWN)).mistakes);
        }
        Self { file: file.to_owned(), text: text.into(), mistakes }
    }

    /// The name of the file.
    #[must_use]
    pub fn file(&self) -> &str {
        &self.file
    }

    /// All that is wrong with it, from the top down.
    #[must_use]
    pub fn mistakes(&self) -> &[Mistake] {
        &self.mistakes
    }

    fn render(&self, mistake: &Mistake, renderer: &Renderer) -> String {
        let Mistake { message, line, column, bytes } = mistake;
        if *line == 0 {
            return renderer.render(&[annotate_snippets::Group::with_title(
                Level::ERROR.primary_title(format!("{}: {message}", self.file)),
            )]);
        }
        let (problem, fix) = message.split_once(": ").unwrap_or((message, ""));
        let text = &*self.text;
        let (start, end) = (
            text[..bytes.start].rfind('\n').map_or(0, |at| at + 1),
            text[bytes.start..].find('\n').map_or(text.len(), |at| bytes.start + at),
        );
        let title = Level::ERROR.primary_title(problem);
        if bytes.start - start > MAX_AROUND {
            let origin = annotate_snippets::Origin::path(&*self.file).line(*line).char_column(*column);
            return renderer
                .render(&[title.element(origin).elements((!fix.is_empty()).then(|| Level::HELP.message(fix)))]);
        }
        let end = (0..=end.min(bytes.start + MAX_AROUND)).rev().find(|&at| text.is_char_boundary(at)).unwrap_or(start);
        let underlined = AnnotationKind::Primary.span(bytes.start - start..bytes.end.clamp(bytes.start, end) - start);
        let underlined = underlined.label((!fix.is_empty()).then_some(fix));
        renderer.render(&[title
            .element(Snippet::source(&text[start..end]).line_start(*line).path(&*self.file).annotation(underlined))])
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let renderer = if f.alternate() { Renderer::styled() } else { Renderer::plain() };
        let rendered: Vec<_> = self.mistakes.iter().map(|mistake| self.render(mistake, &renderer)).collect();
        f.write_str(&rendered.join("\n\n"))
    }
}

/// The same as `Display`, so that `unwrap`, and `?` in `main`, show the mistakes.
impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for LoadError {}
