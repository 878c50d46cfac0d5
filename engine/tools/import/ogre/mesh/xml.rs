//! The `.mesh.xml`.

use glam::Vec4;

use super::{MAX_UV_SETS, Mesh, Submesh, Topology, Vertices};
use crate::tools::import::ogre::notes::ImportError;
use crate::tools::import::ogre::xml::{self, Element};

pub(crate) fn read(text: &str) -> Result<Mesh, ImportError> {
    let root = xml::parse(text, "mesh")?;
    let shared = root.child("sharedgeometry").map(vertices).transpose()?;
    let listed = root.all("submeshes").flat_map(|list| list.all("submesh"));
    let submeshes = listed.map(submesh).collect::<Result<_, _>>()?;
    root.ignore(&["submeshnames"]);
    let mut left_out = Vec::new();
    root.unused(false, &mut |line, what| left_out.push((line, what)));
    Ok(Mesh { format: "XML".to_owned(), shared, submeshes, left_out }.checked()?)
}

fn submesh(element: &Element) -> Result<Submesh, ImportError> {
    let topology = element.choice("operationtype", &Topology::NAMED)?.unwrap_or(Topology::Triangles);
    let geometry = element.child("geometry");
    let own = match element.flag("usesharedvertices")?.unwrap_or(geometry.is_none()) {
        true => None,
        false => Some(vertices(element.required("<geometry>", Ok(geometry))?)?),
    };
    let (first, further) = topology.corners();
    let mut indices = Vec::new();
    for face in element.all("faces").flat_map(|faces| faces.all("face")) {
        for name in &["v1", "v2", "v3"][..if indices.is_empty() { first } else { further }] {
            indices.push(face.required(name, face.index(name))?);
        }
    }
    Ok(Submesh { material: element.text("material").unwrap_or_default().trim().to_owned(), own, topology, indices })
}

fn vertices(geometry: &Element) -> Result<Vertices, ImportError> {
    let mut vertices = Vertices::default();
    for buffer in geometry.all("vertexbuffer") {
        let first_set = vertices.uvs.len() as u16;
        for vertex in buffer.all("vertex") {
            vertices.positions.extend(vertex.vector("position")?);
            vertices.normals.extend(vertex.vector("normal")?);
            if let Some(color) = vertex.child("colour_diffuse") {
                vertices.colors.push(color.required("value", color.value("value", "r g b or r g b a", channels))?);
            }
            for (set, uv) in (first_set..MAX_UV_SETS).zip(vertex.all("texcoord")) {
                let ([u], v) = (uv.numbers(["u"])?, uv.number("v")?.unwrap_or(0.0));
                vertices.uvs.entry(set).or_default().push([u, v].into());
            }
        }
    }
    let count = vertices.positions.len();
    let others = [("normals", vertices.normals.len()), ("colours", vertices.colors.len())];
    let mut others = others.into_iter().chain(vertices.uvs.values().map(|set| ("texture coordinates", set.len())));
    match others.find(|&(_, length)| length != 0 && length != count) {
        Some((what, length)) => Err(geometry.error(format!("it has {count} positions but {length} {what}"))),
        None => Ok(vertices),
    }
}

fn channels(text: &str) -> Option<Vec4> {
    match text.split_whitespace().map(xml::finite).collect::<Option<Vec<_>>>()?[..] {
        [r, g, b] => Some(Vec4::new(r, g, b, 1.0)),
        [r, g, b, a] => Some(Vec4::new(r, g, b, a)),
        _ => None,
    }
}
