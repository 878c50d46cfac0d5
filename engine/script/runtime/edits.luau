--!strict
-- Carries edits of scripts' defaults, and of what files say of behaviours, to the entities in play.
local native: any, core: any, entities: any, behaviours: any = ...

local edits: any = {}
local group_of: any, module_of: any = behaviours.group, behaviours.module
local classes: any, NEW: number = entities.classes, core.NEW

-- What a value becomes when its file goes from `old` to `new`. A value that play has changed is noted on the shelf, or
-- a file that says the same as play for a while would take it along when it is put back.
local function followed(entity: any, path: string, value: any, old: any, new: any): any
    local shelf, is_old = core.basis.shelf[entity], core.equal(value, old)
    local noted, result = shelf and shelf.diverged[path], if is_old then core.copy(new) else value
    if noted and not rawequal(noted.left, value) then
        shelf.diverged[path], noted = nil, nil
    end
    if noted and core.equal(noted.written, new) then
        shelf.diverged[path] = nil
        return if is_old then noted.played else value
    elseif noted then
        noted.left = result
    elseif not is_old then
        behaviours.shelf_of(entity).diverged[path] = { written = old, played = value, left = value }
    end
    return result
end

-- Carries an edit of a field's default or scene value to an entity that still holds the old one. `holder` is the table
-- with the value: the entity, its shelved fields, or a table within those, to which `outer` is the path.
local function follow(entity: any, holder: any, key: any, old: any, new: any, outer: string?, depth: number?)
    if core.equal(old, new) then
        return
    end
    local value = rawget(holder, key)
    -- A table's address must not get into the state.
    local is_named = type(key) == "string" or type(key) == "number"
    local path = `{outer or ""}.{if is_named then key else type(key)}`
    local is_keyed = core.is_copied(value)
        and core.is_copied(old)
        and core.is_copied(new)
        and rawlen(old) + rawlen(new) == 0
        and not table.isfrozen(value :: any)
        and (rawequal(getmetatable(old), getmetatable(new)) or not core.equal(value, old))
    -- A default can hold itself.
    if not is_keyed or (depth or 0) >= 8 then
        rawset(holder, key, followed(entity, path, value, old, new))
        return
    end
    for _, from in { old, new } do
        for inner in next, from do
            if rawequal(from, old) or rawget(old, inner) == nil then
                follow(entity, value, inner, rawget(old, inner), rawget(new, inner), path, (depth or 0) + 1)
            end
        end
    end
end

local function either(given: any, default: any): any
    return if given == nil then default else given
end

-- Notes which fields a file sets, since their defaults do not concern the entity.
local function note_given(entity: any, name: string, given: any)
    local all = core.basis.given
    if next(given) ~= nil then
        all[name] = all[name] or {}
        all[name][entity] = `\n{table.concat(core.sorted_keys(given), "\n")}\n`
    elseif all[name] then
        all[name][entity] = nil
    end
end

local function follow_given(entity: any, name: string, old: any, new: any)
    local defaults, keys = core.basis.defaults[name], table.clone(old)
    for key in next, new do
        keys[key] = true
    end
    for _, key in core.sorted_keys(keys) do
        follow(entity, entity, key, either(old[key], defaults[key]), either(new[key], defaults[key]))
    end
    note_given(entity, name, new)
end

local function has(entity: any, name: string): boolean
    return table.find(classes[entity].names, name) ~= nil
end

-- Whether this edit undoes one that found the behaviour already attached, or already detached, by play.
local function undoes_overruled(entity: any, name: string): boolean
    local shelf = core.basis.shelf[entity]
    if shelf and shelf.overruled[name] then
        shelf.overruled[name] = nil
        return true
    end
    return false
end

local function remove(entity: any, name: string, given: any)
    if undoes_overruled(entity, name) or behaviours.shelved(entity, name) then
        return
    elseif has(entity, name) then
        behaviours.put_on_shelf(entity, name, given)
    else
        behaviours.shelf_of(entity).overruled[name] = true
    end
end

local function add(entity: any, name: string, given: any)
    local shelved = behaviours.shelved(entity, name)
    if undoes_overruled(entity, name) then
        return
    elseif shelved then
        behaviours.unshelve(entity, name)
        follow_given(entity, name, shelved.given, given)
    elseif has(entity, name) then
        behaviours.shelf_of(entity).overruled[name] = true
    else
        behaviours.attach(entity, name, given)
        note_given(entity, name, given)
    end
end

-- Applies a change in what a scene or prefab says of an entity's behaviours; with no `old`, all of it is new.
function edits.apply(entity: any, old: any, new: any)
    for _, name in core.sorted_keys(old) do
        if not new[name] then
            remove(entity, name, old[name])
        end
    end
    local names = core.sorted_keys(new)
    table.sort(names, behaviours.comes_first)
    for _, name in names do
        if not old[name] then
            add(entity, name, new[name])
        elseif has(entity, name) then
            follow_given(entity, name, old[name], new[name])
        end
    end
end

-- Carries an edit of a script's defaults to its entities. While the script is gone, its last defaults stand.
local function follow_defaults(group: any)
    local old, new = core.basis.defaults[group.name], behaviours.defaults_of(group.name)
    core.basis.defaults[group.name] = new
    local keys: any = table.clone(old)
    for key, value in new do
        keys[key] = value
    end
    local given = core.basis.given[group.name] or {}
    for _, entity in (if core.equal(old, new) then {} else core.without_holes(group.members)) :: any do
        local shelved = behaviours.shelved(entity, group.name)
        local holder = if shelved then shelved.fields else entity
        for key in keys do
            -- A field that the script did not declare when its behaviour was shelved was left on the entity.
            if shelved and old[key] == nil and holder[key] == nil and not classes[entity].fields[key] then
                holder[key] = rawget(entity, key)
                rawset(entity, key, nil)
            end
            if not string.find(given[entity] or "", `\n{key}\n`, 1, true) then
                follow(entity, holder, key, old[key], new[key])
            end
        end
    end
end

-- Brings the state in line with new code: edited defaults reach the entities.
function edits.follow_code(changed: any)
    for _, group in behaviours.ordered() do
        follow_defaults(group)
        -- Going over a limit stalls the game, so that is tried again only once the script itself is edited.
        if group.limit and (changed[group.name] or changed[group.limit]) then
            group.limit, group.account = nil, native.account(group.name)
        end
        for _, entity in group.members do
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
