local HIGH_WATER = 1

local Main: Behaviour = { fields = { is_high = false } }

function Main:update()
    if input.pressed("jump") then
        self.is_high = not self.is_high
        tide.move_to(if self.is_high then HIGH_WATER else 0)
    end
end

return Main
