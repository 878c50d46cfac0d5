//! JSON Schemas, of draft 7. Any file may be a mod's part of a whole, so nothing but a pack's name is required, and
//! any key may be `"!remove"`.

use serde_json::{Map, Value as Json, json};

use super::file_kinds::{EntityKeys, FileKind, Keys, entity_keys};
use super::{scripts, words};
use crate::core::data::{Field, Kind, Record, RecordKind, Rule, Value};
use crate::core::pack::{REMOVE, Sources};
use crate::simulation::LoadedPacks;

type Properties = Map<String, Json>;

struct Schemas<'a> {
    loaded: &'a LoadedPacks,
    /// The records that are being described, outermost first.
    open: Vec<&'static RecordKind>,
    definitions: Properties,
}

pub(crate) fn of_file(file: &FileKind, loaded: &LoadedPacks) -> Json {
    let mut schemas = Schemas { loaded, open: Vec::new(), definitions: Map::new() };
    let mut schema = match file.keys {
        Keys::Record(record) => schemas.record(record),
        Keys::Scene => table(schemas.entity(true)),
        Keys::Entity => table(schemas.entity(false)),
    };
    if let Keys::Scene | Keys::Entity = file.keys {
        let (entity, behaviours) = (table(schemas.entity(false)), schemas.behaviours());
        schemas.definitions.insert("entity".to_owned(), removable(entity));
        schemas.definitions.insert("behaviours".to_owned(), removable(behaviours));
    }
    if file.name == "pack" {
        schema["required"] = json!(["name"]);
    }
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!(file.path());
    schema["definitions"] = schemas.definitions.into();
    schema
}

impl Schemas<'_> {
    fn of(&mut self, kind: &Kind, rules: &[Rule]) -> Json {
        let forms = Vec::from_iter(words::forms(kind).into_iter().map(|form| self.form(form, rules)));
        either(forms)
    }

    fn form(&mut self, kind: &Kind, rules: &[Rule]) -> Json {
        let most = rules.iter().find_map(|rule| if let Rule::AtMost(most) = rule { Some(*most) } else { None });
        let with_most = |mut schema: Json, keyword: &str| {
            most.into_iter().for_each(|most| schema[keyword] = most.into());
            schema
        };
        match kind {
            Kind::Bool => json!({ "type": "boolean" }),
            Kind::Number => number("number", rules),
            Kind::Integer => number("integer", rules),
            Kind::Text | Kind::Entity | Kind::Asset(_) => with_most(json!({ "type": "string" }), "maxLength"),
            Kind::Vector => list(number("number", rules), 3, 3),
            Kind::Color => either(vec![
                json!({ "type": "string", "pattern": "^#([0-9a-fA-F]{3,4}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8})$" }),
                list(number("number", &[Rule::Between(0.0, 1.0)]), 3, 4),
            ]),
            Kind::Choice(words) => json!({ "enum": Vec::from_iter(words.iter().map(|word| word.text)) }),
            Kind::List(inner, length) => {
                let of_items = Vec::from_iter(rules.iter().copied().filter(|rule| !matches!(rule, Rule::AtMost(_))));
                match (self.of(inner, &of_items), length) {
                    (items, Some(length)) => list(items, *length, *length),
                    (items, None) => with_most(json!({ "type": "array", "items": items }), "maxItems"),
                }
            }
            Kind::Map(inner) => json!({ "type": "object", "additionalProperties": removable(self.of(inner, &[])) }),
            Kind::Record(record) => self.record(record()),
            Kind::Any | Kind::Nothing | Kind::Optional(_) | Kind::Either(_) => json!({}),
        }
    }

    fn record(&mut self, record: &'static RecordKind) -> Json {
        if self.open.iter().any(|open| std::ptr::eq(*open, record)) {
            self.definitions.entry(record.name).or_insert(Json::Null);
            return reference(record.name);
        }
        self.open.push(record);
        let mut schema = table(self.fields(record, record.fields.iter()));
        self.open.pop();
        schema["description"] = record.doc.into();
        // One that contains itself has left a place for its definition.
        self.definitions.get_mut(record.name).into_iter().for_each(|place| *place = schema.clone());
        schema
    }

    fn fields<'a>(&mut self, record: &RecordKind, fields: impl Iterator<Item = &'a Field>) -> Properties {
        let defaults = (record.defaults)();
        let settable = fields.filter(|field| !field.is_state());
        let key = |it: &Field| (it.name.to_owned(), self.key(&it.kind, &it.rules, it.doc, defaults.get(it.name)));
        settable.map(key).collect()
    }

    fn key(&mut self, kind: &Kind, rules: &[Rule], doc: &str, default: &Value) -> Json {
        let mut schema = removable(self.of(kind, rules));
        if !doc.is_empty() {
            schema["description"] = words::meaning(doc, kind).join("\n\n").into();
        }
        if let Some(default) = to_json(&words::as_written(default, kind)) {
            schema["default"] = default;
        }
        schema
    }

    /// The keys of an entity, or those at the top of a scene.
    fn entity(&mut self, of_scene: bool) -> Properties {
        let own = entity_keys().filter(|key| !of_scene || key.name == "entities");
        let mut keys = self.fields(EntityKeys::describe(), own);
        keys["entities"]["additionalProperties"] = reference("entity");
        keys.insert("behaviours".to_owned(), reference("behaviours"));
        for component in self.loaded.registry.components.iter().filter(|component| component.of_scene == of_scene) {
            keys.insert(component.name.to_owned(), removable(self.record(component.record)));
        }
        for (name, component) in &self.loaded.library.components {
            let fields = component.fields.iter().map(|field| {
                let key = self.key(&Kind::like(&field.example), field.range.as_slice(), "", &field.default);
                (field.name.clone(), key)
            });
            keys.insert(name.clone(), removable(table(fields.collect())));
        }
        keys
    }

    /// A pack's own scripts come and go, and gain fields, more often than its schemas are written. So only the
    /// standard ones refuse a field that is not known here.
    fn behaviours(&mut self) -> Json {
        let loaded = self.loaded;
        let mut known = Properties::new();
        for (name, behaviour) in loaded.library.behaviours.iter().filter(|(name, _)| !name.contains('@')) {
            let pack = loaded.code.pack_of(name);
            let is_top =
                |it: &&crate::script::Module| it.script.name == *name && Some(&it.script.pack) == pack.as_ref();
            let Some(module) = loaded.code.modules().find(is_top) else { continue };
            let fields = scripts::fields(module, behaviour).into_iter();
            let mut schema = table(fields.map(|it| (it.name, self.key(&it.kind, &[], &it.doc, &it.default))).collect());
            schema["additionalProperties"] = (module.script.pack != Sources::STANDARD).into();
            schema["description"] = scripts::opening_comment(module).into();
            known.insert(name.clone(), removable(schema));
        }
        let others = removable(json!({ "type": "object" }));
        either(vec![
            json!({ "type": "object", "properties": known, "additionalProperties": others }),
            json!({ "type": "array", "items": { "type": "string" } }),
        ])
    }
}

fn reference(name: &str) -> Json {
    json!({ "$ref": format!("#/definitions/{name}") })
}

fn table(properties: Properties) -> Json {
    json!({ "type": "object", "properties": properties, "additionalProperties": false })
}

fn list(items: Json, least: usize, most: usize) -> Json {
    json!({ "type": "array", "items": items, "minItems": least, "maxItems": most })
}

fn number(of: &str, rules: &[Rule]) -> Json {
    let mut schema = json!({ "type": of });
    let bounds = rules.iter().flat_map(|rule| match *rule {
        Rule::Between(low, high) => vec![("minimum", low), ("maximum", high)],
        Rule::Positive => vec![("exclusiveMinimum", 0.0)],
        Rule::AtMost(_) | Rule::State => Vec::new(),
    });
    for (keyword, bound) in bounds.filter(|(_, bound)| bound.is_finite()) {
        schema[keyword] = words::short(bound).into();
    }
    schema
}

fn types(schema: &Json) -> Vec<Json> {
    match &schema["type"] {
        Json::Null => Vec::new(),
        Json::Array(types) => types.clone(),
        one => vec![one.clone()],
    }
}

/// Forms of different types become one schema, since each keyword applies only to its own type. A validator then names
/// the key at fault, where for `anyOf` it could only say that no form fits.
fn either(mut forms: Vec<Json>) -> Json {
    let all = Vec::from_iter(forms.iter().flat_map(types));
    let are_apart = all.iter().enumerate().all(|(place, of)| !all[..place].contains(of));
    match forms.len() {
        1 => forms.remove(0),
        _ if are_apart && forms.iter().all(|form| !types(form).is_empty()) => {
            let keywords = forms.iter().filter_map(Json::as_object).flatten();
            let mut merged = Json::Object(keywords.map(|(keyword, value)| (keyword.clone(), value.clone())).collect());
            merged["type"] = all.into();
            merged
        }
        _ => json!({ "anyOf": forms }),
    }
}

fn removable(mut schema: Json) -> Json {
    let only_remove = format!("^{REMOVE}$");
    let is_text = types(&schema).contains(&json!("string"));
    if let Some(words) = schema.get_mut("enum").and_then(Json::as_array_mut) {
        words.push(REMOVE.into());
    } else if let Some(pattern) = schema["pattern"].as_str() {
        schema["pattern"] = format!("{pattern}|{only_remove}").into();
    } else if !is_text && schema != json!({}) {
        return either(vec![schema, json!({ "type": "string", "pattern": only_remove })]);
    }
    schema
}

fn to_json(value: &Value) -> Option<Json> {
    match value {
        Value::Bool(flag) => Some((*flag).into()),
        Value::Number(number) if number.fract() == 0.0 => Some((*number as i64).into()),
        Value::Number(number) => Some((*number).into()),
        Value::Text(text) => Some(text.as_str().into()),
        Value::List(items) => items.iter().map(to_json).collect(),
        _ => None,
    }
}
