//! Reads Luau type definitions in the plain layout that the engine writes them in: a member a line, each after its
//! `---` comments.

/// A global table, a type, or with no name the global functions.
pub(crate) struct Group {
    pub name: String,
    pub is_type: bool,
    pub doc: String,
    pub members: Vec<Member>,
}

pub(crate) struct Member {
    pub name: String,
    pub doc: String,
    /// Each one's name, which is `...` for any number of them, and type. `None` if it is no function.
    pub parameters: Option<Vec<(String, String)>>,
    /// Its type, or that of its results.
    pub gives: String,
}

pub(crate) fn read(text: &str) -> Vec<Group> {
    let mut groups = vec![Group { name: String::new(), is_type: false, doc: String::new(), members: Vec::new() }];
    let mut comments = Vec::new();
    for line in text.lines() {
        if let Some(comment) = line.trim_start().strip_prefix("--- ") {
            comments.push(comment);
            continue;
        }
        let doc = std::mem::take(&mut comments).join(" ");
        let table = line.strip_prefix("declare ").and_then(|rest| rest.strip_suffix(": {"));
        let of_type = line.strip_prefix("export type ").and_then(|rest| rest.strip_suffix(" = {"));
        if let Some(name) = table.or(of_type) {
            groups.push(Group { name: name.to_owned(), is_type: of_type.is_some(), doc, members: Vec::new() });
        } else if let Some(function) = line.strip_prefix("declare function ") {
            let (name, of) = function.split_at(function.find('(').unwrap_or(0));
            groups[0].members.push(Member::new(name, &of.replacen("): ", ") -> ", 1), doc));
        } else if let Some((name, of)) = line.strip_prefix("    ").and_then(|member| member.split_once(": "))
            && let Some(group) = groups.last_mut().filter(|_| !name.starts_with('['))
        {
            group.members.push(Member::new(name, of.trim_end_matches(','), doc));
        }
    }
    groups
}

impl Member {
    fn new(name: &str, of: &str, doc: String) -> Member {
        let function = of.strip_prefix('(').and_then(|rest| rest.rsplit_once(") -> "));
        let parameters = function.map(|(list, _)| split(list).into_iter().map(parameter).collect());
        Member { name: name.to_owned(), doc, parameters, gives: function.map_or(of, |(_, gives)| gives).to_owned() }
    }
}

fn parameter(text: &str) -> (String, String) {
    let (name, of) = text.strip_prefix("...").map(|of| ("...", of)).or(text.split_once(": ")).unwrap_or((text, "any"));
    (name.to_owned(), of.to_owned())
}

/// At the commas that are in no brackets.
fn split(list: &str) -> Vec<&str> {
    let mut depth = 0;
    let parts = list.split(|c| {
        depth += i32::from("({".contains(c)) - i32::from(")}".contains(c));
        c == ',' && depth == 0
    });
    parts.map(str::trim).filter(|part| !part.is_empty()).collect()
}
