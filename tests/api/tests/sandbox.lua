--# selene: allow(global_usage, undefined_variable, unscoped_variables, unused_variable, incorrect_standard_library_use)
local expect = require("expect")
local Tests = {}

function Tests.nothing_reaches_a_file_a_process_or_the_clock()
    expect.equal({ dofile, loadfile, getfenv, setfenv, os.execute, os.remove, io.lines, io.read, debug.info }, {})
    expect.equal({ (io.open("pack.toml")), os.getenv("HOME"), os.time(), os.clock() }, { nil, nil, 0, 0 })
    expect.fails("inside the pack", require, "../../secrets")
    expect.fails("inside the pack", require, "/etc/passwd")
    expect.fails("a slot of up to 64", game.save, "../elsewhere")
end

function Tests.the_engines_tables_are_frozen()
    for _, target in { math, string, world, game, os, io.stdout, getmetatable(""), field.any } do
        expect.fails("readonly", rawset, target, "state", 1)
    end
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
