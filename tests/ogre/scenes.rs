use glam::Vec3;
use tallow::world::Pose;

use crate::common::{Play, assert_says};
use crate::ogre::support::{Job, material, png, quad};

const OGREMAX: &str = r#"ogreMaxVersion="2.6""#;

fn import(attributes: &str, body: &str) -> (Job, Play) {
    let job = Job::new(&[("a.scene", &format!("<scene {attributes}>{body}</scene>"))]);
    job.import("from").exits(0);
    let mut play = job.play();
    play.clean();
    (job, play)
}

fn pose(play: &Play, name: &str) -> Pose {
    let state = play.game.simulation().state();
    state.world.pose(state.world.find(name).unwrap_or_else(|| panic!("there is no {name}")))
}

#[track_caller]
fn assert_faces(play: &Play, name: &str, expected: Vec3) {
    let ahead = pose(play, name).rotation * Vec3::NEG_Z;
    assert!(ahead.abs_diff_eq(expected, 1e-3), "{name} faces {ahead}");
}

#[test]
fn every_spelling_of_a_rotation_turns_the_same_way() {
    let node = |name: &str, rotation: &str| format!("<node name='{name}'><rotation {rotation}/></node>");
    let nodes = [
        node("q", "qx='0' qy='0.7071' qz='0' qw='0.7071'"),
        node("plain", "x='0' y='1' z='0' w='1'"),
        node("axis", "axisX='0' axisY='2' axisZ='0' angle='1.5708'"),
        node("euler", "angleX='90' angleY='90' angleZ='0'"),
    ];
    let (_job, play) = import("", &format!("<nodes>{}</nodes>", nodes.concat()));
    ["q", "plain", "axis", "euler"].into_iter().for_each(|name| assert_faces(&play, name, Vec3::NEG_X));
    let ordered = node("ordered", "angleX='1.5708' angleY='1.5708' order='yxz'");
    assert_faces(&import(OGREMAX, &format!("<nodes>{ordered}</nodes>")).1, "ordered", Vec3::Y);
}

#[test]
fn nodes_nest_aim_and_keep_their_names_apart() {
    let body = "<nodes><position x='0' y='0' z='1'/>
        <node name='Box.001'><scale x='2' y='2' z='2'/><rotation angleZ='90'/>
            <node name='a/\"b\"'><position x='1' y='0' z='0'/></node>
            <node name='eye'><lookTarget nodeName='goal'/></node>
            <node name='Box.001'/><node name='..'/><node/>
        </node>
        <node name='goal'><position x='5' y='0' z='0'/></node></nodes>";
    let (job, play) = import("upAxis='z'", body);
    assert!(pose(&play, "a_\"b\"").position.abs_diff_eq(Vec3::new(0.0, 1.0, -2.0), 1e-4));
    assert_faces(&play, "eye", Vec3::X);
    let names = ["z_up", "nodes", "Box.001", "a_\"b\"", "eye", "Box.001-node", "node", "node-node", "goal"];
    assert_eq!(Vec::from_iter(job.toml("scenes/a.toml")["entities"].as_table().unwrap().keys()), names);
}

#[test]
fn lights_and_cameras_face_as_their_dialect_says() {
    let body = "<nodes><node name='n'>
        <light name='bare' type='directional'/>
        <light name='aimed' type='spot'><position x='1' y='2' z='3'/><normal x='0' y='-1' z='0'/></light>
        <camera name='eye'/></node></nodes>";
    let (_job, play) = import("", body);
    assert_faces(&play, "n", Vec3::NEG_Z);
    assert_eq!(pose(&play, "aimed"), Pose::IDENTITY);
    let (_job, play) = import(OGREMAX, body);
    assert_faces(&play, "bare", Vec3::Z);
    assert_faces(&play, "aimed", Vec3::NEG_Y);
    assert_eq!(pose(&play, "aimed").position, Vec3::new(1.0, 2.0, 3.0));
    assert_faces(&import("", &format!("<!-- exporter: blender2ogre 0.7.0 -->{body}")).1, "eye", Vec3::NEG_Y);
}

#[test]
fn lights_cameras_and_the_environment_become_keys() {
    let body = "<environment><colourAmbient r='0.5' g='0.5' b='2'/><colourBackground r='0' g='0.5' b='0'/>
        <clipping near='0' far='200'/>
        <fog mode='linear' linearStart='0.25' linearEnd='1'><colourDiffuse r='1' g='0' b='0'/></fog></environment>
        <light name='l' type='spot' power='3' castShadows='True'><normal x='0' y='0' z='-1'/>
            <colourDiffuse r='2' g='1' b='0'/><lightRange inner='0.5235988' outer='1.0471976' falloff='1'/>
            <lightAttenuation range='50' constant='1' linear='0.5' quadric='0.25'/></light>
        <camera name='a' fov='0.7853982'><clipping near='1' far='500'/></camera><camera name='b'/>";
    let expected = "hdr.enabled = false
        ambient = { color = [0.25, 0.25, 1], brightness = 2 }
        background = { color = [0, 0.5, 0] }
        fog = { kind = 'linear', color = [1, 0, 0], start = 50, end = 200 }
        entities.a.camera = { fov = 45, near = 1, far = 500 }
        entities.b.camera = { fov = 45, active = false }
        [entities.l.light]
        kind = 'spot'\ncolor = [1, 0.5, 0]\nbrightness = 2\nspecular = [0, 0, 0]\npower = 3\nshadows = true
        range = 100\nattenuation = [1, 0.5, 0.25]\ninner_angle = 30\nouter_angle = 60";
    import(OGREMAX, body).0.assert_toml("scenes/a.toml", expected);
    let (job, _) =
        import("", "<environment><fog mode='exp2' density='0.5'><colour r='0' g='0' b='1'/></fog></environment>");
    job.assert_toml(
        "scenes/a.toml",
        "hdr.enabled = false\nfog = { kind = 'squared', color = [0, 0, 1], density = 0.5 }",
    );
}

#[test]
fn skies_take_their_materials_pictures() {
    let script = material("Box", "texture_unit { cubic_texture s.png separateUV }")
        + &material("Clouds", "texture_unit { texture s_up.png\nscroll_anim 0.5 0 }");
    let skies = "<skyBox material='Box'/><skyDome material='Clouds' active='true' tiling='8'/>";
    let job = Job::new(&[
        ("a.material", &script),
        ("a.scene", &format!("<scene><environment>{skies}</environment></scene>")),
    ]);
    let faces = ["lf", "fr", "rt", "bk", "dn", "up"].map(|face| format!("s_{face}.png"));
    faces.iter().for_each(|face| job.write(face, png(1, &[[9; 4]])));
    job.import("from/a.scene").exits(0);
    let clouds = "{ kind = 'dome', image = 'textures/s_up.png', tiling = 2, scroll = [0.5, 0] }";
    let images = faces.map(|face| format!("textures/{face}"));
    job.assert_toml(
        "scenes/a.toml",
        &format!("hdr.enabled = false\nsky = {{ kind = 'box', images = {images:?}, more = [{clouds}] }}"),
    );
    job.check();
}

#[test]
fn overrides_choose_the_material_or_make_another_model() {
    let scene = r#"<scene><nodes>
        <node name="own"><entity meshFile="two.mesh"/></node>
        <node name="all"><entity meshFile="two.mesh" material="C" castShadows="false" visible="false"/></node>
        <node name="one"><entity meshFile="Two.mesh" glow="1">
            <subentities><subentity index="1" materialName="C"/></subentities></entity></node>
        <node name="lost"><entity meshFile="lost.mesh"/><particleSystem file="Smoke"/></node>
        <node name="floor"><plane width="4" height="2" distance="3" material="A">
            <normal x="0" y="1" z="0"/><upVector x="0" y="0" z="-1"/></plane></node></nodes></scene>"#;
    let script = ["A", "B", "C", "Unused"].map(|name| material(name, "")).concat();
    let job = Job::new(&[("a.scene", scene), ("two.mesh.xml", &quad(&["A", "B"])), ("a.material", &script)]);
    let expected = [
        "warning: from/a.scene:4: left out: glow of <entity>",
        "warning: from/a.scene:6: left out: <particleSystem>",
        "error: from/a.scene:6: <entity>: the mesh \"lost.mesh\" is not in the folders imported",
    ];
    assert_says(&job.import("from/a.scene").exits(1).stderr, &expected);
    let mut play = job.play();
    let mut materials_of = |name: &str| {
        let model = play.clean().eval(&format!("world.find('{name}').mesh.model"));
        job.model(model.trim_matches('"').trim_start_matches("models/").trim_end_matches(".glb")).materials()
    };
    assert_eq!([materials_of("own"), materials_of("one")], [["A", "B"], ["A", "C"]]);
    let all = &job.toml("scenes/a.toml")["entities"]["all"]["mesh"];
    assert_eq!(all["material"].as_str(), Some("C"));
    assert_eq!([all["visible"].as_bool(), all["cast_shadows"].as_bool()], [Some(false); 2]);
    let corners = [[-2.0, 3.0, 1.0], [2.0, 3.0, 1.0], [2.0, 3.0, -1.0], [-2.0, 3.0, -1.0]];
    assert_eq!(job.model("a").positions(), corners.map(Vec3::from));
    assert_eq!(job.listing("materials"), ["A.toml", "B.toml", "C.toml"]);
}

#[test]
fn a_scene_that_the_engine_would_refuse_is_not_written() {
    let job = Job::new(&[("far.scene", "<scene><nodes><node><position x='1e30' y='0' z='0'/></node></nodes></scene>")]);
    assert_says(&job.import("from").exits(1).stderr, &["far.scene", "scenes/far.toml is not written"]);
    assert!(!job.path("pack").exists());
}

#[test]
fn a_light_has_ogres_defaults_and_both_dialects_spellings() {
    let body = "<light name='bare'/><light name='spot' type='spot' powerScale='2'><colourSpecular r='0.5' g='0' b='0'/>
        <lightAttenuation range='5' quadratic='0.5'/></light>";
    let expected = "hdr.enabled = false
        [entities.bare.light]\nkind = 'point'\ncolor = [1, 1, 1]\nspecular = [0, 0, 0]\nrange = 10000\nattenuation = [1, 0, 0]
        [entities.spot.light]\nkind = 'spot'\ncolor = [1, 1, 1]\nspecular = [0.5, 0, 0]\npower = 2
        range = 10\nattenuation = [1, 0, 0.5]\ninner_angle = 30\nouter_angle = 40";
    import("", body).0.assert_toml("scenes/a.toml", expected);
    let turned = "<nodes><node><light name='l' type='spot'><rotation angleY='1.5708'/></light></node></nodes>";
    assert_faces(&import(OGREMAX, turned).1, "l", Vec3::X);
}

#[test]
fn a_target_turns_the_direction_that_it_names() {
    let body = "<nodes><node name='goal'><position x='5' y='0' z='0'/></node>
        <node name='n'><trackTarget nodeName='goal'><localDirection x='0' y='1' z='0'/></trackTarget></node></nodes>";
    assert!((pose(&import("", body).1, "n").rotation * Vec3::Y).abs_diff_eq(Vec3::X, 1e-3));
}

#[test]
fn a_plane_repeats_its_picture() {
    let (job, _) = import("", "<nodes><node><plane width='1' height='1' uTile='3' vTile='2'/></node></nodes>");
    assert_eq!(job.model("a").floats(gltf::Semantic::TexCoords(0)), [0.0, 1.0, 3.0, 1.0, 3.0, -1.0, 0.0, -1.0]);
}

#[test]
fn each_dialect_has_its_own_words_for_fog() {
    for (dialect, fog, expected) in [
        ("", "mode='linear' start='5' end='9'", "fog = { kind = 'linear', color = [1, 1, 1], start = 5, end = 9 }"),
        (OGREMAX, "mode='exp' expDensity='0.5'", "fog = { kind = 'exponential', color = [1, 1, 1], density = 0.5 }"),
        ("", "mode='none' density='0.5'", ""),
    ] {
        let (job, _) = import(dialect, &format!("<environment><fog {fog}/></environment>"));
        job.assert_toml("scenes/a.toml", &format!("hdr.enabled = false\n{expected}"));
    }
}

#[test]
fn skies_are_switched_turned_and_named_in_every_way() {
    let faces = ["nx", "pz", "px", "nz", "ny", "py"].map(|face| format!("s_{face}.png"));
    let [left, front, right, back, down, up] = &faces;
    let script = material("Stem", "texture_unit { texture s.png cubic }")
        + &material(
            "Six",
            &format!("texture_unit {{ cubic_texture {front} {back} {left} {right} {up} {down} separateUV }}"),
        )
        + &material("Clouds", "texture_unit { texture s_py.png }");
    let cube = format!("kind = 'box', images = {:?}", faces.each_ref().map(|face| format!("textures/{face}")));
    let clouds = |kind: &str| format!("sky = {{ kind = '{kind}', image = 'textures/s_py.png', tiling = 2 }}");
    let cases = [
        ("", "<skyBox material='Stem'/>", format!("sky = {{ {cube} }}")),
        (
            "",
            "<skyBox material='Six' distance='9'><rotation angleY='90'/></skyBox>",
            format!("sky = {{ {cube}, turn = 90 }}"),
        ),
        ("", "<skyPlane material='Clouds' planeY='-1' bow='1'/>", clouds("plane")),
        ("", "<skyDome material='Clouds'/>", String::new()),
        (OGREMAX, "<skyDome material='Clouds' curvature='9'/>", clouds("dome")),
        (OGREMAX, "<skyDome material='Clouds' enable='false'/>", String::new()),
    ];
    let job = Job::new(&[("a.material", &script)]);
    faces.iter().for_each(|face| job.write(face, png(1, &[[9; 4]])));
    for (number, (dialect, sky, _)) in cases.iter().enumerate() {
        job.write(&format!("{number}.scene"), format!("<scene {dialect}><environment>{sky}</environment></scene>"));
    }
    assert_says(
        &job.import("from").exits(0).stderr,
        &["planeY of <skyPlane>", "bow of <skyPlane>", "curvature of <skyDome>"],
    );
    for (number, (.., expected)) in cases.iter().enumerate() {
        job.assert_toml(&format!("scenes/{number}.toml"), &format!("hdr.enabled = false\n{expected}"));
    }
}

#[test]
fn what_describes_the_scene_changes_nothing_and_is_listed() {
    let scene = "<scene formatVersion='1.1' unitsPerMeter='40'><externals><item/></externals>
        <nodes><node name='n'><position x='40' y='0' z='0'/><camera aspectRatio='2'/>
            <light type='spot'><lightRange falloff='2'/></light>
            <userData><property name='a' type='int' data='1'/></userData></node>
        <node name='m'><userData>any text</userData></node></nodes>
        <environment><colourBackground r='0' g='0' b='1'/></environment></scene>";
    let job = Job::new(&[("a.scene", scene)]);
    let expected =
        ["40 units to a metre", "<externals>", "aspectRatio of <camera>", "falloff of 2", "<userData> (in 2 places)"];
    assert_says(&job.import("from").exits(0).stderr, &expected);
    assert_eq!(pose(&job.play(), "n").position, Vec3::X * 40.0);
    assert!(job.toml("scenes/a.toml").contains_key("background"));
}
