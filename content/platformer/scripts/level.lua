--!strict
-- On each scene that is a level. Its map has the first player's candle, and this adds the others'.
local TINTS = { "#ffffff", "#8fd0ff", "#ff9fc0", "#a8f090" }

local Level: Behaviour = { fields = { title = "", guests = {} } }

function Level:start()
    wait(0.3)
    for _, player in game.players do
        self:on_signal("player_joined", player)
    end
    world.query("hud")[1]:restart("announce", self.title)
end

function Level:on_signal(name: string, player: any)
    if name == "player_joined" and player > 1 and not self.guests[player] then
        local first = world.query("hero")[1]
        local hero = world.spawn({ prefab = "hero", position = first.checkpoint, sprite = { color = TINTS[player] } })
        local eye = world.spawn({ prefab = "eye", behaviours = { side_camera = { player = player } } })
        hero.player, eye.inside = player, world.find("level")
        self.guests[player] = { hero, eye }
    elseif name == "player_left" and self.guests[player] then
        for _, entity in self.guests[player] do
            entity:despawn()
        end
        self.guests[player] = nil
    end
end

return Level
