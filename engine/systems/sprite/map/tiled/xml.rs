//! Turns Tiled's XML into the tree that its JSON would be. A map in one syntax may name tilesets and templates in the
//! other, so there is one reader for both.

use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use serde_json::{Map, Value, json};

type Element = Map<String, Value>;

const MAX_DEPTH: usize = 64;
/// The attributes that stay text even when they look like numbers.
const TEXTS: [&str; 12] = [
    "name",
    "type",
    "class",
    "source",
    "template",
    "value",
    "trans",
    "color",
    "tintcolor",
    "backgroundcolor",
    "fontfamily",
    "propertytype",
];
const FLAGS: [&str; 9] =
    ["visible", "repeatx", "repeaty", "wrap", "bold", "italic", "underline", "strikeout", "kerning"];

/// An error comes with its offset in bytes.
pub(super) fn parse(text: &str) -> Result<Value, (usize, String)> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    read(&mut reader).map_err(|error| (reader.buffer_position() as usize, error.to_string()))
}

fn read(reader: &mut Reader<&[u8]>) -> Result<Value, Box<dyn std::error::Error>> {
    let mut open: Vec<(String, Element, String)> = Vec::new();
    loop {
        match reader.read_event()? {
            Event::Start(_) if open.len() >= MAX_DEPTH => {
                return Err(format!("elements nest at most {MAX_DEPTH} deep").into());
            }
            Event::Start(tag) => open.push((tag.name().0.to_owned(), attributes(&tag)?, String::new())),
            Event::Text(text) if let Some((.., content)) = open.last_mut() => content.push_str(&text.xml10_content()),
            Event::CData(text) if let Some((.., content)) = open.last_mut() => content.push_str(&text.xml10_content()),
            Event::GeneralRef(name) if let Some((.., content)) = open.last_mut() => {
                content.push_str(&unescape(&format!("&{};", &*name))?)
            }
            Event::End(_) => {
                let (name, mut element, content) = open.pop().ok_or("this closes nothing")?;
                let Some((parent_name, parent, _)) = open.last_mut() else {
                    element.insert("type".to_owned(), name.into());
                    return Ok(element.into());
                };
                adopt(parent, parent_name, &name, element, content)?;
            }
            Event::Eof => return Err("the file ends before all of its elements do".into()),
            _ => {}
        }
    }
}

fn attributes(tag: &BytesStart) -> Result<Element, Box<dyn std::error::Error>> {
    let mut element = Element::new();
    for attribute in tag.attributes() {
        let attribute = attribute?;
        let (key, text) = (attribute.key.0.to_owned(), attribute.normalized_value(XmlVersion::Implicit1_0)?);
        let value = match key.as_str() {
            key if FLAGS.contains(&key) => (!matches!(text.trim(), "0" | "false")).into(),
            key if TEXTS.contains(&key) => text.into(),
            _ => text.trim().parse::<f64>().ok().filter(|n| n.is_finite()).map_or_else(|| text.into(), Value::from),
        };
        element.insert(key, value);
    }
    Ok(element)
}

/// Puts a finished element where the JSON form has it.
fn adopt(
    parent: &mut Element,
    parent_name: &str,
    name: &str,
    mut child: Element,
    content: String,
) -> Result<(), String> {
    let mut append = |key: &str, item: Value| {
        if let Value::Array(items) = parent.entry(key).or_insert(json!([])) {
            items.push(item);
        }
    };
    match (parent_name, name) {
        ("map", "tileset") => append("tilesets", child.into()),
        ("map" | "group", "layer" | "objectgroup" | "imagelayer" | "group") => {
            child.insert("type".to_owned(), if name == "layer" { "tilelayer" } else { name }.into());
            append("layers", child.into());
        }
        ("objectgroup", "object") => append("objects", child.into()),
        ("tileset", "tile") => append("tiles", child.into()),
        ("wangsets", "wangset") => append("wangsets", child.into()),
        ("wangset", "wangcolor") => append("colors", child.into()),
        ("wangset", "wangtile") => append("wangtiles", child.into()),
        ("animation", "frame") => append("animation", child.into()),
        ("data" | "chunk", "tile") => append("data", child.remove("gid").unwrap_or(json!(0))),
        ("data", "chunk") => {
            child.entry("data").or_insert(content.into());
            append("chunks", child.into());
        }
        ("layer", "data") => {
            child.entry("data").or_insert(content.into());
            parent.extend(child);
        }
        (_, "property" | "item") => {
            let members = child.remove("properties").filter(|_| !child.contains_key("value"));
            child.entry("value").or_insert(members.unwrap_or(content.into()));
            append("properties", child.into());
        }
        (_, "properties" | "animation" | "wangsets") => {
            if let Some(Value::Array(items)) = child.remove(name) {
                items.into_iter().for_each(|item| append(name, item));
            }
        }
        (_, "image") => {
            parent.extend(child.remove("data").map(|data| ("image data".to_owned(), data)));
            parent.extend(child.remove("source").map(|source| ("image".to_owned(), source)));
            parent.extend(child.remove("trans").map(|color| ("transparentcolor".to_owned(), color)));
        }
        (_, "ellipse" | "capsule" | "point") => _ = parent.insert(name.to_owned(), true.into()),
        (_, "polygon" | "polyline") => {
            let listed = child.get("points").and_then(Value::as_str).unwrap_or_default().split_whitespace();
            let point = |pair: &str| {
                let (x, y) = pair.split_once(',')?;
                Some(json!({ "x": x.parse::<f64>().ok()?, "y": y.parse::<f64>().ok()? }))
            };
            let points: Option<Vec<_>> = listed.map(point).collect();
            parent.insert(name.to_owned(), points.ok_or("expected points such as \"0,0 16,8\"")?.into());
        }
        ("object", "text") => {
            child.insert(name.to_owned(), content.into());
            parent.insert(name.to_owned(), child.into());
        }
        _ => _ = parent.insert(name.to_owned(), child.into()),
    }
    Ok(())
}
