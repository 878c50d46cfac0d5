//! Lint. In each script, a line that should get a warning ends in a comment with some of its words.

use tallow::script::rewrite::lint;

#[track_caller]
fn assert_warnings(files: &[&str]) {
    let mut found = lint(files);
    for (file, source) in files.iter().enumerate() {
        for (line, text) in (1..).zip(source.lines()) {
            let Some((_, words)) = text.split_once("-- ") else { continue };
            let index =
                found.iter().position(|(at, note)| (*at, note.line) == (file, line) && note.message.contains(words));
            found.remove(index.unwrap_or_else(|| panic!("no warning for `{text}` among {found:#?}")));
        }
    }
    assert_eq!(found, []);
}

#[test]
fn state_outside_the_world_is_found() {
    assert_warnings(&["local M, base = extend('door')
        local count, cache = 0, {} :: { number }
        Registry = {}
        function M:update()
            count += 1 -- file-level local `count`
            total = 1 -- global `total`
            function helper() end -- global `helper`
            cache[1].seen = true -- file-level table `cache`
            M.calls = 1 -- file-level table `M`
            base.calls = 1 -- file-level table `base`
            Registry.last = self -- file-level table `Registry`
            table.insert(cache, 1) -- file-level table `cache`
            print(table.remove(M.queue)) -- file-level table `M`
            table.move(self.list, 1, 2, 1, cache) -- file-level table `cache`
            each(function() count = 0 end) -- file-level local `count`
        end
        local function note(name) cache[name] = true end -- file-level table `cache`
        note('at load')
        M.note = note"]);
}

#[test]
fn state_in_the_world_and_work_at_load_are_left_alone() {
    assert_warnings(&["local M, count, names = {}, 0, {}
        local player = world.find('player')
        count += 1
        for i = 1, 3 do table.insert(names, i) end
        local function define(name) names[name] = true end
        define('door');
        (function() count = 2 end)()
        function M:update(names)
            local count = count
            each(function() count += 1 end)
            self.count, names[1], player.health, game.paused, M.find().seen = 1, 2, 3, true, true
            table.move(M.defaults, 1, 2, 1, self.list)
            table.insert(self.list, M)
        end"]);
}

#[test]
fn misused_tasks_are_found_across_files() {
    let door = "local Door = {}
        local function creak() wait(1) end
        function Door:slide() wait(nil) end -- wait(nil)
        function Door:open()
            self:slide() -- `slide` is a task, and this task goes on
            if self.old then creak() end -- `creak` is a task, and this task goes on
            Door.slide(self) -- `slide` is a task
            wait(self:slide())
            start(self:slide())
            local handle = self.handle or self:slide()
            each(function() creak() end)
            return creak()
        end";
    let guard = "local Guard, Door = {}, require('door')
        function Guard:look()
            self.door:open()
            if self.door:open() then end -- always true
            while self.awake and (Door.open(self)) do end -- always true
            repeat until not self:slide() -- always true
            print(if self:slide() then 1 else 2) -- always true
            print(self:slide() and 1) -- always true
        end";
    assert_warnings(&["syntax error", door, guard]);
}

#[test]
fn a_name_that_may_not_be_a_task_is_left_alone() {
    let door = "local Door = {}
        function Door:open() wait() end
        function Door:find() wait() end
        function Door:knock()
            if self.name:find('x') or table.find(self.keys, 1) or self.other:open() then wait() end
            self:open() -- `open` is a task
        end
        function Door:visit(knock) knock() wait() end";
    let chest = "local Chest = {}
        function Chest:open() return true end
        function Chest:loot() if self:open() then self:open() wait() end end";
    assert_warnings(&[door, chest]);
}
