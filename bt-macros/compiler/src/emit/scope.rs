//! How the user's code gets at the bindings that it names.

use super::Emitter;
use crate::ast::Pattern;
use crate::ir::{FieldId, NodeId, Part};
use crate::kinds::Kind;
use crate::layout::{Access, Bound, Holder, Store};
use crate::quoting::mention;
use crate::tokens::access::{Form, mentions_in, replace_mentions};
use crate::tokens::{Code, name_of};
use proc_macro2::{Ident, TokenStream};

/// Turns references into what users see: a copy if the type is `Copy`.
pub fn view<'a>(variables: impl IntoIterator<Item = &'a Ident>) -> TokenStream {
    let variables: Vec<_> = variables.into_iter().collect();
    let mention = mention(variables.iter().copied());
    code!(#(let #variables = (&__rt::View(#variables)).__view();)* #mention)
}

/// Counts as a use of the variables of a pattern as it is written, and as a change of those that are `mut`.
pub fn mention_all(pattern: &Pattern) -> TokenStream {
    let (mention, mutable) = (mention(&pattern.variables), &pattern.mutable);
    code!(#mention #(let _ = &mut #mutable;)*)
}

impl Emitter<'_, '_> {
    /// Declares the variables that `code` names.
    pub(super) fn views(&self, id: NodeId, code: &TokenStream) -> TokenStream {
        self.declare(id, code, |variables| view(variables.iter().copied()))
    }

    /// The same, from clones, for code that runs while the state is lent out.
    pub(super) fn detached_views(&self, id: NodeId, code: &TokenStream) -> TokenStream {
        self.declare(id, code, |variables| {
            let clones = variables.iter().map(|name| code_at!(name.span()=> let #name = &__rt::Clone::clone(#name);));
            clones.chain([view(variables.iter().copied())]).collect()
        })
    }

    /// The variables of a binding that a node's code moves or changes, other than by lending them.
    fn taken_by(&self, id: NodeId, field: FieldId, access: Access) -> Vec<&Ident> {
        let uses = self.layout.uses_at(id).iter().filter(|used| used.store() == Some(Store::Field(field)));
        uses.filter(|used| used.access == access && !used.is_lent).filter_map(|used| Some(used.variable?.1)).collect()
    }

    /// A node's code, made to fit its views: a variable that it changes is a `&mut` there, but is written as a place.
    pub(super) fn with_places(&self, id: NodeId, code: &Code) -> Code {
        let may_change = self.layout.uses_at(id).iter().any(|used| used.access == Access::Change);
        if !may_change || self.checked.refused.contains_key(&id) {
            return code.clone();
        }
        let replaced = replace_mentions(&code.0, &mut |mention| {
            let name = &mention.name;
            let (Holder::Field { field, .. }, variable) = self.layout.resolve(id, name, false)? else { return None };
            let is_changed = self.taken_by(id, field, Access::Change).contains(&variable);
            if !is_changed || !self.taken_by(id, field, Access::Move).is_empty() {
                None
            } else if mention.is_receiver || mention.form == Form::Changed {
                Some(code_at!(name.span()=> (*#name)))
            } else {
                Some(code_at!(name.span()=> (&__rt::View(&*#name)).__view()))
            }
        });
        replaced.map_or_else(|| code.clone(), Code)
    }

    /// Matches a stored value with a form of its pattern.
    pub(super) fn unpack(&self, field: FieldId, pattern: &TokenStream, value: &TokenStream) -> TokenStream {
        if field.part == Part::Bound && !matches!(self.layout[field.node].node.kind, Kind::Loop(..)) {
            code!(let (#pattern) = #value else { __rt::corrupt() };)
        } else {
            code!(let #pattern = #value;)
        }
    }

    fn declare(&self, id: NodeId, code: &TokenStream, finish: impl Fn(&[&Ident]) -> TokenStream) -> TokenStream {
        let mut declarations = TokenStream::new();
        for Bound { holder, variables } in self.layout.named(id, code) {
            let all: Vec<_> = match holder {
                Holder::Parameters => {
                    let names: Vec<_> = self.tree.parameters.iter().map(|parameter| &parameter.name).collect();
                    let value = self.read(Store::Parameters, variables[0]);
                    declarations.extend(code!(let __Params(#(ref #names),*) = #value;));
                    names
                }
                Holder::Field { .. } if self.checked.refused.contains_key(&id) => continue,
                Holder::Field { field, pattern, .. } => {
                    if let Some(taken) = self.take(id, field, pattern) {
                        declarations.extend(taken);
                        continue;
                    }
                    declarations.extend(self.unpack(
                        field,
                        &pattern.by_reference,
                        &self.read(Store::Field(field), variables[0]),
                    ));
                    pattern.variables.iter().collect()
                }
                Holder::Untyped(switch) => {
                    let reported = self.checked.untyped.get(&switch);
                    declarations.extend(reported.map(|reported| code!(#(let #variables = #reported;)*)));
                    continue;
                }
            };
            declarations.extend(mention(all.into_iter().filter(|variable| !variables.contains(variable))));
            declarations.extend(finish(&variables));
        }
        if let Some(reported) = self.checked.refused.get(&id) {
            let (uses, mentions) = (self.layout.uses_at(id), mentions_in(code.clone()));
            let names = uses.iter().map(|used| &used.name).filter(|name| mentions.iter().any(|own| own.name == **name));
            declarations.extend(code!(#(let #names = #reported;)*));
        }
        declarations
    }

    /// A reference to the `Option`.
    pub(super) fn slot(&self, store: Store) -> TokenStream {
        let Store::Field(field) = store else { return Self::parameters() };
        let place = self.place(field);
        code!(&#place)
    }

    pub(super) fn slot_mut(&self, store: Store) -> TokenStream {
        let Store::Field(field) = store else {
            return code!(__rt::either_mut::<__rt::Option<__Params>>(&mut __run.params, &mut __kept.params));
        };
        let place = self.place(field);
        code!(&mut #place)
    }

    /// The place of a binding's value, for code that only reads it.
    fn read(&self, store: Store, variable: &Ident) -> TokenStream {
        let (slot, name) = (self.slot(store), self.name_if_moved(store, variable));
        let is_moved = matches!(store, Store::Field(field) if self.layout.is_ever_moved(field));
        let value = self.shared_or_stored(store).or(is_moved.then(|| code!((#slot).as_ref())));
        value.map_or(code!(*__rt::bound(#slot)), |value| code!(*__rt::present(#value, #name)))
    }

    /// What `present` takes, for its error.
    pub(super) fn name_if_moved(&self, store: Store, variable: &Ident) -> TokenStream {
        let is_moved = matches!(store, Store::Field(field) if self.layout.is_ever_moved(field));
        let name = name_of(variable);
        if is_moved { code!(__rt::Some(#name)) } else { code!(__rt::None) }
    }

    /// Declares all the variables of a binding, if the node moves or changes one.
    fn take(&self, id: NodeId, field: FieldId, pattern: &Pattern) -> Option<TokenStream> {
        let (moved, changed) = (self.taken_by(id, field, Access::Move), self.taken_by(id, field, Access::Change));
        let (place, first) = (self.place(field), moved.first().or(changed.first())?);
        let mut declarations = if moved.is_empty() {
            let name = self.name_if_moved(Store::Field(field), first);
            self.unpack(field, &pattern.by_mutable_reference(), &code!(*__rt::present(#place.as_mut(), #name)))
        } else {
            let (node, name) = (self.layout[id].node.name(), name_of(first));
            let unpacked = self.unpack(field, &pattern.written, &code!(__moved));
            let mention = mention_all(pattern);
            code!(let __rt::Some(__moved) = #place.take() else { return __rt::Erring::moved(#node, #name) }; #unpacked #mention)
        };
        for variable in &pattern.variables {
            let (borrow, view) = (if moved.is_empty() { code!(&*) } else { code!(&) }, view([variable]));
            declarations.extend(if moved.contains(&variable) || changed.contains(&variable) {
                mention([variable])
            } else {
                code!(let #variable = #borrow #variable; #view)
            });
        }
        Some(declarations)
    }
}
