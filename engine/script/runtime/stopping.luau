--!strict
-- Carries out the verdict on whoever went over a limit: all of a mod, or one of the game's behaviours. It stays stopped
-- until the script that the fault names is edited.
local native: any, core: any, behaviours: any, calls: any, tasks: any = ...
local accounts: any, holdings: any, extensions: any, failures: any = select(6, ...)

local stopping: any = {}

-- The mods that have been stopped since the queue of signals was taken, whose signals in it are not delivered.
stopping.silenced = {}

local function stop_group(group: any, script: string?)
    group.limit = group.limit or script or group.name
    for _, member in group.members do
        if member then
            behaviours.set_flag(group, member, core.STOPPED, true)
        end
    end
end

local function report(fault: any, stopped: string?, behaviour: string?)
    local faults = core.basis.faults
    if native.report(fault, stopped) and #faults < 100 then
        fault.behaviour = behaviour
        table.insert(faults, fault)
    end
end

local function stop_mod(pack: string, running: any, fault: any)
    local own = behaviours.of_mod(pack)
    local names = core.sorted_keys(own)
    local is_extended = extensions.withdraw(pack, fault.module or `main@{pack}`)[running and running.name] ~= nil
    -- Any other behaviour that calls the mod's code would overspend again in every tick. It is spared once, if that code
    -- can be taken from it.
    local is_caller = running and not own[running.name] and not is_extended and fault.cause == "code"
    local is_replaced = is_caller and native.pack_of(running.name) == pack
    if is_replaced or (is_caller and not extensions.withhold(pack, fault.module or `main@{pack}`)) then
        table.insert(names, running.name)
    end
    fault.message = `the mod {pack} is stopped: {fault.message}`
    report(fault, `the mod {pack}`, names[1])
    for _, name in names do
        stop_group(behaviours.group(name), fault.module)
    end
    -- Its timers and tweens on other packs' entities belong to no behaviour that could hold them.
    local strays = {}
    for _, task in core.state.tasks do
        strays[task] = (task.pack == pack and not task.behaviour) or nil
    end
    for _, task in tasks.in_order(strays) do
        tasks.cancel(task)
    end
    stopping.silenced[pack] = true
    accounts.drop_signals(pack, fault.limit == "signals" or fault.cause == "signal")
    native.remove_excess(pack, if running then running.account else 0, fault.limit)
    if fault.limit == "memory" or fault.limit == "tasks" then
        holdings.free(pack, own, pack)
        if is_extended or is_caller then
            holdings.free(running.name, { [running.name] = true }, nil, nil, is_caller)
        end
    end
end

-- Finds the mod, if any, that made one of the game's behaviours overspend: by spawning most of its entities, by
-- extending it and filling something that the game's script does not declare, or by filling its own variables when called.
local function trace_cause(group: any, fault: any)
    local members = core.without_holes(group.members)
    native.blame_crowd(fault, members)
    if fault.culprit then
        -- Their fields would stay readable for a tick, and on the behaviour's account.
        for _, member in members do
            local remains = core.state.remains[member]
            if remains then
                remains.values = {}
            end
        end
        return
    end
    local pack = fault.limit == "memory" and native.pack_of(group.name)
    local base = pack and not (core.state.withdrawn or {})[pack] and native.extended_by(pack)[group.name]
    if base then
        local fields, key = core.member(base, "fields"), holdings.heaviest_field(group.name, { [group.name] = true })
        if key == nil or type(fields) ~= "table" or rawget(fields, key) == nil then
            native.blame(fault, pack)
        end
    end
    if fault.limit == "memory" and not fault.culprit then
        native.blame_hoarder(fault, group.account)
    end
end

-- `group` is the one that was running, if any was.
function calls.stop_at_limit(group: any, fault: any)
    if group and not fault.culprit and fault.limit ~= "flood" then
        trace_cause(group, fault)
    end
    if fault.culprit then
        stop_mod(fault.culprit, group, fault)
        return
    end
    report(fault, group and group.name, group and group.name)
    if group then
        stop_group(group, fault.module)
    end
    native.remove_excess(nil, if group then group.account else 0, fault.limit)
    if group and fault.limit == "memory" then
        holdings.free(group.name, { [group.name] = true }, nil, fault.module)
    end
end

function failures.set_mod_aside(group: any, fault: any): boolean
    local pack = fault.pack and native.mod_named(fault.pack)
    if not pack or native.mod_of(group.account) == pack then
        return false
    end
    local script, is_withdrawn = fault.module or `main@{pack}`, (core.state.withdrawn or {})[pack] ~= nil
    if native.extended_by(pack)[group.name] and not is_withdrawn then
        extensions.withdraw(pack, script)
    elseif (native.pack_of(group.name) == pack and not is_withdrawn) or not extensions.withhold(pack, script) then
        return false
    end
    native.warn(`the mod {pack} fails in {group.name} on every tick, so that goes on without it until it is edited`)
    return true
end

-- Roughly the bytes in a mod's fields and tasks.
function stopping.weigh(pack: string): number
    return holdings.weigh(pack, behaviours.of_mod(pack))
end

return stopping
