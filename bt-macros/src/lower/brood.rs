//! How a control node or a script reaches its children by index.

use super::Lowering;
use crate::arena::Id;
use crate::program;
use crate::quoting::{always_inline, balanced, number};
use proc_macro2::TokenStream;

impl Lowering<'_> {
    pub(super) fn define_brood(&mut self, id: Id) {
        let (context, children) = (&self.tree.context.ty, &self.arena[id].children);
        let (is_copied, inline) = (self.is_worth_copying(id), always_inline());
        let (input, status) = (code!(input: &__rt::Input<'_>), code!(__rt::Status));
        // With a routine for each child, a call with a constant index brings in only that child's code.
        for child in children {
            let (step, inline) = (ident!("step_{child}"), if is_copied { inline.clone() } else { code!(#[inline]) });
            self.routine_with(
                &inline,
                &ident!("child_{child}"),
                &input,
                &status,
                &code!(Self::#step(state, cx, host, input)),
            );
        }
        let ticks = children.iter().enumerate().map(|(index, &child)| {
            let (index, tick) = (number(index), self.tick_child(child));
            code!(__rt::kept_apart::<#index>(#tick))
        });
        let tick = by_index(ticks.collect());
        let halt = by_index(children.iter().map(|&child| self.halt(child)).collect());
        let forget = by_index(children.iter().map(|&child| self.forget(child)).collect());
        let counters = children.iter().map(|&child| program::counter(child));
        let is_running = by_index(counters.map(|counter| code!(self.#counter.node() != 0)).collect());

        let (halt_child, forget_child) = (ident!("halt_child_{id}"), ident!("forget_child_{id}"));
        self.routine(&halt_child, &code!(index: __rt::usize), &code!(()), &halt);
        self.routine(&forget_child, &code!(index: __rt::usize), &code!(()), &forget);

        let (node, (generics, _, bounds)) = (number(id), self.tree.generics.split_for_impl());
        let (host, arguments) =
            (code!(<__H: __rt::Host<#context>>), code!(index: __rt::usize, cx: &mut #context, host: &mut __H));
        let enter = is_copied.then(|| self.enter_by_index(children));
        let enter =
            enter.map(|enter| code!(#inline fn enter #host(&mut self, #arguments, #input) -> #status { #enter }));
        self.program.items.extend(code! {
            impl #generics __rt::Brood<#context, #node> for __State #bounds {
                #inline
                fn tick #host(&mut self, #arguments, #input) -> #status { #tick }
                #enter
                #[inline]
                fn is_child_running(&self, index: __rt::usize) -> __rt::bool { #is_running }
                #[inline]
                fn halt_child #host(&mut self, #arguments) { __Code::<#context>::#halt_child(self, cx, host, index); }
                #[inline]
                fn forget_child #host(&mut self, #arguments) { __Code::<#context>::#forget_child(self, cx, host, index); }
            }
        });
    }

    fn tick_child(&self, child: Id) -> TokenStream {
        let (context, routine) = (&self.tree.context.ty, ident!("child_{child}"));
        code!(__Code::<#context>::#routine(self, cx, host, input))
    }

    /// Bisects, since the optimizer unrolls a loop over comparisons, and not one over a jump table.
    fn enter_by_index(&self, children: &[Id]) -> TokenStream {
        let entries = children.iter().enumerate().map(|(index, &child)| {
            let (counter, tick) = (program::counter(child), self.tick_child(child));
            // The store changes nothing, but tells the optimizer that the child is not being resumed.
            (index, code!(__rt::put_back(&mut self.#counter, __rt::Default::default()); #tick))
        });
        let bisect = |(first, earlier): (usize, TokenStream), (middle, later): (usize, TokenStream)| {
            let middle = number(middle);
            (first, code!(if index < #middle { #earlier } else { #later }))
        };
        balanced(&entries.collect::<Vec<_>>(), &bisect).map(|(_, enter)| enter).unwrap_or_default()
    }
}

fn by_index(bodies: Vec<TokenStream>) -> TokenStream {
    let indices = (0..bodies.len()).map(number);
    code!(match index { #(#indices => { #bodies })* _ => __rt::corrupt() })
}
