//! Lint. In each script, a line that should get a warning ends in a comment with some of its words.

use tallow::internal::rewrite::lint;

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
