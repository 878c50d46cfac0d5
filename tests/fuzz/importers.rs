//! `tallow import` of changed files. Starting the program costs more than a file does, so a case is a folder of them.

use std::fs;

use crate::cases::{self, Case};
use crate::common::samples;
use crate::generate::Random;
use crate::ogre::{Binary, Job, dds, png, quad, tga};

const FILES_A_CASE: usize = 100;

const FRAGMENTS: [&str; 16] =
    ["{", "}", "\"", "<", "/>", ":", "$a", "/*", "*", "\n", "\0", "é", "&#0;", ",", "=", "[Particle]"];

const PARTICLES: [&str; 2] = [
    "[Particle]\nName=p\nMaxCount=300\nInitFn=StdInit\nExecFn=StdExec\nDrawFn=Std\nCollisionFn=BounceY
Face=0,2,2,4,-4,-8\nYOff=52\nDelay=2\nRepeats=3\nReverse=1\nFadeOutLen=1\nFadeOutDelay=5\nRByV=2\nGravityAcc=-50
WindDrift=100\nVertexCount=1\nVertexY=75\nAdditive=1\nAlphaFade=10\nParallaxity=50,0\nAttach=1\n",
    "[Particle]\nName=s\nInitFn=SmokeInit\nExecFn=SmokeExec\nDrawFn=Smoke\nFace=0,0,2,2\nMinLifetime=10\nMaxLifetime=30\n",
];

const SCRIPT: &str = "import * from \"base.material\"
abstract pass P { scene_blend add }
material Own {
set $a \"1 0 0\"
technique { pass X : P {
ambient vertexcolour
diffuse $a
emissive 1 1 0 1
specular 1 1 1 9
alpha_rejection greater 9
depth_write off
texture_unit T { texture a.png
texture_alias Coat
tex_coord_set 1
tex_address_mode clamp mirror
filtering point point none
scale 2 2
scroll 1 0.5
scroll_anim 1 0
rotate 9 }
texture_unit { anim_texture a.png 2 1
colour_op_ex add src_texture src_current }
texture_unit { cubic_texture a.png a.png a.png a.png a.png a.png separateUV }
} } }
material \"An heir\" : Own {
set_texture_alias Coat a.png
technique { pass * { cull_hardware none } } } // done
material Far : Base {}
";

const BASE: &str = "material Base { technique { pass { texture_unit { texture a.png } } } }
material Cube { technique { pass { texture_unit { cubic_texture a.png a.png a.png a.png a.png a.png } } } }";

const SCENE: &str = r#"<scene ogreMaxVersion="2" upAxis="z" unitsPerMeter="1">
<environment>
<colourAmbient r="1" g="1" b="1"/>
<colourBackground r="0" g="0.5" b="1"/>
<clipping near="1" far="90"/>
<fog mode="linear" linearStart="0.1" end="9" density="0.1"><colour r="1" g="1" b="1"/></fog>
<skyBox material="Cube"><rotation angleY="1" order="xyz"/></skyBox>
<skyDome material="Base" active="true" tiling="8"/>
</environment>
<nodes>
<node name="a">
<position x="1" y="2" z="3"/>
<rotation qx="0" qy="1" qz="0" qw="1"/>
<scale x="1" y="2" z="1"/>
<entity meshFile="a.mesh"><subentities><subentity index="0" materialName="Cube"/></subentities></entity>
<node name="b">
<rotation axisX="0" axisY="1" axisZ="0" angle="1"/>
<lookTarget nodeName="a"><localDirection x="0" y="1" z="0"/><offset x="1" y="1" z="1"/></lookTarget>
<camera fov="1" projectionType="orthographic" orthoHeight="2"><clipping near="1" far="9"/></camera>
<plane width="1" height="2" distance="3" uTile="2" material="Base"><normal x="0" y="1" z="0"/></plane>
<light type="spot" power="2"><normal x="0" y="-1" z="0"/><colourDiffuse r="2" g="1" b="0"/>
<lightRange inner="1" outer="2"/>
<lightAttenuation range="9" constant="1" linear="0.5" quadric="0.1"/>
</light>
</node>
</node>
</nodes>
</scene>"#;

/// A file's name, and its bytes.
type Original = (&'static str, Vec<u8>);

fn mutated(random: &mut Random, original: &[u8]) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..=random.below(3) {
        match str::from_utf8(&bytes) {
            Ok(text) if !text.contains('\0') && !random.one_in(10) => {
                bytes = random.mutate_text(text, &FRAGMENTS).into()
            }
            _ => random.mutate_bytes(&mut bytes),
        }
    }
    bytes
}

/// Each file is imported or named in an error, and what is imported passes `tallow check`.
fn fuzz(name: &str, files: usize, original: impl Fn(&mut Random) -> Original) {
    cases::run(
        name,
        2,
        &["written", "errors"],
        || (),
        |(), case: &mut Case| {
            let job = Job::new(&[("a.mesh.xml", &quad(&["Base"])), ("base.material", BASE)]);
            job.write("a.png", png(1, &[[9; 4]]));
            for number in 0..files {
                let (name, bytes) = original(&mut case.random);
                if name.ends_with("Particle.txt") {
                    job.write(&format!("{number}/Graphics.png"), png(8, &[[9; 4]; 64]));
                }
                job.add(&format!("{number}{name}"), &mutated(&mut case.random, &bytes));
            }
            let ran = job.import_within_limits();
            let errors = Vec::from_iter(ran.stderr.lines().filter(|line| line.starts_with("error: ")));
            assert_eq!(ran.status, Some(i32::from(!errors.is_empty())), "{}", ran.stderr);
            assert!(errors.iter().all(|error| error.starts_with("error: from/")), "{errors:#?}");
            job.check();
            case.count("files", files);
            case.count("written", ran.stdout.lines().count());
            case.count("errors", errors.len());
        },
    );
}

#[test]
fn particle_definitions() {
    fuzz("particles", FILES_A_CASE, |random| ("/Particle.txt", random.pick(&PARTICLES).into()));
}

#[test]
fn scenes() {
    let dot_scene = SCENE.replace("ogreMaxVersion", "formatVersion").replace("linear\"", "exp\"");
    fuzz("scenes", FILES_A_CASE, |random| (".scene", random.pick(&[SCENE, &dot_scene]).into()));
}

#[test]
fn materials() {
    fuzz("materials", FILES_A_CASE, |_| (".material", SCRIPT.into()));
}

#[test]
fn xml_meshes() {
    let own =
        quad(&["Base"]).replace("<sharedgeometry>", "<submeshes><submesh operationtype=\"line_strip\"><geometry>");
    let own =
        own.replace("</sharedgeometry>", "</geometry></submesh></submeshes>").replace("<submesh material", "<x m");
    let own = own.replace("</faces></submesh>", "</faces></x>");
    let meshes = [quad(&["Base", "Cube"]), own]
        .map(|text| text.replace("<normal", "<colour_diffuse value=\"1 0 1\"/>\n<normal"));
    fuzz("xml-meshes", FILES_A_CASE, |random| (".mesh.xml", random.pick(&meshes).into()));
}

/// Whole chunks, in an order that is nearly right, with vertices of any format.
fn binary_mesh(random: &mut Random) -> Vec<u8> {
    let mut chunks = vec![0, 1, 2, 0, 3, 4, 5, 6];
    (0..random.below(3)).for_each(|_| random.disorder(&mut chunks));
    let version = random.pick(&["v1.40", "v1.41", "v1.8", "v1.100"]);
    let start = Binary::new(version, random.one_in(3));
    let add = |file: Binary, chunk| match chunk {
        0 => file.quad("Base"),
        1 => file.chunk(0x4010).shorts(&[1 + random.below(6) as u16]),
        2 => file.chunk(0x4100).longs(&[0]).shorts(&[0]).floats(&[1.0]).chunk(0x4200).text("a").text("b"),
        3 => file.chunk(0x4000).text("Cube").flag(true).longs(&[3]).flag(true).longs(&[0, 1, 2]),
        4 => {
            let elements = [1, 4, 5, 7].map(|semantic| [random.below(40) as u16, semantic, random.below(8) as u16]);
            file.geometry(3, 40, &elements).floats(&[0.5; 30])
        }
        5 => file.levels(version, 3),
        _ => file.chunk(0xA000).chunk(0xA100).shorts(&[0]).text("name").chunk(0x6000).text("a.skeleton"),
    };
    chunks.into_iter().fold(start, add).end()
}

#[test]
fn binary_meshes() {
    fuzz("binary-meshes", FILES_A_CASE, |random| (".mesh", binary_mesh(random)));
}

#[test]
fn pictures() {
    let pictures = [
        (".dds", dds(7, Some(b"DXT1"), &[0x5a; 64])),
        (".dds", dds(8, Some(b"DXT3"), &[0x5a; 64])),
        (".dds", dds(5, Some(b"DXT5"), &[0xa5; 64])),
        (".dds", dds(2, None, &[7; 32])),
        (".tga", tga(2, &[7; 32])),
        (".tga", tga(10, &[0x82, 1, 2, 3, 0x00, 4, 5, 6])),
        (".png", png(2, &[[9; 4]; 4])),
    ];
    fuzz("pictures", FILES_A_CASE, |random| random.pick(&pictures));
}

#[test]
#[ignore = "needs TALLOW_SAMPLES"]
fn real_files() {
    let folder = samples("ogre");
    let files = [
        (".mesh", "mesh-1.40/ROOM_NX.mesh"),
        (".mesh", "mesh-1.41-lod/Barrel01.mesh"),
        (".mesh", "mesh-1.100-shared/RZR-002.mesh"),
        (".mesh.xml", "dotscene-blender/Cube.002.mesh.xml"),
        (".scene", "ogremax-level/SoccerField.scene"),
        (".material", "material-import/glTF2_PBR.material"),
    ];
    let files = files.map(|(ending, path)| (ending, fs::read(folder.join(path)).unwrap()));
    fuzz("samples", FILES_A_CASE / 4, |random| random.pick(&files));
}
