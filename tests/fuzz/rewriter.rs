//! Scripts with a few words changed. Whatever Luau accepts is rewritten to something that it accepts, line for line.

use mlua::Lua;
use tallow::internal::rewrite::{Chunk, LineDiagnostic, Outline, lint, match_contexts};

use crate::cases::{self, Case};
use crate::generate;

/// Syntax that the generator does not write.
const UNUSUAL: &str = r#"--!strict
export type Pair<T = number> = { read first: T, [string]: (T) -> ...T }
const M = {}
@native function M.move<T>(self: any, by: vector?, ...: T): (number, ...T)
    type Inner = typeof(by)
    const limit: number | "none" = 0x10
    local unset: { number }, also; (trace)(1, unset)
    self.position += wait "ping" --[==[ long
    comment ]==] self.parts[1].position, also = wait { by }
    self.parts[trace(2, "é\
        ü")].position = wait(f<<number>>(...), [[
    two lines]])
    for key: string, value in self.parts, nil do (value :: any).position //= 2 wait() continue end
    repeat local stop = `{limit}\{ {({ ... })[1]}` wait(stop) until trace(3, stop)
    return(...)
end
return M
"#;

const FRAGMENTS: [&str; 24] = [
    " wait() ",
    " wait",
    " end ",
    " do ",
    "(",
    ")",
    ";",
    ",",
    "\n",
    "\r\n",
    "--",
    "--[[",
    "`",
    "\"",
    "é",
    "...",
    " = ",
    ".position",
    " local a ",
    " function() ",
    " return ",
    " continue ",
    " :: any ",
    " (a)() ",
];

fn original(case: &mut Case) -> String {
    let standard = ["door", "lift", "pickup", "trigger"];
    match case.random.below(20) {
        0 => generate::program(case.seed).tasks,
        1 => {
            let path = crate::common::in_repository(&format!("scripts/{}.lua", case.random.pick(&standard)));
            std::fs::read_to_string(path).unwrap()
        }
        _ => UNUSUAL.to_owned(),
    }
}

fn rewrite(source: &str) -> Result<(String, Outline), LineDiagnostic> {
    tallow::internal::rewrite::rewrite(source, Chunk::File, "game:main")
}

/// However a function was edited, its waits keep their order.
fn assert_matches_in_order(old: &Outline, new: &Outline) {
    for (old, found) in old.functions.iter().zip(old.match_functions(new)) {
        let Some(new) = found.map(|place| &new.functions[place]) else { continue };
        let [before, after] = [old, new].map(|it| Vec::from_iter(it.waits.iter().map(|wait| &wait.context)));
        let found = match_contexts(&before, &after);
        assert_eq!(found.len(), old.waits.len());
        assert!(found.iter().flatten().chain([&new.waits.len()]).is_sorted_by(|a, b| a < b), "{found:?}");
    }
}

#[test]
fn a_changed_script_is_refused_or_keeps_its_lines() {
    cases::run("rewriter", 400, &["rewritten", "refused", "not Luau"], Lua::new, |lua, case| {
        let original = original(case);
        let source = (0..=case.random.below(2)).fold(original.clone(), |text, _| {
            let at = text.floor_char_boundary(case.random.below(text.len()));
            match case.random.one_in(2) {
                true => [&text[..at], case.random.pick(&FRAGMENTS), &text[at..]].concat(),
                false => case.random.mutate_text(&text, &FRAGMENTS),
            }
        });
        case.note(&source);
        let (outcome, lines) = (rewrite(&source), source.split('\n').count());
        // The rewriter turns a panic of its own into this note.
        for note in lint(&[&source]).into_iter().map(|(_, note)| note).chain(outcome.clone().err()) {
            assert!(!note.message.contains("could not be read") && note.line as usize <= lines, "{note:?}");
        }
        let compile = |text: &str| lua.load(text).into_function().map(drop);
        match (compile(&source), outcome) {
            (Err(_), _) => case.count("not Luau", 1),
            (Ok(()), Err(note)) => {
                assert!(note.message.contains("`wait`"), "{note:?}");
                case.count("refused", 1);
            }
            (Ok(()), Ok((text, outline))) => {
                compile(&text).unwrap_or_else(|error| panic!("{error}\n{}", text));
                assert_eq!(text.split('\n').count(), lines);
                for (old, new) in source.lines().zip(text.lines()).filter(|(old, _)| !old.contains("--")) {
                    assert_eq!(old.matches("trace(").count(), new.matches("trace(").count(), "{old}");
                }
                assert_matches_in_order(&rewrite(&original).unwrap().1, &outline);
                case.count("rewritten", 1);
            }
        }
    });
}
