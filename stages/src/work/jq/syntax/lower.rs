//! Rewrites the constructs that jaq runs in another way than jq into ones that it runs alike.

use std::mem;

use jaq_core::load::lex::StrPart;
use jaq_core::load::parse::{BinaryOp, Def, Pattern};
use jaq_core::path::{Opt, Part, Path};

use super::Term;
use super::children::{children, indexes, interpolations};

/// Each prefix of this, from two bytes on, is a variable that no program can name.
const HIDDEN_NAMES: &str =
    "$ ...............................................................................";
/// Builtins that jq writes in C. It loops over their arguments as it does over an operator's.
const OPERATOR_LIKE: [&str; 18] = [
    "atan2",
    "copysign",
    "drem",
    "fdim",
    "fma",
    "fmax",
    "fmin",
    "fmod",
    "hypot",
    "jn",
    "ldexp",
    "nextafter",
    "pow",
    "remainder",
    "scalb",
    "scalbln",
    "setpath",
    "yn",
];

pub(in crate::work::jq) fn lower_definition(mut definition: Def<&str>) -> Def<&str> {
    lower(&mut definition.body);
    definition
}

fn lower(term: &mut Term<'_>) {
    children(term).into_iter().for_each(lower);
    match term {
        Term::BinOp(left, BinaryOp::Math(_) | BinaryOp::Cmp(_), right) => {
            let bindings = hoist((!is_single(left)).then_some(&mut **right));
            bind(term, bindings);
        }
        Term::Str(_, parts) => {
            let bindings = hoist(interpolations(parts));
            bind(term, bindings);
        }
        Term::Path(_, path) => {
            let bindings = hoist(path.0.iter_mut().flat_map(|(step, _)| indexes(step)));
            bind(term, bindings);
        }
        Term::Call(name, arguments) if OPERATOR_LIKE.contains(name) => {
            let bindings = hoist(arguments);
            bind(term, bindings);
        }
        Term::BinOp(left, BinaryOp::Alt, _) => keep_true_outputs(left),
        Term::BinOp(..) => *term = assignment(mem::take(term)),
        Term::Fold(kind, _, _, arguments) => keep_last_state(kind, arguments),
        Term::Def(definitions, _) => definitions.iter_mut().for_each(define_value_parameters),
        _ => {}
    }
}

fn hidden_names<'a>() -> impl Iterator<Item = &'a str> {
    (2..=HIDDEN_NAMES.len()).map(|length| &HIDDEN_NAMES[..length])
}

/// Takes out the `operands` that may give several values, and leaves variables in their place.
fn hoist<'t, 'a: 't>(operands: impl IntoIterator<Item = &'t mut Term<'a>>) -> Vec<(&'a str, Term<'a>)> {
    let streams = operands.into_iter().filter_map(|operand| (!is_single(operand)).then_some(operand));
    hidden_names().zip(streams).map(|(name, stream)| (name, mem::replace(stream, Term::Var(name)))).collect()
}

/// Where operands give several values, jq's outermost loop is over the last one. jaq's is over the first.
fn bind<'a>(term: &mut Term<'a>, bindings: Vec<(&'a str, Term<'a>)>) {
    for (name, operand) in bindings {
        *term = binary(operand, BinaryOp::Pipe(Some(Pattern::Var(name))), mem::take(term));
    }
}

/// As a path, jaq's `//` would keep the null and false outputs of its left side.
fn keep_true_outputs(term: &mut Term<'_>) {
    if !is_single(term) {
        let nothing = Term::Call("empty", Vec::new());
        *term = pipe(mem::take(term), Term::IfThenElse(vec![(Term::Id, Term::Id)], Some(nothing.into())));
    }
}

/// An assignment becomes a call that finds all of its paths first, as jq does. Any other term stays.
fn assignment(term: Term<'_>) -> Term<'_> {
    let Term::BinOp(paths, operator, right) = term else { return term };
    let operand = Term::Var(HIDDEN_NAMES);
    let new_value = match operator {
        BinaryOp::Update => return Term::Call("_update", vec![*paths, *right]),
        BinaryOp::Assign => operand,
        BinaryOp::UpdateMath(math) => binary(Term::Id, BinaryOp::Math(math), operand),
        BinaryOp::UpdateAlt => binary(Term::Id, BinaryOp::Alt, operand),
        _ => return Term::BinOp(paths, operator, right),
    };
    // Once its outputs are collected, the right side lets go of the input, which can then change in place.
    let operands = each(collected(*right));
    let mut call = Term::Call("_assign", vec![*paths, new_value]);
    bind(&mut call, vec![(HIDDEN_NAMES, operands)]);
    call
}

/// In jq, `reduce` and `foreach` go on with the last output of their update, or with null if it has none.
fn keep_last_state(kind: &str, arguments: &mut Vec<Term<'_>>) {
    if arguments.get_mut(1).is_none_or(is_single) {
        return;
    }
    let update = mem::take(&mut arguments[1]);
    if kind == "reduce" {
        arguments[1] = last(collected(update));
        return;
    }
    // The state is the list of the update's outputs, since each of them is extracted.
    arguments.resize(arguments.len().max(3), Term::Id);
    arguments[0] = pipe(mem::take(&mut arguments[0]), collected(Term::Id));
    arguments[1] = collected(pipe(last(Term::Id), update));
    arguments[2] = pipe(each(Term::Id), mem::take(&mut arguments[2]));
}

/// In jq, the parameter `$name` can also be called as `name`.
fn define_value_parameters(definition: &mut Def<&str>) {
    let as_filter = |&variable: &_| {
        let name = str::strip_prefix(variable, '$')?;
        Some(Def { name, args: Vec::new(), body: Term::Var(variable) })
    };
    let filters = definition.args.iter().filter_map(as_filter).collect();
    definition.body = Term::Def(filters, mem::take(&mut definition.body).into());
}

/// Whether `term` plainly gives one value, if it does not fail. Such terms need no rewriting, and run faster.
fn is_single(term: &mut Term<'_>) -> bool {
    let is_one_step =
        |(step, opt): &(_, _)| !matches!(step, Part::Range(None, None)) && matches!(opt, Opt::Essential);
    let adds_no_outputs = match term {
        Term::Arr(_) | Term::Call("_assign" | "_update", _) => return true,
        Term::Id | Term::Num(_) | Term::Var(_) | Term::Obj(_) | Term::Neg(_) | Term::IfThenElse(..) => true,
        Term::Str(format, parts) => {
            format.is_none() || !parts.iter().any(|part| matches!(part, StrPart::Term(_)))
        }
        Term::Path(_, path) => path.0.iter().all(is_one_step),
        Term::BinOp(_, operator, _) => !matches!(operator, BinaryOp::Comma),
        _ => false,
    };
    adds_no_outputs && children(term).into_iter().all(is_single)
}

fn binary<'a>(left: Term<'a>, operator: BinaryOp<&'a str>, right: Term<'a>) -> Term<'a> {
    Term::BinOp(left.into(), operator, right.into())
}

fn pipe<'a>(left: Term<'a>, right: Term<'a>) -> Term<'a> {
    binary(left, BinaryOp::Pipe(None), right)
}

/// `[term]`
fn collected(term: Term<'_>) -> Term<'_> {
    Term::Arr(Some(term.into()))
}

/// `term[]`
fn each(term: Term<'_>) -> Term<'_> {
    Term::Path(term.into(), Path::from(Part::Range(None, None)))
}

/// `term[-1]`
fn last(term: Term<'_>) -> Term<'_> {
    Term::Path(term.into(), Path::from(Part::Index(Term::Num("-1"))))
}
