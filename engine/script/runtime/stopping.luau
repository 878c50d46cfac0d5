--!strict
-- This stops whatever went over a limit: all of a mod, or one of the game's behaviours. It stays stopped until the
-- script that the error names is edited.
local behaviours = require("./behaviours")
local core = require("./core")
local extensions = require("./extensions")
local groups = require("./groups")
local memory = require("./memory")
local native = require("./native")
local signals = require("./signals")
local tables = require("./tables")
local tasks = require("./tasks")
local types = require("./types")

type Group = types.Group
type ScriptError = types.ScriptError

local stopping = {}

local function stop_group(group: Group, script: string?)
    group.limit = group.limit or script or group.name
    for _, member in group.members do
        if member then
            behaviours.set_flag(group, member, groups.STOPPED, true)
        end
    end
end

local function stop_mod(pack: string, running: Group?, err: ScriptError)
    local owner, script = memory.mod(pack), err.module or `main@{pack}`
    local names = tables.sorted_keys(owner.behaviours) :: { string }
    local bases = extensions.disable(pack, script)
    local is_extended = running ~= nil and bases[running.name] ~= nil
    local is_caller = running ~= nil and not owner.behaviours[running.name] and not is_extended and err.cause == "code"
    -- Any other behaviour that calls the mod's code would go over the limit again in every tick. It is spared once, if
    -- that code can be taken from it.
    if running and is_caller then
        if native.pack_of(running.name) == pack or not extensions.replace_functions(pack, script) then
            table.insert(names, running.name)
        end
    end
    err.message = `the mod {pack} is stopped: {err.message}`
    core.report(err, names[1], `the mod {pack}`)
    for _, name in names do
        stop_group(groups.get(name), err.module)
    end
    -- Its timers and tweens on other packs' entities belong to no behaviour that could hold them.
    local unowned = tasks.filter(function(task: types.Task): boolean
        return task.pack == pack and not task.behaviour
    end)
    for _, task in unowned do
        tasks.cancel(task)
    end
    signals.drop(pack, err.limit == "signals" or err.cause == "signal")
    native.remove_excess(pack, if running then running.account else 0, err.limit)
    if err.limit == "memory" or err.limit == "tasks" then
        memory.free(owner)
        if running and (is_extended or is_caller) then
            memory.free(memory.behaviour(running.name), nil, is_caller)
        end
    end
end

-- A mod can make one of the game's behaviours go over a limit: by spawning most of its entities, by extending it and
-- filling a field that the game's script does not declare, or by filling its own variables when it is called.
local function find_responsible_mod(group: Group, err: ScriptError)
    local members = groups.members_of(group)
    native.attribute_to_spawner(err, members)
    if err.culprit then
        -- The fields of those that were despawned would stay readable for a tick, and on the behaviour's account.
        for _, member in members do
            local despawned = core.state.remains[member]
            if despawned then
                despawned.values = {}
            end
        end
        return
    elseif err.limit ~= "memory" then
        return
    end
    local pack = native.pack_of(group.name)
    local base = pack and not extensions.is_disabled(pack) and native.extended_by(pack)[group.name]
    if pack and base then
        local fields, key = tables.member(base, "fields"), memory.largest_field(memory.behaviour(group.name))
        if key == nil or type(fields) ~= "table" or rawget(fields :: types.Table, key) == nil then
            native.attribute_to_mod(err, pack)
        end
    end
    if not err.culprit then
        native.attribute_memory(err, group.account)
    end
end

-- `group` is the one that was running, if any was.
function stopping.stop_at_limit(err: ScriptError, group: Group?)
    if group and not err.culprit and err.limit ~= "flood" then
        find_responsible_mod(group, err)
    end
    if err.culprit then
        stop_mod(err.culprit, group, err)
        return
    end
    core.report(err, group and group.name, group and group.name)
    if group then
        stop_group(group, err.module)
    end
    native.remove_excess(nil, if group then group.account else 0, err.limit)
    if group and err.limit == "memory" then
        memory.free(memory.behaviour(group.name), err.module)
    end
end

-- A behaviour fails on every tick. The result says whether the error is a mod's, without which the behaviour goes on.
function stopping.disable_failing_mod(group: Group, err: ScriptError): boolean
    local pack = err.pack and native.mod_named(err.pack)
    if not pack or native.mod_of(group.account) == pack then
        return false
    end
    local script, is_disabled = err.module or `main@{pack}`, extensions.is_disabled(pack)
    if native.extended_by(pack)[group.name] and not is_disabled then
        extensions.disable(pack, script)
    elseif
        (native.pack_of(group.name) == pack and not is_disabled) or not extensions.replace_functions(pack, script)
    then
        return false
    end
    native.warn(`the mod {pack} fails in {group.name} on every tick, so that goes on without it until it is edited`)
    return true
end

return stopping
