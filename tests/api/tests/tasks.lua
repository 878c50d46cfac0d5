local expect = require("expect")
local Tests = {}

local function probe()
    return world.spawn({ behaviours = { "probe" } })
end

function Tests.each_kind_of_wait_takes_its_ticks()
    wait()
    expect.equal(game.tick, 1)
    wait(0.2)
    expect.equal(game.tick, 13)
    wait(ticks(3))
    expect.equal(game.tick, 16)
    wait(0)
    expect.equal(game.tick, 17)
end

function Tests.a_call_goes_on_beside_its_caller_and_a_wait_gets_its_results()
    local task = probe():slowly("late", 0.5)
    expect.equal({ task.done, game.tick }, { false, 0 })
    local name, tick = wait(task)
    expect.equal({ name, tick, game.tick, task.done }, { "late", 30, 30, true })
    local again = wait(task)
    expect.equal({ again, game.tick }, { "late", 30 })
end

function Tests.a_wait_for_a_signal_can_name_a_sender_and_a_timeout(self)
    signal.send("door", 7)
    local data, sender = wait("door")
    expect.equal({ data, sender }, { 7, self })

    local began, stranger, friend = game.tick, probe(), probe()
    stranger:send("ping")
    local heard = wait("pong", { from = friend, timeout = 0.1 })
    expect.equal({ game.tick - began, heard }, { 6 })
    friend:send("ping")
    heard = wait("pong", { from = friend, timeout = 0.1 })
    expect.equal(heard, true)
end

function Tests.cancelling_reaches_the_awaited_task()
    local it = probe()
    local outer = it:relay("inner")
    wait()
    outer:cancel()
    wait(2)
    expect.equal({ outer.cancelled, it.heard }, { true, {} })
end

function Tests.a_task_ends_with_its_entity_and_its_waiter_goes_on()
    local it = probe()
    it:after(0.1, "despawn")
    local finished, why = wait(it:slowly("never", 5), { catch = true })
    expect.equal({ finished, why, game.tick }, { false, "cancelled", 6 })
end

function Tests.an_error_comes_back_through_wait()
    local ok, message = wait(probe():explode(), { catch = true })
    expect.equal(ok, false)
    assert(string.find(message, "scripts/probe.lua:%d+: boom"), message)
end

function Tests.restart_replaces_a_running_call()
    local it = probe()
    start(it:slowly("first", 0.1))
    wait(it:restart("slowly", "second", 0.2))
    expect.equal(it.heard, { { name = "second", tick = 12 } })
end

function Tests.update_is_skipped_while_it_waits()
    local guard = world.spawn({ behaviours = { "patrol" } })
    wait(ticks(25))
    expect.equal(guard.laps, { 1, 11, 21 })
end

function Tests.tweens_ease_and_land_exactly()
    local it = world.spawn({ light = { brightness = 0, color = "#000000" } })
    local moving = it:tween("position", vector.create(10, 0, 0), 1)
    it:tween("light.brightness", 4, 1, "quad_in")
    it:tween("light.color", "#ff0000", 1, "bounce_out")
    wait(ticks(30))
    expect.near(it.position.x, 5)
    expect.near(it.light.brightness, 1)
    wait(moving)
    expect.equal({ game.tick, it.position.x, it.light.brightness }, { 60, 10, 4 })
    expect.equal(it.light.color, vector.create(1, 0, 0))
    expect.fails("sine_in_out", it.tween, it, "position", vector.zero, 1, "wobbly")
end

function Tests.a_newer_tween_of_a_value_ends_the_older()
    local it = world.spawn({})
    local older = it:tween("position", vector.one, 1)
    wait(it:tween("position", -vector.one, 0.1))
    wait(1)
    expect.equal({ older.cancelled, it.position }, { true, -vector.one })
end

local function wait_for(what)
    wait(what)
end

function Tests.waiting_for_nothing_is_an_error()
    expect.fails("wait: expected seconds, ticks(n), a signal's name or a task, got nothing", wait_for, nil)
    expect.fails("wait: expected seconds", wait_for, 0 / 0)
end

return Tests
