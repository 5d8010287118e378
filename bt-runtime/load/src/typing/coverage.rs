//! Whether some patterns match every value of their type, and if not, a value that they miss.

use super::{Checked, Checker};
use crate::expressions::Pattern;
use crate::types::{Form, Primitive, Scalar, Shape, Ty};
use quote::ToTokens;
use std::ops::{Bound, RangeBounds};

/// It recurses once for each column.
const MAX_COLUMNS: usize = 2000;

/// Patterns for some values, with that for the first value last.
type Row<'p> = Vec<&'p Pattern>;

struct TooHard;

impl Checker<'_> {
    /// `fix` says what to do about a value that is missed.
    pub fn exhaustive(&mut self, at: impl ToTokens, patterns: &[&Pattern], ty: Ty, fix: &str) -> Checked<()> {
        match self.missed(patterns.iter().map(|&pattern| vec![pattern]).collect(), &[ty], 0) {
            Ok(None) => Ok(()),
            Ok(Some(values)) => self.refuse(at, format!("`{}` is not covered: {fix}", values.concat())),
            Err(TooHard) => self.refuse(at, "these patterns are too intricate to check: end with `_ => ..`"),
        }
    }

    /// Values of these types, in the order of a row, that no row matches.
    fn missed(&mut self, mut rows: Vec<Row<'_>>, types: &[Ty], depth: usize) -> Result<Option<Vec<String>>, TooHard> {
        let Some((&ty, rest)) = types.split_last() else { return Ok(rows.is_empty().then(Vec::new)) };
        if rows.iter().any(|row| row.iter().all(|pattern| matches!(pattern, Pattern::Any))) {
            return Ok(None);
        }
        let mut heads = Vec::new();
        while let Some(mut row) = rows.pop() {
            self.spend(types.len(), depth)?;
            match row.pop() {
                Some(Pattern::Either(alternatives)) => {
                    self.spend(alternatives.len() * types.len(), depth)?;
                    rows.extend(alternatives.iter().map(|alternative| [&row[..], &[alternative]].concat()));
                }
                head => heads.push((head.unwrap_or(&Pattern::Any), row)),
            }
        }
        let is_tested = heads.iter().any(|(head, _)| !matches!(head, Pattern::Any));
        if is_tested && ty.primitive().is_none() {
            return self.missed_variant(&heads, ty, rest, depth);
        }
        let samples = ty
            .primitive()
            .filter(|_| is_tested)
            .map_or(vec![None], |ty| samples(ty, heads.iter().map(|(head, _)| *head)));
        for sample in samples {
            self.spend(heads.len() * types.len(), depth)?;
            let matches = |head: &Pattern| match head {
                Pattern::Range(_, start, end) => sample.is_some_and(|sample| (*start, *end).contains(&sample)),
                _ => true,
            };
            let rows = heads.iter().filter(|(head, _)| matches(head)).map(|(_, row)| row.clone()).collect();
            if let Some(mut values) = self.missed(rows, rest, depth + 1)? {
                values.push(match sample {
                    Some(Scalar::Integer(number)) => number.to_string(),
                    Some(Scalar::Bool(truth)) => truth.to_string(),
                    _ => "_".to_owned(),
                });
                return Ok(Some(values));
            }
        }
        Ok(None)
    }

    fn missed_variant(
        &mut self,
        heads: &[(&Pattern, Row<'_>)],
        ty: Ty,
        rest: &[Ty],
        depth: usize,
    ) -> Result<Option<Vec<String>>, TooHard> {
        for variant in 0..self.types.variant_count(ty) {
            let mut types: Vec<_> = rest.iter().copied().chain(self.types.parts(ty, variant)).collect();
            types[rest.len()..].reverse();
            self.spend((heads.len() + 1) * (types.len() + 1), depth)?;
            let rows = heads.iter().filter_map(|(head, row)| {
                let mut row = row.clone();
                match head {
                    Pattern::Variant(_, other, _) if *other != variant => return None,
                    Pattern::Variant(_, _, parts) => row.extend(parts.iter().rev()),
                    _ => row.resize(types.len(), &Pattern::Any),
                }
                Some(row)
            });
            if let Some(mut values) = self.missed(rows.collect(), &types, depth + 1)? {
                let parts: Vec<_> = values.split_off(rest.len()).into_iter().rev().collect();
                values.push(self.spelt(ty, variant, &parts.join(", ")));
                return Ok(Some(values));
            }
        }
        Ok(None)
    }

    fn spend(&mut self, steps: usize, depth: usize) -> Result<(), TooHard> {
        self.fuel = self.fuel.saturating_sub(steps + 1);
        if self.fuel == 0 || depth > MAX_COLUMNS { Err(TooHard) } else { Ok(()) }
    }

    fn spelt(&self, ty: Ty, variant: usize, parts: &str) -> String {
        let (shape, owner) = (&self.types[ty].shape, &self.types[ty].name);
        let name = match shape {
            Shape::Option(_) if variant == 0 => return "None".to_owned(),
            Shape::Option(_) => return format!("Some({parts})"),
            Shape::Array(..) => return format!("[{parts}]"),
            Shape::Tuple(_) | Shape::Opaque => return format!("({parts})"),
            Shape::Struct(_) => owner.clone(),
            Shape::Enum(variants) => format!("{owner}::{}", variants[variant].name),
        };
        match shape.variants()[variant].form {
            Form::Unit => name,
            Form::Tuple => format!("{name}({parts})"),
            Form::Named => format!("{name} {{ .. }}"),
        }
    }
}

/// A value from each stretch that the patterns treat alike. `None` is one that only a wildcard matches.
fn samples<'p>(ty: Primitive, patterns: impl Iterator<Item = &'p Pattern>) -> Vec<Option<Scalar>> {
    if ty == Primitive::Bool {
        return [false, true].map(|truth| Some(Scalar::Bool(truth))).into();
    }
    if !ty.is_integer() {
        return vec![None];
    }
    // rustc takes the types whose width depends on the target to have no limit.
    let (least, most) = ty.range().into_inner();
    let values = least - i128::from(ty == Primitive::Isize)
        ..=most + i128::from(matches!(ty, Primitive::Usize | Primitive::Isize));
    let ends = patterns
        .filter_map(|pattern| if let Pattern::Range(_, start, end) = pattern { Some([start, end]) } else { None });
    let beside = ends.flatten().filter_map(|end| match end {
        Bound::Included(Scalar::Integer(end)) | Bound::Excluded(Scalar::Integer(end)) => Some([end + 1, *end, end - 1]),
        _ => None,
    });
    let mut samples: Vec<_> = beside.flatten().filter(|sample| values.contains(sample)).collect();
    samples.sort_by_key(|sample| (*sample < 0, sample.abs()));
    samples.dedup();
    samples.into_iter().map(|sample| Some(Scalar::Integer(sample))).collect()
}
