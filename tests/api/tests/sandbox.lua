--# selene: allow(global_usage, undefined_variable, unscoped_variables, unused_variable, incorrect_standard_library_use)
local expect = require("expect")
local Tests = {}

function Tests.nothing_reaches_a_file_a_process_or_the_clock()
    expect.equal({ io, os, debug, loadstring, load, dofile, getfenv, setfenv, collectgarbage, package, _G }, {})
    expect.fails("inside the pack", require, "../../secrets")
    expect.fails("inside the pack", require, "/etc/passwd")
    expect.fails("a slot of up to 64", game.save, "../elsewhere")
end

function Tests.code_is_frozen()
    for _, target in { require("probe"), require("probe").fields, math, world, getmetatable("") } do
        expect.fails("readonly", rawset, target, "state", 1)
    end
    expect.fails("readonly", function()
        leaked = 1
    end)
end

function Tests.a_script_is_found_however_its_name_is_typed()
    for _, name in { "Probe", "./probe", "probe.lua", "scripts\\PROBE" } do
        assert(require(name) == require("probe"), name)
    end
end

function Tests.tables_go_by_numbers_then_strings_then_entities()
    local older, newer = world.spawn({}), world.spawn({})
    local map = { [newer] = 1, zebra = 1, [10] = 1, apple = 1, [older] = 1, [-2] = 1, [1] = 1, mango = 1 }
    map.apple, map[older] = nil, nil
    map[older], map.apple = 1, 1
    local bare, by_pairs, by_next = {}, {}, {}
    for key in map do
        table.insert(bare, key)
    end
    for key in pairs(map) do
        table.insert(by_pairs, key)
    end
    local key = next(map)
    while key do
        table.insert(by_next, key)
        key = next(map, key)
    end
    local wanted = { -2, 1, 10, "apple", "mango", "zebra", older, newer }
    expect.equal({ bare, by_pairs, by_next }, { wanted, wanted, wanted })
end

function Tests.keys_with_no_repeatable_order_are_refused()
    expect.fails("no repeatable order", pairs, { [{}] = 1, [{}] = 2 })
end

function Tests.a_coroutine_cannot_outlive_its_tick()
    wait()
    local holder = {
        coroutine.wrap(function()
            coroutine.yield(1)
            coroutine.yield(2)
        end),
    }
    expect.equal(holder[1](), 1)
    wait()
    expect.fails("cannot outlive its tick", holder[1])
end

function Tests.random_numbers_stay_in_range()
    local seen = {}
    for _ = 1, 200 do
        seen[math.random(-1, 1)] = true
    end
    expect.equal(seen, { [-1] = true, [0] = true, [1] = true })
    expect.fails("no whole number", math.random, 0)
end

function Tests.input_comes_by_action()
    test.press("space")
    wait()
    expect.equal({ input.pressed("jump"), input.held("jump") }, { true, true })
    wait()
    expect.equal({ input.pressed("jump"), input.held("jump") }, { false, true })
end

return Tests
