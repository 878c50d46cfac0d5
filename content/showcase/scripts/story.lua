--!strict
-- The whole game from title to ending, as one task. Like any task it is saved, and goes on, wherever it is waiting.
local goals = require("goals")
local shots = require("shots")

local Story: Behaviour = {
    fields = {
        hero = field.entity,
        film = field.entity,
        hud = field.entity,
        music = field.entity,
        ship = field.entity,
        beams = field.entity,
        -- Where the ship has got to when the light is back, and where it drops anchor.
        channel = vector.create(78, -1.6, -62),
        berth = vector.create(30, -1.6, -24),

        -- "title", "opening", "playing", "finale" or "ended".
        stage = "title",
    },
}

local FIREWORKS = { "#ff5070", "#ffc850", "#50d0ff", "#90ff80", "#d080ff" }

local function set_ended(has_ended: boolean)
    local main = assert(game.pack("showcase"))
    main.ended = has_ended
end

function Story:start()
    set_ended(false)
    wait(self:show_title())

    self.stage = "opening"
    wait(self.film:show(self:opening()))
    self:black_out()

    self.stage = "playing"
    local began = game.time
    self:hand_over(true)
    repeat
        wait("kindled")
    until goals.is_met("lighthouse")
    local seconds = game.time - began
    self:hand_over(false)

    self.stage = "finale"
    self.beams:shine(true)
    self.music.sound.clip = "sounds/finale"
    wait(self.film:show(self:finale()))

    self.stage = "ended"
    self:show_ending(seconds)
end

-- Gives the view and the controls to the player, or takes them back.
function Story:hand_over(to_player: boolean)
    self.hero:set_free(to_player)
    self.film.camera.active = not to_player
    self.hud.widget.visible = to_player
end

function Story:show_title()
    self:hand_over(false)
    for _, lamp in world.query("lamp") do
        lamp:show_fire(not lamp:has_tag("beacon"))
    end
    self.film:restart("track", shots.title)
    local card = world.spawn("title")
    wait("begun")
    card:despawn()
end

function Story:opening()
    self.film:restart("track", shots.storm)
    self.film.rain.emitter.emitting = true
    wait(2.2)
    self.film:lightning()
    for _, is_on in { false, true, false, true, false } do
        self.beams:shine(is_on)
        wait(0.14)
    end
    self:black_out()
    wait(2.2)
    self.film:restart("track", shots.lost_ship)
    audio.play("sounds/horn", { volume = 0.7 })
    wait(3.6)
    self.film.rain.emitter.emitting = false
    wait(self.film:restart("track", shots.lamplighter))
end

function Story:black_out()
    self.beams:shine(false)
    for _, lamp in world.query("lamp") do
        lamp:show_fire(lamp.lit)
    end
end

function Story:finale()
    wait(self.film:restart("track", shots.relit))
    self.ship:teleport(self.channel)
    self.ship:look_at(self.berth)
    self.ship:tween("position", self.berth, 22, "sine_out")
    audio.play("sounds/horn", { volume = 0.7, pitch = 1.335 })
    wait(self.film:restart("track", shots.homeward))
end

function Story:show_ending(seconds: number)
    set_ended(true)
    self.ship:teleport(self.berth + vector.create(9, 0, -7))
    self.ship:look_at(self.berth)
    self.ship:tween("position", self.berth, 14, "sine_out")
    self.film:restart("track", shots.welcome)
    world.spawn({ prefab = "ending", behaviours = { ending = { seconds = seconds } } })
    self:every(0.55, "firework")
end

function Story:firework()
    local place = self.berth + vector.create(math.random(-32, 22), math.random(17, 28), math.random(-22, -8))
    particles.create("firework", { position = place, color = FIREWORKS[math.random(#FIREWORKS)] })
    audio.play("sounds/firework", { volume = 0.25, pitch = 0.8 + math.random() * 0.4 })
end

return Story
