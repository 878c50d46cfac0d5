--!strict
-- On each scene that is a level. Its map has the first player's candle, and this adds the others'.
local TINTS = { "#ffffff", "#8fd0ff", "#ff9fc0", "#a8f090" }

local Level: Behaviour = { fields = { title = "", guests = {} } }

function Level:start()
    for _, player in game.players do
        self:add_guest(player, world.query("hero")[1].world_position)
    end
    wait(0.3)
    world.query("hud")[1]:restart("announce", self.title)
end

function Level:add_guest(player: number, position: vector)
    if player == 1 or self.guests[player] then
        return
    end
    local legs, side_camera = { player = player }, { player = player, inside = world.find("level") }
    local sprite = { color = TINTS[player] }
    self.guests[player] = {
        world.spawn({ prefab = "hero", position = position, sprite = sprite, behaviours = { legs = legs } }),
        world.spawn({ prefab = "eye", behaviours = { side_camera = side_camera } }),
    }
end

function Level:on_signal(name: string, player: any)
    if name == "player_joined" then
        self:add_guest(player, world.query("hero")[1].checkpoint)
    elseif name == "player_left" and self.guests[player] then
        for _, entity in self.guests[player] do
            entity:despawn()
        end
        self.guests[player] = nil
    end
end

return Level
