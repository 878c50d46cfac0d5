--!strict
-- Runs on this mod's own entity, in every scene of any game.
-- To change one of the game's scripts, make a file of the same name that starts:
--     local Door: Behaviour, base = extend("door")
local Main: Behaviour = { fields = { jumps = 0, badge = field.entity } }

function Main:start()
    self.badge = world.spawn({ prefab = "mod_badge", parent = self })
    print("the mod is running")
end

function Main:update()
    local player = world.query("#player")[1]
    if player and input.pressed("jump") then
        self.jumps += 1
        self.badge.widget.text = `Confetti jumps: {self.jumps}`
        -- Try "explosion" or "sparks", while the game runs.
        particles.create("confetti", { position = player.world_position + vector.create(0, 1, 0) })
    end
end

return Main
