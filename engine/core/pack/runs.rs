//! Finds which entity each line of a scene's file belongs to, without reading its values.

use std::borrow::Cow;
use std::ops::Range;

use toml_parser::Source;
use toml_parser::lexer::TokenKind;

/// Whose lines a run has: a hash of the name of an entity at the top of the file, or [`Owner::SCENE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Owner(pub u64);

impl Owner {
    /// All that is not written under the name of one entity.
    pub(crate) const SCENE: Owner = Owner(1);

    /// `key` is an entity's path of names, which is empty for the scene.
    pub(crate) fn of_key(key: &str) -> Owner {
        if key.is_empty() { Owner::SCENE } else { Owner::named(key.split('/').next().unwrap_or(key)) }
    }

    pub(crate) fn named(name: &str) -> Owner {
        Owner(xxhash_rust::xxh3::xxh3_64(name.as_bytes()))
    }
}

/// The header that is in force.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Header {
    /// There has been none yet.
    None,
    /// `[entities]`, under which each line names its entity.
    Entities,
    /// Any other. All the lines under it have one owner.
    Other,
}

/// Whole lines that have one owner, with the comments and empty lines above them.
#[derive(Clone, Debug)]
pub(super) struct Run {
    pub owner: Owner,
    pub header: Header,
    /// Whether it has the header `[entities.NAME]` itself, and not only those of tables within that.
    pub declares: bool,
    pub range: Range<usize>,
}

impl Run {
    /// The name of its entity. `text` is what its range is of.
    pub(super) fn name(&self, text: &str) -> Option<String> {
        let keys = Statement::after(text, self.range.start)?.keys;
        keys.into_iter().flatten().find(|key| Owner::named(key) == self.owner).map(Cow::into_owned)
    }
}

/// A header, or a key and its value.
struct Statement<'a> {
    /// Where its first line begins, and its last ends.
    lines: Range<usize>,
    is_header: bool,
    /// Its first three keys.
    keys: [Option<Cow<'a, str>>; 3],
}

impl Statement<'_> {
    /// The first at or after `from`. In a text that is not TOML it may be anything, and parsing it then fails.
    fn after(text: &str, from: usize) -> Option<Statement<'_>> {
        let source = Source::new(&text[from..]);
        let mut statement = Statement { lines: from..text.len(), is_header: false, keys: [None, None, None] };
        let (mut has_begun, mut depth, mut keys) = (false, 0, 0);
        for token in source.lex() {
            match token.kind() {
                TokenKind::Whitespace | TokenKind::Comment | TokenKind::Eof => continue,
                TokenKind::Newline if !has_begun => {
                    statement.lines.start = from + token.span().end();
                    continue;
                }
                TokenKind::Newline if depth <= 0 => {
                    statement.lines.end = from + token.span().end();
                    break;
                }
                TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => {
                    statement.is_header |= !has_begun;
                    depth += 1;
                }
                TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => depth -= 1,
                TokenKind::Equals => keys = 3,
                TokenKind::Atom | TokenKind::BasicString | TokenKind::LiteralString if keys < 3 => {
                    let mut key = Cow::Borrowed("");
                    source.get(token)?.decode_key(&mut key, &mut ());
                    statement.keys[keys] = Some(key);
                    keys += 1;
                }
                _ => {}
            }
            has_begun = true;
        }
        has_begun.then_some(statement)
    }

    fn declares(&self) -> bool {
        self.is_header && self.keys[2].is_none()
    }

    /// Its owner and the header in force after it, unless it just goes on under the header before it.
    fn owner(&self, header: Header) -> Option<(Owner, Header)> {
        let [first, second, _] = self.keys.each_ref().map(Option::as_deref);
        let is_of_entities = first == Some("entities");
        let named = second.filter(|_| is_of_entities).map_or(Owner::SCENE, Owner::named);
        match (self.is_header, header) {
            (true, _) if is_of_entities && second.is_none() => Some((Owner::SCENE, Header::Entities)),
            (true, _) => Some((named, Header::Other)),
            (false, Header::None) => Some((named, header)),
            (false, Header::Entities) => Some((first.map_or(Owner::SCENE, Owner::named), header)),
            (false, Header::Other) => None,
        }
    }
}

/// The owner of the run that begins at `at`, if one does there after a line under `header`.
pub(super) fn owner_at(text: &str, at: usize, header: Header) -> Option<Owner> {
    Some(Statement::after(text, at)?.owner(header)?.0)
}

/// The run that begins at `at`, after a line under `header`. The comments at the file's two ends are the scene's.
pub(super) fn run_at(text: &str, at: usize, header: Header) -> Run {
    let of_scene = |end| Run { owner: Owner::SCENE, header, declares: false, range: at..end };
    let Some(first) = Statement::after(text, at) else { return of_scene(text.len()) };
    if at == 0 && first.lines.start > 0 {
        return of_scene(first.lines.start);
    }
    let (owner, header) = first.owner(header).unwrap_or((Owner::SCENE, header));
    let goes_on = |next: &Statement| next.owner(header).is_none_or(|it| it == (owner, header));
    let (mut end, mut declares) = (first.lines.end, first.declares());
    while let Some(next) = Statement::after(text, end).filter(goes_on) {
        (end, declares) = (next.lines.end, declares || next.declares());
    }
    Run { owner, header, declares, range: at..end }
}
