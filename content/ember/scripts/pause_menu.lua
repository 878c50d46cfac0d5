--!strict
-- Escape closes a bag that is open, and only otherwise pauses.
local Party = require("party")

local PauseMenu: Behaviour, base = extend("pause_menu")

function PauseMenu:key_of(player: number): string?
    local key, hero = base.key_of(self, player), Party.hero(player)
    return if key == "escape" and hero and hero:is_in("bag") then nil else key
end

return PauseMenu
