//! Builtins that turn values into text, or read them from it.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use jaq_core::ValT;
use percent_encoding::percent_decode_str;

use super::{Builtin, builtin, string};
use crate::work::jq::value::{Error, Outcome, Value};

const LENIENT_BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub(super) fn builtins() -> Vec<Builtin> {
    vec![
        builtin!("tojson", |input| Ok(input.to_string().into())),
        builtin!("fromjson", |input| {
            Value::parse(string(&input, "fromjson")?).ok_or_else(|| input.error("is not valid JSON"))
        }),
        builtin!("tonumber", |input| match &input {
            Value::Number(_) => Ok(input),
            Value::String(text) => Value::from_num(text),
            _ => Err(input.error("cannot be parsed as a number")),
        }),
        builtin!("toboolean", |input| match &input {
            Value::Bool(_) => Ok(input),
            _ => (input.as_str().and_then(|text| text.parse::<bool>().ok()).map(Value::from))
                .ok_or_else(|| input.error("cannot be parsed as a boolean")),
        }),
        builtin!("implode", |input| {
            let codes = input.as_array().ok_or_else(|| Error::str("implode input must be an array"))?;
            codes.iter().map(character).collect::<Outcome<String>>().map(Value::from)
        }),
        builtin!("@csv", |input| row(&input, "csv", ",", |text| format!(
            "\"{}\"",
            text.replace('"', "\"\"")
        ))),
        builtin!("@tsv", |input| {
            row(&input, "tsv", "\t", |text| {
                text.replace('\\', "\\\\").replace('\t', "\\t").replace('\r', "\\r").replace('\n', "\\n")
            })
        }),
        builtin!("@base64d", |input| decode_base64(&input.into_string())),
        builtin!("@urid", |input| decode_uri(&input.into_string())),
    ]
}

fn character(code: &Value) -> Outcome<char> {
    let number = code.as_f64().filter(|number| !number.is_nan());
    let number =
        number.ok_or_else(|| code.error("can't be imploded, unicode codepoint needs to be numeric"))?;
    Ok(u32::try_from(number as i64).ok().and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER))
}

fn row(cells: &Value, format: &str, separator: &str, escape: fn(&str) -> String) -> Outcome {
    let cells =
        cells.as_array().ok_or_else(|| cells.error(&format!("cannot be {format}-formatted, only array")))?;
    let written = cells.iter().map(|cell| match cell {
        Value::String(text) => Ok(escape(text).replace('\0', "\\0")),
        Value::Array(_) | Value::Object(_) => Err(cell.error("is not valid in a csv row")),
        // NaN is written as null, too.
        _ => Ok(Some(cell.to_string()).filter(|json| json != "null").unwrap_or_default()),
    });
    Ok(written.collect::<Outcome<Vec<_>>>()?.join(separator).into())
}

fn decode_base64(encoded: &Value) -> Outcome {
    let before_padding = string(encoded, "@base64d")?.split('=').next().unwrap_or_default();
    let bytes =
        LENIENT_BASE64.decode(before_padding).map_err(|_| encoded.error("is not valid base64 data"))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned().into())
}

fn decode_uri(encoded: &Value) -> Outcome {
    let text = string(encoded, "@urid")?;
    let is_escape = |rest: &str| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    if !text.split('%').skip(1).all(is_escape) {
        return Err(encoded.error("is not a valid uri encoding"));
    }
    let decoded = percent_decode_str(text).decode_utf8();
    Ok(decoded.map_err(|_| encoded.error("is not a valid uri encoding"))?.into_owned().into())
}
