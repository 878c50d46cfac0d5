--!strict
-- The rain follows the hero, and thins out between the town gate and the meadow.
local Rain: Behaviour = { fields = { heaviest = 1300, loudest = 0.5, thins_at = -46, stops_at = -62 } }

function Rain:update()
    local share = math.clamp((self.world_position.z - self.stops_at) / (self.thins_at - self.stops_at), 0, 1)
    self.emitter.rate, self.sound.volume = self.heaviest * share, self.loudest * share
    wait(0.1)
end

return Rain
