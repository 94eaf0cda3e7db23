//! Turns a program into a syntax tree that jaq runs as jq would run the program.

mod children;
mod lower;
mod precedence;

use jaq_core::load::lex::Lexer;
use jaq_core::load::parse::{Def, Parser};
pub(super) use lower::lower_definition;

type Term<'a> = jaq_core::load::parse::Term<&'a str>;

/// What is wrong, and the piece of the program that it is wrong with.
pub(super) struct Problem<'a> {
    pub place: &'a str,
    pub message: String,
}

impl<'a> Problem<'a> {
    fn expected(wanted: &str, place: &'a str) -> Self {
        Self { place, message: format!("expected {wanted}") }
    }
}

/// `program` as the body of a definition called `name`.
pub(super) fn parse<'a>(name: &'a str, program: &'a str) -> Result<Def<&'a str>, Option<Problem<'a>>> {
    let mut tokens = Lexer::new(program)
        .lex()
        .map_err(|errors| errors.first().map(|(wanted, place)| Problem::expected(wanted.as_str(), place)))?;
    // The tokens as they were written give the better error.
    Parser::new(&tokens).parse(Parser::term).map_err(|errors| {
        let (wanted, found) = errors.first()?;
        Some(Problem::expected(wanted.as_str(), found.map_or("", |token| token.0)))
    })?;
    precedence::disguise(&mut tokens);
    let mut body = Parser::new(&tokens).parse(Parser::term).map_err(|_| None)?;
    precedence::restore(&mut body);
    Ok(lower_definition(Def { name, args: Vec::new(), body }))
}
