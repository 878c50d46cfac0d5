//! Painting with Tiled's terrain sets.

use tallow::game::Options;

use crate::common::{Pack, Play, assert_says};
use crate::fx::lab::{BLUE, GREEN, RED, RenderFixture, WHITE, flat, png};
use crate::fx::tile_edits::lua;

type WangId = [u32; 8];

/// An empty map of 9 by 9 cells, whose tile number `n` has the terrains `ids[n - 1]`.
fn map(terrains: &[&str], ids: &[WangId], more: &str) -> Pack {
    let colors: String = terrains.iter().map(|name| format!(r#"<wangcolor name="{name}" probability="1"/>"#)).collect();
    let tile = |(tile, id): (usize, &WangId)| {
        format!(r#"<wangtile tileid="{tile}" wangid="{}"/>"#, id.map(|it| it.to_string()).join(","))
    };
    let (tiles, cells) = (ids.iter().enumerate().map(tile).collect::<String>(), ["0"; 81].join(","));
    let map = format!(
        r#"<map orientation="orthogonal" width="9" height="9" tilewidth="16" tileheight="16">
        <tileset firstgid="1" name="t" tilewidth="16" tileheight="16"><image source="tiles.png"/>{more}
        <wangsets><wangset name="land">{colors}{tiles}</wangset></wangsets></tileset>
        <layer name="main" width="9" height="9"><data encoding="csv">{cells}</data></layer></map>"#
    );
    let pack = flat("entities.level.tilemap.map = 'm'", &[("maps/m.tmx", &map)]);
    pack.write("maps/tiles.png", png(128, 128, |x, y| [RED, GREEN, BLUE, WHITE][(x / 8 % 2 + y / 8 % 2 * 2) as usize]));
    pack
}

fn id_at(play: &mut Play, ids: &[WangId], x: i32, y: i32) -> Option<WangId> {
    let number = play.clean().number(&lua(&format!("return tilemaps.tile_at(level, at({x}, {y})) or 0")));
    (number as usize).checked_sub(1).map(|tile| ids[tile])
}

/// All 16 ways of having two terrains at the edges (0) or the corners (1).
fn all_ways(parity: usize, terrains: [u32; 2]) -> impl Iterator<Item = WangId> {
    (0..16).map(move |bits| std::array::from_fn(|at| if at % 2 == parity { terrains[bits >> (at / 2) & 1] } else { 0 }))
}

#[test]
fn corners_get_transitions_through_the_terrain_between_and_it_all_saves() {
    let ids = Vec::from_iter(all_ways(1, [1, 2]).chain(all_ways(1, [1, 3]).skip(1)));
    let pack = map(&["sand", "water", "grass"], &ids, "");
    let mut play = pack.play();
    play.eval(&lua(
        "tilemaps.fill(level, at(0, 0), at(8, 8), 'grass') tilemaps.set_tile(level, at(4, 4), 'land/water')",
    ));
    let row = [4, 5, 6, 7].map(|x| id_at(&mut play, &ids, x, 4).map(|id| [id[7], id[1]]));
    assert_eq!(row, [[2, 2], [2, 1], [1, 3], [3, 3]].map(Some));
    let all = Vec::from_iter((0..81).map(|at| id_at(&mut play, &ids, at % 9, at / 9).unwrap()));
    for at in (0..72).filter(|at| at % 9 < 8) {
        assert_eq!([all[at + 1][5], all[at + 9][1], all[at + 10][7]], [all[at][3]; 3], "cell {at}");
    }
    play.game.save("s").unwrap();
    let mut loaded = Play::open(Options { load: Some("s".to_owned()), ..pack.options() });
    assert_eq!(id_at(&mut loaded, &ids, 5, 5), Some(all[50]));
    play.eval(&lua("tilemaps.set_tile(level, at(1, 1), 1)"));
    assert_eq!(id_at(&mut play, &ids, 0, 1), Some(all[9]), "a number is that tile alone");
    assert_says(&play.error_of(&lua("tilemaps.set_tile(level, at(0, 0), 'gras')")), &["terrain", "gras", "grass"]);
}

#[test]
fn a_patch_of_corners_on_an_empty_layer_has_a_rim_and_can_be_taken_away() {
    let ids = Vec::from_iter(all_ways(1, [0, 1]).skip(1));
    let mut play = map(&["grass"], &ids, "").play();
    play.eval(&lua("tilemaps.set_tile(level, at(0, 1), 'grass')"));
    assert_eq!([1, -1].map(|x| id_at(&mut play, &ids, x, 2)), [Some([0, 0, 0, 0, 0, 0, 0, 1]), None]);
    play.eval(&lua("tilemaps.set_tile(level, at(0, 1), nil)"));
    assert_eq!([(0, 1), (1, 2)].map(|(x, y)| id_at(&mut play, &ids, x, y)), [None; 2]);
}

#[test]
fn edges_join_the_cells_that_are_painted_one_by_one() {
    for (ground, road, terrains) in [(0, 1, &["road"][..]), (1, 2, &["grass", "road"])] {
        let ids = Vec::from_iter(all_ways(0, [ground, road]));
        let mut play = map(terrains, &ids, "").play();
        play.eval(&lua(&format!("tilemaps.fill(level, at(0, 0), at(8, 8), {})", ["nil", "'grass'"][ground as usize])));
        play.eval(&lua(
            "for _, cell in { at(1, 1), at(2, 1), at(2, 2) } do tilemaps.set_tile(level, cell, 'road') end",
        ));
        let roads = [(1, 1), (2, 1), (2, 2), (1, 2)].map(|(x, y)| {
            let id = id_at(&mut play, &ids, x, y).unwrap_or_default();
            [0, 2, 4, 6].map(|edge| u8::from(id[edge] == road))
        });
        assert_eq!(roads, [[0, 1, 0, 0], [0, 0, 1, 1], [1, 0, 0, 0], [0; 4]]);
    }
}

#[test]
fn a_mixed_set_gives_a_dug_hole_its_edges_and_inner_corners() {
    let all = (0..256).map(|bits| std::array::from_fn(|at| bits >> at & 1));
    let ids = Vec::from_iter(
        all.filter(|id: &WangId| [1, 3, 5, 7].iter().all(|at| id[*at] <= id[at - 1] & id[(at + 1) % 8])),
    );
    assert_eq!(ids.len(), 47);
    let mut play = map(&["rock"], &ids, "").play();
    play.eval(&lua("tilemaps.set_rows(level, at(0, 0), table.create(4, table.create(4, 'rock')))"));
    play.eval(&lua("tilemaps.set_tile(level, at(2, 2), nil)"));
    let cells = [(0, 0), (1, 1), (1, 2), (2, 2), (3, 2)].map(|(x, y)| id_at(&mut play, &ids, x, y).unwrap_or_default());
    assert_eq!(cells, [[1; 8], [1, 1, 1, 0, 1, 1, 1, 1], [1, 0, 0, 0, 1, 1, 1, 1], [0; 8], [1, 0, 0, 0, 1, 0, 0, 0]]);
}

#[test]
fn tiles_are_turned_where_the_tileset_allows_and_picked_by_their_probabilities() {
    let end = [1, 0, 0, 0, 0, 0, 0, 0];
    let mut play = map(&["road"], &[end], r#"<transformations rotate="1"/>"#).play();
    play.eval(&lua("tilemaps.fill(level, at(1, 1), at(2, 1), 'road')"));
    let shot = RenderFixture::new(96, 64).shoot(&play);
    assert_eq!([24, 40].map(|x| shot.quarters_at(x, -24)), [[BLUE, RED, WHITE, GREEN], [GREEN, WHITE, RED, BLUE]]);
    assert_eq!(id_at(&mut play, &[end], 1, 1), Some(end));

    let chances = r#"<tile id="1" probability="0.2"/><tile id="2" probability="0"/>"#;
    let mut play = map(&["sand"], &[[0, 1, 0, 1, 0, 1, 0, 1]; 3], chances).play();
    play.eval(&lua("tilemaps.fill(level, at(0, 0), at(29, 19), 'sand')"));
    let count = "local counts = { 0, 0, 0 }
        for cell = 0, 599 do counts[tilemaps.tile_at(level, at(cell % 30, cell // 30))] += 1 end
        return vector.create(unpack(counts))";
    let counts = play.vector(&lua(count));
    assert!((70.0..130.0).contains(&counts.y) && counts.z == 0.0, "{counts}");
}

#[test]
fn a_set_that_is_at_fault_is_a_warning() {
    map(&["sand"], &[[0, 2, 0, 1, 0, 1, 0, 1]], "").play().one_diagnostic(&["m.tmx:2", "land", "0 to 1", "0,2,0,1"]);
}
