--!strict
-- The showcase's lamp, wrapped. Each method here calls the one below it, so other mods can wrap the lamp too.
local Lamp: Behaviour, base = extend("lamp")

Lamp.fields = { confetti = 160 }

function Lamp:kindle()
    if not self.lit then
        particles.create("confetti", { position = self.flame.world_position, count = self.confetti })
    end
    base.kindle(self)
end

function Lamp:show_fire(burning: boolean)
    base.show_fire(self, burning)
    if burning then
        self.flame.emitter.type = "carnival_fire"
        -- Each lamp starts from a colour of its own.
        self.flame.scripted_light.hue_start = self.world_position.z * 0.13 % 1
    end
end

return Lamp
