//! The one walk over a syntax tree.

use jaq_core::load::lex::StrPart;
use jaq_core::load::parse::{BinaryOp, Pattern};
use jaq_core::path::Part;

use super::Term;

/// The terms directly inside `term`.
pub(super) fn children<'t, 'a>(term: &'t mut Term<'a>) -> Vec<&'t mut Term<'a>> {
    let mut found = Vec::new();
    match term {
        Term::Id | Term::Recurse | Term::Num(_) | Term::Break(_) | Term::Var(_) => {}
        Term::Str(_, parts) => found.extend(interpolations(parts)),
        Term::Arr(items) => found.extend(items.as_deref_mut()),
        Term::Obj(members) => {
            for (key, value) in members {
                found.push(key);
                found.extend(value);
            }
        }
        Term::Neg(inner) | Term::Label(_, inner) => found.push(&mut **inner),
        Term::BinOp(left, operator, right) => {
            found.extend([&mut **left, &mut **right]);
            if let BinaryOp::Pipe(Some(pattern)) = operator {
                push_keys(pattern, &mut found);
            }
        }
        Term::Fold(_, source, pattern, arguments) => {
            found.push(source);
            push_keys(pattern, &mut found);
            found.extend(arguments);
        }
        Term::TryCatch(body, handler) => {
            found.push(body);
            found.extend(handler.as_deref_mut());
        }
        Term::IfThenElse(branches, otherwise) => {
            found.extend(branches.iter_mut().flat_map(|(condition, then)| [condition, then]));
            found.extend(otherwise.as_deref_mut());
        }
        Term::Def(definitions, body) => {
            found.extend(definitions.iter_mut().map(|definition| &mut definition.body));
            found.push(body);
        }
        Term::Call(_, arguments) => found.extend(arguments),
        Term::Path(start, path) => {
            found.push(start);
            found.extend(path.0.iter_mut().flat_map(|(part, _)| indexes(part)));
        }
    }
    found
}

pub(super) fn interpolations<'t, 'a>(
    parts: &'t mut [StrPart<&'a str, Term<'a>>],
) -> impl Iterator<Item = &'t mut Term<'a>> {
    parts.iter_mut().filter_map(|part| if let StrPart::Term(term) = part { Some(term) } else { None })
}

/// The terms in the brackets of a step. Of a slice, its end comes first.
pub(super) fn indexes<'t, 'a>(step: &'t mut Part<Term<'a>>) -> impl Iterator<Item = &'t mut Term<'a>> {
    let terms = match step {
        Part::Index(index) => [Some(index), None],
        Part::Range(start, end) => [end.as_mut(), start.as_mut()],
    };
    terms.into_iter().flatten()
}

fn push_keys<'t, 'a>(pattern: &'t mut Pattern<&'a str>, found: &mut Vec<&'t mut Term<'a>>) {
    match pattern {
        Pattern::Var(_) => {}
        Pattern::Arr(items) => items.iter_mut().for_each(|item| push_keys(item, found)),
        Pattern::Obj(members) => {
            for (key, inner) in members {
                found.push(key);
                push_keys(inner, found);
            }
        }
    }
}
