--!strict
-- What all enemies do. Each kind extends this with an `attack`, and has its numbers in `enemy` and `health`.
local Party = require("party")
local effects = require("effects")
local space = require("space")

local Fighter: Behaviour = {
    fields = {
        -- Kept up by this script.
        home = vector.zero,
        quarry = field.entity,
        action = field.any,
    },
}

-- Each hero after the first makes enemies this much tougher.
local TOUGHNESS_A_HERO = 0.4
local STAGGER_SECONDS = 0.35

function Fighter:start()
    self.home = self.position
end

function Fighter:update()
    local was_hunting = self.quarry ~= nil
    local sight = self.enemy.sight * (if was_hunting then 1.6 else 1)
    self.quarry = if Party.is_held then nil else Party.nearest(self.position, sight)
    if self.quarry then
        if not was_hunting then
            effects.sound("snarl", self.position)
        end
        self.action = self:attack(self.quarry)
        wait(self.action)
        wait(if self.action.cancelled then STAGGER_SECONDS else ticks(1))
    else
        if was_hunting then
            self:walk_to(self.home)
        end
        wait(0.4)
    end
end

-- Walks towards a hero for up to a second, and gives whether it is then within reach and facing them.
function Fighter:approach(hero: Entity, reach: number): boolean
    self:walk_to(hero)
    for _ = 1, 10 do
        if space.distance(self.position, hero.position) <= reach then
            self:stop_walking()
            space.face(self, hero.position)
            return true
        end
        wait(0.1)
    end
    return false
end

function Fighter:shoot(way: vector)
    local from = self.position + vector.create(0, 1.15, 0) + way * 0.6
    local missile = { damage = self.enemy.shard_damage }
    world.spawn({ prefab = "shard", position = from, look_at = from + way, behaviours = { missile = missile } })
end

function Fighter:endanger(place: vector, radius: number, seconds: number)
    local hazard = { damage = self.enemy.damage, seconds = seconds }
    world.spawn({ prefab = "hazard", position = place, scale = radius, behaviours = { hazard = hazard } })
end

-- Raises both arms, and brings them down on a circle in front.
function Fighter:slam(radius: number, seconds: number)
    self:play_state("arms", "raise")
    self:endanger(self.position + self.forward * radius * 0.7, radius, seconds)
    wait(seconds - 0.15)
    self:play_state("arms", "chop", 0.03)
    wait(0.5 + self.enemy.rest)
end

function Fighter:health_share(): number
    return 1 - self.health.lost / self.health.full
end

function Fighter:take_hit(damage: number, from: vector)
    self.health.lost += damage / (1 + TOUGHNESS_A_HERO * (#Party.heroes() - 1))
    self.quarry = self.quarry or Party.nearest(self.position, math.huge)
    effects.flash(self)
    local bar = self:get_child("bar").widget
    bar.visible, bar.value = true, self:health_share()
    effects.sound("hit", self.position)
    effects.number(damage, self:bone_position("head") + vector.create(0, 1.2, 0), "#fff0c0")
    particles.create("splinters", { position = self:bone_position("chest"), count = 8 })
    if self:health_share() <= 0 then
        Party.victories += 1
        self:fall()
    elseif self.enemy.staggers then
        self:stagger(space.direction(from, self.position))
    end
end

function Fighter:stop()
    if self.action then
        self.action:cancel()
    end
    self:stop_walking()
end

function Fighter:stagger(way: vector)
    self:stop()
    self:play_state("arms", "flinch", 0.04)
    local place = navigation.nearest(self.position + way * 0.45, 0.5)
    if place then
        self:tween("position", place, 0.12, "quad_out")
    end
end

function Fighter:fall()
    effects.sound("shatter", self.position)
    effects.scatter("coin", self.enemy.coins, self.position)
    particles.create("splinters", { position = self:bone_position("chest"), count = 40, scale = self.scale.y * 1.3 })
    particles.create("frost", { position = self.position, scale = self.scale.y })
    self:despawn()
end

return Fighter
