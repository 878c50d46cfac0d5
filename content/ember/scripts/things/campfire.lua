--!strict
-- Resting here heals everyone, moves the checkpoint and saves the game.
local Party = require("party")

local Campfire: Behaviour = {}

function Campfire:on_signal(name: string, hero: any)
    if name == "used" then
        Party.heal()
        Party.checkpoint = self.position + vector.create(0, 0, 1.8)
        hero:play_sound("sounds/quest")
        local is_saved, _, is_loaded = wait(game.save("autosave"))
        if is_saved and not is_loaded then
            Party.tell("notice-rested")
        end
    end
end

return Campfire
