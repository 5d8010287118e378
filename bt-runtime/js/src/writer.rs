//! Values on their way from Rust to JavaScript. They take the shapes that `serde_json` gives them, but
//! do not go through it, since JSON has no infinity.

use alloc::string::{String, ToString};
use rquickjs::object::Property;
use rquickjs::{Array, BigInt, Coerced, Ctx, Exception, IntoJs, Object, Result, Value};
use serde::Serialize;
use serde_content::{Data, Number, Serializer};

/// Above this, a JavaScript number cannot hold every integer.
pub const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

pub type Content = serde_content::Value<'static>;

pub fn to_content(value: impl Serialize) -> core::result::Result<Content, String> {
    Serializer::new().human_readable().serialize(value).map_err(|error| error.to_string())
}

pub fn to_js<'js>(ctx: &Ctx<'js>, content: &Content) -> Result<Value<'js>> {
    match content {
        Content::Unit | Content::Option(None) => ().into_js(ctx),
        Content::Option(Some(inner)) => to_js(ctx, inner),
        Content::Bool(flag) => flag.into_js(ctx),
        Content::Number(value) => number(ctx, *value),
        Content::Char(letter) => letter.into_js(ctx),
        Content::String(text) => text.as_ref().into_js(ctx),
        Content::Bytes(bytes) => array(ctx, bytes.iter().map(|byte| byte.into_js(ctx))),
        Content::Seq(items) | Content::Tuple(items) => array(ctx, items.iter().map(|item| to_js(ctx, item))),
        Content::Map(entries) => {
            object(ctx, entries.iter().map(|(name, item)| Ok((key(ctx, name)?, to_js(ctx, item)?))))
        }
        Content::Struct(it) => data(ctx, &it.data),
        Content::Enum(it) if it.data == Data::Unit => it.variant.as_ref().into_js(ctx),
        Content::Enum(it) => object(ctx, [Ok((&*it.variant, data(ctx, &it.data)?))].into_iter()),
    }
}

fn data<'js>(ctx: &Ctx<'js>, data: &Data<'static>) -> Result<Value<'js>> {
    match data {
        Data::Unit => ().into_js(ctx),
        Data::NewType { value } => to_js(ctx, value),
        Data::Tuple { values } => array(ctx, values.iter().map(|item| to_js(ctx, item))),
        Data::Struct { fields } => object(ctx, fields.iter().map(|(name, item)| Ok((&**name, to_js(ctx, item)?)))),
    }
}

fn number<'js>(ctx: &Ctx<'js>, number: Number) -> Result<Value<'js>> {
    let integer: i128 = match number {
        Number::F32(float) => return f64::from(float).into_js(ctx),
        Number::F64(float) => return float.into_js(ctx),
        Number::I8(integer) => integer.into(),
        Number::U8(integer) => integer.into(),
        Number::I16(integer) => integer.into(),
        Number::U16(integer) => integer.into(),
        Number::I32(integer) => integer.into(),
        Number::U32(integer) => integer.into(),
        Number::I64(integer) => integer.into(),
        Number::U64(integer) => integer.into(),
        Number::I128(integer) => integer,
        Number::U128(integer) => integer.try_into().unwrap_or(i128::MAX),
        _ => return Err(Exception::throw_type(ctx, "this kind of number cannot be passed to a script")),
    };
    match (u64::try_from(integer), i64::try_from(integer)) {
        (_, Ok(small)) if small.unsigned_abs() <= MAX_SAFE_INTEGER => (small as f64).into_js(ctx),
        (Ok(big), _) => BigInt::from_u64(ctx.clone(), big)?.into_js(ctx),
        (_, Ok(big)) => BigInt::from_i64(ctx.clone(), big)?.into_js(ctx),
        _ => Err(Exception::throw_range(ctx, "an integer of more than 64 bits cannot be passed to a script")),
    }
}

fn key(ctx: &Ctx<'_>, key: &Content) -> Result<String> {
    let key = to_js(ctx, key)?;
    if key.is_object() || key.is_undefined() {
        return Err(Exception::throw_type(ctx, "a map for a script needs strings, numbers or booleans as its keys"));
    }
    Ok(key.get::<Coerced<String>>()?.0)
}

fn array<'js>(ctx: &Ctx<'js>, items: impl Iterator<Item = Result<Value<'js>>>) -> Result<Value<'js>> {
    let array = Array::new(ctx.clone())?;
    items.enumerate().try_for_each(|(index, item)| array.set(index, item?))?;
    Ok(array.into_value())
}

fn object<'js>(
    ctx: &Ctx<'js>,
    fields: impl Iterator<Item = Result<(impl AsRef<str>, Value<'js>)>>,
) -> Result<Value<'js>> {
    let object = Object::new(ctx.clone())?;
    for field in fields {
        let (name, value) = field?;
        // Defined rather than assigned, so that `__proto__` is a name like any other.
        object.prop(name.as_ref(), Property::from(value).writable().enumerable().configurable())?;
    }
    Ok(object.into_value())
}
