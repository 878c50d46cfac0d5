//! Values for shaders' uniforms that scripts can set: on one entity, or for every shader in the scene.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec4;

use super::shader::DeclaredUniform;
use super::{Material, MaterialShader, Mesh, parameter};
use crate::core::asset::{AssetType, Assets, Ref};
use crate::core::content::Parts;
use crate::core::data::{Data, DataError, Diagnostic, Entity, Kind, Table, Value};
use crate::core::state::{Registry, State};
use crate::core::world::Component;
use crate::record;

const MAX_UNIFORMS: usize = 64;
const MAX_NAME_BYTES: usize = 128;

/// By name. Each is a number, a vector or a list of four, so that a script reads what it can add to and tween. A colour
/// is held in linear light.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Uniforms(pub(crate) Table);

impl Data for Uniforms {
    fn kind() -> Kind {
        BTreeMap::<String, Value>::kind()
    }

    fn to_value(&self) -> Value {
        Value::Table(self.0.clone())
    }

    fn from_value(value: &Value) -> Result<Self, DataError> {
        let table = value.as_table().ok_or_else(|| DataError::expected("a table of uniforms by name", value))?;
        if table.len() > MAX_UNIFORMS || table.keys().any(|name| name.len() > MAX_NAME_BYTES) {
            let most = format!("at most {MAX_UNIFORMS} uniforms, with names of up to {MAX_NAME_BYTES} bytes");
            return Err(DataError::expected(most, value));
        }
        let entry = |(name, value): (&String, &Value)| {
            Ok((name.clone(), value_of(&parameter(value).map_err(|error: DataError| error.at(name))?)))
        };
        table.iter().map(entry).collect::<Result<_, DataError>>().map(Uniforms)
    }
}

fn value_of(floats: &[f32]) -> Value {
    match *floats {
        [x] => x.to_value(),
        [x, y] => Value::Vector([x, y, 0.0].into()),
        [x, y, z] => Value::Vector([x, y, z].into()),
        _ => floats.to_vec().to_value(),
    }
}

record! {
    /// What the scene gives to every shader.
    pub(crate) struct AllShaders {
        /// Each goes to all the shaders that declare its name, in place of a material's value but not of an entity's.
        uniforms: Uniforms = Uniforms::default(),
    }
}

impl Component for AllShaders {
    const NAME: &'static str = "all_shaders";
    const OF_SCENE: bool = true;
}

impl DeclaredUniform {
    /// A value of [`Uniforms`] as this uniform takes it. Lua has one kind of vector, which fits `vec2` to `vec4`.
    fn fit(&self, value: &Value) -> Option<Vec4> {
        match (self.width()?, value) {
            (1, Value::Number(number)) => Some(Vec4::X * *number as f32),
            (2..=4, Value::Vector(vector)) => Some(vector.extend(1.0)),
            (4, list @ Value::List(_)) => <[f32; 4]>::from_value(list).ok().map(Vec4::from),
            _ => None,
        }
    }
}

/// A shader with all that gives values to its uniforms on one entity, apart from the scene.
pub(crate) struct ShaderUse<'a> {
    pub shader: &'a MaterialShader,
    pub own: &'a Uniforms,
    /// Those of a material, whose types were checked as it loaded.
    pub of_material: &'a Table,
}

impl ShaderUse<'_> {
    /// The entity's value, or else the scene's, the material's or the declared one. Only as many floats count as the
    /// uniform has.
    pub(crate) fn value(&self, name: &str, state: &State) -> Option<Vec4> {
        let declared = self.shader.uniforms.get(name)?;
        let of = |uniforms: &Uniforms| declared.fit(uniforms.0.get(name)?);
        of(self.own)
            .or_else(|| of(&state.world.get::<AllShaders>(state.world.scene()?)?.uniforms))
            .or_else(|| declared.fit(&value_of(&parameter(self.of_material.get(name)?).ok()?)))
            .or(declared.first_value)
    }

    /// The same, as a script reads it.
    pub(crate) fn read(&self, name: &str, state: &State) -> Option<Value> {
        Some(value_of(&self.value(name, state)?.to_array()[..self.shader.uniforms.get(name)?.width()?]))
    }
}

impl Uniforms {
    /// On an entity that names its shader itself, with no material between.
    pub(crate) fn for_shader<'a>(&'a self, shader: &'a MaterialShader) -> ShaderUse<'a> {
        static NO_MATERIAL: Table = Table::new();
        ShaderUse { shader, own: self, of_material: &NO_MATERIAL }
    }

    /// Why some of these cannot go to a shader, each under its name. A driver would pass over them without a word.
    pub(crate) fn errors(&self, shader: &MaterialShader) -> impl Iterator<Item = DataError> {
        self.0.iter().filter_map(|(name, value)| Some(mismatch(shader, name, value)?.at(name)))
    }
}

fn mismatch(shader: &MaterialShader, name: &str, value: &Value) -> Option<DataError> {
    let Some(declared) = shader.uniforms.get(name) else {
        return Some(DataError::unknown("uniform", name, shader.uniforms.keys()));
    };
    // The value is left out of the message, which would otherwise be a new one in each frame of a tween.
    let given = match value {
        Value::Number(_) => "a number",
        Value::Vector(_) => "a vector or a colour",
        _ => "four numbers",
    };
    let message = || format!("this is {given}, and {} declares it `{}`", shader.location.file, declared.kind);
    declared.fit(value).is_none().then(|| DataError::new(message()))
}

/// Reports at their lines the `uniforms` of a component that its shader does not take. `shader_of` gets that
/// component's keys.
pub(crate) fn check_uniforms(
    parts: &Parts,
    component: &str,
    shader_of: impl Fn(&Value) -> Option<Arc<MaterialShader>>,
) {
    for (index, (_, entity)) in parts.entities.iter().enumerate() {
        let Some(keys) = entity.get(component) else { continue };
        let uniforms = Uniforms::from_value(keys.get("uniforms")).ok().filter(|it| !it.0.is_empty());
        if let Some((uniforms, shader)) = uniforms.and_then(|uniforms| Some((uniforms, shader_of(keys)?))) {
            uniforms.errors(&shader).for_each(|error| parts.report(index, error.at("uniforms").at(component)));
        }
    }
}

/// The same, for a component whose shader is that of its `material`.
pub(super) fn check_with_material(parts: &Parts, component: &str) {
    check_uniforms(parts, component, |keys| {
        let material = parts.asset::<Material>(keys.get("material").as_text()?)?;
        parts.asset(material.shader.as_ref()?.name())
    });
}

fn check_meshes(parts: &mut Parts) -> Vec<(usize, DataError)> {
    check_with_material(parts, Mesh::NAME);
    Vec::new()
}

/// Finds the scenes' uniforms that no shader takes.
fn check_scenes(assets: &Assets, entities: &mut dyn Iterator<Item = Table>) {
    let of_scenes = entities.filter_map(|it| AllShaders::from_value(it.get(AllShaders::NAME)?).ok());
    for (name, value) in of_scenes.flat_map(|it| it.uniforms.0) {
        let files = assets.names(&AssetType::of::<MaterialShader>());
        let shaders = Vec::from_iter(files.iter().filter_map(|file| assets.named::<MaterialShader>(file)));
        let error = match shaders.iter().find(|shader| shader.uniforms.contains_key(&name)) {
            _ if shaders.iter().any(|shader| mismatch(shader, &name, &value).is_none()) => None,
            Some(shader) => mismatch(shader, &name, &value),
            None => Some(DataError::unknown("uniform", &name, shaders.iter().flat_map(|it| it.uniforms.keys()))),
        };
        error
            .into_iter()
            .for_each(|it| assets.report(Diagnostic::warning(it.at(&name).at("uniforms").at(AllShaders::NAME))));
    }
}

fn inherited_by_mesh(state: &State, entity: Entity, name: &str) -> Option<Value> {
    let mesh = state.world.get::<Mesh>(entity)?;
    read_with_material(mesh.material.as_ref()?, &mesh.uniforms, name, state)
}

pub(super) fn read_with_material(material: &Ref<Material>, own: &Uniforms, name: &str, state: &State) -> Option<Value> {
    let material = state.assets.get(material)?;
    let shader = state.assets.get(material.shader.as_ref()?)?;
    ShaderUse { shader: &shader, own, of_material: &material.uniforms }.read(name, state)
}

pub(super) fn register(registry: &mut Registry) {
    registry.add_component::<AllShaders>();
    registry.add_inherited("mesh.uniforms.", inherited_by_mesh);
    registry.add_blueprint_check(check_meshes);
    registry.add_asset_check(check_scenes);
}
