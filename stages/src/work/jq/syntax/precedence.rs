//! Gives operators the precedence that they have in jq.
//!
//! jaq's parser binds `%` tighter than `*` and `/`, and `//` tighter than `=`. A parsed tree has lost its
//! parentheses, so it is too late to mend. These operators are therefore parsed in the guise of others that
//! bind as they should: `a % b` as `a / % / b`, with the true operator as a variable in the middle.

use std::mem;

use jaq_core::load::lex::{StrPart, Tok, Token};
use jaq_core::load::parse::BinaryOp;
use jaq_core::ops::Math;

use super::Term;
use super::children::children;

pub(super) fn disguise(tokens: &mut Vec<Token<&str>>) {
    for mut token in mem::take(tokens) {
        disguise_inside(&mut token);
        let guise = match token.0 {
            "%" => "/",
            // Every assignment is disguised, so `=` is free.
            "//" => {
                tokens.push(Token("=", Tok::Sym));
                continue;
            }
            symbol if disguised(symbol).is_some() => "//",
            _ => {
                tokens.push(token);
                continue;
            }
        };
        tokens.extend([Token(guise, Tok::Sym), Token(token.0, Tok::Var), Token(guise, Tok::Sym)]);
    }
}

fn disguise_inside(token: &mut Token<&str>) {
    match &mut token.1 {
        Tok::Block(tokens) => disguise(tokens),
        Tok::Str(parts) => {
            for part in parts {
                if let StrPart::Term(token) = part {
                    disguise_inside(token);
                }
            }
        }
        _ => {}
    }
}

pub(super) fn restore(term: &mut Term<'_>) {
    if let Term::BinOp(left, operator, _) = term {
        if let BinaryOp::Assign = operator {
            *operator = BinaryOp::Alt;
        } else if let Term::BinOp(operand, _, middle) = &mut **left
            && let Term::Var(symbol) = **middle
            && let Some(true_operator) = disguised(symbol)
        {
            *operator = true_operator;
            *left = mem::take(operand);
        }
    }
    children(term).into_iter().for_each(restore);
}

fn disguised(symbol: &str) -> Option<BinaryOp<&'static str>> {
    Some(match symbol {
        "%" => BinaryOp::Math(Math::Rem),
        "=" => BinaryOp::Assign,
        "|=" => BinaryOp::Update,
        "//=" => BinaryOp::UpdateAlt,
        "+=" => BinaryOp::UpdateMath(Math::Add),
        "-=" => BinaryOp::UpdateMath(Math::Sub),
        "*=" => BinaryOp::UpdateMath(Math::Mul),
        "/=" => BinaryOp::UpdateMath(Math::Div),
        "%=" => BinaryOp::UpdateMath(Math::Rem),
        _ => return None,
    })
}
