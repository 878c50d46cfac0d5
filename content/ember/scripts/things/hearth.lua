--!strict
-- The village's hearth. Lighting it with the ember ends the game.
local Party = require("party")
local Story = require("story")
local space = require("space")

local Hearth: Behaviour = { fields = { sun = field.entity, snow = field.entity } }

local THAW_SECONDS = 4

function Hearth:on_signal(name: string)
    if name ~= "used" or Party.is_held then
        return
    elseif Party.stash:take("ember") then
        self:celebrate()
    else
        Party.tell("notice-cold")
    end
end

function Hearth:kindle()
    local fire = self:get_child("fire")
    self:set_part("frost", { visible = false })
    fire.emitter.emitting, fire.sound.playing, fire.light.color = true, true, "#ff9840"
    fire:tween("light.brightness", 4, 1)
    particles.create("splinters", { position = fire.world_position, count = 80, scale = 2 })
    particles.create("flare", { position = fire.world_position, scale = 3 })
    audio.play("sounds/flame", { pitch = 0.6 })
    self.snow.emitter.emitting, world.scene.place.music = false, "music/feast"
    self.sun:tween("light.color", vector.create(1, 0.78, 0.5), THAW_SECONDS)
    world.scene:tween("color_grading.temperature", 0.15, THAW_SECONDS)
    world.scene:tween("color_grading.saturation", 1.15, THAW_SECONDS)
end

function Hearth:celebrate()
    local main = game.pack("ember") :: Entity
    Party.is_held, self.usable.enabled = true, false
    Story.set("hearth_lit")
    wait(main:fade(1))
    local film = world.spawn("ui/ending")
    local guests = world.query("#villager")
    Party.heal()
    Party.gather(self.position + vector.create(0, 0, 3.6))
    for index, guest in guests do
        guest:teleport(self.position + space.heading(index / (#guests + 1) * 280 - 140) * 4)
        space.face(guest, self.position)
        guest.animation.clip = "stand"
    end
    for _, hero in Party.heroes() do
        hero:close()
        space.face(hero, self.position)
    end
    if Story.has("king_spared") then
        world.spawn("guest_king")
    end
    wait(main:fade(0))
    wait(1)
    self:kindle()
    wait(1)
    for _, guest in guests do
        guest.animation.clip, guest.animation.speed = "cheer", 0.8 + math.random() * 0.4
    end
    wait(2)
    main.ended = true
    film:show(game.time - main.began_at)
end

return Hearth
