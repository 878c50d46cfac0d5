//! The functions of Lua for translations and markup.

use super::markup::escape;
use super::typesetter::Typesetter;
use crate::core::data::Table;
use crate::core::state::Api;

crate::record! {
    /// A language that the player can choose.
    struct Language as "LanguageChoice" {
        /// As in "pt-BR".
        code: String = String::new(),
        /// What it calls itself: its message `language-name`.
        name: String = String::new(),
    }
}

pub(super) fn bind(api: &mut Api) {
    let doc = "A message in the player's language, or with \"key.name\" an attribute of it. To show one, a widget's \
               `message` is better, as it follows the language.";
    api.function("ui.translate", doc, ["key", "values"], |state, (key, values): (String, Option<Table>)| {
        Typesetter::of(state).translations.text(&key, &values.unwrap_or_default())
    });
    api.function("ui.has_message", "Whether any language has a message.", ["key"], |state, (key,): (String,)| {
        Ok(Typesetter::of(state).translations.has(&key))
    });
    let doc = "Makes a text read as itself when it is joined to markup.";
    api.function("ui.escape", doc, ["text"], |_, (text,): (String,)| Ok(escape(&text)));
    api.property("settings.language", "The code of the language that the game is shown in.", |state| {
        Typesetter::of(state).translations.current.to_string()
    });
    api.function(
        "settings.languages",
        "The languages of the game and its mods, the game's own first.",
        [],
        |state, ()| {
            let translations = &Typesetter::of(state).translations;
            let choice = |language: &_| Language { name: translations.name_of(language), code: format!("{language}") };
            Ok(Vec::from_iter(translations.offered.iter().map(choice)))
        },
    );
}
