--!strict
-- The last scene: Wick lights the beacon.
local Ending: Behaviour = { fields = { wick = field.entity, beacon = field.entity, tally = field.entity } }

function Ending:start()
    wait(1)
    self.wick.sprite.clip = "land"
    wait(0.5)

    self.wick.sprite.clip = "cheer"
    self.beacon.emitter.emitting = true
    audio.play("sounds/lantern")
    self.beacon:tween("scale", vector.one, 1.2, "cubic_out")
    wait(1.5)

    local main = game.pack("platformer") :: Entity
    local score = self.tally:find("score") :: Entity
    score.widget.text = `Sparks: {main.sparks} of {main.sparks_in_all}\nTimes put out: {main.mishaps}`
    signal.send("beacon_lit")
    wait(self.tally:tween("widget.opacity", 1, 0.8))
    wait(0.5)
    self.tally:find("prompt"):attach("prompt")
end

-- Beams that turn look longer and shorter.
function Ending:update()
    local beams = self.beacon:find("beams") :: Entity
    beams.scale = vector.create(0.15 + math.abs(math.cos(game.time * 0.7)), 1, 1)
end

return Ending
