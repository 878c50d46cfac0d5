--!strict
-- Turns on the spot until something enters its `trigger`, then sends "picked_up" with { item, amount, by }.
local Pickup: Behaviour = {
    fields = {
        item = "coin", -- what it is
        amount = 1, -- how many of them
        pickup_sound = "sounds/pickup.wav", -- "" for none
        spin = 120, -- degrees a second
        respawn_after = 0, -- seconds; with 0 it is gone for good

        -- Kept up by this script.
        taken = false,
    },
}

function Pickup:update(dt: number)
    local turn = self.rotation
    self.rotation = vector.create(turn.x, (turn.y + self.spin * dt) % 360, turn.z)
end

function Pickup:on_enter(other: Entity)
    -- Two may enter in the same tick.
    if self.taken then
        return
    end
    signal.send("picked_up", { item = self.item, amount = self.amount, by = other })
    if self.pickup_sound ~= "" then
        self:play_sound(self.pickup_sound)
    end
    if self.respawn_after > 0 then
        self:set_taken(true)
        wait(self.respawn_after)
        self:set_taken(false)
    else
        self:despawn()
    end
end

function Pickup:set_taken(taken: boolean)
    self.taken = taken
    self.trigger.enabled = not taken
    if self.mesh then
        self.mesh.visible = not taken
    end
    if self.sprite then
        self.sprite.visible = not taken
    end
end

return Pickup
