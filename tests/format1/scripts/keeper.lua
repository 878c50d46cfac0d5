--!strict
local Keeper: Behaviour = { fields = { notes = {}, friend = field.entity } }

function Keeper:start()
    self.notes = { "begun" }
    self.notes.at = vector.create(1, 2, 3)
    self.purse.coins, self.light.range = 7, 9
    self:add_tag("awake")
    self:after(ticks(50), "say", "timer")
    self:after(ticks(45), "keep")
    self:tween("light.brightness", 5, 2)
    wait(self:sing("dusk"))
    while self.friend.position.y > 0.6 do
        wait()
    end
    print("landed")
end

function Keeper:sing(song: string)
    for verse = 1, 3 do
        wait(0.5)
        self:say(`verse {verse} of {song}`)
    end
end

function Keeper:say(text: string)
    print(text, game.tick)
end

function Keeper:keep()
    game.save("kept")
end

return Keeper
