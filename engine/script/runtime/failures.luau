--!strict
-- An error costs only the call that it was in. A behaviour is stopped only after it has failed on every tick for long.
--
-- A failed `start` or task may have had effects, so it runs again only once its own code is edited.
local behaviours = require("./behaviours")
local core = require("./core")
local entities = require("./entities")
local groups = require("./groups")
local native = require("./native")
local scripts = require("./scripts")
local signals = require("./signals")
local stopping = require("./stopping")
local types = require("./types")

type Entity = types.Entity
type FailedStart = types.FailedStart
type Group = types.Group
type ScriptError = types.ScriptError

local now = core.now

local failures = {}

-- A behaviour is stopped on an entity after failing on this many ticks in a row.
local MAX_TICKS = 120
-- It is stopped sooner where so many entities fail that the errors alone would slow the game.
local MANY_FAILING, MAX_TICKS_OF_MANY = 1000, 5

-- So many behaviours on entities have failed in this tick.
local failing_now = 0

local function version_of(behaviour: string | false, script: string | false): string
    return `{scripts.version(behaviour)} {scripts.version(script)}`
end

-- The result records the code that an error was in.
function failures.of(behaviour: string | false, err: ScriptError): types.Failure
    local script: string | false = if err.module then err.module else false
    return { script = script, version = version_of(behaviour, script) }
end

function failures.is_edited(behaviour: string | false, failure: types.Failure): boolean
    return failure.version ~= version_of(behaviour, failure.script)
end

local function count(group: Group, entity: Entity, err: ScriptError)
    local failing: { [string]: types.FailureStreak } = core.state.failing or {}
    local key = `{entities.ids[entity]} {group.name}`
    local streak = failing[key] or { ticks = 0, last = -1 }
    core.state.failing, failing[key] = failing, streak
    if streak.last ~= now.tick then
        streak.ticks, streak.last = streak.ticks + 1, now.tick
        failing_now += 1
    end
    if
        streak.ticks >= (if failing_now > MANY_FAILING then MAX_TICKS_OF_MANY else MAX_TICKS) and group.slots[entity]
    then
        if stopping.disable_failing_mod(group, err) then
            core.state.failing = nil
            return
        end
        failing[key] = nil
        behaviours.set_flag(group, entity, groups.STOPPED, true)
        native.warn(`{group.name} fails on every tick, so it is stopped until a file changes or a game is loaded`)
        local data = { behaviour = group.name, entity = entity, reason = native.error_message(err) }
        signals.send_for_engine("script_stopped", data)
    end
end

-- The error is reported, and counts against the behaviour on that entity. One for a limit stops it at once.
function failures.handle(group: Group?, entity: Entity | false, err: ScriptError)
    if err.limit then
        stopping.stop_at_limit(err, group)
        return
    end
    core.report(err, group and group.name, group and group.name, entity or nil)
    if group and entity then
        count(group, entity, err)
    end
end

function failures.record_start(group: Group, entity: Entity, err: ScriptError)
    local failed: { FailedStart } = core.state.unstarted or {}
    core.state.unstarted = failed
    table.insert(failed, { entity = entity, name = group.name, failure = failures.of(group.name, err) })
end

-- The failed starts of behaviours that are no longer attached are dropped, and so is each for which `retry` is true.
local function prune_starts(retry: ((Group, FailedStart) -> boolean)?)
    local failed = core.state.unstarted
    if not failed then
        return
    end
    local kept: { FailedStart } = {}
    for _, start in failed do
        local group = groups.named(start.name)
        if group and group.slots[start.entity] and not (retry and retry(group, start)) then
            table.insert(kept, start)
        end
    end
    core.state.unstarted = if #kept > 0 then kept else nil
end

function failures.end_tick()
    failing_now = 0
    local failing = core.state.failing
    if failing then
        for key, streak in failing do
            failing[key] = if streak.last == now.tick then streak else nil
        end
        core.state.failing = if next(failing) then failing else nil
    end
    prune_starts()
end

-- After an edit or a load, what was stopped for failing runs again, and so does each `start` whose code was edited.
function failures.retry()
    core.state.failing = nil
    for _, group in groups.ordered() do
        if group.limit then
            continue
        end
        for _, entity in groups.flagged(group) do
            behaviours.set_flag(group, entity, groups.STOPPED, false)
        end
    end
    prune_starts(function(group: Group, start: FailedStart): boolean
        local is_edited = scripts.module(start.name) ~= nil and failures.is_edited(start.name, start.failure)
        if is_edited then
            behaviours.set_flag(group, start.entity, groups.NEW, true)
            groups.queue_start(start.entity, start.name)
        end
        return is_edited
    end)
end

return failures
