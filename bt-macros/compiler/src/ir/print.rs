//! A program as text, for people and for snapshots.

use super::{BlockId, Call, Exit, FieldId, NodeId, Program, RegionId, SiteId, Slot, StopId};
use std::fmt::{Debug, Display, Formatter, Result};

macro_rules! print_as {
    ($($ty:ty: |$this:ident| $($format:expr),*;)*) => {$(
        impl Debug for $ty {
            fn fmt(&self, f: &mut Formatter<'_>) -> Result {
                let $this = self;
                write!(f, $($format),*)
            }
        }
    )*};
}

print_as! {
    NodeId: |id| "#{}", id.0;
    RegionId: |id| "region{}", id.0.0;
    StopId: |id| "stop{}", id.0;
    BlockId: |id| "b{}", id.0;
    FieldId: |id| "{:?}{:?}", id.part, id.node;
    SiteId: |id| "{:?}{:?}()", id.purpose, id.node;
    Slot<'_>: |slot| "{:?}", slot.field;
}

impl Debug for Call {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{:?}", self.target)?;
        if self.argument != super::Operand::Literal(0) {
            write!(f, " given {:?}", self.argument)?;
        }
        self.modes.iter().try_for_each(|(flag, value)| write!(f, " with {flag:?} = {value:?}"))?;
        self.resumable_since.iter().try_for_each(|since| write!(f, " resumable since {since:?}"))
    }
}

impl Display for Program<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        for (id, field) in &self.fields {
            writeln!(f, "field {id:?}{}", if field.is_lasting { ", lasting" } else { "" })?;
        }
        self.sites.keys().try_for_each(|id| writeln!(f, "site {id:?}"))?;
        self.entries.iter().try_for_each(|(request, routine)| writeln!(f, "entry {request:?} = {routine:?}"))?;
        for (id, routine) in &self.routines {
            writeln!(f, "\nroutine {id:?}")?;
            for (index, block) in routine.blocks.iter().enumerate() {
                writeln!(f, "  b{index}: {:?} {}", block.name.0, block.name.1)?;
                block.operations.iter().try_for_each(|operation| writeln!(f, "    {operation:?}"))?;
                writeln!(f, "    {}", block.exit)?;
            }
        }
        Ok(())
    }
}

impl Display for Exit<BlockId> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Jump(to) => write!(f, "jump {to:?}"),
            Self::Branch(test, yes, no) => write!(f, "if {test:?} then {yes:?} else {no:?}"),
            Self::Switch(operand, cases, otherwise) => {
                write!(f, "switch {operand:?}")?;
                for case in cases {
                    write!(f, ", {:?}", case.values)?;
                    case.only_if.iter().try_for_each(|fact| write!(f, " if {fact:?}"))?;
                    write!(f, " {:?}", case.to)?;
                }
                write!(f, ", else {otherwise:?}")
            }
            Self::Call(call, [success, failure, running, neither]) => {
                write!(
                    f,
                    "call {call:?}, success {success:?}, failure {failure:?}, running {running:?}, neither {neither:?}"
                )
            }
            Self::Try { site, blame, usage, erred } => write!(f, "try {site:?}, {usage:?}, else {blame:?} {erred:?}"),
            Self::Return(reply) => write!(f, "return {reply:?}"),
        }
    }
}
