--!strict
-- A neon tube that keeps failing in a shower of sparks. Its `scripted_light` makes it flicker as it comes back.
local ShortCircuit: Behaviour = { fields = { rest = 2.4 } }

function ShortCircuit:update()
    wait(self.rest * (0.6 + math.random() * 0.8))
    self.scripted_light.on, self.sound.playing = false, false
    particles.create("sparks", { position = self.world_position, count = 45, spread = 120, scale = 0.7 })
    self:play_sound("sounds/zap", { range = 20 })
    wait(0.5)
    self.scripted_light.on, self.sound.playing = true, true
end

return ShortCircuit
