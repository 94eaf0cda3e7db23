//! The builtins that jaq lacks or answers in another way than jq. Those written in jq are in `prelude.jq`.

mod collections;
mod formats;
mod paths;
mod regex;
mod time;
mod xml;

use jaq_core::data::JustLut;
use jaq_core::load::{self, parse::Def};
use jaq_core::native::Fun;

use super::syntax::lower_definition;
use super::value::{Error, Outcome, Value};

pub(super) type Data = JustLut<Value>;
type Builtin = Fun<Data>;
type Call<'a> = jaq_core::Cv<'a, Data>;

/// A builtin whose arguments are values: `builtin!("has", |input, key| …)`.
macro_rules! builtin {
    ($name:literal, |$input:pat_param $(, $argument:ident)*| $body:expr) => {
        jaq_core::native::run::<$crate::work::jq::builtins::Data>((
            $name,
            jaq_core::native::v(<[&str]>::len(&[$(stringify!($argument)),*])),
            |(mut context, $input)| {
                let [$($argument),*] = $crate::work::jq::builtins::arguments(&mut context);
                let run = || -> $crate::work::jq::value::Outcome { $body };
                jaq_core::native::bome(run())
            },
        ))
    };
}
use builtin;

/// The last `N` arguments of a call, in the order in which they are written.
fn arguments<const N: usize>(context: &mut jaq_core::Ctx<'_, Data>) -> [Value; N] {
    let mut values = std::array::from_fn(|_| context.pop_var());
    values.reverse();
    values
}

/// The builtins that are written in Rust.
pub(super) fn natives() -> Vec<Builtin> {
    let mut natives = own_natives();
    let of_jaq: Vec<_> = jaq_core::funs()
        .chain(jaq_std::funs())
        .filter(|(name, arguments, _)| {
            !natives.iter().any(|own| own.0 == *name && own.1.len() == arguments.len())
        })
        .collect();
    natives.extend(of_jaq);
    natives
}

/// The builtins that are written in jq. A later one hides an earlier one, and any of them hides a native.
pub(super) fn definitions() -> impl Iterator<Item = Def<&'static str>> {
    let natives = own_natives();
    let is_replaced =
        move |it: &Def| natives.iter().any(|own| own.0 == it.name && own.1.len() == it.args.len());
    let of_jaq =
        jaq_core::defs().chain(jaq_std::defs()).chain(jaq_json::defs()).filter(move |it| !is_replaced(it));
    let prelude = load::parse(include_str!("prelude.jq"), |parser| parser.defs()).unwrap_or_default();
    of_jaq.chain(prelude).map(lower_definition)
}

fn own_natives() -> Vec<Builtin> {
    let general = vec![
        builtin!("null", |_| Ok(Value::Null)),
        builtin!("true", |_| Ok(true.into())),
        builtin!("false", |_| Ok(false.into())),
        builtin!("type", |input| Ok(input.type_name().into())),
        builtin!("nan", |_| Ok(f64::NAN.into())),
        builtin!("infinite", |_| Ok(f64::INFINITY.into())),
        builtin!("isnormal", |input| Ok(input.as_f64().is_some_and(f64::is_normal).into())),
        builtin!("nearbyint", |input| Ok(float(&input)?.round_ties_even().into())),
        // Like jq, these ask the system, whose last digit may differ from that of jaq's library.
        builtin!("exp", |input| Ok(float(&input)?.exp().into())),
        builtin!("log", |input| Ok(float(&input)?.ln().into())),
        builtin!("log2", |input| Ok(float(&input)?.log2().into())),
        builtin!("log10", |input| Ok(float(&input)?.log10().into())),
        builtin!("pow", |_, base, exponent| Ok(float(&base)?.powf(float(&exponent)?).into())),
        // The environment is empty on purpose.
        builtin!("env", |_| Ok(Value::object([]))),
        builtin!("xml", |input| xml::tree(&input)),
    ];
    let groups = [
        general,
        collections::builtins(),
        formats::builtins(),
        paths::builtins(),
        regex::builtins(),
        time::builtins(),
    ];
    groups.into_iter().flatten().collect()
}

fn float(value: &Value) -> Outcome<f64> {
    value.as_f64().ok_or_else(|| value.error("number required"))
}

/// The string in `value`, which the builtin `name` needs.
fn string<'a>(value: &'a Value, name: &str) -> Outcome<&'a str> {
    value.as_str().ok_or_else(|| Error::str(format!("{name} needs a string, and got {}", value.described())))
}
