//! A tree as text: one line for each node.

use super::{NodeKind, NodeMetadata};
use core::fmt::{self, Display, Formatter, Write};

/// An indented outline, subtrees included, with no final line break.
///
/// ```
/// # use bt_runtime::prelude::*;
/// bt! { tree Nap(tired: bool) { guard(*tired, observer_abort = self) { #[name = "doze"] wait(5s) } } }
///
/// let outline = "Nap\n  guard(*tired, observer_abort = self)\n    doze: wait(5s)";
/// assert_eq!(get_node_metadata!(Nap).to_string(), outline);
/// ```
impl Display for NodeMetadata {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.outline(f, 0)
    }
}

impl NodeMetadata {
    /// The node's own line of the outline, such as `flee: guard(hurt(20), observer_abort = both)`.
    #[must_use]
    pub fn heading(&self) -> impl Display {
        Heading(self)
    }

    fn outline(&self, f: &mut Formatter<'_>, indent: usize) -> fmt::Result {
        write!(f, "{:indent$}{}", "", self.heading())?;
        self.children.iter().try_for_each(|child| {
            f.write_char('\n')?;
            child.outline(f, indent + 2)
        })
    }

    /// What comes before the parentheses: the arm, the binding, the name and the keyword.
    #[doc(hidden)]
    pub fn title(&self) -> impl Display {
        Title(self)
    }

    /// What goes between the parentheses: the arguments, then each option.
    pub(crate) fn details(&self) -> impl Iterator<Item = impl Display> {
        let arguments = (!self.arguments.is_empty()).then_some((self.arguments, ""));
        let options = self.attributes.iter().copied().filter(|(name, _)| self.is_option(name));
        arguments.into_iter().chain(options).map(|(name, text)| Detail { name, text })
    }

    /// A leaf or a tree also has the attributes of its definition, which are no part of its use.
    fn is_option(&self, attribute: &str) -> bool {
        match self.kind {
            NodeKind::Action | NodeKind::Condition | NodeKind::Control | NodeKind::Tree => {
                matches!(attribute, "weight" | "score")
            }
            _ => !self.is_in_title(attribute),
        }
    }

    /// A script's attributes can have any name, so none of them is special.
    fn is_in_title(&self, attribute: &str) -> bool {
        self.kind != NodeKind::Script && matches!(attribute, "case" | "let")
    }
}

struct Heading<'a>(&'a NodeMetadata);

impl Display for Heading<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.title().fmt(f)?;
        let mut details = self.0.details();
        let Some(first) = details.next() else { return Ok(()) };
        write!(f, "({first}")?;
        details.try_for_each(|detail| write!(f, ", {detail}"))?;
        f.write_char(')')
    }
}

struct Title<'a>(&'a NodeMetadata);

impl Display for Title<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let node = self.0;
        let attribute = |name| node.attribute(name).filter(|_| node.is_in_title(name)).map(OneLine);
        if let Some(pattern) = attribute("case") {
            write!(f, "{pattern} => ")?;
        }
        if let Some(pattern) = attribute("let") {
            write!(f, "let {pattern} = ")?;
        }
        if node.name != node.keyword {
            write!(f, "{}: ", OneLine(node.name))?;
        }
        write!(f, "{}{}", if node.kind == NodeKind::Script { "s:" } else { "" }, node.keyword)
    }
}

struct Detail {
    name: &'static str,
    text: &'static str,
}

impl Display for Detail {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", OneLine(self.name), if self.text.is_empty() { "" } else { " = " }, OneLine(self.text))
    }
}

/// Text with its line breaks and terminal controls spelt out, so that it cannot pass for another node.
pub struct OneLine<'a>(pub &'a str);

impl Display for OneLine<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '\0'..='\x1f' | '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{fffe}' | '\u{ffff}' => {
                write!(f, "{}", c.escape_default())
            }
            _ => f.write_char(c),
        })
    }
}
