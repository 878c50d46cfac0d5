//! The game's files. Each that is edited has a version, which shows in play, and several ways to be broken.

use std::io::Cursor;

use base64::Engine;

use crate::outskirts;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    /// A module that a behaviour requires.
    Constant,
    /// A behaviour whose tasks are waiting.
    Tasks,
    /// A behaviour that loads when it is broken, and then fails in play.
    Flaky,
    Scene,
    Prefab,
    Material,
    Shader,
    Image,
    Model,
    Particles,
    Sprites,
    Sound,
    Mod,
    /// A script with a class, a closure, a coroutine and state of its own.
    Objects,
    Data,
    Language,
    Map,
    Animator,
    Heights,
    /// The data stage.
    Rule,
    /// A scene that is added and removed, and keeps its state.
    Annex,
}

use Subject::*;

impl Subject {
    pub const ALL: [Subject; 21] = [
        Constant, Tasks, Material, Scene, Shader, Flaky, Image, Mod, Model, Prefab, Particles, Sprites, Sound, Objects,
        Data, Language, Map, Animator, Heights, Rule, Annex,
    ];
    /// From left to right in the picture.
    pub const SHOWN: [Subject; 7] = [Material, Shader, Image, Model, Particles, Sprites, Mod];

    pub fn path(self) -> &'static str {
        match self {
            Constant => "scripts/step.lua",
            Tasks => "scripts/sentry.lua",
            Flaky => "scripts/flaky.lua",
            Scene => "scenes/main.toml",
            Prefab => "prefabs/moth.toml",
            Material => "materials/plain.toml",
            Shader => "shaders/tint.glsl",
            Image => "art/paint.png",
            Model => "models/square.gltf",
            Particles => "particles/blot.toml",
            Sprites => "sprites/flag.toml",
            Sound => "sounds/hum.wav",
            Mod => "scripts/main.lua",
            Objects => "scripts/ledger.lua",
            Data => "data/rates.toml",
            Language => "languages/en.ftl",
            Map => "maps/yard.toml",
            Animator => "animators/pacer.toml",
            Heights => "art/heights.png",
            Rule => "data.lua",
            Annex => "scenes/annex.toml",
        }
    }

    pub fn good(self, version: u32) -> Vec<u8> {
        let [red, green, blue] = color(version).map(u8::from);
        let text = match self {
            Constant => format!("return {{ size = {version} }}"),
            Tasks => sentry(version),
            Flaky => {
                format!("return {{ fields = {{ runs = 0 }}, update = function(self) self.runs += {version} end }}")
            }
            Scene => scene(version),
            Prefab => {
                format!("tags = ['moth']\nbehaviours = ['moth']\nlight = {{ range = {version} }}\ntext.visible = false")
            }
            Material => format!("unlit = true\ncolor = [{red}, {green}, {blue}]"),
            Shader => format!("void surface(inout Surface s) {{ s.color = vec3({red}, {green}, {blue}); }}"),
            Image => return png(1 + version % 8, |_| color(version)),
            Model => square([red, green, blue]),
            Particles => {
                format!("size = 2\nrate = 120\nlifetime = 0.05\ncolor_over_life = [[0, [{red}, {green}, {blue}]]]")
            }
            Sprites => format!("image = 'flag.png'\npixels_per_metre = 1\nframes.only = [{}, 0, 1, 1]", version % 6),
            Sound => return crate::common::wav::float(8000, [level(version); 800]),
            Mod => "return { fields = { stay = 0 }, update = function(self) self.stay += 1 end }".to_owned(),
            Objects => outskirts::ledger(version),
            Data => format!("wage = {version}"),
            Language => format!("greeting = Hail {version}"),
            Map => outskirts::yard(version),
            Animator => format!(
                "clips.walk.events.step{version} = 0.5\nlayers.body = {{ start = 'on', states.on.clip = 'walk' }}"
            ),
            Heights => return png(9, |_| [version % 2 == 1; 3]),
            Rule => format!("data.prefabs.moth.light.brightness = {version}"),
            Annex => format!(
                "scene_state.keep = true\nentities.post = {{ position = [0, -60, 0], light.range = {version} }}"
            ),
        };
        text.into()
    }

    /// `way` picks among those there are.
    pub fn broken(self, version: u32, way: usize) -> Vec<u8> {
        let good = self.good(version);
        let with = |more: &str| [more.as_bytes(), b"\n", &good].concat();
        let in_update =
            |body: &str| format!("return {{ fields = {{ runs = 0 }}, update = function(self) {body} end }}").into();
        let mut ways = match self {
            Rule => {
                vec![with("error('as it runs')"), with("while true do end"), with("data.prefabs.player.scale = 'big'")]
            }
            Constant | Tasks | Mod | Objects => {
                vec![with("error('as it loads')"), with("require('missing')"), with("local x = = 1"), b"local x".into()]
            }
            Flaky => {
                let bodies = ["error('in play')", "self.position /= 0", "self.light.range = 1", "while true do end"];
                return in_update(bodies[way % bodies.len()]);
            }
            Scene => {
                vec![with("fog.density = -1"), with("[entities.stray]\nprefab = 'missing'\n[[oops]]"), with("= 1")]
            }
            Prefab => vec![with("body.mass = 'heavy'"), with("scale = 'big'"), with("[unclosed")],
            Material => vec![with("roughness = 9"), with("texture = 'missing.png'"), with("colour = 1")],
            Shader => vec![with("float unknown = missing;"), b"// nothing".into(), good[..good.len() - 1].into()],
            Particles => vec![with("gravity = 'down'"), with("image = 'missing.png'"), with("size = 1")],
            Sprites => vec![with("grid.size = [0, 0]"), with("clips.a.frames = ['missing']"), with("'")],
            Data | Map | Animator | Annex => vec![with("[unclosed"), with("= 1")],
            // A message that does not parse costs only itself, so the rest of the new version would show.
            Language => Vec::new(),
            Image | Model | Sound | Heights => vec![good[..good.len() / 2].into(), b"not that kind of file".into()],
        };
        ways.push(b"\xc3\x28 is not text".into());
        ways.swap_remove(way % ways.len())
    }
}

/// Which of red, green and blue a version has. Versions that follow each other differ.
pub fn color(version: u32) -> [bool; 3] {
    [1, 2, 4].map(|bit| (1 + version % 6) & bit != 0)
}

pub fn level(version: u32) -> f32 {
    (1 + version % 7) as f32 / 16.0
}

/// The files that are never edited.
pub fn fixed() -> Vec<(&'static str, Vec<u8>)> {
    let main = "local Main = { fields = { starts = 0, total = 0, minutes = 0 } }
        local step = require('step')
        function Main:start() self.starts += 1 self:every(60, 'chime') self:every(ticks(40), 'hatch') end
        function Main:update() self.total += step.size end
        function Main:chime() self.minutes += 1 end
        function Main:hatch()
            local moth = world.spawn('moth')
            moth.name, moth.is_mortal = `moth {game.tick}`, true
            if game.tick % 1200 == 0 then moth.body = {} audio.play('sounds/hum.wav', { volume = 0 }) end
        end
        return Main";
    let moth = "local Moth = { fields = { is_mortal = false } }
        function Moth:start() if self.is_mortal then wait(ticks(90)) signal.send(self.name) self:despawn() end end
        return Moth";
    let texts = [
        ("pack.toml", "name = 'game'\nscript_seconds = 0.3"),
        ("scripts/main.lua", main),
        ("scripts/moth.lua", moth),
        ("materials/tinted.toml", "unlit = true\nshader = 'shaders/tint.glsl'"),
        ("materials/painted.toml", "unlit = true\ntexture = 'art/paint.png'"),
    ];
    texts
        .into_iter()
        .chain(outskirts::FIXED)
        .map(|(path, text)| (path, text.into()))
        .chain([("sprites/flag.png", png(6, color))])
        .collect()
}

/// Each time that it comes, its picture has another name, so the old ones must not be kept.
pub fn guest(version: u32, manifest: &str) -> Vec<(String, Vec<u8>)> {
    let scene = "entities.guest = { position = [6, 0, 0], mesh = { shape = 'quad', material = 'guest' } }";
    vec![
        ("pack.toml".to_owned(), format!("name = 'guest'\n{manifest}").into()),
        (Mod.path().to_owned(), Mod.good(version)),
        ("scenes/main.toml".to_owned(), scene.into()),
        ("materials/guest.toml".to_owned(), format!("unlit = true\ntexture = 'guest{version}.png'").into()),
        (format!("guest{version}.png"), png(64, |_| color(version))),
    ]
}

/// Every other version has one more wait in each task, before the one that it stands at.
fn sentry(version: u32) -> String {
    let inserted = ["", "if self.laps < 0 then wait('never') end"][version as usize % 2];
    format!(
        "local Sentry = {{ fields = {{ laps = 0, pay = 0, vigil = 'begun', rank = {version} }} }}
        function Sentry:start() self:patrol() self:watch('dusk') end
        function Sentry:patrol()
            local laps = 0
            while true do
                {inserted}
                for leg = 1, 4 do
                    wait(self:stride(leg))
                    self.pay += {version}
                end
                laps += 1
                self.laps = laps
            end
        end
        function Sentry:stride(leg)
            {inserted}
            local before = self.position
            wait(ticks(25))
            self.position = before + vector.create(leg, 0, 0)
        end
        function Sentry:watch(hour)
            {inserted}
            local since = `since {{hour}}`
            wait(3600)
            self.vigil = `kept {{since}}`
        end
        return Sentry"
    )
}

/// The sentry's place in the file changes too, and must not undo its walk.
fn scene(version: u32) -> String {
    let visitor = ["", "visitor = { prefab = 'moth', name = 'visitor' }"][version as usize % 2];
    format!(
        "hdr = {{ tone_map = 'none', bloom = 0 }}\nquality.antialias = false\nbackground = {{}}\n[entities]
        eye = {{ position = [3, 0, 10], camera = {{ orthographic = true, height = 1, far = {} }} }}
        plain = {{ mesh = {{ shape = 'quad', material = 'plain' }} }}
        tinted = {{ position = [1, 0, 0], mesh = {{ shape = 'quad', material = 'tinted' }} }}
        painted = {{ position = [2, 0, 0], mesh = {{ shape = 'quad', material = 'painted' }} }}
        square = {{ position = [3, 0, 0], mesh.model = 'models/square.gltf' }}
        blot = {{ position = [4, 0, -1], emitter.type = 'blot' }}
        flag = {{ position = [5, 0, 0], sprite.sheet = 'flag' }}
        hum.sound = {{ clip = 'sounds/hum.wav', positional = false }}
        sentry = {{ position = [0, {version}, 0], behaviours = ['sentry'] }}
        flaky.behaviours = ['flaky']
        placed = {{ prefab = 'moth', name = 'placed' }}
        {}
        {visitor}",
        100 + version,
        outskirts::ENTITIES
    )
}

fn png(side: u32, of_column: impl Fn(u32) -> [bool; 3]) -> Vec<u8> {
    let picture = image::RgbImage::from_fn(side, side, |x, _| image::Rgb(of_column(x).map(|on| 255 * u8::from(on))));
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

fn square([red, green, blue]: [u8; 3]) -> String {
    let corners: [f32; 12] = [-0.5, -0.5, 0.0, 0.5, -0.5, 0.0, 0.5, 0.5, 0.0, -0.5, 0.5, 0.0];
    let data = base64::prelude::BASE64_STANDARD.encode(bytemuck::cast_slice::<f32, u8>(&corners));
    let color = serde_json::json!({ "baseColorFactor": [red, green, blue, 1] });
    let file = serde_json::json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "uri": format!("data:application/octet-stream;base64,{data}"), "byteLength": 48 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 48 }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4 }],
        "materials": [{ "pbrMetallicRoughness": color, "extensions": { "KHR_materials_unlit": {} } }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 6, "material": 0 }] }],
        "nodes": [{ "mesh": 0 }],
    });
    file.to_string()
}
