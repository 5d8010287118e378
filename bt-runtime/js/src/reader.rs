//! Values on their way from JavaScript to Rust, where they are `serde_json` values.

use super::program::glue;
use super::writer::MAX_SAFE_INTEGER;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use rquickjs::{Array, Coerced, Ctx, Exception, Function, Object, Result, Type, Value};
use serde_json::{Number, Value as Json};

const MAX_DEPTH: usize = 32;

/// Copies values out of a script. A small value can unfold to a huge one, so it counts what it makes.
pub struct Reader {
    pub bytes_left: usize,
}

impl Reader {
    /// No arguments are `null`, one is itself, and several are an array.
    pub fn arguments(&mut self, arguments: &Array<'_>) -> Result<Json> {
        match arguments.len() {
            0 => Ok(Json::Null),
            1 => self.read(&arguments.get(0)?, 0),
            _ => arguments.iter().map(|argument| self.read(&argument?, 0)).collect(),
        }
    }

    fn read(&mut self, value: &Value<'_>, depth: usize) -> Result<Json> {
        let ctx = value.ctx();
        if depth > MAX_DEPTH {
            return Err(Exception::throw_range(ctx, "a value for the host is nested too deeply, or contains itself"));
        }
        self.spend(ctx, size_of::<Json>())?;
        Ok(match value.type_of() {
            Type::Undefined | Type::Null => Json::Null,
            Type::Bool => Json::Bool(value.get()?),
            Type::Int | Type::Float => number(value.get()?).ok_or_else(|| refuse(ctx, "NaN or infinity"))?.into(),
            Type::BigInt => {
                let digits = value.get::<Coerced<String>>()?;
                let number = digits.parse().ok().and_then(Number::from_i128);
                number.ok_or_else(|| refuse(ctx, "an integer of more than 64 bits"))?.into()
            }
            Type::String => self.text(ctx, value.get()?)?.into(),
            Type::Array => {
                let array: Array<'_> = value.get()?;
                array.iter().map(|item| self.read(&item?, depth + 1)).collect::<Result<Vec<_>>>()?.into()
            }
            Type::Object => self.object(value.get()?, depth)?,
            other => return Err(refuse(ctx, &format!("a {other}"))),
        })
    }

    fn object(&mut self, object: Object<'_>, depth: usize) -> Result<Json> {
        let ctx = object.ctx();
        let glue = glue(ctx)?;
        let is_plain = object.get_prototype() == glue.get_prototype();
        if !is_plain {
            let contents: Value<'_> = glue.get::<_, Function<'_>>("contents")?.call((object.clone(),))?;
            if contents != *object.as_value() {
                return self.read(&contents, depth + 1);
            }
        }
        let fields = object.props().map(|field| {
            let (name, field) = field?;
            Ok((self.text(ctx, name)?, self.read(&field, depth + 1)?))
        });
        fields.collect()
    }

    fn text(&mut self, ctx: &Ctx<'_>, text: String) -> Result<String> {
        self.spend(ctx, text.len()).map(|()| text)
    }

    fn spend(&mut self, ctx: &Ctx<'_>, bytes: usize) -> Result<()> {
        let left = self.bytes_left.checked_sub(bytes);
        self.bytes_left =
            left.ok_or_else(|| Exception::throw_range(ctx, "the values for the host pass the memory limit"))?;
        Ok(())
    }
}

/// A whole number becomes an integer, since Rust's integer types refuse `3.0`.
fn number(float: f64) -> Option<Number> {
    let is_whole = float.fract() == 0.0 && float.abs() <= MAX_SAFE_INTEGER as f64;
    if is_whole { Some((float as i64).into()) } else { Number::from_f64(float) }
}

fn refuse(ctx: &Ctx<'_>, what: &str) -> rquickjs::Error {
    Exception::throw_type(ctx, &format!("{what} cannot be passed to the host"))
}
