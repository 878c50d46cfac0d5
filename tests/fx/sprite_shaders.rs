//! A sprite's own GLSL.

use tallow::game::Options;
use tallow::internal::render::Pass;

use crate::common::{Pack, Play, assert_says};
use crate::fx::lab::{BLACK, BLUE, GREEN, RED, RenderFixture, WHITE, assert_color, flat, quarters};

const FLASH: &str = "uniform vec3 paint;\nuniform float amount = 1.0;\nvoid surface(inout Surface s) {
    s.color = mix(s.color, paint, amount);\n}";

fn shaded(code: &str, entities: &str) -> Pack {
    let pack = flat(entities, &[("it.glsl", code)]);
    pack.write("sprites/q.png", quarters(16));
    pack
}

#[test]
fn each_sprite_has_its_own_parameters_which_save() {
    let sprite = |name: &str, x: i32, paint: &str| {
        format!(
            "entities.{name} = {{ position = [{x}, 0, 0], sprite = {{ sheet = 'q', shader = 'it.glsl', uniforms.paint = '{paint}' }} }}\n"
        )
    };
    let pack = shaded(FLASH, &[sprite("a", -1, "#f00"), sprite("b", 0, "#f00"), sprite("c", 1, "#408020")].concat());
    let (mut play, fixture) = (pack.play(), &mut RenderFixture::new(96, 32));
    let shot = fixture.shoot(&play);
    assert_eq!([shot.quarters_at(-32, 0), shot.quarters_at(0, 0)], [[RED; 4]; 2]);
    assert_color(shot.at(32, 0), [0x40, 0x80, 0x20, 255]);
    assert_eq!(fixture.draw_calls(Pass::Blended), 2);

    play.eval("world.find('b').sprite.uniforms = { amount = 0 }");
    play.clean().game.save("s").unwrap();
    let shot = fixture.shoot(&Play::open(Options { load: Some("s".to_owned()), ..pack.options() }));
    assert_eq!([shot.quarters_at(-32, 0), shot.quarters_at(0, 0)], [[RED; 4], [RED, GREEN, BLUE, WHITE]]);
}

#[test]
fn scripts_tween_the_uniforms_of_one_sprite_or_set_those_of_all() {
    let sprite = "sprite = { sheet = 'q', shader = 'it.glsl' }";
    let pack =
        shaded(FLASH, &format!("entities.a = {{ {sprite} }}\nentities.b = {{ position = [1, 0, 0], {sprite} }}"));
    let (mut play, fixture) = (pack.play(), &mut RenderFixture::new(96, 32));
    play.eval("world.scene.all_shaders = { uniforms = { paint = '#0f0' } }");
    play.eval("world.find('a'):tween('sprite.uniforms.amount', 0, 0.5)");
    assert!((0.2..0.8).contains(&play.ticks(15).number("world.find('a').sprite.uniforms.amount")));
    let shot = fixture.shoot(play.ticks(20).clean());
    assert_eq!([shot.quarters_at(0, 0), shot.quarters_at(32, 0)], [[RED, GREEN, BLUE, WHITE], [GREEN; 4]]);
    pack.edit("scenes/main.toml", "'it.glsl' }", "'it.glsl', uniforms.amout = 1 }");
    assert_says(&play.reload().diagnostics().concat(), &["main.toml", "amout", "amount"]);
}

#[test]
fn a_broken_shader_is_an_error_at_its_line_and_the_last_good_one_goes_on() {
    let pack = shaded(FLASH, "entities.it.sprite = { sheet = 'q', shader = 'it.glsl', uniforms.paint = '#00f' }");
    let (mut play, fixture) = (pack.play(), &mut RenderFixture::new(32, 32));
    assert_eq!(fixture.shoot(&play).quarters_at(0, 0), [BLUE; 4]);
    pack.edit("it.glsl", "paint, amount", "pain, amount");
    assert_eq!(fixture.shoot(play.reload()).quarters_at(0, 0), [BLUE; 4]);
    play.ticks(1).one_diagnostic(&["it.glsl:4", "pain"]);
    assert_eq!(RenderFixture::new(32, 32).shoot(&play).quarters_at(0, 0), [RED, GREEN, BLUE, WHITE]);
    pack.edit("it.glsl", "pain, amount", "paint.gbr, amount");
    assert_eq!(fixture.shoot(play.reload()).quarters_at(0, 0), [GREEN; 4]);
}

#[test]
fn a_shader_reads_its_frame_cuts_holes_and_moves_corners_and_check_knows_it() {
    let code = "vec3 displace(vec3 position, vec3 normal, vec2 uv) { return position + vec3(0.5, 0.0, 0.0); }
        #ifdef FRAGMENT
        void surface(inout Surface s) {
            vec4 below = sprite_color(s.uv + vec2(0.0, 8.0) / sprite_size());
            s.color = below.rgb;
            s.alpha = below.a;
        }
        #endif";
    let pack = shaded(code, "entities.it.sprite = { sheet = 'q', shader = 'it.glsl' }");
    let mut play = pack.play();
    assert_eq!(RenderFixture::new(64, 32).shoot(&play).quarters_at(16, 0), [BLUE, WHITE, BLACK, BLACK]);
    play.ticks(1).clean();
    assert!(pack.command("check", &[]).status().unwrap().success());
    pack.edit("it.glsl", "below.a", "below.alpha");
    let output = pack.command("check", &[]).output().unwrap();
    assert_says(&String::from_utf8_lossy(&[output.stdout, output.stderr].concat()), &["it.glsl:6"]);
}
