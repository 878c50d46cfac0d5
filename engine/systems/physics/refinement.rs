//! Gives a small island more of the solver's time in a step that it would otherwise get visibly wrong.

use std::collections::BTreeMap;
use std::f32::consts::{PI, TAU};

use glam::Vec3;
use rapier3d::prelude::{ImpulseJoint, JointAxesMask, PhysicsWorld, RigidBody, RigidBodyHandle, SpringCoefficients};

use super::island::Islands;
use super::orbit::{self, Orbit};

/// Metres a second at which a body counts as driven against what it touches.
const DRIVEN_SPEED: f32 = 0.25;
/// Rapier solves the corners of a face one after another. With one sweep over them, a body that is driven against a
/// wall is left with some spin, which friction turns into a walk along the wall.
const EXTRA_SWEEPS: usize = 7;
/// Rapier heeds a limit only once a pass has crossed it. These are the metres and the radians that a joint may go
/// towards one in a step with the usual number of passes.
const LIMIT_STRIDES: [f32; 2] = [0.02, PI / 90.0];
/// The same for the radians that a body swings about a joint, since each pass moves it along a tangent.
const SWING_STRIDE: f32 = 0.2;
/// The most by which an island's passes are multiplied.
const MAX_FACTOR: usize = 32;
/// The extra work of a step is at most that of this many bodies.
const BUDGET: usize = 4096;

#[derive(Default)]
struct Need {
    /// How many times the usual passes.
    factor: f32,
    is_driven: bool,
    is_swinging: bool,
}

/// What was done before a step, to be finished after it.
#[derive(Default)]
pub(super) struct Refinement {
    refined: Vec<RigidBodyHandle>,
    orbits: Vec<Orbit>,
}

impl Refinement {
    pub(super) fn begin(rapier: &mut PhysicsWorld) -> Refinement {
        let mut islands = Islands::default();
        let (mut refinement, mut budget) = (Refinement::default(), BUDGET);
        let pass_length = rapier.integration_parameters.dt / rapier.integration_parameters.num_solver_iterations as f32;
        for (island, need) in needs(rapier, &mut islands) {
            let bodies = islands.bodies(island);
            // Each number of passes is solved apart from the others, so there should be few.
            let factor = (need.factor.ceil() as usize).clamp(1, MAX_FACTOR).next_power_of_two();
            let factor = if bodies.iter().any(|body| tumbles(rapier, *body)) { 1 } else { factor };
            let sweeps = if need.is_driven { EXTRA_SWEEPS } else { 0 };
            // A pass has about as much other work as three sweeps.
            let cost = bodies.len() * (factor * (1 + sweeps / 3) - 1);
            if (1..=budget).contains(&cost) {
                budget -= cost;
                let passes = rapier.integration_parameters.num_solver_iterations * (factor - 1);
                for body in bodies {
                    rapier.bodies[*body].set_additional_solver_iterations(passes);
                    rapier.bodies[*body].set_additional_pgs_iterations(sweeps);
                }
                set_recovery(rapier, bodies, (1.0 - 1.0 / factor as f32) * pass_length);
                refinement.refined.extend(bodies);
            }
            refinement.orbits.extend(need.is_swinging.then(|| Orbit::of(rapier, bodies)).flatten());
        }
        refinement
    }

    /// Right after the step, before anything else moves a body.
    pub(super) fn restore_momentum(&self, rapier: &mut PhysicsWorld) {
        self.orbits.iter().for_each(|orbit| orbit.restore(rapier));
    }

    pub(super) fn end(self, rapier: &mut PhysicsWorld) {
        set_recovery(rapier, &self.refined, 0.0);
        for body in self.refined {
            rapier.bodies[body].set_additional_solver_iterations(0);
            rapier.bodies[body].set_additional_pgs_iterations(0);
        }
    }
}

/// A joint that has come apart closes in one pass and these seconds. In a short pass alone, it would do so at a speed
/// that a chain does not wholly lose again.
fn set_recovery(rapier: &mut PhysicsWorld, bodies: &[RigidBodyHandle], seconds: f32) {
    let mut softness = SpringCoefficients::joint_defaults();
    softness.damping_ratio += seconds * softness.angular_frequency() / 2.0;
    let joints = bodies.iter().flat_map(|body| rapier.impulse_joints.attached_joints(*body));
    for joint in Vec::from_iter(joints.filter(|(.., it)| it.data.softness != softness).map(|(.., handle, _)| handle)) {
        rapier.impulse_joints.get_mut(joint, false).into_iter().for_each(|joint| joint.data.softness = softness);
    }
}

/// The solver's passes over a body in this step.
pub(super) fn passes(rapier: &PhysicsWorld, rigid: &RigidBody) -> f32 {
    (rapier.integration_parameters.num_solver_iterations + rigid.additional_solver_iterations()) as f32
}

fn needs(rapier: &PhysicsWorld, islands: &mut Islands) -> BTreeMap<usize, Need> {
    let mut needs = BTreeMap::<usize, Need>::new();
    for body in rapier.islands.active_bodies().filter(|body| is_driven(rapier, &rapier.bodies[*body])) {
        islands.find(rapier, body).into_iter().for_each(|island| needs.entry(island).or_default().is_driven = true);
    }
    let is_awake = |body: &RigidBodyHandle| rapier.bodies[*body].is_dynamic() && !rapier.bodies[*body].is_sleeping();
    for (_, joint) in rapier.impulse_joints.iter() {
        let Some(body) = [joint.body1(), joint.body2()].into_iter().find(is_awake) else { continue };
        let swing = orbit::swing_speed(rapier, joint);
        let strides = strides_to_limits(rapier, joint).fold(0.0, f32::max);
        let factor = strides.max(swing * rapier.integration_parameters.dt / SWING_STRIDE);
        if let Some(island) = (factor > 1.0 || swing > 0.0).then(|| islands.find(rapier, body)).flatten() {
            let need = needs.entry(island).or_default();
            (need.factor, need.is_swinging) = (need.factor.max(factor), need.is_swinging || swing > 0.0);
        }
    }
    needs
}

/// Whether a body's inertia about the world's axes changes much in this step. Rapier keeps the one that it began with,
/// and only the losses of long passes then keep it from gaining energy.
fn tumbles(rapier: &PhysicsWorld, body: RigidBodyHandle) -> bool {
    let rigid = &rapier.bodies[body];
    let inverse = rigid.mass_properties().local_mprops.inv_principal_inertia;
    let unevenness = (inverse.max_element() / inverse.min_element() - 1.0).sqrt();
    let is_fixed_hinge = |joint| orbit::is_hinge(joint) && orbit::fixed_end(rapier, joint).is_some();
    rigid.angvel().length() * rapier.integration_parameters.dt * unevenness > 1.0
        && rigid.is_rotation_locked().into_iter().filter(|is_locked| *is_locked).count() < 2
        && !rapier.impulse_joints.attached_joints(body).any(|(.., joint)| is_fixed_hinge(joint))
}

/// Whether a body that can turn is moving into something that it touches at several points.
fn is_driven(rapier: &PhysicsWorld, rigid: &RigidBody) -> bool {
    if rigid.linvel().length_squared() < DRIVEN_SPEED * DRIVEN_SPEED
        || !rigid.is_dynamic()
        || rigid.is_rotation_locked() == [true; 3]
    {
        return false;
    }
    let velocity = |body: Option<RigidBodyHandle>| Some(rapier.bodies.get(body?)?.linvel());
    let pairs = rapier.narrow_phase.contact_pairs_with(rigid.colliders()[0]);
    pairs.flat_map(|pair| pair.manifolds()).map(|manifold| &manifold.data).any(|data| {
        let closing = || Some((velocity(data.rigid_body1)? - velocity(data.rigid_body2)?).dot(data.normal));
        data.solver_contacts.len() > 1 && closing().is_some_and(|closing| closing > DRIVEN_SPEED)
    })
}

/// For each limit that a joint is at or may reach in this step, how many of [`LIMIT_STRIDES`] it goes in the step.
pub(super) fn strides_to_limits(rapier: &PhysicsWorld, joint: &ImpulseJoint) -> impl Iterator<Item = f32> {
    // A rope's limit is one that rapier does foresee.
    let limited = joint.data.limit_axes & !joint.data.coupled_axes;
    let (first, second) = (&rapier.bodies[joint.body1()], &rapier.bodies[joint.body2()]);
    (0..6).filter(move |axis| limited.contains(JointAxesMask::from_bits_truncate(1 << axis))).filter_map(move |axis| {
        let ends = [first.position() * joint.data.local_frame1, second.position() * joint.data.local_frame2];
        let (offset, direction) = (ends[0].inv_mul(&ends[1]), ends[0].rotation * Vec3::AXES[axis % 3]);
        let limits = joint.data.limits[axis];
        let (middle, reach) = (limits.min.midpoint(limits.max), (limits.max - limits.min) / 2.0);
        let (from_middle, velocity) = if axis < 3 {
            let point = ends[1].translation;
            (offset.translation[axis] - middle, second.velocity_at_point(point) - first.velocity_at_point(point))
        } else {
            let angle = 2.0 * offset.rotation.xyz()[axis - 3].atan2(offset.rotation.w) - middle;
            (angle - TAU * (angle / TAU).round(), second.angvel() - first.angvel())
        };
        let (travel, stride) = (velocity.dot(direction) * rapier.integration_parameters.dt, LIMIT_STRIDES[axis / 3]);
        // It may gain speed on the way.
        let furthest = from_middle.abs().max((from_middle + travel * 1.25).abs()) + stride / 4.0;
        (furthest >= reach).then_some(travel.abs() / stride)
    })
}
