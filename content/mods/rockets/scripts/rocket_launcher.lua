--!strict
-- Fires a rocket the way that the hero looks.
local Launcher: Behaviour = {
    fields = {
        hero = field.entity,
        hint = field.entity, -- shows the key until it has been pressed
        speed = 22, -- m/s
        reload_seconds = 0.6,
        launched = 0,
    },
}

function Launcher:update()
    local hero = self.hero
    self.hint.sprite.visible = hero.is_free and self.launched == 0
    if hero.is_free and input.pressed("launch_rocket") then
        local head = hero:get_child("head")
        local velocity: vector = (head.forward + vector.create(0, 0.15, 0)) * self.speed
        local rocket = { owner = hero, velocity = velocity }
        world.spawn({ prefab = "rocket", position = head.world_position, behaviours = { rocket = rocket } })
        self:play_sound("sounds/rocket")
        self.launched += 1
        -- `update` rests while it waits.
        wait(self.reload_seconds)
    end
end

return Launcher
