//! The solver uses every core, and gives the same world however many there are.

use crate::common::{Pack, Ran};

const EAR: &str =
    "return { on_contact = function(self, other, contact) print(self.name, other.name, contact.point) end }";
const HASH: &str = "return { update = function() if game.tick % 10 == 0 then print(game.hash()) end end }";

#[test]
fn a_collapsing_heap_gives_the_same_hashes_and_contacts_on_any_number_of_threads() {
    let heap = (0..900).map(|at| {
        let position =
            [(at % 10) as f32 + (at / 100) as f32 * 0.3, 0.6 + (at / 100) as f32 * 1.1, (at / 10 % 10) as f32];
        let (material, ear) = (["wood", "rubber", "ice"][at % 3], if at % 7 == 0 { "['ear']" } else { "[]" });
        format!("box{at} = {{ position = {position:?}, body.material = '{material}', behaviours = {ear} }}\n")
    });
    let scene = format!(
        "physics.pairs.rubber.wood = {{ softness = 0.05 }}
        [entities]
        floor = {{ position = [0, -1, 0], body = {{ kind = 'fixed', size = [100, 2, 100] }} }}
        {}",
        heap.collect::<String>()
    );
    let pack = Pack::new(&[("scenes/main.toml", &scene), ("scripts/ear.lua", EAR), ("scripts/main.lua", HASH)]);
    let [one, several] = ["1", "5"].map(|threads| {
        let mut command = pack.command("run", &["--headless", "--ticks", "90"]);
        command.env("RAYON_NUM_THREADS", threads);
        Ran::of(command).exits(0).stdout
    });
    assert!(one.lines().count() > 200, "{one}");
    assert_eq!(one, several);
}
