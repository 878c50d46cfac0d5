--!strict
-- The ending's card, which tells how the player did.
local Ending: Behaviour = { fields = { line = field.entity, seconds = 0 } }

function Ending:start()
    local lamps, lit = world.query("lamp"), 0
    for _, lamp in lamps do
        lit += if lamp.lit then 1 else 0
    end
    local minutes, seconds = self.seconds // 60, self.seconds % 60
    self.line.widget.text = string.format("%d of %d fires burning, in %d:%02d", lit, #lamps, minutes, seconds)
end

function Ending:on_signal(name: string, button: any)
    if name == "clicked" and button.name == "again" then
        world.load_scene("main")
    end
end

return Ending
