//! Operators and casts. Those on literals are worked out on loading, where rustc too would refuse an overflow.

use super::expressions::without_parentheses;
use super::{Checked, Checker, Typed};
use crate::expressions::{Arithmetic, Comparison, DIVISION_BY_ZERO, Expr, Kind, Unary};
use crate::types::{Primitive, Scalar, Ty};
use bt_compiler::tokens::text;
use quote::ToTokens;
use syn::BinOp;

/// Whether its type comes from what is around it.
pub(super) fn is_untyped(written: &syn::Expr) -> bool {
    use syn::Expr as E;
    match without_parentheses(written) {
        E::Lit(syn::ExprLit { lit: lit @ (syn::Lit::Int(_) | syn::Lit::Float(_)), .. }) => lit.suffix().is_empty(),
        E::Unary(syn::ExprUnary { expr, .. }) | E::Reference(syn::ExprReference { expr, .. }) => is_untyped(expr),
        E::Binary(binary) => match arithmetic(&binary.op) {
            Some(Arithmetic::ShiftLeft | Arithmetic::ShiftRight) => is_untyped(&binary.left),
            operator => operator.is_some() && is_untyped(&binary.right) && is_untyped(&binary.left),
        },
        E::Path(path) => path.path.is_ident("None"),
        E::Call(call) => text(&call.func) == "Some" && call.args.iter().any(is_untyped),
        E::Tuple(syn::ExprTuple { elems, .. }) => elems.iter().any(is_untyped),
        E::Array(syn::ExprArray { elems, .. }) => elems.iter().all(is_untyped),
        _ => false,
    }
}

fn arithmetic(operator: &BinOp) -> Option<Arithmetic> {
    Some(match operator {
        BinOp::Add(_) => Arithmetic::Add,
        BinOp::Sub(_) => Arithmetic::Subtract,
        BinOp::Mul(_) => Arithmetic::Multiply,
        BinOp::Div(_) => Arithmetic::Divide,
        BinOp::Rem(_) => Arithmetic::Remainder,
        BinOp::BitAnd(_) => Arithmetic::And,
        BinOp::BitOr(_) => Arithmetic::Or,
        BinOp::BitXor(_) => Arithmetic::Xor,
        BinOp::Shl(_) => Arithmetic::ShiftLeft,
        BinOp::Shr(_) => Arithmetic::ShiftRight,
        _ => return None,
    })
}

fn comparison(operator: &BinOp) -> Option<Comparison> {
    Some(match operator {
        BinOp::Eq(_) => Comparison::Equal,
        BinOp::Ne(_) => Comparison::Unequal,
        BinOp::Lt(_) => Comparison::Less,
        BinOp::Le(_) => Comparison::AtMost,
        BinOp::Gt(_) => Comparison::Greater,
        BinOp::Ge(_) => Comparison::AtLeast,
        _ => return None,
    })
}

impl Checker<'_> {
    pub(super) fn unary(&mut self, written: &syn::ExprUnary, hint: Option<Ty>) -> Checked<Expr> {
        let is_negation = matches!(written.op, syn::UnOp::Neg(_));
        if let (true, syn::Expr::Lit(literal)) = (is_negation, without_parentheses(&written.expr)) {
            return self.literal(&literal.lit, true, hint);
        }
        let operand = self.expression(&written.expr, hint)?;
        let fits =
            |ty: &Primitive| if is_negation { ty.is_signed() } else { ty.is_integer() || *ty == Primitive::Bool };
        let Some(ty) = operand.expr.ty.primitive().filter(fits).filter(|_| operand.references == 0) else {
            return self.no_operator(written, written.op, &written.expr, &operand);
        };
        self.apply(written, if is_negation { Unary::Negate } else { Unary::Not }, operand.expr, ty)
    }

    pub(super) fn cast(&mut self, written: &syn::ExprCast) -> Checked<Expr> {
        let Some(to) = self.resolve(&written.ty)?.primitive().filter(|ty| ty.is_number()) else {
            return self.refuse(&written.ty, "`as` converts to a type of number, such as `u32` or `f32`");
        };
        let operand = self.cast_operand(&written.expr, to)?;
        self.apply(written, Unary::Cast, operand, to)
    }

    /// A number of any type, as a weight or a score is.
    pub fn float(&mut self, written: &syn::Expr) -> Checked<Expr> {
        let operand = self.cast_operand(written, Primitive::F64)?;
        self.apply(written, Unary::Cast, operand, Primitive::F64)
    }

    fn cast_operand(&mut self, written: &syn::Expr, to: Primitive) -> Checked<Expr> {
        // A literal takes the type that it is cast to, but the operands of arithmetic do not.
        let mut inner = without_parentheses(written);
        while let syn::Expr::Unary(unary) = inner {
            inner = without_parentheses(&unary.expr);
        }
        let operand = self.expression(written, matches!(inner, syn::Expr::Lit(_)).then_some(to.ty()))?;
        let fits =
            |from: Primitive| from.is_number() || to.is_integer() && matches!(from, Primitive::Bool | Primitive::Char);
        if operand.references > 0 || !operand.expr.ty.primitive().is_some_and(fits) {
            let pointee = self.types[operand.expr.ty].pointee.filter(|pointee| pointee.is(Primitive::is_number));
            return self.mismatch(written, &operand, pointee.unwrap_or(to.ty()));
        }
        Ok(operand.expr)
    }

    fn apply(&mut self, at: impl ToTokens, operator: Unary, operand: Expr, ty: Primitive) -> Checked<Expr> {
        let kind = match operand.kind {
            Kind::Scalar(value) => Kind::Scalar(operator.apply(value, ty).or_else(|message| self.refuse(at, message))?),
            _ => Kind::Unary(operator, Box::new(operand)),
        };
        Ok(Expr { ty: ty.ty(), kind })
    }

    pub(super) fn binary(&mut self, written: &syn::ExprBinary, hint: Option<Ty>) -> Checked<Expr> {
        if let Some(operator) = arithmetic(&written.op) {
            return self.calculation(written, operator, hint);
        }
        if let Some(comparison) = comparison(&written.op) {
            let [left, right] = self.operands(written, None, Some)?;
            self.comparable(&written.left, &left, written.op, comparison)?;
            self.comparable_with(&written.right, &left, &right, comparison)?;
            return Ok(Expr { ty: Ty::BOOL, kind: Kind::Comparison(comparison, Box::new([left.expr, right.expr])) });
        }
        if !matches!(written.op, BinOp::And(_) | BinOp::Or(_)) {
            return self.refuse(written.op, "a tree file cannot change anything: do that in an `#[action]`");
        }
        let [left, right] = [&written.left, &written.right].map(|operand| self.value(operand, Some(Ty::BOOL)));
        Ok(Expr { ty: Ty::BOOL, kind: Kind::Lazy(matches!(written.op, BinOp::Or(_)), Box::new([left?, right?])) })
    }

    /// One that has a type of its own goes first. `other` gives from that the type that the other should have.
    fn operands(
        &mut self,
        written: &syn::ExprBinary,
        hint: Option<Ty>,
        other: impl Fn(Ty) -> Option<Ty>,
    ) -> Checked<[Typed; 2]> {
        let is_swapped = is_untyped(&written.left) && !is_untyped(&written.right);
        let [first, second] =
            if is_swapped { [&written.right, &written.left] } else { [&written.left, &written.right] };
        let first = self.expression(first, hint);
        if first.is_err() && is_untyped(second) {
            return Err(super::Reported);
        }
        let hint = first.as_ref().ok().map(|first| self.types[first.expr.ty].pointee.unwrap_or(first.expr.ty));
        let second = self.expression(second, hint.and_then(other));
        Ok(if is_swapped { [second?, first?] } else { [first?, second?] })
    }

    pub fn comparable(
        &mut self,
        written: impl ToTokens,
        operand: &Typed,
        operator: impl ToTokens,
        comparison: Comparison,
    ) -> Checked<()> {
        let ty = operand.expr.ty;
        let can = if comparison.is_equality() {
            self.types.can(ty, |abilities| abilities.equals.is_some()) && self.is_within_tuple_limit(ty)
        } else {
            self.types[ty].abilities.order.is_some()
        };
        if can { Ok(()) } else { self.no_operator(&written, operator, &written, operand) }
    }

    /// Rust compares tuples of up to twelve.
    pub fn is_within_tuple_limit(&self, ty: Ty) -> bool {
        self.types[ty].shape.items().count() <= 12
            && self.types[ty].shape.items().all(|item| self.is_within_tuple_limit(item))
    }

    pub fn comparable_with(
        &mut self,
        written: impl ToTokens,
        left: &Typed,
        right: &Typed,
        comparison: Comparison,
    ) -> Checked<()> {
        let is_string = |typed: &Typed| Some(typed.expr.ty) == self.types.find::<String>() && typed.references <= 1;
        let is_text = |typed: &Typed| typed.expr.ty == Ty::TEXT && typed.references == 0;
        let are_texts =
            comparison.is_equality() && (is_string(left) && is_text(right) || is_text(left) && is_string(right));
        if are_texts || left.expr.ty == right.expr.ty && left.references == right.references {
            return Ok(());
        }
        let (ours, theirs) = (self.type_name(left), self.type_name(right));
        let is_key = |key: &Typed, other: &Typed| self.types[key.expr.ty].pointee == Some(other.expr.ty);
        if left.expr.ty == right.expr.ty || is_key(left, right) {
            let side = if is_key(left, right) || left.references > right.references { "left" } else { "right" };
            return self.refuse(
                written,
                format!("cannot compare a `{ours}` with a `{theirs}`: put `*` before the {side} side"),
            );
        }
        self.mismatch(written, right, left.expr.ty)
    }

    fn no_operator<T>(
        &mut self,
        at: impl ToTokens,
        operator: impl ToTokens,
        written: impl ToTokens,
        operand: &Typed,
    ) -> Checked<T> {
        let is_pointer = self.types[operand.expr.ty].pointee.is_some()
            || operand.references > 0 && operand.expr.ty.primitive().is_some();
        let fix = if is_pointer { format!(": write `*{}`", text(written)) } else { String::new() };
        self.refuse(
            at,
            format!("`{}` does not work on a `{}`{fix}", operator.to_token_stream(), self.type_name(operand)),
        )
    }

    fn calculation(&mut self, written: &syn::ExprBinary, operator: Arithmetic, hint: Option<Ty>) -> Checked<Expr> {
        use Arithmetic as A;
        let (is_shift, scales) =
            (matches!(operator, A::ShiftLeft | A::ShiftRight), matches!(operator, A::Multiply | A::Divide));
        let times = Primitive::U32.ty();
        let [left, right] = if is_shift {
            let [left, right] =
                [(&written.left, hint), (&written.right, None)].map(|(operand, hint)| self.expression(operand, hint));
            [left?, right?]
        } else {
            self.operands(written, hint, |ty| Some(if ty == Ty::DURATION && scales { times } else { ty }))?
        };
        let works_on = |ty: Primitive| match operator {
            A::Add | A::Subtract | A::Multiply | A::Divide => ty.is_number() || ty == Primitive::Duration,
            A::Remainder => ty.is_number(),
            A::And | A::Or | A::Xor => ty.is_integer() || ty == Primitive::Bool,
            A::ShiftLeft | A::ShiftRight => ty.is_integer(),
        };
        let mut primitive = |operand: &Typed, at: &syn::Expr| match operand.expr.ty.primitive() {
            Some(ty) if works_on(ty) && operand.references == 0 => Ok(ty),
            _ => self.no_operator(at, written.op, at, operand),
        };
        let (ours, theirs) = (primitive(&left, &written.left), primitive(&right, &written.right));
        let ty = match (ours?, theirs?) {
            (Primitive::Duration, _) if scales => {
                self.expect(&written.right, &right, times).map(|()| Primitive::Duration)?
            }
            (_, Primitive::Duration) if operator == A::Multiply => {
                self.expect(&written.left, &left, times).map(|()| Primitive::Duration)?
            }
            (ours, _) if is_shift => ours,
            (ours, theirs) if is_untyped(&written.left) => {
                self.expect(&written.left, &left, theirs.ty()).map(|()| ours)?
            }
            (ours, _) => self.expect(&written.right, &right, ours.ty()).map(|()| ours)?,
        };
        let folded = match (&left.expr.kind, &right.expr.kind) {
            (Kind::Scalar(left), Kind::Scalar(right)) => Some(operator.apply(*left, *right, ty)),
            (_, Kind::Scalar(Scalar::Integer(0))) if matches!(operator, A::Divide | A::Remainder) => {
                Some(Err(DIVISION_BY_ZERO))
            }
            (_, Kind::Scalar(distance)) if is_shift => operator.apply(Scalar::Integer(0), *distance, ty).err().map(Err),
            _ => None,
        };
        let kind = match folded {
            Some(result) => Kind::Scalar(result.or_else(|message| self.refuse(written, message))?),
            None => Kind::Arithmetic(operator, Box::new([left.expr, right.expr])),
        };
        Ok(Expr { ty: ty.ty(), kind })
    }
}
