--!strict
-- The course of a game: the title, players who come and go, journeys between scenes, defeat, and the music.
local Party = require("party")
local Story = require("story")

local Main: Behaviour = { fields = { curtain = field.entity, has_begun = false, began_at = 0, ended = false } }

local FADE_SECONDS = 0.35

function Main:start()
    self.curtain = world.spawn("ui/curtain")
    self:every(1, "choose_music")
    self:choose_music()
    -- A game that is started in another scene, to try it, goes straight there with the lantern lit.
    if world.scene_name == "village" then
        world.spawn("ui/title")
        wait("begun")
    else
        Story.set("has_flame")
        Story.set(`visited_{world.scene_name}`)
    end
    self.has_begun, self.began_at = true, game.time
    Party.checkpoint = (world.find("start") :: Entity).world_position
    for _, player in game.players do
        self:welcome(player)
    end
end

-- A newcomer appears beside the others, and one who comes back has the hero that they left.
function Main:welcome(player: number)
    local leader = Party.heroes()[1]
    local hero = Party.hero(player) or world.spawn({ prefab = "hero", behaviours = { hero = { player = player } } })
    local place = if leader then leader.position else Party.checkpoint
    local beside = leader and navigation.nearest(place + vector.create(1.2 * (player - 1), 0, 0))
    hero:set_present(true)
    hero:arrive(if beside and navigation.path(place, beside) then beside else place)
end

function Main:on_signal(name: string, data: any)
    if name == "player_joined" and self.has_begun then
        self:welcome(data)
    elseif name == "player_left" then
        local hero = Party.hero(data)
        if hero then
            hero:set_present(false)
        end
    end
end

function Main:update()
    if self.has_begun and not Party.is_held and #Party.standing() == 0 then
        Party.is_held = true
        audio.play("sounds/fallen")
        Party.tell("notice-defeat")
        wait(2.5)
        wait(self:fade(1))
        Party.heal()
        Party.gather(Party.checkpoint)
        signal.send("party_fell")
        Party.is_held = false
        wait(self:fade(0))
    end
end

function Main:fade(opacity: number)
    wait(self.curtain:tween("widget.opacity", opacity, FADE_SECONDS))
end

-- Takes the whole party to an entity of another scene.
function Main:travel(scene: string, arrival: string)
    if Party.is_held then
        return
    end
    Party.is_held = true
    wait(self:fade(1))
    world.load_scene(scene)
    wait()
    Party.gather((world.find(arrival) :: Entity).world_position)
    Party.tell(`place-{scene}`)
    Story.set(`visited_{scene}`)
    self:choose_music()
    wait(self:fade(0))
    Party.is_held = false
    game.save("autosave")
end

function Main:choose_music()
    local music = world.scene.place.music
    for _, enemy in world.query("enemy") do
        if enemy.quarry then
            music = "music/battle"
        end
    end
    audio.music(music, { fade = 1.5, volume = 0.6 })
end

return Main
