--!strict
-- The Rime King. He takes his moves in turn, learns more as he weakens, and kneels when he is beaten.
local Party = require("party")
local Story = require("story")
local effects = require("effects")
local space = require("space")

local King: Behaviour, base = extend("enemies/fighter")

King.fields = { phase = 0, turn = 0, guards = field.entities }

-- A phase begins when his health is down to its share.
local PHASES = {
    { share = 1, moves = { "cleave", "cleave", "raise_spikes" }, guards = 0 },
    { share = 0.66, moves = { "ring", "cleave", "raise_spikes", "cleave" }, guards = 3 },
    { share = 0.33, moves = { "ring", "raise_spikes", "cleave", "ring", "cleave" }, guards = 4 },
}

function King:attack(hero: Entity)
    local coming = PHASES[self.phase + 1]
    if coming and self:health_share() <= coming.share then
        self.phase, self.turn = self.phase + 1, 0
        wait(self:roar(coming.guards))
    else
        local moves = PHASES[self.phase].moves
        self.turn = self.turn % #moves + 1
        wait(self[moves[self.turn]](self, hero))
    end
end

function King:roar(guards: number)
    self:stop_walking()
    self:get_child("bar").widget.visible = true
    self:play_state("arms", "raise")
    audio.play("sounds/roar")
    Party.tell(`king-roar-{self.phase}`)
    for _, hero in Party.heroes() do
        hero.view:shake(0.35)
    end
    wait(1.2)
    for index = 1, guards do
        local place = navigation.nearest(self.position + space.heading(index * 360 / guards) * 3.5) or self.position
        table.insert(self.guards, world.spawn({ prefab = "enemies/rimeling", position = place }))
        particles.create("frost", { position = place })
    end
    self:play_state("arms", "none", 0.3)
    wait(0.4)
end

function King:cleave(hero: Entity)
    for _ = 1, 3 do
        if wait(self:approach(hero, 3.8)) then
            wait(self:slam(2.8, 0.85))
            return
        end
    end
end

function King:raise_spikes()
    self:stop_walking()
    for _ = 0, self.phase do
        self:play_state("arms", "cast", 0.05)
        for _, hero in Party.standing() do
            if space.distance(hero.position, self.position) < self.enemy.sight * 1.6 then
                self:endanger(hero.position, 1.5, 0.9)
            end
        end
        wait(0.6)
    end
    wait(self.enemy.rest)
end

function King:ring()
    self:stop_walking()
    self:play_state("arms", "raise")
    wait(0.8)
    for volley = 1, self.phase - 1 do
        self:play_state("arms", "chop", 0.03)
        effects.sound("shard", self.position, 2)
        for index = 1, 10 do
            self:shoot(space.heading((index + volley / 2) * 36))
        end
        wait(0.7)
    end
    wait(self.enemy.rest)
end

function King:dismiss_guards()
    for _, guard in self.guards do
        if guard.alive then
            guard:fall()
        end
    end
    self.guards = {}
end

function King:update()
    if Story.has("hearth_lit") then
        self:despawn() -- he has gone down to the feast
    elseif Story.has("door_open") and not Story.has("king_beaten") then
        wait(base.update(self))
    end
end

function King:on_signal(name: string)
    if name == "party_fell" and not Story.has("king_beaten") then
        self:stop()
        self:dismiss_guards()
        self:teleport(self.home)
        local bar = self:get_child("bar").widget
        self.health.lost, self.phase, bar.value, bar.visible = 0, 0, 1, false
    end
end

function King:fall()
    Story.set("king_beaten")
    self:stop()
    self:dismiss_guards()
    self:remove_tag("breakable")
    self:remove_tag("flammable")
    self.quarry, self.usable.enabled, self:get_child("bar").widget.visible = nil, true, false
    self.rotation = vector.create(0, 180, 0)
    self:play_state("arms", "none")
    self:play_state("body", "kneel")
    audio.play("sounds/roar", { pitch = 0.8 })
    Party.heal()
end

-- The other way for him to end: as any enemy does.
function King:shatter()
    base.fall(self)
end

return King
