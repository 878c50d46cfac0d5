--!strict
local Ball: Behaviour = { fields = { player = 1, speed = 4 } }

function Ball:update()
    local controls = input.player(self.player)
    local steer: vector = controls.vector("move_left", "move_right", "move_forward", "move_back") * self.speed
    self.body.velocity = vector.create(steer.x, self.body.velocity.y, steer.y)
    if controls.pressed("jump") then
        -- A task, so that a newcomer gets some that are under way.
        wait(0.1)
        self.body.velocity = vector.create(0, 3 + math.random(), 0)
        signal.send("jumped")
    end
end

return Ball
