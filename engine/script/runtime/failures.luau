--!strict
-- What an error costs: the call that it was in. Only a behaviour that fails on every tick for long is set aside.
--
-- A failed `start` or task may have had effects, so it runs again only once its own code is edited.
local native: any, core: any, entities: any, behaviours: any = ...

local failures: any = {}
local now: any = core.now

-- A behaviour is set aside on an entity after failing on this many ticks in a row,
local MAX_TICKS = 120
-- or sooner where so many entities fail that the errors alone would slow the game.
local CROWD, MAX_CROWD_TICKS = 1000, 5

export type Failure = { script: string | false, version: string }

local function version_of(behaviour: string | false, script: string | false): string
    return `{behaviours.version(behaviour)} {behaviours.version(script)}`
end

-- Notes the code that a fault was in.
function failures.of(behaviour: string | false, fault: any): Failure
    local script: any = fault.module or false
    return { script = script, version = version_of(behaviour, script) }
end

function failures.is_edited(behaviour: string | false, failure: Failure): boolean
    return failure.version ~= version_of(behaviour, failure.script)
end

-- `state.failing` has, for each entity and behaviour, how many ticks in a row it has failed on, and the last of them.
local failing_now = 0

-- Set by `stopping`. Returns whether a mod was at fault, and the behaviour can go on without it.
function failures.set_mod_aside(_group: any, _fault: any): boolean
    return false
end

function failures.count(group: any, entity: any, fault: any)
    core.state.failing = core.state.failing or {}
    local key = `{entities.ids[entity]} {group.name}`
    local streak: any = core.state.failing[key] or { ticks = 0, last = -1 }
    core.state.failing[key] = streak
    if streak.last ~= now.tick then
        streak.ticks, streak.last = streak.ticks + 1, now.tick
        failing_now += 1
    end
    if streak.ticks >= (if failing_now > CROWD then MAX_CROWD_TICKS else MAX_TICKS) and group.slots[entity] then
        if failures.set_mod_aside(group, fault) then
            core.state.failing = nil
            return
        end
        core.state.failing[key] = nil
        behaviours.set_flag(group, entity, core.STOPPED, true)
        native.warn(`{group.name} fails on every tick, so it is stopped until a file changes or a game is loaded`)
        local data = { behaviour = group.name, entity = entity, reason = native.message(fault) }
        table.insert(core.state.signals, { name = "script_stopped", data = data })
    end
end

function failures.note_start(group: any, entity: any, fault: any)
    core.state.unstarted = core.state.unstarted or {}
    table.insert(core.state.unstarted, { entity = entity, name = group.name, failure = failures.of(group.name, fault) })
end

local function keep_unstarted(is_kept: (any, any) -> boolean)
    local kept = {}
    for _, it in core.state.unstarted or {} do
        local group = behaviours.group(it.name)
        kept[#kept + 1] = if group and group.slots[it.entity] and is_kept(group, it) then it else nil
    end
    core.state.unstarted = if #kept > 0 then kept else nil
end

function failures.end_tick()
    failing_now = 0
    local failing = core.state.failing
    for key, streak in failing or {} do
        failing[key] = if streak.last == now.tick then streak else nil
    end
    core.state.failing = failing and next(failing) and failing
    if core.state.unstarted then
        keep_unstarted(function(): boolean
            return true
        end)
    end
end

-- After an edit or a load: what was set aside runs again, and so does each `start` whose code has been edited.
function failures.revive()
    core.state.failing = nil
    for _, group in behaviours.ordered() do
        for _, entity in if group.limit then {} else group.members do
            if entity and group.flags[entity] then
                behaviours.set_flag(group, entity, core.STOPPED, false)
            end
        end
    end
    keep_unstarted(function(group: any, it: any): boolean
        local is_edited = behaviours.module(it.name) ~= nil and failures.is_edited(it.name, it.failure)
        if is_edited then
            behaviours.set_flag(group, it.entity, core.NEW, true)
            table.insert(core.state.starting, { it.entity, it.name })
        end
        return not is_edited
    end)
end

return failures
