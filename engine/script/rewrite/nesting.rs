//! Bounds the depth of a script's syntax tree from its tokens alone, because parsers recurse and an overflowed stack
//! ends the process. Every operator is taken to add a level until its statement or list item ends.

use full_moon::tokenizer::{InterpolatedStringKind as Part, Symbol, TokenType};

const MAX_DEPTH: usize = 1000;

/// A bracket or block takes several times the stack of an operator.
const LEVEL_DEPTH: usize = 4;

#[derive(Clone, Copy, Default, PartialEq)]
enum Previous {
    /// A statement may start.
    #[default]
    Opening,
    /// A value ended, so a name or keyword starts another statement.
    Value,
    /// A value must follow, so `if` is an expression.
    Operator,
    /// `if` or `elseif`, where `local` does not start a statement.
    If,
}

/// An open bracket or block, and the statement or list item that is being read in it.
#[derive(Default)]
struct Level {
    /// None for the file and for an interpolated string.
    closer: Option<Symbol>,
    /// The depth at which the level opened.
    base: usize,
    /// Operators in this item.
    links: usize,
    /// The height of the tallest closed bracket in this item. Operators after a bracket still push it down the tree.
    inner: usize,
    /// The height of the tallest earlier item.
    tallest: usize,
    /// Unclosed `<`, inside which a comma may separate type arguments and not items.
    angles: usize,
    /// `if` expressions that have yet to reach their `else`.
    choices: usize,
}

impl Level {
    fn end_item(&mut self) {
        let tallest = self.tallest.max(self.links + self.inner);
        *self = Level { closer: self.closer, base: self.base, tallest, ..Level::default() };
    }
}

#[derive(Default)]
pub(crate) struct Nesting {
    level: Level,
    outer: Vec<Level>,
    previous: Previous,
}

impl Nesting {
    /// Takes the next token, and says whether the script is still shallow enough.
    pub(crate) fn admits(&mut self, token: &TokenType) -> bool {
        if self.starts_statement(token) {
            self.level.end_item();
        }
        self.previous = match token {
            TokenType::Symbol { symbol } => self.symbol(*symbol),
            TokenType::InterpolatedString { kind: Part::Begin, .. } => self.open(None, Previous::Operator),
            TokenType::InterpolatedString { kind: Part::Middle, .. } => Previous::Operator,
            TokenType::InterpolatedString { kind: Part::End, .. } => self.close(None, Previous::Value),
            _ => Previous::Value,
        };
        self.level.base + self.level.links + self.level.inner <= MAX_DEPTH
    }

    fn starts_statement(&self, token: &TokenType) -> bool {
        use Symbol::*;
        match token {
            TokenType::Symbol { symbol: Local } => self.previous != Previous::If,
            TokenType::Identifier { .. }
            | TokenType::Symbol { symbol: AtSign | Do | For | Function | If | Repeat | Return | While } => {
                self.previous == Previous::Value
            }
            _ => false,
        }
    }

    fn symbol(&mut self, symbol: Symbol) -> Previous {
        use Symbol::*;
        let level = &mut self.level;
        match symbol {
            LeftParen => return self.open(Some(RightParen), Previous::Operator),
            LeftBracket => return self.open(Some(RightBracket), Previous::Operator),
            LeftBrace => return self.open(Some(RightBrace), Previous::Operator),
            Do | Function => return self.open(Some(End), Previous::Opening),
            Repeat => return self.open(Some(Until), Previous::Opening),
            If if matches!(self.previous, Previous::Opening | Previous::Value) => {
                return self.open(Some(End), Previous::If);
            }
            RightParen | RightBracket | RightBrace | End => return self.close(Some(symbol), Previous::Value),
            Until => return self.close(Some(Until), Previous::Operator),
            True | False | Nil | Ellipsis | Break => return Previous::Value,
            Semicolon | Then | Else | ElseIf if level.choices == 0 => {
                level.end_item();
                return if symbol == ElseIf { Previous::If } else { Previous::Opening };
            }
            Comma if level.angles == 0 => level.end_item(),
            If => level.choices += 1,
            Else => level.choices -= 1,
            LessThan => level.angles += 1,
            GreaterThan if level.angles > 0 => {
                level.angles -= 1;
                return Previous::Opening;
            }
            _ => {}
        }
        level.links += 1;
        match symbol {
            If | ElseIf => Previous::If,
            QuestionMark => Previous::Value,
            _ => Previous::Operator,
        }
    }

    fn open(&mut self, closer: Option<Symbol>, then: Previous) -> Previous {
        self.level.links += 1;
        let base = self.level.base + self.level.links + LEVEL_DEPTH;
        self.outer.push(std::mem::replace(&mut self.level, Level { closer, base, ..Level::default() }));
        then
    }

    /// The wrong closer closes nothing, as the parser may not leave the level either.
    fn close(&mut self, closer: Option<Symbol>, then: Previous) -> Previous {
        if self.level.closer == closer
            && let Some(outer) = self.outer.pop()
        {
            self.level.end_item();
            let height = self.level.tallest + LEVEL_DEPTH;
            self.level = Level { inner: outer.inner.max(height), ..outer };
        }
        then
    }
}
