//! A game's own Rust: the system of `content/tide`, which uses only the public API.

use std::fs;

use glam::UVec2;
use tallow::asset::{Asset, Loader, Ref};
use tallow::data::{Data, DataError, Diagnostic, Kind, Value};
use tallow::game::{Options, capture};
use tallow::input::Input;
use tallow::internal::script::type_definitions;
use tallow::render::{Blend, PassContext, PassPoint, RenderPass, Renderer, Shader};
use tallow::{Registry, record};

use crate::common::{Pack, Play, assert_says, in_repository};
use crate::editor::driver::EditorDriver;

#[path = "../../content/tide/main.rs"]
#[allow(dead_code, reason = "its `main` is for the example's own program")]
mod tide;

const SCENE: &str = "scenes/main.toml";

fn island() -> Pack {
    let pack = Pack::new(&[]);
    for path in [SCENE, "scripts/main.lua"] {
        pack.write(path, fs::read(in_repository("content/tide").join(path)).unwrap());
    }
    pack
}

fn with(pack: &Pack, register: fn(&mut Registry)) -> Options {
    let mut registry = Registry::standard();
    register(&mut registry);
    Options { registry: registry.into(), ..pack.options() }
}

/// One second after the tide has begun to rise.
fn rising(pack: &Pack) -> Play {
    let mut play = Play::open(with(pack, tide::register));
    play.input(Input::press("space").and(Input::release("space"))).ticks(59).clean();
    play
}

fn heights(play: &mut Play) -> [f64; 2] {
    ["tide.level", "world.find('marker').position.y"].map(|lua| (play.number(lua) * 100.0).round() / 100.0)
}

#[test]
fn an_edit_and_a_mod_reach_its_component_and_its_state_stays() {
    let pack = island();
    let mut play = rising(&pack);
    assert_eq!(heights(&mut play), [0.5, 0.8]);
    pack.edit(SCENE, "height = 0.3", "height = 2");
    assert_eq!(heights(play.reload().ticks(12).clean()), [0.6, 2.6]);
    pack.write("mods/low/pack.toml", "name = 'low'");
    pack.write("mods/low/scenes/main.toml", "entities.marker.buoy.height = -1");
    assert_eq!(heights(play.reload().ticks(12).clean()), [0.7, -0.3]);
    pack.write("mods/low/scenes/main.toml", "entities.marker.buoy.height = 11");
    play.reload().one_diagnostic(&["scenes/main.toml:1", "from -10 to 10, got 11"]);
    assert_says(&play.error_of("tide.move_to('up')"), &["tide.move_to", "level", "a finite number"]);
}

#[test]
fn its_state_is_saved_rewound_and_hashed() {
    let pack = island();
    let mut play = rising(&pack);
    play.game.save("rising").unwrap();
    let later = play.ticks(24).hash();
    let mut loaded = Play::open(Options { load: Some("rising".into()), ..with(&pack, tide::register) });
    assert_eq!(loaded.ticks(24).clean().hash(), later);
    assert_eq!(heights(&mut loaded), [0.7, 1.0]);
    loaded.eval("tide.move_to(5)");
    assert_ne!(loaded.hash(), later);
    play.game.seek(36);
    assert_eq!(heights(&mut play), [0.3, 0.6]);
    assert_eq!(play.ticks(48).hash(), later);
}

#[test]
fn a_save_from_before_the_system_opens_and_one_with_it_is_refused_without_it() {
    let pack = Pack::new(&[]);
    pack.play().ticks(3).game.save("plain").unwrap();
    let mut play = Play::open(Options { load: Some("plain".into()), ..with(&pack, tide::register) });
    assert_eq!((play.clean().tick(), play.number("tide.level")), (3, 0.0));
    play.game.save("tidal").unwrap();
    assert_says(&pack.play().game.load("tidal").unwrap_err().message, &["system \"tide\"", "lacks"]);
}

#[test]
fn it_shows_in_the_inspector_and_the_types() {
    let pack = island();
    let options = with(&pack, tide::register);
    let parts = ["export type Buoy", "Metres from the water", "declare tide", "move_to: (level: number) -> ()"];
    assert_says(&type_definitions(&options.registry), &parts);
    assert!(!type_definitions(&Registry::standard()).contains("Buoy"));
    let mut driver = EditorDriver::with(options);
    driver.select("marker");
    let texts = Vec::from_iter(driver.editor.texts().into_iter().map(|(text, _)| text));
    assert!(["buoy", "height"].iter().all(|name| texts.iter().any(|text| text.contains(name))), "{texts:?}");
}

#[test]
fn its_pass_draws_the_water_where_the_state_has_it() {
    let (pack, mut renderer) = (island(), Renderer::headless().unwrap());
    let mut play = Play::open(with(&pack, tide::register));
    let mut sand = |play: &mut Play| {
        let picture = capture(&play.game, &mut renderer, UVec2::new(96, 54));
        play.clean();
        picture.rows().skip(27).flatten().filter(|pixel| pixel[0] > pixel[2].saturating_add(20)).count()
    };
    let low = sand(play.ticks(1));
    let high = sand(play.input(Input::press("space")).ticks(120));
    assert!(low > 100 && high < low / 2, "{low} pixels of sand, then {high}");
}

#[test]
fn a_pass_whose_shader_does_not_compile_is_an_error() {
    #[derive(Default)]
    struct Broken;
    impl RenderPass for Broken {
        const POINT: PassPoint = PassPoint::Screen;

        fn draw(&mut self, context: &mut PassContext) {
            context.use_shader(&Shader { name: "broken.glsl", source: "nonsense" }, &[]);
            context.set("u_level", 1.0);
            context.fill(Blend::Replace);
        }
    }
    let pack = Pack::new(&[(SCENE, "background.color = '#ff0000'\nhdr.enabled = false")]);
    let mut play = Play::open(with(&pack, Registry::add_render_pass::<Broken>));
    let picture = capture(&play.game, &mut Renderer::headless().unwrap(), UVec2::splat(16));
    play.one_diagnostic(&["broken.glsl"]);
    assert_eq!(picture.get_pixel(8, 8).0[..3], [255, 0, 0]);
}

record! {
    struct Recipe {
        minutes: f32 = 1.0 => 0.0..,
    }
}

impl Asset for Recipe {
    const KIND: &'static str = "recipe";
    const FOLDER: &'static str = "recipes";
    const EXTENSIONS: &'static [&'static str] = &["toml"];
    const KEYS: Option<fn() -> Kind> = Some(Recipe::kind);

    fn load(loader: &Loader) -> Result<Self, Diagnostic> {
        loader.record()
    }
}

/// A kind of file that the engine would otherwise not read.
struct Chant(usize);

impl Asset for Chant {
    const KIND: &'static str = "chant";
    const EXTENSIONS: &'static [&'static str] = &["chant"];

    fn load(loader: &Loader) -> Result<Self, Diagnostic> {
        Ok(Chant(loader.bytes().len()))
    }
}

fn register_kitchen(registry: &mut Registry) {
    registry.add_asset::<Recipe>();
    registry.add_asset::<Chant>();
    registry.api().function("kitchen.cook", "", ["recipe", "chant"], {
        |state, (recipe, chant): (Ref<Recipe>, Ref<Chant>)| {
            let both = state.assets.get(&recipe).zip(state.assets.get(&chant));
            let (recipe, chant) = both.ok_or_else(|| DataError::new("it did not load"))?;
            Ok(Value::Number(f64::from(recipe.minutes) + chant.0 as f64))
        }
    });
}

#[test]
fn a_new_kind_of_asset_is_read_checked_and_reloaded() {
    let pack = Pack::new(&[("recipes/soup.toml", "minutes = 20"), ("old.chant", "om")]);
    let mut play = Play::open(with(&pack, register_kitchen));
    assert_eq!(play.clean().number("kitchen.cook('soup', 'old')"), 22.0);
    assert_says(&play.error_of("kitchen.cook('sopu', 'old')"), &["unknown recipe", "did you mean \"soup\""]);
    pack.write("old.chant", "ommm");
    pack.write("recipes/soup.toml", "minutes = -1");
    play.reload().one_diagnostic(&["recipes/soup.toml:1", "minutes"]);
    assert_eq!(play.number("kitchen.cook('soup', 'old')"), 24.0);
}
