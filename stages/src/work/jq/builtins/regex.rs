//! Regular expressions, by Oniguruma, which is what jq uses.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use jaq_core::box_iter::then;
use jaq_core::native::run;
use jaq_core::{Bind, ValX};
use onig::{MatchParam, RegexOptions, Region, SearchOptions, Syntax};

use super::{Builtin, Call, Data, arguments, builtin};
use crate::work::jq::value::{Error, Object, Outcome, Value};

/// Programs use a few patterns on many strings. Past this many, the cache starts again.
const MAX_CACHED: usize = 64;

thread_local! {
    static COMPILED: RefCell<Vec<([Value; 2], Rc<Regex>)>> = RefCell::default();
}

pub(super) fn builtins() -> Vec<Builtin> {
    vec![
        builtin!("_test", |input, pattern, flags| {
            Ok(Regex::cached(pattern, flags)?.find(subject(&input)?, 0)?.is_some().into())
        }),
        builtin!("_matches", |input, pattern, flags| {
            let (regex, text) = (Regex::cached(pattern, flags)?, subject(&input)?);
            let mut offsets = Offsets { text, byte: 0, character: 0 };
            Ok(regex.find_all(text)?.iter().map(|groups| regex.describe(groups, &mut offsets)).collect())
        }),
        builtin!("_split", |input, pattern, flags| {
            let text = subject(&input)?;
            Ok(gaps(text, &Regex::cached(pattern, flags)?.find_all(text)?).map(Value::from).collect())
        }),
        run::<Data>(("_sub", [Bind::Var(()), Bind::Var(()), Bind::Fun(())].into(), |call| {
            then(substitute(call), |texts| Box::new(texts.into_iter().map(Ok)))
        })),
    ]
}

fn subject(input: &Value) -> Outcome<&str> {
    input.as_str().ok_or_else(|| input.error("cannot be matched, as it is not a string"))
}

/// One match: the whole of it, and each group that took part.
struct Match {
    whole: Range<usize>,
    groups: Vec<Option<Range<usize>>>,
}

struct Regex {
    compiled: onig::Regex,
    is_global: bool,
    /// Of each group, from the first.
    names: Vec<Value>,
}

impl Regex {
    fn cached(pattern: Value, flags: Value) -> Outcome<Rc<Self>> {
        let key = [pattern, flags];
        COMPILED.with_borrow_mut(|cache| {
            if let Some((_, regex)) = cache.iter().find(|(known, _)| *known == key) {
                return Ok(regex.clone());
            }
            let regex = Rc::new(Self::new(&key[0], &key[1])?);
            if cache.len() == MAX_CACHED {
                cache.clear();
            }
            cache.push((key, regex.clone()));
            Ok(regex)
        })
    }

    fn new(pattern: &Value, flags: &Value) -> Outcome<Self> {
        let pattern = pattern.as_str().ok_or_else(|| pattern.error("is not a string"))?;
        let flags = match flags {
            Value::Null => "",
            flags => flags.as_str().ok_or_else(|| flags.error("is not a string"))?,
        };
        let options =
            options(flags).ok_or_else(|| Error::str(format!("{flags} is not a valid modifier string")))?;
        let compiled = onig::Regex::with_options(pattern, options, Syntax::perl_ng()).map_err(failure)?;
        let mut names = vec![Value::Null; compiled.captures_len()];
        compiled.foreach_name(|name, numbers| {
            numbers.iter().for_each(|&number| names[number as usize - 1] = name.into());
            true
        });
        Ok(Self { compiled, is_global: flags.contains('g'), names })
    }

    fn find(&self, text: &str, from: usize) -> Outcome<Option<Match>> {
        let mut region = Region::new();
        let (options, limits) = (SearchOptions::SEARCH_OPTION_NONE, MatchParam::default());
        let found =
            self.compiled.search_with_param(text, from, text.len(), options, Some(&mut region), limits);
        let is_found = found.map_err(failure)?.is_some();
        // `\K` and escaped bytes can give a range that is no text.
        let group = |number| {
            region.pos(number).map(|(start, end)| start..end).filter(|it| text.get(it.clone()).is_some())
        };
        let whole = group(0).filter(|_| is_found);
        Ok(whole.map(|whole| Match { whole, groups: (1..=self.names.len()).map(group).collect() }))
    }

    fn find_all(&self, text: &str) -> Outcome<Vec<Match>> {
        let mut matches = Vec::new();
        let mut from = 0;
        while let Some(found) = self.find(text, from)? {
            let Range { start, end } = found.whole;
            matches.push(found);
            if !self.is_global || start == text.len() {
                break;
            }
            from = if start == end { text.ceil_char_boundary(end + 1) } else { end };
        }
        Ok(matches)
    }

    /// What `match` gives.
    fn describe(&self, found: &Match, offsets: &mut Offsets<'_>) -> Value {
        let mut describe = |range: Option<&Range<usize>>, last: (&str, Value)| {
            let offset = range.map_or(Value::from(-1_isize), |range| offsets.of(range.start).into());
            let text = range.map(|range| &offsets.text[range.clone()]);
            let length = ("length", text.map_or(0, |text| text.chars().count()).into());
            let string = ("string", text.map(Value::from).unwrap_or_default());
            // jq has another order of keys for an empty group.
            let is_empty_group = last.0 == "name" && text.is_none_or(str::is_empty);
            let [second, third] = if is_empty_group { [string, length] } else { [length, string] };
            Value::object([("offset", offset), second, third, last])
        };
        let groups = found.groups.iter().zip(&self.names);
        let captures = groups.map(|(group, name)| describe(group.as_ref(), ("name", name.clone()))).collect();
        describe(Some(&found.whole), ("captures", captures))
    }

    /// What `capture` gives.
    fn named_groups(&self, text: &str, found: &Match) -> Value {
        let named = self.names.iter().zip(&found.groups).filter_map(|(name, group)| {
            Some((name.as_str()?.into(), group.clone().map_or(Value::Null, |group| text[group].into())))
        });
        named.collect::<Object>().into()
    }
}

fn options(flags: &str) -> Option<RegexOptions> {
    flags.chars().try_fold(RegexOptions::REGEX_OPTION_CAPTURE_GROUP, |options, flag| {
        let option = match flag {
            'g' => RegexOptions::REGEX_OPTION_NONE,
            'i' => RegexOptions::REGEX_OPTION_IGNORECASE,
            'x' => RegexOptions::REGEX_OPTION_EXTEND,
            'n' => RegexOptions::REGEX_OPTION_FIND_NOT_EMPTY,
            's' => RegexOptions::REGEX_OPTION_SINGLELINE,
            'm' => RegexOptions::REGEX_OPTION_MULTILINE,
            'p' => RegexOptions::REGEX_OPTION_MULTILINE | RegexOptions::REGEX_OPTION_SINGLELINE,
            'l' => RegexOptions::REGEX_OPTION_FIND_LONGEST,
            _ => return None,
        };
        Some(options | option)
    })
}

fn failure(error: onig::Error) -> Error {
    Error::str(format!("Regex failure: {}", error.description()))
}

/// Turns byte offsets into character offsets, counting on from the last one.
struct Offsets<'a> {
    text: &'a str,
    byte: usize,
    character: usize,
}

impl Offsets<'_> {
    fn of(&mut self, byte: usize) -> usize {
        if byte >= self.byte {
            self.character += self.text[self.byte..byte].chars().count();
        } else {
            self.character -= self.text[byte..self.byte].chars().count();
        }
        self.byte = byte;
        self.character
    }
}

/// The text before, between and after `matches`.
fn gaps<'a>(text: &'a str, matches: &[Match]) -> impl Iterator<Item = &'a str> {
    let starts = [0].into_iter().chain(matches.iter().map(|found| found.whole.end));
    let ends = matches.iter().map(|found| found.whole.start).chain([text.len()]);
    starts.zip(ends).map(|(start, end)| text.get(start..end).unwrap_or_default())
}

/// `_sub($pattern; $flags; replacement)`. It gives one text for each output of the replacement.
fn substitute((mut context, input): Call<'_>) -> ValX<'_, Vec<Value>, Value> {
    let (replacement, scope) = context.pop_fun();
    let [pattern, flags] = arguments(&mut context);
    let (regex, text) = (Regex::cached(pattern, flags)?, subject(&input)?);
    let matches = regex.find_all(text)?;
    let mut gaps = gaps(text, &matches);
    let mut results: Vec<Value> = Vec::new();
    for (found, gap) in matches.iter().zip(&mut gaps) {
        for (index, insert) in replacement.run((scope.clone(), regex.named_groups(text, found))).enumerate() {
            results.resize(results.len().max(index + 1), Value::Null);
            results[index] = (std::mem::take(&mut results[index]) + (Value::from(gap) + insert?)?)?;
        }
    }
    if results.is_empty() {
        return Ok(vec![input.clone()]);
    }
    let rest = Value::from(gaps.next().unwrap_or_default());
    Ok(results.into_iter().map(|result| result + rest.clone()).collect::<Outcome<_>>()?)
}
