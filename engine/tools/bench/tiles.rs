//! Digging in a map that a script has made, and drawing it.

use std::error::Error;

use super::render::frames;
use super::{BenchResult, Benchmark, Workload, median_of, print, time};
use crate::core::input::Input;

pub(super) const BENCHMARKS: &[Benchmark] =
    &[("digging", digging), ("tile_frame", tile_frame), ("shadows_2d", shadows_2d)];

const MAP: &str = "sheet = 'rock'\nlegend.'#' = { frame = 0, solid = true }\nlayers.main = {}";
const SHEET: &str = "image = 'particles/stock/puff.png'\ngrid.size = [16, 16]\npixels_per_metre = 16";
const SCENE: &str = "[entities]\nlevel.tilemap.map = 'cave'\nball = { position = [2, 1, 0], body = { shape = 'sphere', can_sleep = false } }";

/// Rock with holes in it. Each tick digs one of the same 64 by 64 cells.
const DIGGER: &str = "
local Main = {}
function Main:start()
    local rows = {}
    for row = 1, SIDE do
        rows[row] = string.rep(({ '########', '##..####', '##..##..', '######..' })[row % 4 + 1], SIDE // 8)
    end
    tilemaps.set_rows(world.find('level'), vector.create(0.5, -0.5, 0), rows)
end
function Main:update()
    local level = world.find('level')
    tilemaps.set_tile(level, tilemaps.position_of(level, game.tick * 7 % 64, 4 + game.tick // 64 * 4), nil)
end
return Main";

const CAMERA: &str = "eye = { position = [32, -20, 9], camera = { orthographic = true, pixels_per_metre = 32 } }";

/// `entities` are added to the scene.
fn cave(side: u32, entities: &str) -> Result<Workload, Box<dyn Error>> {
    let digger = DIGGER.replace("SIDE", &side.to_string());
    Workload::new(&[
        ("maps/cave.toml", MAP),
        ("sprites/rock.toml", SHEET),
        ("scenes/main.toml", &format!("{SCENE}\n{entities}")),
        ("scripts/main.lua", &digger),
    ])
}

fn digging() -> BenchResult {
    let mut caves = [cave(64, "")?, cave(1024, "")?];
    let times =
        Vec::from_iter((0..600).map(|_| caves.each_mut().map(|cave| time(|| cave.game.tick(Input::default())))));
    for (index, name) in ["digging_64", "digging_1024"].into_iter().enumerate() {
        caves[index].check()?;
        print(name, median_of(times.iter().map(|pair| pair[index]).collect()));
    }
    Ok(())
}

/// A frame's cost follows what is in view, while that is being dug.
fn tile_frame() -> BenchResult {
    let ((small, of_small), (large, of_large)) = (frames(cave(64, CAMERA)?)?, frames(cave(1024, CAMERA)?)?);
    if of_large.triangles == 0 || of_large.triangles > 2 * of_small.triangles {
        return Err(format!("the maps took {} and {} triangles", of_small.triangles, of_large.triangles).into());
    }
    print("tile_frame_64", small);
    print("tile_frame_1024", large);
    Ok(())
}

/// The small map under 16 lights in its holes, without their shadows and with them.
fn shadows_2d() -> BenchResult {
    for (name, shadows) in [("lights_2d", false), ("shadows_2d", true)] {
        let light = |index: u32| {
            let (x, y) = (19 + index % 4 * 8, 13 + index / 4 * 4);
            format!("\nlight{index} = {{ position = [{x}, -{y}, 1], light = {{ range = 6, shadows = {shadows} }} }}")
        };
        let lights: String = (0..16).map(light).collect();
        let entities = format!("level.tilemap.lit = true\nlevel.tilemap.cast_shadows = true\n{CAMERA}{lights}");
        print(name, frames(cave(64, &entities)?)?.0);
    }
    Ok(())
}
