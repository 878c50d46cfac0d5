--!strict
-- Gives each player a ball, and prints every tick's number, its hash and the jumps so far.
local Main: Behaviour = { fields = { balls = {}, jumps = 0 } }

function Main:start()
    input.set_frame_cap(30)
    for crate = 1, 8 do
        world.spawn({ position = vector.create(crate - 4.5, crate, -2), mesh = {}, body = {} })
    end
    self:on_signal("player_joined", 1)
end

function Main:update()
    print(game.tick, game.hash(), self.jumps)
end

function Main:on_signal(name: string, player: any)
    if name == "jumped" then
        self.jumps += 1
    elseif name == "player_joined" and not self.balls[player] then
        input.player(player).set_frame_cap(30)
        self.balls[player] = world.spawn({
            position = vector.create(player - 4, 2, 2),
            mesh = { shape = "sphere", color = "#ff8040" },
            body = { shape = "sphere" },
            behaviours = { ball = { player = player } },
        })
    end
end

return Main
