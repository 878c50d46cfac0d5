--!strict
-- Which behaviours are on which entities, and the loops that call them. A group is one behaviour with all the
-- entities that have it, so Lua is entered once a behaviour and phase, however many entities there are.
local native: any, core: any, entities: any = ...

local behaviours: any = {}
local now: any, classes: any, methods: any = core.now, entities.classes, entities.methods
local NEW: number, PAUSED: number, STOPPED: number = core.NEW, core.PAUSED, core.STOPPED
local HELD: number = core.HELD

-- Each behaviour of an entity gets these calls, so two may both declare them.
local CALLBACKS: any = {}
for _, name in { "start", "update", "on_signal", "on_enter", "on_exit", "on_contact", "on_reload", "migrate" } do
    CALLBACKS[name] = true
end
local DECLARATIONS: any = { fields = true, shared = true, order = true, runs_in_pause = true }

-- Stand-ins for a default that Lua cannot write: they tell scene files what the field holds.
behaviours.field = table.freeze({
    entity = table.freeze({}),
    entities = table.freeze({}),
    vectors = table.freeze({}),
    any = table.freeze({}),
})
local field: any = behaviours.field

local modules: any, ranks: any = {}, {}
local groups: any = {}
-- The groups that have code, in the order in which they are called.
local ordered: { any } = {}
local class_cache: any = {}

-- Set by the tasks, which follow their owner.
behaviours.on_hold = function(_entity: any, _name: string) end
behaviours.on_detach = function(_entity: any, _name: string?) end

local function comes_first(a: string, b: string): boolean
    local first, second = ranks[a] or math.huge, ranks[b] or math.huge
    return if first ~= second then first < second else a < b
end

function entities.class_named(names: { string }): any
    local key = table.concat(names, "\n")
    if not class_cache[key] then
        local class: any = { names = names, called = table.clone(names), members = {}, fields = {}, owners = {} }
        table.sort(class.called, comes_first)
        for index = #names, 1, -1 do
            local name = class.called[index]
            for member, value in modules[name] or {} do
                if not DECLARATIONS[member] then
                    class.members[member], class.owners[member], class.owners[value] = value, name, name
                end
            end
            for declared in modules[name] and modules[name].fields or {} do
                class.fields[declared] = true
            end
        end
        class_cache[key] = class
    end
    return class_cache[key]
end
entities.NO_CLASS.called, entities.NO_CLASS.owners = {}, {}

local function sort_groups()
    ordered = {}
    for name, group in groups do
        if modules[name] then
            table.insert(ordered, group)
        end
    end
    table.sort(ordered, function(a: any, b: any): boolean
        return comes_first(a.name, b.name)
    end)
end

-- `members` has each entity in the order attached, with `false` where one left. `running` is the same, with
-- `false` also for each that is not to be updated.
local function index_members(group: any, members: { any })
    local kept, running, slots = core.without_holes(members), table.create(#members), {}
    for slot, entity in kept do
        running[slot], slots[entity] = not group.flags[entity] and entity, slot
    end
    group.members, group.running, group.slots, group.holes = kept, running, slots, 0
end

local function add_group(name: string, saved: any): any
    local group = { name = name, flags = saved.flags, limit = saved.limit, account = native.account(name) }
    groups[name] = group
    index_members(group, saved.members)
    return group
end

function behaviours.group(name: string?): any
    return name and groups[name]
end

function behaviours.module(name: string?): any
    return name and modules[name]
end

function behaviours.set_flag(group: any, entity: any, flag: number, on: boolean)
    local slot = group.slots[entity]
    if slot then
        local before = group.flags[entity] or 0
        local flags = if on then bit32.bor(before, flag) else bit32.band(before, bit32.bnot(flag))
        group.flags[entity] = if flags ~= 0 then flags else nil
        group.running[slot] = flags == 0 and entity
        if flags ~= before and bit32.btest(flag, core.FROZEN) then
            behaviours.on_hold(entity, group.name)
            if flags == NEW then
                table.insert(core.state.starting, { entity, group.name })
            end
        end
    end
end
local set_flag = behaviours.set_flag

function behaviours.is_held(entity: any, name: string?): boolean
    local group = name and groups[name]
    return group ~= nil and bit32.btest(group.flags[entity] or 0, core.FROZEN)
end

local function default_of(declared: any): any
    return if declared == field.entity or declared == field.any then nil else core.copy(declared)
end

-- What a script's defaults are, as plain data.
local function defaults_of(module: any): any
    local defaults = {}
    for name, declared in module.fields or {} do
        defaults[name] = default_of(declared)
    end
    return defaults
end

function behaviours.attach(entity: any, name: string, given: any)
    local group = groups[name]
    if not group then
        group = add_group(name, { members = {}, flags = {} })
        core.basis.defaults[name] = modules[name] and defaults_of(modules[name]) or {}
        sort_groups()
    end
    if group.slots[entity] then
        return
    end
    local names = table.clone(classes[entity].names)
    table.insert(names, name)
    table.sort(names)
    if #names > 1 or not class_cache[name] then
        native.check_together(names)
    end
    classes[entity] = entities.class_named(names)
    if #names == 1 then
        native.set_scripted(entities.ids[entity], true)
    end
    for key, default in core.basis.defaults[name] do
        if rawget(entity, key) == nil and given[key] == nil then
            rawset(entity, key, core.copy(default))
        end
    end
    for key, value in given do
        rawset(entity, key, value)
    end
    table.insert(group.members, entity)
    table.insert(group.running, false)
    group.slots[entity], group.flags[entity] = #group.members, if group.limit then NEW + STOPPED else NEW
    table.insert(core.state.starting, { entity, name })
end

local function leave(entity: any, group: any)
    local slot = group.slots[entity]
    group.members[slot], group.running[slot], group.slots[entity], group.flags[entity] = false, false, nil, nil
    group.holes += 1
end

function behaviours.detach(entity: any, name: string)
    local before = classes[entity]
    local at = table.find(before.names, name)
    if at then
        leave(entity, groups[name])
        behaviours.on_detach(entity, name)
        local names = table.clone(before.names)
        table.remove(names, at)
        classes[entity] = entities.class_named(names)
        native.set_scripted(entities.ids[entity], #names > 0)
        for key in before.fields do
            if not classes[entity].fields[key] then
                rawset(entity, key, nil)
            end
        end
    end
end

function behaviours.despawned(entity: any, remains: any)
    for _, name in classes[entity].names do
        leave(entity, groups[name])
    end
    behaviours.on_detach(entity, nil)
    entities.bury(entity, remains)
end

function behaviours.shelve(entity: any, on: boolean)
    for _, name in classes[entity].names do
        set_flag(groups[name], entity, core.SHELVED, on)
    end
end

-- Reports a fault and stops the behaviour on that entity, or on all of them if it went over a limit.
function behaviours.stop(group: any, entity: any, fault: any)
    local faults = core.basis.faults
    if native.report(fault, group and group.name, entity or nil) and #faults < 100 then
        table.insert(faults, fault)
    end
    if group and fault.limit then
        group.limit = fault.module or group.name
        for _, member in group.members do
            if member then
                set_flag(group, member, STOPPED, true)
            end
        end
        if fault.limit == "memory" then
            behaviours.on_memory_fault(group)
        end
    elseif group and entity then
        set_flag(group, entity, STOPPED, true)
    end
end

-- Calls `loop(group, from, last, ...)` until it has been through all the members, going on after each that fails.
local function each(group: any, loop: any, ...: any)
    local from, last = 1, #group.members
    while from <= last do
        now.entity, now.task = false, false
        local fault = core.guard(group, loop, group, from, last, ...)
        if not fault then
            return
        end
        local entity = now.entity
        from = if fault.limit or not entity then last + 1 else now.slot + 1
        behaviours.stop(group, entity, fault)
    end
end

local function update_loop(group: any, from: number, last: number, update: any, dt: number)
    local running, context = group.running, now
    for slot = from, last do
        local entity = running[slot]
        if entity then
            context.entity, context.slot = entity, slot
            update(entity, dt)
        end
    end
end

local function waiting_update_loop(group: any, from: number, last: number, update: any, dt: number)
    for slot = from, last do
        local entity = group.running[slot]
        if entity then
            now.entity, now.slot = entity, slot
            behaviours.on_update_task(group, entity, update(entity, dt))
        end
    end
end

local function call_loop(group: any, from: number, last: number, callback: any, a: any, b: any, c: any)
    local members, flags = group.members, group.flags
    for slot = from, last do
        local entity = members[slot]
        if entity and not bit32.btest(flags[entity] or 0, HELD) then
            now.entity, now.slot = entity, slot
            callback(entity, a, b, c)
        end
    end
end

function behaviours.update(is_task: any, in_pause: boolean)
    for _, group in ordered do
        local update = modules[group.name].update
        if update and not group.limit and (not in_pause or modules[group.name].runs_in_pause) then
            each(group, if is_task[update] then waiting_update_loop else update_loop, update, now.dt)
        end
    end
end

-- Calls a callback on every entity, or only for the behaviours in the set `only`.
function behaviours.broadcast(name: string, only: any, a: any, b: any, c: any)
    for _, group in ordered do
        local callback = modules[group.name][name]
        if callback and (not only or only[group.name]) then
            each(group, call_loop, callback, a, b, c)
        end
    end
end

local function call_one(group: any, entity: any, callback: any, ...: any): boolean
    now.entity, now.task = entity, false
    local fault = core.guard(group, callback, entity, ...)
    if fault then
        behaviours.stop(group, entity, fault)
    end
    return not fault
end

-- Calls a callback on each behaviour of one entity.
function behaviours.call(entity: any, name: string, ...: any)
    for _, behaviour in (classes[entity] or entities.NO_CLASS).called do
        local group, callback = groups[behaviour], modules[behaviour] and modules[behaviour][name]
        if callback and group.slots[entity] and not bit32.btest(group.flags[entity] or 0, HELD) then
            call_one(group, entity, callback, ...)
        end
    end
end

-- Starts what was attached since the last call. Returns whether there was any.
function behaviours.start_new(): boolean
    local starting = core.state.starting
    if #starting == 0 then
        return false
    end
    core.state.starting = {}
    for _, pair in starting do
        local entity, group, module = pair[1], groups[pair[2]], modules[pair[2]]
        if module and bit32.band(group.flags[entity] or 0, HELD) == NEW then
            -- A start that fails has not happened: it runs again once the script is mended.
            if not module.start or call_one(group, entity, module.start) then
                set_flag(group, entity, NEW, false)
            end
        end
    end
    return true
end

function behaviours.end_tick()
    for _, group in groups do
        if group.holes * 4 > #group.members then
            index_members(group, group.members)
        end
    end
end

-- Carries an edit of a field's default or scene value to an entity that still holds the old one.
local function follow(holder: any, key: any, old: any, new: any)
    local value = rawget(holder, key)
    local keyed = type(value) == "table" and type(old) == "table" and type(new) == "table"
    if core.equal(old, new) then
        return
    elseif core.equal(value, old) then
        rawset(holder, key, core.copy(new))
    elseif keyed and #old + #new == 0 and not getmetatable(value) and not table.isfrozen(value) then
        for inner in old do
            follow(value, inner, old[inner], new[inner])
        end
        for inner in new do
            if old[inner] == nil then
                follow(value, inner, nil, new[inner])
            end
        end
    end
end

local function either(given: any, default: any): any
    return if given == nil then default else given
end

-- Applies a change in what a scene or prefab says of an entity's behaviours; with no `old`, all of it is new.
function behaviours.edit(entity: any, old: any, new: any)
    for _, name in core.sorted_keys(old) do
        -- While a script's mod is away, its fields stay for when it is back.
        if not new[name] and modules[name] then
            behaviours.detach(entity, name)
        end
    end
    local names = core.sorted_keys(new)
    table.sort(names, comes_first)
    for _, name in names do
        if not old[name] then
            behaviours.attach(entity, name, new[name])
        elseif groups[name] and groups[name].slots[entity] then
            local defaults = core.basis.defaults[name]
            for key in classes[entity].fields do
                follow(entity, key, either(old[name][key], defaults[key]), either(new[name][key], defaults[key]))
            end
        end
    end
end

-- Takes new code, and leaves the state as it is.
function behaviours.install(new_modules: any, new_ranks: any)
    modules, ranks, class_cache = new_modules, new_ranks, {}
    for entity, class in classes do
        classes[entity] = entities.class_named(class.names)
    end
    sort_groups()
end

-- Brings the state in line with new code: edited defaults reach the entities, and what was stopped runs again.
function behaviours.follow_code(changed: any)
    for _, group in ordered do
        local old, new = core.basis.defaults[group.name], defaults_of(modules[group.name])
        core.basis.defaults[group.name] = new
        local keys = table.clone(old)
        for key, value in new do
            keys[key] = value
        end
        -- Going over a limit stalls the game, so that is tried again only once the script itself is edited.
        if group.limit and (changed[group.name] or changed[group.limit]) then
            group.limit, group.account = nil, native.account(group.name, true)
        end
        local edited = not core.equal(old, new)
        for _, entity in group.members do
            for key in if entity and edited then keys else {} do
                follow(entity, key, old[key], new[key])
            end
            if entity and group.flags[entity] and not group.limit then
                -- One that was attached while its script did not load has yet to start.
                if group.flags[entity] == NEW then
                    table.insert(core.state.starting, { entity, group.name })
                end
                set_flag(group, entity, STOPPED, false)
            end
        end
    end
    for _, key in core.sorted_keys(class_cache) do
        native.check_together(class_cache[key].names, true)
    end
end

function behaviours.export()
    local saved = {}
    for name, group in groups do
        local members = if group.holes > 0 then core.without_holes(group.members) else group.members
        saved[name] = { members = members, flags = group.flags, limit = group.limit }
    end
    core.state.groups = saved
end

function behaviours.import()
    groups = {}
    for _, name in core.sorted_keys(core.state.groups) do
        local joined: any = {}
        for _, entity in add_group(name, core.state.groups[name]).members do
            local class = classes[entity]
            if not joined[class] then
                local names = table.clone(class.names)
                table.insert(names, name)
                joined[class] = entities.class_named(names)
            end
            classes[entity] = joined[class]
        end
    end
    core.state.groups = {}
    sort_groups()
end

-- What a script declares, for scenes and prefabs to be checked against. Returns examples, members, shared names.
function behaviours.declarations(module: any, an_entity: any): (any, { string }, any)
    local examples, members = {}, {}
    local stand_ins: any = {
        [field.entity] = an_entity,
        [field.entities] = { an_entity },
        [field.vectors] = { vector.zero },
    }
    core.expect(type(module.fields or {}) == "table", "fields", "a table of defaults", module.fields)
    core.expect(type(module.order or 0) == "number", "order", "a number", module.order)
    core.expect(
        type(module.runs_in_pause or false) == "boolean",
        "runs_in_pause",
        "true or false",
        module.runs_in_pause
    )
    for name, declared in module.fields or {} do
        core.expect(type(name) == "string", "fields", "names with their defaults, as { speed = 1 }", declared)
        local path, what = core.unsaveable(declared, {})
        if path then
            core.fail("fields.%s%s is %s, but a field holds only plain data", name, path, what)
        end
        examples[name] = if declared == field.any then {} else { stand_ins[declared] or declared }
    end
    for name, value in module do
        if CALLBACKS[name] then
            core.expect(type(value) == "function", name, "a function", value)
        elseif type(name) == "string" and not DECLARATIONS[name] then
            table.insert(members, name)
        end
    end
    return examples, members, module.shared or {}
end

-- The entities that have a behaviour, in the order attached.
function behaviours.members(name: string): { any }
    return if groups[name] then groups[name].members else {}
end

-- The group of one of the entity's behaviours; with no name, of the one that is running.
local function own_group(entity: any, name: string?, method: string): any
    entities.check(entity, method)
    local group = if name
        then groups[native.behaviour(name)]
        elseif now.task then groups[now.task.behaviour]
        else now.group
    core.expect(name or (group and group.slots[entity]), method, "the name of a behaviour", name)
    return group and group.slots[entity] and group
end

function methods.attach(entity: any, name: string, given: any?)
    entities.check(entity, "attach")
    local known = native.behaviour(name)
    core.expect(type(given or {}) == "table", "attach", "a table of fields", given)
    for key in given or {} do
        if (modules[known].fields or {})[key] == nil then
            core.fail("attach: %s has no field %s", known, core.describe(key))
        end
    end
    behaviours.attach(entity, known, given or {})
end

function methods.detach(entity: any, name: string?)
    local group = own_group(entity, name, "detach")
    if group then
        behaviours.detach(entity, group.name)
    end
end

function methods.pause(entity: any, name: string?)
    local group = own_group(entity, name, "pause")
    if group then
        set_flag(group, entity, PAUSED, true)
    end
end

function methods.resume(entity: any, name: string?)
    local group = own_group(entity, name, "resume")
    if group then
        set_flag(group, entity, PAUSED, false)
    end
end

function methods.has_behaviour(entity: any, name: string): boolean
    core.expect(type(name) == "string", "has_behaviour", "a script's name", name)
    return table.find((classes[entity] or entities.NO_CLASS).names, string.lower(name)) ~= nil
end

return behaviours
