//! The order of keys, and `next`.

use crate::lua::disturb::{assert_survives, with_main};

#[test]
fn tables_and_functions_as_keys_go_in_the_order_in_which_they_became_keys() {
    let pack = with_main(
        "local function key() return {} end
        function Main:start()
            local first, second, third, fourth = {}, {}, function() end, coroutine.create(print)
            self.set = { [first] = 1 }
            self.set[second] = 2
            self.set[third], self.other = 3, 0
            rawset(self.set, fourth, 4)
            self.set[key()] = 5
            self.set[true], self.set.name, self.set[self] = 'flag', 'text', 'entity'
        end
        function Main:update()
            local bare, by_next, key = {}, {}, next(self.set)
            for _, value in self.set do table.insert(bare, value) end
            while key do table.insert(by_next, self.set[key]) key = next(self.set, key) end
            print(table.concat(bare, ' '), table.concat(by_next, ' '), tostring({}), `{function() end}`)
        end",
    );
    let order = "text entity flag 1 2 3 4 5";
    let lines =
        [(12, 14), (16, 18)].map(|(table, function)| format!("{order}\t{order}\ttable: {table}\tfunction: {function}"));
    assert_survives(&pack, 2, &[&lines[0], &lines[1]]);
}

#[test]
fn a_locked_metatable_still_says_how_to_loop() {
    let text =
        "local list = setmetatable({}, { __iter = function() return ipairs({ 'a', 'b' }) end, __metatable = 'no' })
        function Main:start() for _, item in list do print(item) end end";
    assert_eq!(with_main(text).play().clean().printed(), ["a", "b"]);
}

/// Each would take far over the scripts' budget of time if `next` looked through the table every time.
#[test]
fn next_does_not_take_longer_as_its_table_grows() {
    for body in [
        "while next(big) do big[next(big)] = nil done += 1 end",
        "local key = next(big) while key do done += 1 big[key] = 2 key = next(big, key) end",
        "for i = 1, 30000 do big[`more{i}`] = 1 done += if next(big) ~= nil then 1 else 0 end",
        "for i = 1, 30000 do big[next(big)] = nil big[`more{i}`] = 1 done += 1 end",
    ] {
        let pack = with_main(&format!(
            "function Main:start() local big, done = {{}}, 0 for i = 1, 30000 do big[`cell{{i}}`] = 1 end {body} print(done) end"
        ));
        pack.write("pack.toml", "name = 'game'\nscript_seconds = 8");
        assert_eq!(pack.play().clean().printed(), ["30000"], "{body}");
    }
}

#[test]
fn next_gives_the_least_key_however_the_table_was_changed() {
    let pack = with_main(
        "local other = require('other')
        local function least(map, after)
            for key in map do
                if after == nil or (type(key) == type(after) and key > after) or type(key) > type(after) then return key end
            end
            return nil
        end
        function Main:start()
            local map, checks = {}, 0
            for _ = 1, 6000 do
                local number, form = math.random(-20, 60), math.random(14)
                local key, value = if math.random(2) == 1 then number else `k{number}`, math.random(3) > 1 or nil
                if form <= 4 then map[key] = value
                elseif form == 5 and number % 4 == 0 then other(map, key, value)
                elseif form == 5 then map.k7 = value
                elseif form == 6 and number % 8 == 0 then table.insert(map, true)
                else
                    local after = if form % 2 == 0 then key else nil
                    assert(next(map, after) == least(map, after))
                    checks += 1
                end
            end
            print(checks > 3000)
        end",
    );
    pack.write("scripts/other.lua", "return function(map, key, value) map[key] = value end");
    pack.write("pack.toml", "name = 'game'\nscript_seconds = 8");
    assert_eq!(pack.play().clean().printed(), ["true"]);
}
