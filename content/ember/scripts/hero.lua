--!strict
-- A player's hero: their name, health and belongings. legs.lua moves them, and arms.lua fights and uses things.
local Inventory = require("inventory")
local Party = require("party")
local effects = require("effects")
local space = require("space")

local items = game.read("data/items.toml")

local Hero: Behaviour = {
    fields = {
        player = 1,
        colors = { "#e8503c", "#3c9cf0", "#58c060", "#f0c038" },
        names = { "Ash", "Wren", "Rowan", "Briar" }, -- for those who type none
        -- Seconds after a blow in which no other lands.
        grace = 0.6,

        -- Kept up by this script.
        hero_name = "",
        inventory = Inventory.new(),
        worn = "",
        safe_until = 0,
        -- The dialogue, bag or name card that the player has open.
        screen = field.entity,
        view = field.entity,
    },
}

function Hero:start()
    local color = self.colors[self.player]
    self.hero_name = self.names[self.player]
    self:set_part("cloak", { color = color })
    self.view = world.spawn({
        prefab = "hero_camera",
        camera = { player = self.player },
        behaviours = { hero_camera = { hero = self } },
    })
    world.spawn({
        prefab = "ui/hud",
        parent = self,
        widget = { player = self.player, accent = color },
        behaviours = { hud = { hero = self } },
    })
    self.inventory:add("draught", 2)
    self:open("name_card")
end

-- Shows one of prefabs/ui, whose behaviour has the same name, in place of any other.
function Hero:open(name: string, fields: any?)
    self:close()
    local all = table.clone(fields or {})
    all.hero = self
    local behaviours: any = { [name] = all }
    local widget = { player = self.player }
    self.screen = world.spawn({ prefab = `ui/{name}`, parent = self, widget = widget, behaviours = behaviours })
end

function Hero:close()
    if self.screen then
        self.screen:despawn()
        self.screen = nil
    end
end

function Hero:is_in(name: string): boolean
    return self.screen ~= nil and self.screen:has_behaviour(name)
end

function Hero:can_act(): boolean
    return not self.screen and not Party.is_held and self:has_tag("standing") and self:has_tag("present")
end

function Hero:set_present(is_present: boolean)
    self.mesh.visible, self.character.layer = is_present, if is_present then "hero" else "absent"
    self:get_child("lantern").light.power = if is_present then 1 else 0
    self.usable.enabled = is_present and not self:has_tag("standing")
    if is_present then
        self:add_tag("present")
    else
        self:remove_tag("present")
    end
end

function Hero:arrive(place: vector)
    if self:is_in("dialogue") then
        self:close()
    end
    self:teleport(place + vector.create(0, 0.05, 0))
    if self.view then
        self.view:snap()
    end
end

-- The item that is worn, or an empty table.
function Hero:charm(): any
    return items[self.worn] or {}
end

function Hero:full_health(): number
    return self.health.full + (self:charm().health or 0)
end

function Hero:health_left(): number
    return if self:has_tag("standing") then math.max(self:full_health() - self.health.lost, 1) else 0
end

-- It also brings a fallen hero back to their feet.
function Hero:heal(amount: number)
    self.health.lost = math.max(self.health.lost - amount, 0)
    particles.create("mending", { position = self.position + vector.create(0, 0.8, 0) })
    if not self:has_tag("standing") then
        self:add_tag("standing")
        self.usable.enabled, self.safe_until = false, game.time + 2
        self:play_state("body", "move", 0.3)
    end
end

function Hero:drink()
    if self.health.lost > 0 and self.inventory:take("draught") then
        self:heal(items.draught.heals)
        effects.sound("drink", self.position)
    end
end

function Hero:take_hit(damage: number, from: vector)
    local is_reading = self.screen and not self:is_in("bag")
    if game.time < self.safe_until or is_reading or Party.is_held or not self:has_tag("standing") then
        return
    end
    damage = math.round(damage * (self:charm().damage_taken or 1))
    self.safe_until = game.time + self.grace
    self.health.lost = math.min(self.health.lost + damage, self:full_health())
    self.character.push_velocity = space.direction(from, self.position) * 5
    effects.flash(self)
    self.view:shake(0.2)
    self:close()
    input.player(self.player).rumble(0.6, 0.15)
    effects.sound("hurt", self.position)
    effects.number(damage, self.position + vector.create(0, 1.9, 0), "#ff6858")
    if self.health.lost >= self:full_health() then
        self:remove_tag("standing")
        self.usable.enabled = true
        self:play_state("arms", "none")
        self:play_state("body", "fall")
    end
end

function Hero:on_signal(name: string)
    if name == "used" then
        self:heal(self:full_health() / 2)
    end
end

return Hero
