//! Where things are, and which way they face.

use glam::{DQuat, EulerRot, Quat, Vec3, Vec4};

use super::{Dialect, Element, ImportError, Keys, Scene};
use crate::core::world::{Pose, Rotation};

/// OgreMax's orders of Euler angles.
const ORDERS: [(&str, [usize; 3]); 6] = [
    ("xyz", [0, 1, 2]),
    ("xzy", [0, 2, 1]),
    ("yxz", [1, 0, 2]),
    ("yzx", [1, 2, 0]),
    ("zxy", [2, 0, 1]),
    ("zyx", [2, 1, 0]),
];

impl Scene<'_> {
    pub(super) fn pose(&self, element: &Element) -> Result<Pose, ImportError> {
        let (position, scale) = (element.vector("position")?, element.vector("scale")?);
        let rotation = self.rotation(element)?;
        Ok(Pose { position: position.unwrap_or(Vec3::ZERO), rotation, scale: scale.unwrap_or(Vec3::ONE) })
    }

    pub(super) fn rotation(&self, owner: &Element) -> Result<Quat, ImportError> {
        let Some(element) = owner.child("rotation").or_else(|| owner.child("quaternion")) else {
            return Ok(Quat::IDENTITY);
        };
        if element.text("qw|w").is_some() {
            let parts = Vec4::from(element.numbers(["qx|x", "qy|y", "qz|z", "qw|w"])?);
            Ok(Quat::from_vec4(parts.normalize_or(Vec4::W)))
        } else if element.text("axisX").is_some() {
            let [x, y, z, angle] = element.numbers(["axisX", "axisY", "axisZ", "angle"])?;
            Ok(Vec3::new(x, y, z).try_normalize().map_or(Quat::IDENTITY, |axis| Quat::from_axis_angle(axis, angle)))
        } else if element.text("angleX|angleY|angleZ").is_some() {
            let mut rotation = Quat::IDENTITY;
            for axis in element.choice("order", &ORDERS)?.unwrap_or([0, 1, 2]) {
                let angle = element.number(["angleX", "angleY", "angleZ"][axis])?.unwrap_or(0.0);
                let radians = if self.dialect == Dialect::OgreMax { angle } else { angle.to_radians() };
                rotation *= Quat::from_axis_angle(Vec3::AXES[axis], radians);
            }
            Ok(rotation)
        } else {
            Err(element.error("expected qx qy qz qw, or x y z w, or axisX axisY axisZ angle, or angleX angleY angleZ"))
        }
    }

    /// Where a light or a camera is within its node, turned so that it faces along -Z.
    pub(super) fn heading(&mut self, object: &Element, is_in_node: bool) -> Result<Pose, ImportError> {
        let is_light = object.is("light");
        let has_heading = !is_light || object.text("type").is_some_and(|kind| !kind.eq_ignore_ascii_case("point"));
        let mut pose = Pose::IDENTITY;
        let mut facing = Vec3::NEG_Z;
        if self.dialect == Dialect::OgreMax || !is_in_node {
            pose = Pose { scale: Vec3::ONE, ..self.pose(object)? };
            match object.vector("normal")?.or(object.vector("directionVector")?).and_then(Vec3::try_normalize) {
                Some(direction) => (facing, pose.rotation) = (direction, Quat::IDENTITY),
                None if is_light && self.dialect == Dialect::OgreMax => facing = Vec3::Z,
                None => {}
            }
        } else if self.dialect == Dialect::OldBlender && has_heading {
            self.warn(object, "blender2ogre before 0.8 aims lights and cameras along -Y; this is turned to match");
            facing = Vec3::NEG_Y;
        }
        let turn = Rotation::facing(facing).map_or(Quat::IDENTITY, Rotation::quat);
        Ok(Pose { rotation: if has_heading { pose.rotation * turn } else { Quat::IDENTITY }, ..pose })
    }

    pub(super) fn in_world(&self, entity: Option<usize>) -> Pose {
        let entity = entity.map(|index| &self.entities[index]);
        entity.map_or(Pose::IDENTITY, |entity| self.in_world(entity.parent).join(&entity.pose))
    }

    /// Turns a node towards its target by the shortest way, as Ogre does.
    pub(super) fn aim(&mut self, entity: usize, target: &Element) -> Result<(), ImportError> {
        let (own, around) = (self.in_world(Some(entity)), self.in_world(self.entities[entity].parent));
        let spaces = [("parent", around), ("local", own), ("world", Pose::IDENTITY)];
        let space = target.choice("relativeTo", &spaces)?.unwrap_or(around);
        let (point, offset) = (target.vector("position")?, target.vector("offset")?.unwrap_or_default());
        let ahead = target.vector("localDirection")?.unwrap_or(Vec3::NEG_Z);
        let name = target.text("nodeName").unwrap_or_default();
        let goal = match (self.nodes.get(&*name).filter(|_| !name.is_empty()), point) {
            (Some(&node), _) => self.in_world(Some(node)).to_world(offset),
            (None, Some(point)) => space.to_world(point),
            (None, None) => {
                self.leave_out(target, format!("the aim at \"{name}\", which is no node of the scene"));
                return Ok(());
            }
        };
        if let (Some(from), Some(to)) = ((own.rotation * ahead).try_normalize(), (goal - own.position).try_normalize())
        {
            let turned = Quat::from_rotation_arc(from, to) * own.rotation;
            self.entities[entity].pose.rotation = (around.rotation.inverse() * turned).normalize();
        }
        if target.is("trackTarget") {
            self.leave_out(target, format!("following \"{name}\"; the node faces where that starts"));
        }
        Ok(())
    }
}

/// Rotations are written as degrees, to be read and edited; near straight up or down, single precision loses them.
pub(crate) fn write(pose: &Pose, keys: &mut Keys) {
    let (yaw, pitch, roll) = DQuat::normalize(pose.rotation.as_dquat()).to_euler(EulerRot::YXZ);
    let angles = Vec3::from([pitch, yaw, roll].map(|angle| ((angle.to_degrees() * 1e4).round() / 1e4) as f32));
    let values =
        [("position", pose.position, Vec3::ZERO), ("rotation", angles, Vec3::ZERO), ("scale", pose.scale, Vec3::ONE)];
    for (key, value, _) in values.into_iter().filter(|(_, value, default)| value != default) {
        keys.vector(key, value);
    }
}
