--!strict
-- Fills prefabs/card.toml as the ending, with how the player did.
local card = require("card")

local Ending: Behaviour = { fields = { seconds = 0 } }

function Ending:start()
    local lamps, lit = world.query("lamp"), 0
    for _, lamp in lamps do
        lit += if lamp.lit then 1 else 0
    end
    local time = string.format("%d:%02d", self.seconds // 60, self.seconds % 60)
    card.write(self, "The ship is home", `{lit} of {#lamps} fires burning, in {time}`)
    card.button(self, "again", "Title screen")
    card.button(self, "gallery", "Light gallery")
    card.button(self, "quit", "Quit")
end

function Ending:on_signal(name: string, button: any, from: Entity?)
    if name ~= "clicked" or not card.has(self, from) then
        return
    elseif button.name == "again" then
        world.load_scene("main")
    elseif button.name == "gallery" then
        assert(game.pack("showcase")):visit_gallery()
    elseif button.name == "quit" then
        game.quit()
    end
end

return Ending
