--!strict
-- Notes all that happens to it.
local Probe: Behaviour = { fields = { label = "", target = field.entity, starts = 0, updates = 0, heard = {} } }

function Probe:start()
    self.starts += 1
end

function Probe:update()
    self.updates += 1
end

function Probe:on_signal(name: string, data: any, sender: Entity?)
    table.insert(self.heard, { name = name, data = data, sender = sender, tick = game.tick })
    if name == "ping" then
        signal.send("pong")
    end
end

function Probe:note(name: string)
    table.insert(self.heard, { name = name, tick = game.tick })
end

function Probe:slowly(name: string, seconds: number): (string, number)
    wait(seconds)
    self:note(name)
    return name, game.tick
end

function Probe:relay(name: string)
    wait(self:slowly(name, 1))
    self:note("relayed")
end

function Probe:explode()
    wait()
    error("boom")
end

return Probe
