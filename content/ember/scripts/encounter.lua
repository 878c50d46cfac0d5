--!strict
-- Sends waves of enemies at the heroes who enter its trigger, and sets a flag of the story when all are beaten.
local Party = require("party")
local Story = require("story")

local Encounter: Behaviour = {
    fields = {
        -- Each wave is the names of prefabs in enemies/, with spaces between.
        waves = { "rimeling" },
        -- Where they appear, in turn, in this entity's space.
        spots = field.vectors,
        flag = "",
    },
}

local function any_alive(enemies: { Entity }): boolean
    for _, enemy in enemies do
        if enemy.alive then
            return true
        end
    end
    return false
end

function Encounter:on_enter()
    local count = 0
    for _, wave in self.waves do
        local enemies = {}
        for kind in string.gmatch(wave .. string.rep(" rimeling", #Party.heroes() - 1), "%S+") do
            local place = self:to_world(self.spots[count % #self.spots + 1])
            count += 1
            particles.create("frost", { position = place })
            wait(0.25)
            table.insert(enemies, world.spawn({ prefab = `enemies/{kind}`, position = place }))
        end
        while any_alive(enemies) do
            wait(0.5)
        end
    end
    Story.set(self.flag)
    audio.play("sounds/quest")
end

return Encounter
