local expect = require("expect")
local Tests = { scene = "barrow" }

local function spawn(kind)
    return world.spawn({ prefab = `enemies/{kind}`, position = { 0, 0, -19 } })
end

function Tests.every_kind_of_enemy_is_changed_once()
    for kind, health in { rimeling = 40, caller = 45, brute = 220, king = 1400 } do
        local enemy = spawn(kind)
        expect.near(enemy.health.full, health * 1.5)
        assert(enemy:find("winter_aura"), `{kind} has no aura`)
    end
    expect.near(world.query("hero")[1].health.full, 100)
end

function Tests.an_option_reaches_an_enemy_that_is_already_wounded()
    local brute = spawn("brute")
    wait()
    brute:take_hit(20, vector.zero)
    settings.change({ options = { winter_health = 2, winter_auras = false } })
    wait(0.2)
    expect.near(brute.health.full, 440)
    expect.near(brute.health.lost, 20)
    expect.equal(brute:find("winter_aura"), nil)
end

return Tests
