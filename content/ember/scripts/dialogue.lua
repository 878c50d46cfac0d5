--!strict
-- One hero's talk with a speaker. A conversation is a task that gets this entity, and waits for its `say` and `ask`.

local Dialogue: Behaviour = { fields = { hero = field.entity, speaker = field.entity } }

function Dialogue:start()
    local conversation = self.speaker.conversation
    self:get_child("who").widget.message = `name-{conversation}`
    wait(require(`conversations/{conversation}`)(self))
    self.hero:close()
end

-- Shows a message with answers, which are messages too, and gives the one that is chosen. All can use `$name`.
function Dialogue:ask(message: string, answers: { string }, values: any?): string
    local line, list = self:get_child("line").widget, self:get_child("answers")
    local all = table.clone(values or {})
    all.name = self.hero.hero_name
    line.message, line.values, line.reveal = message, all, 0
    for _, button in list.children do
        button:despawn()
    end
    for _, answer in answers do
        world.spawn({ prefab = "ui/answer", name = answer, parent = list, widget = { message = answer, values = all } })
    end
    ui.player(self.hero.player).focus(list.children[1])
    return wait("answered")
end

function Dialogue:say(message: string, values: any?)
    wait(self:ask(message, { "answer-go-on" }, values))
end

-- The speaker may be gone by another player's choice, or with the mod that they belong to.
function Dialogue:update()
    if not self.speaker.alive then
        self.hero:close()
    end
end

-- The first press shows the rest of the line.
function Dialogue:on_signal(name: string, button: any)
    if name ~= "clicked" then
        return
    end
    local line = self:get_child("line").widget
    if line.reveal < 1 then
        line.reveal = 1
    else
        self:send("answered", button.name)
    end
end

return Dialogue
