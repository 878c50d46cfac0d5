--!strict
-- Carries edits of scripts' defaults, and of what files say of behaviours, to the entities in play.
local native: any, core: any, entities: any, behaviours: any = ...

local edits: any = {}
local group_of: any, module_of: any = behaviours.group, behaviours.module
local classes: any, NEW: number = entities.classes, core.NEW

-- Carries an edit of a field's default or scene value to an entity that still holds the old one.
local function follow(holder: any, key: any, old: any, new: any, depth: number?)
    local value = rawget(holder, key)
    local keyed = type(value) == "table" and type(old) == "table" and type(new) == "table"
    if core.equal(old, new) then
        return
    elseif core.equal(value, old) then
        rawset(holder, key, core.copy(new))
    elseif keyed and rawlen(old) + rawlen(new) == 0 and core.is_copied(value) and not table.isfrozen(value :: any) then
        -- A default can hold itself.
        for _, from in if (depth or 0) < 8 then { old, new } else {} do
            for inner in next, from do
                if rawequal(from, old) or rawget(old, inner) == nil then
                    follow(value, inner, rawget(old, inner), rawget(new, inner), (depth or 0) + 1)
                end
            end
        end
    end
end

local function either(given: any, default: any): any
    return if given == nil then default else given
end

-- Applies a change in what a scene or prefab says of an entity's behaviours; with no `old`, all of it is new.
function edits.apply(entity: any, old: any, new: any)
    for _, name in core.sorted_keys(old) do
        -- While a script's mod is away, its fields stay for when it is back.
        if not new[name] and module_of(name) then
            behaviours.detach(entity, name)
        end
    end
    local names = core.sorted_keys(new)
    table.sort(names, behaviours.comes_first)
    for _, name in names do
        if not old[name] then
            behaviours.attach(entity, name, new[name])
        elseif group_of(name) and group_of(name).slots[entity] then
            local defaults = core.basis.defaults[name]
            for key in classes[entity].fields do
                follow(entity, key, either(old[name][key], defaults[key]), either(new[name][key], defaults[key]))
            end
        end
    end
end

-- Brings the state in line with new code: edited defaults reach the entities.
function edits.follow_code(changed: any)
    for _, group in behaviours.ordered() do
        local old, new = core.basis.defaults[group.name], behaviours.defaults_of(group.name)
        core.basis.defaults[group.name] = new
        local keys: any = table.clone(old)
        for key, value in new do
            keys[key] = value
        end
        -- Going over a limit stalls the game, so that is tried again only once the script itself is edited.
        if group.limit and (changed[group.name] or changed[group.limit]) then
            group.limit, group.account = nil, native.account(group.name, true)
        end
        local edited = not core.equal(old, new)
        for _, entity in group.members do
            for key in (if entity and edited then keys else {}) :: any do
                follow(entity, key, old[key], new[key])
            end
            local flags: any = entity and group.flags[entity]
            if flags and not group.limit then
                -- One that was attached while its script did not load has yet to start.
                if flags == NEW then
                    table.insert(core.state.starting, { entity, group.name })
                end
            end
        end
    end
    local standing = {}
    for _, fault in core.basis.faults do
        local group: any = group_of(fault.behaviour)
        if fault.limit and group and (group :: any).limit and module_of(fault.behaviour) then
            native.report(fault)
            table.insert(standing, fault)
        end
    end
    core.basis.faults = standing
    behaviours.report_clashes()
end

return edits
