use crate::common::assert_says;
use crate::ogre::support::{Job, material, png, quad};

fn with_pictures(files: &[(&str, &str)]) -> Job {
    let job = Job::new(files);
    job.write("solid.png", png(1, &[[9, 9, 9, 255]]));
    job.write("holes.png", png(2, &[[9, 9, 9, 255], [9, 9, 9, 0]]));
    job.write("haze.png", png(1, &[[9, 9, 9, 99]]));
    job
}

#[test]
fn a_pass_becomes_keys() {
    let cases = [
        ("diffuse 1 0.5 0 0.25", "color = [1, 0.5, 0]"),
        ("diffuse 1 0.5 0 0.25\nscene_blend alpha_blend", "color = [1, 0.5, 0, 0.25]\nalpha = 'blend'"),
        ("diffuse 1 0 0\nlighting off\nscene_blend one one", "unlit = true\nalpha = 'add'"),
        ("cull_hardware none\nalpha_rejection greater 127", "two_sided = true\nalpha = 'cutout'\ncutoff = 0.5"),
        ("scene_blend alpha_blend\ntexture_unit { texture solid.png }", "texture = 'textures/solid.png'"),
        (
            "scene_blend alpha_blend\ntexture_unit { texture haze.png }",
            "texture = 'textures/haze.png'\nalpha = 'blend'",
        ),
        (
            "scene_blend alpha_blend\ntexture_unit { texture holes.png }",
            "texture = 'textures/holes.png'\nalpha = 'cutout'\ncutoff = 0.5",
        ),
        (
            "emissive 1 0 0\ntexture_unit { texture solid.png }",
            "texture = 'textures/solid.png'\nemission = [1, 0, 0]\nemission_map = 'textures/solid.png'",
        ),
        (
            "texture_unit { texture solid.png }\ntexture_unit { texture haze.png\ncolour_op add }",
            "texture = 'textures/solid.png'\nemission = [1, 1, 1]\nemission_map = 'textures/haze.png'",
        ),
        (
            "texture_unit { texture solid.png 2d\nscale 0.2 1\nscroll_anim 0.5 0\nfiltering none\ncolour_op replace }",
            "texture = 'textures/solid.png'\nrepeat = [5, 1]\nscroll = [0.5, 0]\npixelated = true\nunlit = true",
        ),
    ];
    let script: String = cases.iter().enumerate().map(|(n, case)| material(&format!("m{n}"), case.0)).collect();
    let job = with_pictures(&[("a.material", &(script + &material("shiny", "specular 1 1 1 1 30")))]);
    assert_eq!(job.import("from").exits(0).stderr, "");
    for (number, (_, keys)) in cases.iter().enumerate() {
        job.assert_toml(&format!("materials/m{number}.toml"), &format!("roughness = 1\n{keys}"));
    }
    job.assert_toml("materials/shiny.toml", "roughness = 0.5");
    job.check();
}

#[test]
fn heirs_take_from_parents_across_files() {
    let base = "abstract pass Plain { cull_hardware none }
        abstract material Base {
            set $tint \"1 0 0\"
            technique { pass First : Plain {
                diffuse $tint
                texture_unit Skin { texture solid.png\ntexture_alias Coat }
            } }
        }";
    let heirs = "import * from \"base.material\"
        material Same : Base {}
        material Set: Base { set $tint \"0 1 0\" }
        material ByOrder:Base { technique { pass { diffuse 0 0 1 } } }
        material ByName : Base { technique { pass Second { diffuse 0 0 1 } } }
        material \"By wild: card\" : Set { technique * { pass F*t { cull_hardware clockwise } } }
        material Alias : Base { set_texture_alias Coat haze.png }
        material Same { }";
    let job = with_pictures(&[("lib/base.material", base), ("heirs.material", heirs)]);
    job.write("another.material", "abstract material Base {}");
    let ran = job.import("from/heirs.material").exits(0);
    assert_says(&ran.stderr, &["heirs.material:5: left out: a further pass", ":8: left out: a repeat of the material"]);
    let expect = |name: &str, color: &str, texture: &str, more: &str| {
        let keys = format!("color = {color}\ntexture = 'textures/{texture}.png'\nroughness = 1\n{more}");
        job.assert_toml(&format!("materials/{name}.toml"), &keys);
    };
    expect("Same", "[1, 0, 0]", "solid", "two_sided = true");
    expect("Set", "[0, 1, 0]", "solid", "two_sided = true");
    expect("ByOrder", "[0, 0, 1]", "solid", "two_sided = true");
    expect("ByName", "[1, 0, 0]", "solid", "two_sided = true");
    expect("By_wild__card", "[0, 1, 0]", "solid", "");
    expect("Alias", "[1, 0, 0]", "haze", "two_sided = true");
    assert_eq!(job.listing("materials").len(), 6);
}

#[test]
fn a_script_in_a_code_page_is_named_with_its_line() {
    let job = with_pictures(&[]);
    job.write("a.material", b"material Plain {}\nmaterial Caf\xe9 {}");
    crate::common::assert_says(&job.import("from").exits(0).stderr, &["a.material:2", "save the file as UTF-8"]);
}

#[test]
fn a_script_reads_the_same_however_it_was_saved() {
    let clean = material("Café", "diffuse 1 0.5 0\ntexture_unit\n{\ntexture solid.png\n}");
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms: [Vec<u8>; 6] = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        clean.replace('\n', "\r").into(),
        utf16(&clean),
        clean.replace("diffuse 1 0.5 0", "/* a\n{ */ Diffuse\t1.0f .5 0// b }").into(),
        clean.replace("solid.png", r#""C:\My Art\SOLID.PNG""#).into(),
        clean.replace("solid.png", r"C:\My Art\solid.png -1").into(),
    ];
    for form in forms {
        let job = with_pictures(&[]);
        job.write("a.material", form);
        assert_eq!(job.import("from").exits(0).stderr, "");
        job.assert_toml("materials/Café.toml", "color = [1, 0.5, 0]\ntexture = 'textures/solid.png'\nroughness = 1");
    }
}

#[test]
fn what_is_left_out_is_listed_and_errors_have_lines() {
    let lossy =
        "polygon_mode wireframe\nfragment_program_ref Glow { }\ntexture_unit { texture gone.png }\nshading gouraud";
    let job = Job::new(&[
        ("lossy.material", &material("Lossy", lossy)),
        ("comma.material", &material("Comma", "diffuse 0,5 0,5 0,5")),
        ("unset.material", &material("Unset", "diffuse $tint")),
        ("open.material", "material Open\n{\ntechnique {\n}"),
        ("empty.material", ""),
        ("orphan.material", "material Orphan : Nobody {}"),
        ("loop.material", "material A : B {}\nmaterial B : A {}"),
    ]);
    let ran = job.import("from").exits(1);
    let expected = [
        "warning: from/lossy.material:3: left out: polygon_mode wireframe",
        "warning: from/lossy.material:4: left out: the fragment_program_ref block",
        "warning: from/lossy.material:5: left out: the texture \"gone.png\"",
        "error: from/comma.material:3: the material \"Comma\": diffuse is \"0,5 0,5 0,5\"; expected r g b",
        "error: from/unset.material:3: the material \"Unset\": diffuse is \"$tint\"",
        "error: from/open.material:1: the file ends before the } of this material",
        "error: from/orphan.material:1: the material \"Orphan\": its parent \"Nobody\"",
        "inherits from itself",
        "error: from/empty.material: the script is empty",
    ];
    assert_says(&ran.stderr, &expected);
    assert!(!ran.stderr.contains("gouraud"));
    assert_eq!(job.listing("materials"), ["Lossy.toml"]);
}

/// The picture has red and green above, and blue and white below.
#[test]
fn textures_are_drawn_upright_scaled_and_turned_as_ogre_draws_them() {
    let [red, green, blue, white] = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]];
    let cases = [
        ("", [red, green, blue, white]),
        ("scroll 0.5 0", [green, red, white, blue]),
        ("scroll 0.5 0\ntex_address_mode clamp", [green, green, white, white]),
        ("scale -1 1", [green, red, white, blue]),
        ("rotate 90", [green, white, red, blue]),
    ];
    let (job, mut nodes) = (Job::new(&[("quad.mesh.xml", &quad(&["BaseWhite"]))]), String::new());
    job.write("für you.png", png(2, &[red, green, blue, white]));
    for (n, (lines, _)) in cases.iter().enumerate() {
        let pass = format!("lighting off\ntexture_unit {{ texture für you.png\nfiltering none\n{lines} }}");
        job.write(&format!("{n}.material"), material(&format!("m{n}"), &pass));
        let place = format!(r#"<position x="{}" y="0" z="-5"/>"#, 2 * n as i32 - 4);
        nodes += &format!(r#"<node>{place}<entity meshFile="quad.mesh" material="m{n}"/></node>"#);
    }
    let camera = r#"<camera projectionType="orthographic" orthoHeight="2"/>"#;
    job.write("a.scene", format!("<scene>{camera}<nodes>{nodes}</nodes></scene>"));
    job.import("from/a.scene").exits(0);
    let shot = job.screenshot("100x20");
    for (n, (lines, expected)) in cases.iter().enumerate() {
        let seen = [(5, 5), (15, 5), (5, 15), (15, 15)].map(|(x, y)| shot[(n as u32 * 20 + x, y)].0);
        assert_eq!(seen.map(|pixel| pixel.map(|channel| if channel > 128 { 255 } else { 0 })), *expected, "{lines}");
    }
}

#[test]
fn what_the_engine_cannot_do_gets_the_nearest_and_a_warning() {
    let textured = "texture = 'textures/solid.png'";
    let cases = [
        (
            "scene_blend modulate",
            "color = [1, 1, 1, 0.5]\nalpha = 'blend'",
            "scene_blend modulate; it is half transparent",
        ),
        (
            "scene_blend dest_colour zero",
            "color = [1, 1, 1, 0.5]\nalpha = 'blend'",
            "scene_blend dest_colour zero; it is half",
        ),
        ("scene_blend colour_blend", "alpha = 'add'", "scene_blend colour_blend; it is added"),
        ("cull_hardware anticlockwise", "two_sided = true", "the culling of front faces"),
        ("alpha_rejection less 9", "", "alpha_rejection less 9"),
        ("depth_check off", "", "depth_check off"),
        ("depth_write off", "", "depth_write off"),
        ("ambient 1 0 0", "", "an ambient colour other than the diffuse one"),
        ("emissive vertexcolour", "", "emissive vertexcolour"),
        (
            "texture_unit { texture solid.png\ncolour_op alpha_blend }",
            textured,
            "colour_op alpha_blend; the texture multiplies",
        ),
        ("texture_unit { texture solid.png\nenv_map spherical }", "", "the reflection \"solid.png\""),
        ("} } technique { pass { diffuse 0 0 0", "", "a further technique"),
        ("rtshader_system { a { } }\nhlms Pbs { }\nwobble 3", "", "the rtshader_system block"),
    ];
    let job = with_pictures(&[]);
    cases
        .iter()
        .enumerate()
        .for_each(|(n, case)| job.write(&format!("{n}.material"), material(&format!("m{n}"), case.0)));
    let stderr = job.import("from").exits(0).stderr;
    for (number, (_, keys, warning)) in cases.iter().enumerate() {
        job.assert_toml(&format!("materials/m{number}.toml"), &format!("roughness = 1\n{keys}"));
        assert_says(&stderr, &[&format!("left out: {warning}")]);
    }
}

#[test]
fn long_forms_mean_what_short_ones_do() {
    let unit = |lines: &str| format!("texture_unit {{ texture haze.png\n{lines} }}");
    let pairs = [
        (
            "scene_blend alpha_blend\ndepth_write off".to_owned(),
            "scene_blend src_alpha one_minus_src_alpha\ndepth_write off".to_owned(),
        ),
        ("scene_blend add".to_owned(), "scene_blend one one".to_owned()),
        (
            String::new(),
            "scene_blend one zero\nalpha_rejection always_pass\ncull_hardware clockwise\nlighting on".to_owned(),
        ),
        ("specular 1 1 1 30".to_owned(), "specular vertexcolour 30".to_owned()),
        (unit("filtering none"), unit("filtering point point none")),
        (unit(""), unit("filtering anisotropic\ntex_address_mode wrap\ncolour_op_ex modulate src_texture src_current")),
        (unit("colour_op replace"), unit("colour_op_ex source1 src_texture src_current")),
    ];
    let both = |(n, (short, long)): (usize, &(String, String))| {
        material(&format!("a/{n}"), short) + &material(&format!("b/{n}"), long)
    };
    let job = with_pictures(&[("a.material", &pairs.iter().enumerate().map(both).collect::<String>())]);
    assert_eq!(job.import("from").exits(0).stderr, "");
    for (n, (_, long)) in pairs.iter().enumerate() {
        assert_eq!(job.toml(&format!("materials/a_{n}.toml")), job.toml(&format!("materials/b_{n}.toml")), "{long}");
    }
}

#[test]
fn a_model_keeps_how_its_texture_wraps() {
    use gltf::texture::WrappingMode::{ClampToEdge, MirroredRepeat, Repeat};
    let modes = [("wrap", Repeat), ("clamp", ClampToEdge), ("mirror", MirroredRepeat), ("border", ClampToEdge)];
    let script = modes
        .map(|(mode, _)| material(mode, &format!("texture_unit {{ texture solid.png\ntex_address_mode {mode} }}")));
    let job = with_pictures(&[("a.material", &script.concat()), ("a.mesh.xml", &quad(&modes.map(|(mode, _)| mode)))]);
    job.import("from").exits(0);
    for (primitive, (_, expected)) in job.model("a").primitives().iter().zip(modes) {
        let texture = primitive.material().pbr_metallic_roughness().base_color_texture().unwrap().texture();
        assert_eq!([texture.sampler().wrap_s(), texture.sampler().wrap_t()], [expected; 2]);
    }
}

#[test]
fn one_name_can_be_imported_and_base_white_needs_no_script() {
    let job = Job::new(&[
        ("a.material", &material("Paint", "diffuse 1 0 0\nambient 1 0 0")),
        ("far/b.material", &material("Paint", "diffuse 0 1 0\nambient 0 1 0")),
        ("c.material", "import Paint from b.material\nmaterial Heir : Paint {}\nmaterial Plain : BaseWhite {}"),
    ]);
    assert_eq!(job.import("from/c.material").exits(0).stderr, "");
    job.assert_toml("materials/Heir.toml", "color = [0, 1, 0]\nroughness = 1");
    job.assert_toml("materials/Plain.toml", "roughness = 1");
}
