//! Assignment and deletion.

use jaq_core::box_iter::box_once;
use jaq_core::native::run;
use jaq_core::{Bind, ValX};

use super::{Builtin, Call, Data, builtin};
use crate::work::jq::value::{Error, Outcome, Value};

pub(super) fn builtins() -> Vec<Builtin> {
    let two_filters = || [Bind::Fun(()), Bind::Fun(())].into();
    vec![
        run::<Data>(("_assign", two_filters(), |call| box_once(assign(call)))),
        run::<Data>(("_update", two_filters(), |call| box_once(update(call)))),
        builtin!("setpath", |input, path, new| {
            let mut input = input;
            input.change_path(steps(&path)?, |_| Ok::<_, Error>(new))?;
            Ok(input)
        }),
        builtin!("delpaths", |input, paths| {
            let mut input = input;
            let paths = paths.as_array().ok_or_else(|| Error::str("Paths must be specified as an array"))?;
            input.delete_paths(paths.iter().map(steps).collect::<Outcome<_>>()?)?;
            Ok(input)
        }),
    ]
}

fn steps(path: &Value) -> Outcome<&[Value]> {
    path.as_array().ok_or_else(|| Error::str("Path must be specified as an array"))
}

/// The paths that the last argument of `call` names in its input.
fn paths<'a>((context, input): &mut Call<'a>) -> ValX<'a, Vec<Vec<Value>>, Value> {
    let (filter, context) = context.pop_fun();
    let found = filter.paths((context, (input.clone(), Default::default())));
    found
        .map(|found| {
            let mut steps: Vec<_> = found?.1.iter().cloned().collect();
            steps.reverse();
            Ok(steps)
        })
        .collect()
}

/// `_assign(paths; new)`, where `new` has one output. Nothing is copied, so `.[$key] += [$item]` is quick.
fn assign(mut call: Call<'_>) -> ValX<'_, Value> {
    let (new, context) = call.0.pop_fun();
    for path in paths(&mut call)? {
        call.1.change_path(&path, |old| new.run((context.clone(), old)).next().unwrap_or(Ok(Value::Null)))?;
    }
    Ok(call.1)
}

/// `paths |= new`. The first output of `new` counts. Paths where it has none are deleted, at the end.
fn update(mut call: Call<'_>) -> ValX<'_, Value> {
    let (new, context) = call.0.pop_fun();
    let paths = paths(&mut call)?;
    let mut input = call.1;
    let mut deleted = Vec::new();
    for path in &paths {
        let first = new.run((context.clone(), input.get_path(path)?)).next();
        match first {
            Some(new) => input.change_path(path, |_| new)?,
            None => deleted.push(path.as_slice()),
        }
    }
    input.delete_paths(deleted)?;
    Ok(input)
}
