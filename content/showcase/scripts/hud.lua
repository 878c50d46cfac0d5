--!strict
-- Shows each chapter's title, and a dot for each lamp of its goal.
local goals = require("goals")

local Hud: Behaviour = { fields = { tally = field.entity, heading = field.entity, saved = field.entity, goal = "" } }

-- Each lamp of a goal rings a note higher up this scale, in semitones.
local SCALE = { 0, 3, 5, 7, 12 }

function Hud:on_signal(name: string, data: any)
    if name == "chapter" then
        self.goal, self.heading.widget.text = data.goal, data.title
        self:count()
        self:restart("announce")
    elseif name == "kindled" then
        self:count()
        local note = SCALE[math.clamp(goals.progress(data.goal), 1, #SCALE)]
        audio.play("sounds/kindle", { pitch = 2 ^ (note / 12) })
    elseif name == "checkpoint_saved" then
        self.saved.widget.opacity = 1
        self.saved:tween("widget.opacity", 0, 2.5, "cubic_in")
    end
end

function Hud:announce()
    wait(self.heading:tween("widget.opacity", 1, 0.6))
    wait(1.8)
    self.heading:tween("widget.opacity", 0, 1)
end

function Hud:count()
    for _, dot in self.tally.children do
        dot:despawn()
    end
    local lit, all = goals.progress(self.goal)
    for index = 1, all do
        local color = if index <= lit then "#ffc060" else "#1c2c4c"
        world.spawn({
            parent = self.tally,
            widget = { size = { 18, 18 }, radius = 9, color = color, border = "#ffffff70" },
        })
    end
end

return Hud
