use gltf::Semantic;
use gltf::mesh::Mode;

use crate::common::assert_says;
use crate::ogre::support::{Binary, CORNERS, Job, material, png, quad};

#[test]
fn every_version_and_byte_order_gives_the_mesh_that_xml_does() {
    let job = Job::new(&[("xml.mesh.xml", &quad(&["BaseWhite"]))]);
    for version in ["v1.40", "v1.41", "v1.8", "v1.100"] {
        for big_endian in [false, true] {
            let file = Binary::new(version, big_endian).quad("BaseWhite").levels(version, 1);
            job.write(&format!("{version}-{big_endian}.mesh"), file.end());
        }
    }
    let ran = job.import("from").exits(0);
    assert_eq!(ran.stderr.matches("3 levels of detail").count(), 8);
    let (models, expected) = (job.listing("models"), job.model("xml"));
    assert_eq!(models.len(), 9);
    assert_eq!(expected.floats(Semantic::Positions), CORNERS.map(|corner| corner.0).as_flattened());
    assert_eq!(expected.floats(Semantic::TexCoords(0)), CORNERS.map(|corner| corner.1).as_flattened());
    for file in models {
        assert_eq!(job.model(file.trim_end_matches(".glb")).0.blob, expected.0.blob, "{file}");
    }
    job.check();
}

#[test]
fn packed_numbers_are_unpacked() {
    let job = Job::new(&[("a.material", &material("Painted", "diffuse vertexcolour"))]);
    for big_endian in [false, true] {
        let start = |elements: &[[u16; 3]]| {
            Binary::new("v1.100", big_endian).submesh("Painted", &[0, 0, 0]).geometry(1, 20, elements)
        };
        let halves = start(&[[39, 1, 0], [35, 4, 8], [10, 5, 12], [33, 7, 16]]).shorts(&[0x3c00, 0xc000, 0x3800, 0]);
        job.write("halves.mesh", halves.longs(&[0x201 << 10, 0xffff_0000]).shorts(&[65535, 0]).end());
        let shorts = start(&[[8, 1, 0], [11, 5, 8], [12, 7, 12]]).shorts(&[3, -4i16 as u16, 5, 0]);
        job.write("shorts.mesh", shorts.longs(&[0xffff_0000]).number(&0.25f64.to_le_bytes()).end());
        job.import("from").exits(0);

        let (halves, shorts) = (job.model("halves"), job.model("shorts"));
        assert_eq!(halves.floats(Semantic::Positions), [1.0, -2.0, 0.5]);
        assert_eq!(halves.floats(Semantic::Normals), [0.0, -1.0, 0.0]);
        assert_eq!(halves.floats(Semantic::Colors(0)), [1.0, 0.0, 0.0, 1.0]);
        assert_eq!(halves.floats(Semantic::TexCoords(0)), [1.0, 0.0]);
        assert_eq!(shorts.floats(Semantic::Positions), [3.0, -4.0, 5.0]);
        assert_eq!(shorts.floats(Semantic::Colors(0)), [0.0, 0.0, 1.0, 1.0]);
        assert_eq!(shorts.floats(Semantic::TexCoords(0)), [0.25, 0.0]);
        assert_eq!(job.listing("models").len(), 2, "the byte order changed a model");
    }
}

#[test]
fn strips_and_fans_keep_their_shape() {
    let strip = quad(&["BaseWhite"]).replace("<submesh ", "<submesh operationtype=\"triangle_strip\" ");
    let job = Job::new(&[("strip.mesh.xml", &strip.replace(r#"v1="0" v2="2" v3="3""#, r#"v1="3""#))]);
    job.write("fan.mesh", Binary::new("v1.8", false).quad("BaseWhite").chunk(0x4010).shorts(&[6]).end());
    assert_says(&job.import("from").exits(0).stdout, &["XML: 1 submesh, 4 vertices, 2 triangles"]);
    assert_eq!(job.model("strip").primitives()[0].mode(), Mode::TriangleStrip);
    assert_eq!(job.model("fan").primitives()[0].mode(), Mode::TriangleFan);
}

#[test]
fn submeshes_take_only_the_shared_vertices_that_they_use() {
    let halves = quad(&["A", "B"]).replacen(r#"<face v1="0" v2="1" v3="2"/>"#, "", 1);
    let job = Job::new(&[("halves.mesh.xml", &halves)]);
    job.import("from").exits(0);
    let expected = [0, 2, 3, 0, 1, 2, 3].map(|index| CORNERS[index].0);
    assert_eq!(job.model("halves").floats(Semantic::Positions), expected.as_flattened());
}

#[test]
fn errors_are_named() {
    let job = Job::new(&[
        ("index.mesh.xml", &quad(&["A"]).replace("v3=\"3\"", "v3=\"4\"")),
        ("comma.mesh.xml", &quad(&["A"]).replace("x=\"-1\"", "x=\"-1,5\"")),
        ("uneven.mesh.xml", &quad(&["A"]).replacen("<texcoord u=\"0\" v=\"1\"/>", "", 1)),
        ("text.mesh", "hello"),
    ]);
    job.write("next.mesh", Binary::new("v2.1 R2", false).end());
    job.write("old.mesh", Binary::new("v1.30", false).end());
    job.write("huge.mesh", Binary::new("v1.8", false).chunk(0x4000).text("A").flag(true).longs(&[u32::MAX]).end());
    let expected = [
        "index.mesh.xml: submesh 0 uses vertex 4, but has only 4",
        "comma.mesh.xml:3: <position>: x is \"-1,5\"; expected a number such as -1.5",
        "uneven.mesh.xml:2: <sharedgeometry>: it has 4 positions but 3 texture coordinates",
        "text.mesh: this is not an Ogre mesh",
        "next.mesh: this is an Ogre-Next mesh, [MeshSerializer_v2.1 R2]",
        "old.mesh: this mesh is [MeshSerializer_v1.30]",
        "huge.mesh: the mesh is cut short or damaged at byte 31: 8589934590 bytes are needed",
    ];
    assert_says(&job.import("from").exits(1).stderr, &expected);
    assert!(!job.path("pack").exists());
}

/// Each format, with the bytes of one number of it, what that stands for, and how many numbers it has.
fn number_formats() -> Vec<(u16, Vec<u8>, f32, u16)> {
    let families: [(u16, &[u8], f32); 7] = [
        (0, &1.5f32.to_le_bytes(), 1.5),
        (5, &(-3i16).to_le_bytes(), -3.0),
        (12, &2.5f64.to_le_bytes(), 2.5),
        (16, &40_000u16.to_le_bytes(), 40_000.0),
        (20, &(-70_000i32).to_le_bytes(), -70_000.0),
        (24, &(1u32 << 31).to_le_bytes(), 2f32.powi(31)),
        (36, &0xb800u16.to_le_bytes(), -0.5),
    ];
    let of_family =
        |(first, bytes, value): (u16, &[u8], f32)| [1, 2, 3, 4].map(|n| (first + n - 1, bytes.to_vec(), value, n));
    let others = [
        (9, vec![200], 200.0, 4),
        (28, vec![-5i8 as u8], -5.0, 4),
        (29, vec![-127i8 as u8], -1.0, 4),
        (30, vec![51], 0.2, 4),
        (31, vec![0x01, 0x80], -1.0, 2),
        (32, vec![0xff, 0x7f], 1.0, 4),
        (33, vec![0x33, 0x33], 0.2, 2),
        (34, vec![0xff, 0xff], 1.0, 4),
        (4, vec![51, 51, 51, 0], 0.2, 3),
    ];
    families.into_iter().flat_map(of_family).chain(others).collect()
}

#[test]
fn every_format_of_number_is_read() {
    let job = Job::new(&[]);
    for (format, bytes, _, count) in number_formats() {
        let start =
            Binary::new("v1.100", true).submesh("", &[0, 0, 0]).geometry(1, 4 * bytes.len() as u16, &[[format, 1, 0]]);
        let vertex =
            (0..4).fold(start, |file, n| file.number(&if n < count { bytes.clone() } else { vec![9; bytes.len()] }));
        job.write(&format!("{format}.mesh"), vertex.end());
    }
    job.import("from").exits(0);
    for (format, _, value, count) in number_formats() {
        let expected = [0, 1, 2].map(|axis| if axis < count { value } else { 0.0 });
        assert_eq!(job.model(&format.to_string()).floats(Semantic::Positions), expected, "format {format}");
    }
}

#[test]
fn shared_vertices_in_several_buffers_take_wide_indices_and_every_topology() {
    let element = |file: Binary, of: [u16; 5]| file.chunk(0x5110).shorts(&of);
    let declared = Binary::new("v1.41", false).chunk(0x5000).longs(&[4]).chunk(0x5100);
    let mut file = [[1, 1, 7, 0, 0], [0, 2, 1, 0, 0]].into_iter().fold(declared, element);
    file = file.chunk(0x5200).shorts(&[0, 12]).chunk(0x5210).floats(CORNERS.map(|corner| corner.0).as_flattened());
    file = file.chunk(0x5200).shorts(&[1, 8]).chunk(0x5210).floats(CORNERS.map(|corner| corner.1).as_flattened());
    for topology in 1..=6 {
        file = file.chunk(0x4000);
        file.bytes.extend("Café\n".as_bytes());
        file = file.flag(true).longs(&[6]).flag(true).longs(&[0, 1, 2, 3, 0, 1]).chunk(0x4010).shorts(&[topology]);
    }
    let job = Job::new(&[("a.material", &material("Café", ""))]);
    job.write("a.mesh", file.end());
    assert_eq!(job.import("from").exits(0).stderr, "");
    let model = job.model("a");
    let modes = [Mode::Points, Mode::Lines, Mode::LineStrip, Mode::Triangles, Mode::TriangleStrip, Mode::TriangleFan];
    assert_eq!(Vec::from_iter(model.primitives().iter().map(gltf::Primitive::mode)), modes);
    assert_eq!(model.materials(), ["Café"; 6]);
    assert_eq!(model.floats(Semantic::Positions), CORNERS.map(|corner| corner.0).as_flattened().repeat(6));
    assert_eq!(model.floats(Semantic::TexCoords(0)), CORNERS.map(|corner| corner.1).as_flattened().repeat(6));
}

#[test]
fn a_name_in_a_code_page_is_reported() {
    let mut file =
        Binary::new("v1.8", false).submesh("Caf?", &[0, 0, 0]).geometry(1, 12, &[[2, 1, 0]]).floats(&[1.0; 3]);
    *file.bytes.iter_mut().find(|byte| **byte == b'?').unwrap() = 0xe9;
    let job = Job::new(&[]);
    job.write("a.mesh", file.end());
    crate::common::assert_says(&job.import("from").exits(0).stderr, &["a.mesh", "\"Caf\u{fffd}\", which is not UTF-8"]);
}

#[test]
fn what_a_model_has_no_use_for_is_walked_past_and_listed() {
    let weight = |file: Binary, id| file.chunk(id).longs(&[0]).shorts(&[1]).floats(&[1.0]);
    let elements = [1, 2, 3, 6, 8, 9].map(|semantic| [2, semantic, 0]);
    let start =
        |version| Binary::new(version, false).submesh("", &[0, 0, 0]).geometry(1, 12, &elements).floats(&[1.0; 3]);
    let job = Job::new(&[]);
    let skinned = [0x4100, 0x7000].into_iter().fold(start("v1.8"), weight).chunk(0x6000).text("a.skeleton");
    let named =
        skinned.chunk(0x4200).text("Coat").text("red.png").chunk(0xA000).chunk(0xA100).shorts(&[0]).text("body");
    job.write("a.mesh", named.end());
    let levels = |version| start(version).chunk(0x8000).text("distance").shorts(&[2]);
    job.write(
        "manual.mesh",
        levels("v1.8").flag(true).chunk(0x8100).floats(&[9.0]).chunk(0x8110).text("far.mesh").end(),
    );
    job.write("reused.mesh", levels("v1.100").chunk(0x8120).floats(&[9.0]).longs(&[3, 0, 1]).end());
    for id in [0xB000u16, 0xC000, 0xD000, 0xE000] {
        job.write(&format!("{id:x}.mesh"), [&start("v1.8").end(), &id.to_le_bytes()[..], b"never read"].concat());
    }
    let expected = [
        "a.mesh: left out: 2 bone weights",
        "a.mesh: left out: the skeleton \"a.skeleton\"",
        "a.mesh: left out: the texture alias of \"Coat\" for \"red.png\"",
        "a.mesh: left out: the vertices' blend weights",
        "a.mesh: left out: the vertices' specular colours",
        "a.mesh: left out: tangents",
        "manual.mesh: left out: all but the finest of 2 levels",
        "reused.mesh: left out: all but the finest of 2 levels",
        "b000.mesh: left out: edge lists",
        "c000.mesh: left out: poses",
        "d000.mesh: left out: vertex animation",
        "e000.mesh: left out: extreme points",
    ];
    assert_says(&job.import("from").exits(0).stderr, &expected);
    assert_eq!(job.listing("models").len(), 7);
}

#[test]
fn the_buffers_of_an_xml_mesh_merge_and_its_material_picks_the_coordinates() {
    let buffer = |vertex: &dyn Fn(u32) -> String| {
        format!(
            "<vertexbuffer>{}</vertexbuffer>",
            [0, 1, 2].map(|n| format!("<vertex>{}</vertex>", vertex(n))).concat()
        )
    };
    let first =
        buffer(&|n| format!("<position x='{n}' y='0' z='0'/><tangent x='1' y='0' z='0'/><texcoord u='9' v='9'/>"));
    let second =
        buffer(&|n| format!("<normal x='0' y='2' z='0'/><colour_diffuse value='1 0 0'/><texcoord u='{n}' v='1'/>"));
    let mesh = format!(
        "<mesh><submeshes><submesh material='A' usesharedvertices='False'><faces><face v1='0' v2='1' v3='2'/></faces>
        <geometry>{first}{second}</geometry></submesh></submeshes></mesh>"
    );
    let pass = "ambient vertexcolour\ndiffuse vertexcolour\ntexture_unit { texture a.png\ntex_coord_set 1 }";
    let job = Job::new(&[("a.mesh.xml", &mesh), ("a.material", &material("A", pass))]);
    job.write("a.png", png(1, &[[9; 4]]));
    assert_says(
        &job.import("from").exits(0).stderr,
        &["left out: <tangent>", "left out: set 0 of texture coordinates"],
    );
    let model = job.model("a");
    assert_eq!(model.floats(Semantic::Positions), [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 2.0, 0.0, 0.0]);
    assert_eq!(model.floats(Semantic::Normals), [0.0, 1.0, 0.0].repeat(3));
    assert_eq!(model.floats(Semantic::Colors(0)), [1.0, 0.0, 0.0, 1.0].repeat(3));
    assert_eq!(model.floats(Semantic::TexCoords(0)), [0.0, 1.0, 1.0, 1.0, 2.0, 1.0]);
}
