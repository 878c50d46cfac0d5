local expect = require("expect")
local Tests = {}

local function probe()
    return world.spawn({ behaviours = { "probe" } })
end

local function names(entity)
    local list = {}
    for index, it in entity.heard do
        list[index] = it.name
    end
    return list
end

function Tests.start_runs_once_and_update_every_tick()
    local it = probe()
    expect.equal(it.starts, 0)
    wait(ticks(5))
    expect.equal({ it.starts, it.updates }, { 1, 4 })
end

function Tests.table_defaults_are_copied_for_each_entity()
    local first, second = probe(), probe()
    first:note("mine")
    expect.equal({ #first.heard, #second.heard, #require("probe").fields.heard }, { 1, 0, 0 })
end

function Tests.signals_arrive_in_order_with_data_and_sender(self)
    local first, second = probe(), probe()
    signal.send("a", { n = 1 })
    second:send("b")
    signal.send("c")
    wait(ticks(2))
    expect.equal({ names(first), names(second) }, { { "a", "c" }, { "a", "b", "c" } })
    expect.equal({ first.heard[1].data, first.heard[1].sender }, { { n = 1 }, self })
end

function Tests.a_signal_sent_during_delivery_arrives_next_tick()
    local it = probe()
    it:send("ping")
    wait(ticks(3))
    expect.equal(names(it), { "ping", "pong" })
    expect.equal(it.heard[2].tick - it.heard[1].tick, 1)
end

function Tests.a_despawned_tree_hears_and_does_nothing_more()
    local all = {}
    for _ = 1, 10 do
        local parent = world.spawn({ behaviours = { "probe" }, entities = { child = { behaviours = { "probe" } } } })
        table.insert(all, { entity = parent, heard = parent.heard })
        table.insert(all, { entity = parent:find("child"), heard = parent:find("child").heard })
        parent:every(0.01, "note", "timer")
    end
    local scripted = #world.query("probe")
    for index = 1, 20, 2 do
        all[index].entity:despawn()
    end
    wait()
    signal.send("anyone")
    wait(ticks(3))
    for _, it in all do
        expect.equal({ it.entity.alive, it.heard }, { false, {} })
    end
    expect.equal(#world.query("probe"), scripted - 20)
end

function Tests.behaviours_attach_pause_and_detach()
    local it = world.spawn({})
    it:attach("probe", { label = "late" })
    it:after(ticks(4), "note", "timer")
    wait(ticks(3))
    it:pause("probe")
    it:send("unheard")
    wait(ticks(5))
    expect.equal({ it.label, it.updates, it.heard }, { "late", 2, {} })
    it:resume("probe")
    wait()
    expect.equal({ it.updates, it.starts, names(it) }, { 3, 1, { "timer" } })
    local task = it:slowly("never", 1)
    it:detach("probe")
    expect.equal({ it:has_behaviour("probe"), task.cancelled, it.updates, it.note }, { false, true })
end

function Tests.a_name_in_two_behaviours_is_an_error_unless_shared()
    local it = probe()
    expect.fails("scripts/probe.lua and [api] scripts/rival.lua both declare `updates`", it.attach, it, "rival")
    it:attach("ally")
    expect.equal({ it:has_behaviour("rival"), it:has_behaviour("ally") }, { false, true })
end

function Tests.timers_keep_their_rate_and_can_be_cancelled()
    local it, began = probe(), game.tick
    it:after(0.1, "note", "once")
    local repeating = it:every(0.025, "note", "again")
    wait(ticks(61))
    repeating:cancel()
    wait(0.5)
    expect.equal(#it.heard, 41)
    expect.equal(it.heard[table.find(names(it), "once")].tick, began + 6)
    expect.fails("one of this entity's methods", it.after, it, 1, "nonsense")
end

return Tests
