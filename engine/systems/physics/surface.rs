//! Named materials, and what happens where two of them meet.
//!
//! Rapier's own rules give the default for a pair at rest. Anything else needs its contact hook, which stops it from
//! reusing contacts, so a collider has the hook only while it moves or lies at a seam, or if [`Surfaces::needs_hook`].

use std::collections::BTreeMap;

use rapier3d::prelude::{ActiveHooks, Collider};

use super::link::Owner;
use super::{Body, Character, PhysicsSettings};
use crate::core::content::Parts;
use crate::core::data::{Data, DataError, Table, Value};
use crate::core::world::Component;
use crate::record;

pub(super) const DEFAULT: &str = "default";
const MAX_MATERIALS: usize = 1024;
/// Metres a second between two surfaces, above which they slide.
pub(super) const SLIP_SPEED: f32 = 0.02;

/// Name, elasticity, static friction and kinetic friction. The first is the default.
const BUILT_IN: [(&str, f32, f32, f32); 8] = [
    (DEFAULT, 0.0, 0.6, 0.5),
    ("stone", 0.0, 0.7, 0.6),
    ("wood", 0.1, 0.5, 0.4),
    ("metal", 0.15, 0.45, 0.35),
    ("glass", 0.15, 0.4, 0.3),
    ("plastic", 0.3, 0.4, 0.3),
    ("rubber", 0.8, 1.1, 0.9),
    ("ice", 0.0, 0.01, 0.003),
];

record! {
    /// A material, or a pair of them. What is left out keeps its built-in or combined value.
    pub(crate) struct Surface {
        /// The share of its speed that a body keeps in a bounce. A pair has the greater of the two.
        elasticity: Option<f32> = None => 0..=1,
        /// Metres that the surface yields. A pair has the sum.
        softness: Option<f32> = None => 0..=1,
        /// Metres of gap kept between the surfaces. A pair has the sum.
        thickness: Option<f32> = None => 0..=1,
        /// Grip at rest. A pair has the geometric mean.
        static_friction: Option<f32> = None => 0..=100,
        /// Grip once sliding. A pair has the geometric mean.
        kinetic_friction: Option<f32> = None => 0..=100,
    }
    verify = |surface| match (surface.static_friction, surface.kinetic_friction) {
        (Some(at_rest), Some(sliding)) if sliding > at_rest => {
            let allowed = format!("at most the static friction, {at_rest}");
            Err(DataError::new(format!("expected {allowed}, got {sliding}")).at("kinetic_friction"))
        }
        _ => Ok(()),
    };
}

/// A [`Surface`] with nothing left out.
#[derive(Clone, Copy, Default)]
pub(super) struct SurfaceProperties {
    pub elasticity: f32,
    pub softness: f32,
    pub thickness: f32,
    pub static_friction: f32,
    pub kinetic_friction: f32,
}

impl SurfaceProperties {
    fn with(self, given: &Surface) -> SurfaceProperties {
        let static_friction =
            given.static_friction.unwrap_or(self.static_friction.max(given.kinetic_friction.unwrap_or(0.0)));
        SurfaceProperties {
            elasticity: given.elasticity.unwrap_or(self.elasticity),
            softness: given.softness.unwrap_or(self.softness),
            thickness: given.thickness.unwrap_or(self.thickness),
            static_friction,
            kinetic_friction: given.kinetic_friction.unwrap_or(self.kinetic_friction.min(static_friction)),
        }
    }

    fn against(self, other: SurfaceProperties) -> SurfaceProperties {
        SurfaceProperties {
            elasticity: self.elasticity.max(other.elasticity),
            softness: self.softness + other.softness,
            thickness: self.thickness + other.thickness,
            static_friction: (self.static_friction * other.static_friction).sqrt(),
            kinetic_friction: (self.kinetic_friction * other.kinetic_friction).sqrt(),
        }
    }
}

#[derive(Clone)]
pub(super) struct Material {
    pub name: String,
    pub properties: SurfaceProperties,
    /// Its share of the widest gap it may have to keep, and so how far off contacts must be found.
    pub skin: f32,
    /// Soft, or one of a pair.
    special: bool,
}

/// A scene's materials, by number.
#[derive(Clone)]
pub(super) struct Surfaces {
    materials: Vec<Material>,
    /// The lower number first.
    pairs: BTreeMap<(u16, u16), SurfaceProperties>,
}

impl Default for Surfaces {
    fn default() -> Self {
        Surfaces::new(&PhysicsSettings::default())
    }
}

/// The built-in materials, and a scene's own.
pub(crate) fn material_names(settings: &PhysicsSettings) -> Vec<String> {
    Surfaces::new(settings).materials.into_iter().map(|material| material.name).collect()
}

impl Surfaces {
    pub(crate) fn new(settings: &PhysicsSettings) -> Surfaces {
        let material = |name: &str, properties: SurfaceProperties| Material {
            name: name.to_owned(),
            properties,
            skin: properties.thickness,
            special: properties.softness > 0.0,
        };
        let materials = BUILT_IN.map(|(name, elasticity, static_friction, kinetic_friction)| {
            material(
                name,
                SurfaceProperties { elasticity, static_friction, kinetic_friction, ..SurfaceProperties::default() },
            )
        });
        let plain = materials[0].properties;
        let mut surfaces = Surfaces { materials: materials.into(), pairs: BTreeMap::new() };
        for (name, given) in &settings.materials {
            match surfaces.position(name).map(|number| &mut surfaces.materials[usize::from(number)]) {
                Some(known) => *known = material(&known.name, known.properties.with(given)),
                None => surfaces.materials.push(material(name, plain.with(given))),
            }
        }
        for (first, second, given) in pairs(settings) {
            let (Some(first), Some(second)) = (surfaces.position(first), surfaces.position(second)) else { continue };
            let properties = surfaces.between(first, second).with(given);
            surfaces.pairs.insert((first.min(second), first.max(second)), properties);
            for number in [first, second] {
                let material = &mut surfaces.materials[usize::from(number)];
                material.special = true;
                material.skin = material.skin.max(given.thickness.unwrap_or(0.0) / 2.0);
            }
        }
        surfaces
    }

    fn position(&self, name: &str) -> Option<u16> {
        self.materials.iter().position(|material| material.name.eq_ignore_ascii_case(name)).map(|at| at as u16)
    }

    pub(crate) fn number(&self, name: &str) -> Result<u16, DataError> {
        let known = self.materials.iter().map(|material| &material.name);
        self.position(name).ok_or_else(|| DataError::unknown("material", name, known))
    }

    /// The default, for the number of a material that has just been removed.
    pub(crate) fn get(&self, number: u16) -> &Material {
        self.materials.get(usize::from(number)).unwrap_or(&self.materials[0])
    }

    /// Whether a collider needs the hook even at rest.
    pub(crate) fn needs_hook(&self, owner: Owner) -> bool {
        owner.one_way || self.get(owner.material).special
    }

    pub(crate) fn between(&self, first: u16, second: u16) -> SurfaceProperties {
        let given = self.pairs.get(&(first.min(second), first.max(second))).copied();
        given.unwrap_or_else(|| self.get(first).properties.against(self.get(second).properties))
    }
}

fn pairs(settings: &PhysicsSettings) -> impl Iterator<Item = (&str, &str, &Surface)> {
    (settings.pairs.iter())
        .flat_map(|(first, others)| others.iter().map(move |(second, given)| (first.as_str(), second.as_str(), given)))
}

pub(super) fn verify_names(settings: &PhysicsSettings) -> Result<(), DataError> {
    if settings.materials.len() > MAX_MATERIALS {
        let given = Value::Number(settings.materials.len() as f64);
        return Err(DataError::expected(format_args!("at most {MAX_MATERIALS} materials"), &given).at("materials"));
    }
    let surfaces = Surfaces::new(settings);
    pairs(settings).try_for_each(|(first, second, _)| {
        surfaces.number(first).map_err(|error| error.at(first).at("pairs"))?;
        let here = |error: DataError| error.at(second).at(first).at("pairs");
        surfaces.number(second).map_err(here)?;
        if first != second && settings.pairs.get(second).is_some_and(|others| others.contains_key(first)) {
            return Err(here(DataError::new(format!("this pair is also given as {second}.{first}; keep one"))));
        }
        Ok(())
    })
}

pub(super) fn hook(collider: &mut Collider, on: bool) {
    collider.set_active_hooks(if on { ActiveHooks::MODIFY_SOLVER_CONTACTS } else { ActiveHooks::empty() });
}

/// Finds the unknown materials among a scene's entities, and puts the default in their
/// place. Returns each with the index of its entity.
pub(super) fn check_materials(parts: &mut Parts) -> Vec<(usize, DataError)> {
    let is_solid = |(_, keys): &(String, Table)| keys.contains_key(Body::NAME) || keys.contains_key(Character::NAME);
    if !parts.is_scene || !parts.entities.iter().any(is_solid) {
        return Vec::new();
    }
    let materials = Value::table([("materials", parts.of_root(PhysicsSettings::NAME, "materials").clone())]);
    let surfaces = Surfaces::new(&PhysicsSettings::from_value(&materials).unwrap_or_default());
    let mut errors = Vec::new();
    for (index, (_, values)) in parts.entities.iter_mut().enumerate() {
        for key in [Body::NAME, Character::NAME] {
            if let Some(Value::Table(component)) = values.get_mut(key)
                && let Some(Value::Text(name)) = component.get_mut("material")
                && let Err(error) = surfaces.number(name)
            {
                errors.push((index, error.at("material").at(key)));
                *name = DEFAULT.to_owned();
            }
        }
    }
    errors
}
