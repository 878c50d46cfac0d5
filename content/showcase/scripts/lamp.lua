--!strict
-- A fire that waits to be lit. `kindle` lights it, and tells everyone with "kindled".
local Lamp: Behaviour = {
    fields = {
        lit = false,
        goal = "", -- see goals.lua; "" for a lamp that nothing waits for
        reach = 9, -- metres from which the lamplighter can throw a spark to it
        takes_flares = true, -- whether the spyglass can light it from further off
        flame = field.entity, -- has the emitter and the light
        brightness = 3,
        halo = 0, -- metres across the light's corona
        fire_scale = 1,
        wisp_scale = 1,
    },
}

function Lamp:start()
    self:show_fire(self.lit)
end

function Lamp:kindle()
    if self.lit then
        return
    end
    self.lit = true
    self:show_fire(true)
    self.flame.light.brightness = self.brightness * 3
    self.flame:tween("light.brightness", self.brightness, 0.8, "quad_out")
    local size = math.max(self.fire_scale, 1)
    particles.create("sparks", { position = self.flame.world_position, count = 60, scale = size })
    signal.send("kindled", self)
end

-- Only its looks: the title screen shows lamps burning that are not lit.
function Lamp:show_fire(burning: boolean)
    local flame = self.flame
    flame.emitter = if burning
        then { type = "fire", scale = self.fire_scale, rate = 35 }
        else { type = "wisp", scale = self.wisp_scale }
    flame.sound = if burning then { clip = "sounds/fire", group = "ambience", volume = 0.5, range = 12 } else nil
    flame.light.brightness = if burning then self.brightness else 0
    flame.light.corona_size = if burning then self.halo else 0
end

-- So that an edit of `show_fire`, or a mod that wraps it, shows on the fires that are burning.
function Lamp:on_reload()
    self:show_fire(self.flame.light.brightness > 0)
end

return Lamp
