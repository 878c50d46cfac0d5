local expect = require("expect")
local v = vector.create
local Tests = {}

local function set(target, key, value)
    target[key] = value
end

function Tests.children_inherit_position_rotation_and_scale()
    local arm, hand = world.find("arm"), world.find("hand")
    expect.near(hand.world_position, v(8, 0, 0))
    expect.near(hand.forward, v(-1, 0, 0))
    arm.position += v(0, 5, 0)
    arm.position += v(0, 5, 0)
    expect.near(hand.world_position, v(8, 10, 0))
    hand.world_position = v(10, 10, 4)
    expect.near(hand.position, v(-2, 0, 0))
    expect.equal(arm.children, { hand })
end

function Tests.a_new_parent_leaves_the_entity_in_place()
    local hand = world.find("hand")
    hand.parent = nil
    expect.near(hand.position, v(8, 0, 0))
    expect.near(hand.scale, v(2, 2, 2))
    world.find("arm").parent = hand
    expect.fails("its own ancestor", set, hand, "parent", world.find("arm"))
end

function Tests.angles_read_back_as_written()
    local thing = world.spawn({})
    thing.rotation = v(170, 400, 0)
    expect.equal(thing.rotation, v(170, 400, 0))
    thing:look_at(v(-1, 0, 0))
    expect.near(thing.rotation, v(0, 90, 0))
end

function Tests.prefabs_nest_and_take_overrides()
    local left, right = world.find("left"), world.find("right")
    expect.equal({ left.label, right.label }, { "post", "changed" })
    expect.equal({ left:find("bulb").light.range, right:find("bulb").light.range }, { 5, 3 })
    expect.equal(right:find("bulb").light.brightness, 2)
    expect.near(world.find("left/bulb").world_position, v(0, 3, 0))
    assert(left:find("sign") and not right:find("sign"), "only the left post has a sign")
end

function Tests.a_name_in_a_prefab_means_that_copy()
    local copy = world.spawn({ prefab = "post", position = v(1, 2, 3), behaviours = { probe = { label = "new" } } })
    for _, post in { world.find("left"), world.find("right"), copy } do
        expect.equal(post.target, post:find("bulb"))
    end
    expect.equal({ copy.name, copy.label, copy.position }, { "post", "new", v(1, 2, 3) })
end

function Tests.queries_take_components_tags_and_behaviours()
    local arm, hand = world.find("arm"), world.find("hand")
    expect.equal(world.query("#limb"), { arm, hand })
    expect.equal(world.query("light", "#limb"), { hand })
    expect.equal(world.query("probe"), { world.find("left"), world.find("right") })
    arm:remove_tag("limb")
    hand:add_tag("grip")
    expect.equal(world.query("#limb"), { hand })
    expect.equal(hand.tags, { "grip", "limb", "tip" })
    expect.fails('did you mean "light"', world.query, "lihgt")
end

function Tests.components_are_read_written_added_and_removed()
    local arm, hand = world.find("arm"), world.find("hand")
    local light = hand.light
    expect.equal(light.brightness, 0.1)
    hand.light.color = "#ff0000"
    expect.equal(light.color, v(1, 0, 0))
    expect.equal(arm.light, nil)
    arm.light = hand.light
    hand.light = nil
    expect.equal(world.query("#limb", "light"), { arm })
    expect.equal(arm.light.color, v(1, 0, 0))
    expect.fails('did you mean "brightness"', set, arm.light, "brighness", 1)
    expect.fails("light.range: expected", set, arm.light, "range", "far")
end

function Tests.a_game_declares_its_own_components()
    local orc = world.spawn({ health = { points = 30 } })
    expect.equal({ orc.health.points, orc.health.label, orc.health.attacker }, { 30, "healthy" })
    orc.health.points -= 10
    orc.health.attacker = world.find("arm")
    expect.equal({ orc.health.points, orc.health.attacker }, { 20, world.find("arm") })
    expect.fails("a number from 0 to 200, got -1", set, orc.health, "points", -1)
    expect.equal(world.query("health"), { orc })
end

function Tests.a_column_system_reads_and_writes_a_crowd()
    local crowd = {}
    for index = 1, 4 do
        crowd[index] = world.spawn({ health = { points = index, push = v(index, 0, 0) }, light = {} })
    end
    local function advance()
        local names = { "entity", "position", "health.push", "health.points", "light.range" }
        world.columns(names, function(count, entities, positions, pushes, points, ranges)
            for index = 1, count do
                positions[index] += pushes[index]
                points[index] += 1
                ranges[index] = entities[index].id
            end
        end)
    end
    advance()
    crowd[1]:despawn()
    advance()
    crowd[2].position = v(0, 7, 0)
    crowd[3].health.push = v(0, 0, 1)
    advance()
    expect.equal({ crowd[2].position, crowd[3].position, crowd[4].position }, { v(2, 7, 0), v(6, 0, 1), v(12, 0, 0) })
    expect.equal({ crowd[4].health.points, crowd[4].light.range }, { 7, crowd[4].id })
end

function Tests.a_column_refuses_what_the_field_would()
    local orc = world.spawn({ name = "orc", health = {} })
    expect.fails('"orc"', world.columns, { "position", "health.points" }, function(_, positions, points)
        positions[1], points[1] = v(0 / 0, 0, 0), 500
    end)
    expect.equal({ orc.position, orc.health.points }, { vector.zero, 100 })
end

function Tests.a_column_system_may_despawn_as_it_goes()
    local first, second = world.spawn({ health = { points = 1 } }), world.spawn({ health = { points = 2 } })
    world.columns({ "health.points" }, function(_, points)
        first:despawn()
        points[1], points[2] = 10, 20
    end)
    expect.equal(second.health.points, 20)
end

function Tests.a_stale_handle_is_dead_unequal_and_unwritable()
    local old = world.spawn({ name = "old" })
    old:despawn()
    local fresh = {}
    for index = 1, 1000 do
        fresh[index] = world.spawn({})
        assert(fresh[index] ~= old and fresh[index].id ~= old.id, "a new entity equals the old one")
    end
    expect.equal({ old.alive, old.name }, { false, "old" })
    expect.fails("despawned", set, old, "position", v(1, 1, 1))
    expect.fails("despawned", set, old, "anything", 1)
    expect.fails("despawned", old.look_at, old, vector.one)
    for _, entity in fresh do
        expect.equal(entity.position, vector.zero)
    end
    old:despawn()
    wait(ticks(2))
    expect.equal(old.name, nil)
end

function Tests.a_refused_spawn_leaves_nothing_behind()
    local before = world.count
    expect.fails('did you mean "post"', world.spawn, "posts")
    expect.fails("entities.a.light.range", world.spawn, { entities = { a = { light = { range = "x" } } } })
    expect.fails("position: expected", world.spawn, { prefab = "post", position = "here" })
    local looped = {}
    looped.entities = { inner = looped }
    expect.fails("may not hold themselves", world.spawn, looped)
    expect.equal(world.count, before)
end

function Tests.a_scene_change_keeps_only_what_is_persistent()
    local arm, kept = world.find("arm"), world.spawn({ persistent = true, entities = { pocket = {} } })
    world.load_scene("second")
    local name = wait("scene_loaded")
    expect.equal({ name, world.scene_name, arm.alive }, { "second", "second", false })
    assert(kept:find("pocket") and world.find("island") and game.pack("api").alive, "something is missing")
    local count = world.count
    world.load_scene("second")
    wait("scene_loaded")
    expect.equal(world.count, count)
    expect.fails('unknown scene "third"', world.load_scene, "third")
end

return Tests
