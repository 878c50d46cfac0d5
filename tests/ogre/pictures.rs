use crate::common::assert_says;
use crate::ogre::support::{Job, dds, tga};

fn import(files: &[(&str, Vec<u8>)]) -> Job {
    let job = Job::new(&[]);
    files.iter().for_each(|(name, bytes)| job.add(name, bytes));
    job
}

#[test]
fn dds_and_tga_become_png() {
    // The ends are red and blue, and the first row takes each of the four codes in turn.
    let colors = [0x00, 0xf8, 0x1f, 0x00, 0b1110_0100, 0, 0, 0];
    let swapped = [0x1f, 0x00, 0x00, 0xf8, 0b1110_0100, 0, 0, 0];
    let job = import(&[
        ("one.dds", dds(4, Some(b"DXT1"), &colors)),
        ("holes.dds", dds(4, Some(b"DXT1"), &swapped)),
        ("three.dds", dds(4, Some(b"DXT3"), &[[0x0f, 0x81, 0, 0, 0, 0, 0, 0], colors].concat())),
        ("five.dds", dds(4, Some(b"DXT5"), &[[70, 0, 0b1000_1000, 0b1110, 0, 0, 0, 0], colors].concat())),
        ("argb.dds", dds(2, None, &Vec::from_iter(1..=16))),
        ("plain.tga", tga(2, &Vec::from_iter(1..=12))),
        (
            "palette.tga",
            [0, 1, 1, 0, 0, 2, 0, 24, 0, 0, 0, 0, 2, 0, 2, 0, 8, 0x20, 1, 2, 3, 4, 5, 6, 0, 1, 1, 0].into(),
        ),
        ("runs.tga", tga(10, &[0x82, 1, 2, 3, 0x00, 4, 5, 6])),
    ]);
    assert_eq!(job.import("from").exits(0).stderr, "");
    let cases = [
        ("one", [[255, 0, 0, 255], [0, 0, 255, 255], [170, 0, 85, 255], [85, 0, 170, 255]]),
        ("holes", [[0, 0, 255, 255], [255, 0, 0, 255], [127, 0, 127, 255], [0, 0, 0, 0]]),
        ("three", [[255, 0, 0, 255], [0, 0, 255, 0], [170, 0, 85, 17], [85, 0, 170, 136]]),
        ("five", [[255, 0, 0, 70], [0, 0, 255, 0], [170, 0, 85, 60], [85, 0, 170, 10]]),
        ("argb", [[3, 2, 1, 4], [7, 6, 5, 8], [11, 10, 9, 12], [15, 14, 13, 16]]),
        ("plain", [[9, 8, 7, 255], [12, 11, 10, 255], [3, 2, 1, 255], [6, 5, 4, 255]]),
        ("palette", [[3, 2, 1, 255], [6, 5, 4, 255], [6, 5, 4, 255], [3, 2, 1, 255]]),
        ("runs", [[3, 2, 1, 255], [6, 5, 4, 255], [3, 2, 1, 255], [3, 2, 1, 255]]),
    ];
    for (name, expected) in cases {
        let pixels = image::load_from_memory(&job.bytes(&format!("textures/{name}.png"))).unwrap().into_rgba8();
        assert_eq!(&pixels.as_raw()[..16], expected.as_flattened(), "{name}");
    }
}

#[test]
fn a_picture_that_cannot_be_used_is_named_and_its_material_does_without() {
    let job = import(&[
        ("vast.dds", dds(60_000, Some(b"DXT1"), &[0; 8])),
        ("cut.dds", dds(8192, None, &[0; 8])),
        ("new.dds", dds(4, Some(b"DX10"), &[0; 36])),
        ("old.gif", b"GIF89a".into()),
    ]);
    let expected = [
        "error: from/vast.dds: the picture is 60000 by 60000",
        "error: from/cut.dds: the picture is cut short",
        "warning: from/new.dds: left out: a DDS file in the format \"DX10\"",
        "warning: from/old.gif: left out: a picture that is not PNG, JPEG, DDS or TGA",
    ];
    assert_says(&job.import("from").exits(1).stderr, &expected);
    job.assert_toml("materials/cut_dds.toml", "roughness = 1");
    job.check();
}
