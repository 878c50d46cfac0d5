--!strict
-- A hero's sword and lantern, and the things that they use. The animator says when a swing lands.
local Story = require("story")
local effects = require("effects")
local space = require("space")

local Arms: Behaviour = {
    fields = {
        sword_damage = 10,
        sword_reach = 2.3,
        flame_damage = 18,
        flame_rest = 2, -- seconds

        -- Kept up by this script.
        combo = 0,
        swing_ends = 0,
        flame_ready_at = 0,
        -- What the hero would use, were the key pressed.
        at_hand = field.entity,
    },
}

local SWINGS = {
    { state = "slash", seconds = 0.32, power = 1 },
    { state = "backslash", seconds = 0.32, power = 1 },
    { state = "chop", seconds = 0.5, power = 1.6 },
}
local COMBO_SECONDS = 0.4
local FORGED_POWER = 1.5
local FLAME_RANGE = 12
local CHEST = vector.create(0, 1.15, 0)

function Arms:start()
    self:every(0.1, "look_around")
    wait(Story.reached("forged"))
    self:set_part("blade", { material = "star_iron" })
    self:get_child("blade").trail.color = "#b090ff"
end

function Arms:look_around()
    local near = {}
    for _, thing in if self:can_act() then world.query("usable") else {} do
        local usable = thing.usable
        if usable.enabled and space.distance(self.position, thing.world_position) < usable.reach then
            table.insert(near, thing)
        end
    end
    self.at_hand = space.nearest(near, self.position, math.huge)
end

function Arms:is_swinging(): boolean
    return game.time < self.swing_ends
end

function Arms:has_flame(): boolean
    return Story.has("has_flame") and game.time >= self.flame_ready_at
end

-- Turns to the nearest enemy with this tag, or else the nearest thing, and gives it. What is ahead counts as nearer.
function Arms:aim(tag: string, range: number): Entity?
    local ahead = self.position + self.forward * range * 0.25
    local target = space.nearest(world.query(tag, "enemy"), ahead, range)
        or space.nearest(world.query(tag), ahead, range)
    if target then
        space.face(self, target.world_position)
    end
    return target
end

function Arms:swing()
    self.combo = if game.time < self.swing_ends + COMBO_SECONDS then self.combo % #SWINGS + 1 else 1
    local swing, trail = SWINGS[self.combo], self:get_child("blade").trail
    self.swing_ends = game.time + swing.seconds
    self:aim("#breakable", self.sword_reach + 1)
    self:play_state("arms", swing.state, 0.04)
    effects.sound("swing", self.position)
    trail.emitting = true
    wait(0.24)
    trail.emitting = false
end

function Arms:strike()
    local damage = self.sword_damage * SWINGS[self.combo].power * (if Story.has("forged") then FORGED_POWER else 1)
    local reach: PartOptions = { shape = "sphere", size = vector.one * self.sword_reach * 1.1 }
    for _, thing in physics.overlap(reach, self.position + CHEST * 0.7 + self.forward * self.sword_reach * 0.45) do
        if thing.alive and thing:has_tag("breakable") then
            thing:take_hit(damage, self.position)
        end
    end
end

function Arms:throw_flame()
    local target = self:aim("#flammable", FLAME_RANGE)
    local from = self.position + CHEST
    self.flame_ready_at = game.time + self.flame_rest * (self:charm().flame_rest or 1)
    self:play_state("arms", "cast", 0.05)
    effects.sound("flame", from)
    world.spawn({
        prefab = "flame",
        position = from,
        look_at = if target then target.world_position + CHEST else from + self.forward,
        behaviours = { missile = { damage = self.flame_damage } },
    })
end

function Arms:update()
    if not self:can_act() then
        return
    end
    local controls = input.player(self.player)
    local at_hand: Entity? = self.at_hand
    if controls.pressed("use") and at_hand and at_hand.alive then
        at_hand:send("used", self)
        self.at_hand = nil
    elseif controls.pressed("bag") then
        self:open("bag")
    elseif controls.pressed("drink") then
        self:drink()
    elseif self:is_rolling() then
        return
    elseif (controls.pressed("flame") or controls.held("flame")) and self:has_flame() then
        self:throw_flame()
    elseif (controls.pressed("attack") or controls.held("attack")) and not self:is_swinging() then
        self:swing()
    end
end

function Arms:on_signal(name: string)
    if name == "strike" then
        self:strike()
    end
end

return Arms
