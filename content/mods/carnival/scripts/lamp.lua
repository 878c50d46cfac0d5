--!strict
-- The showcase's lamp, wrapped. Each method here calls the one below it, so other mods can wrap the lamp too.
local Lamp: Behaviour, base = extend("lamp")

Lamp.fields = { confetti = 160, colour_period = 5 }

function Lamp:kindle()
    if not self.lit then
        particles.create("confetti", { position = self.flame.world_position, count = self.confetti })
    end
    base.kindle(self)
end

function Lamp:show_fire(burning: boolean)
    base.show_fire(self, burning)
    local flame = self.flame
    if burning then
        flame.emitter.type = "carnival_fire"
        flame.light.color = "#ff4040"
        flame.scripted_light.period = self.colour_period
        -- Each lamp starts from a colour of its own.
        flame.scripted_light.hue_start = self.world_position.z * 0.13 % 1
        flame.scripted_light.waves = { { shape = "sawtooth", drives = { "hue" } } }
    end
end

-- When the mod is dropped in mid-game, the fires that are burning change at once.
function Lamp:on_reload()
    self:show_fire(self.flame.light.brightness > 0)
end

return Lamp
