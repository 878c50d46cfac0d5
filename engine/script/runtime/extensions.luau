--!strict
-- While a mod is stopped, each behaviour that it extends runs as it would without the mod. `state.withdrawn` has those
-- mods, each with the script whose editing lets it try again. `basis.withheld` has, for a mod that overspent in a function
-- that the game called, a table, a key and a function for each place where one of its functions was.
local native: any, core: any, behaviours: any, tasks: any, loading: any = ...

local extensions: any = {}

-- The arguments of `behaviours.install`, as the files give them, and whether others are installed now.
local installed: any, is_altered: boolean = nil, false

function extensions.install(...: any)
    installed, is_altered = table.pack(...), false
    behaviours.install(...)
end

-- Makes the running code agree with the state.
function extensions.follow_state()
    local withdrawn = core.state.withdrawn
    if not (withdrawn or is_altered) then
        return
    end
    local modules = table.clone(installed[1])
    for _, pack in core.sorted_keys(withdrawn or {}) do
        for name, base in native.extended_by(pack) do
            modules[name] = modules[name] and base
        end
    end
    is_altered = withdrawn ~= nil
    behaviours.install(modules, table.unpack(installed, 2, installed.n))
end

local function note_withdrawn(pack: string, script: string)
    core.state.withdrawn = core.state.withdrawn or {}
    core.state.withdrawn[pack] = core.state.withdrawn[pack] or script
end

-- Puts what it had replaced, or else a function that does nothing, in the place of each function of a mod's.
-- Returns whether there were any.
function extensions.withhold(pack: string, script: string): boolean
    local holders: any = native.holders_of_code(pack)
    if #holders == 0 then
        return false
    end
    note_withdrawn(pack, script)
    core.basis.withheld = core.basis.withheld or {}
    local places: { any } = core.basis.withheld[pack] or {}
    core.basis.withheld[pack] = places
    for index = 1, #holders, 2 do
        local holder: any, key: any = holders[index], holders[index + 1]
        local stand_in = loading.unpatched(holder, key) or core.withheld
        table.insert(places, { holder = holder, key = key, value = rawget(holder, key), stand_in = stand_in })
        rawset(holder, key, stand_in)
    end
    return true
end

local function give_back(pack: string)
    for _, it in (core.basis.withheld[pack] or {}) :: { any } do
        if rawget(it.holder, it.key) == it.stand_in and not table.isfrozen(it.holder) then
            rawset(it.holder, it.key, it.value)
        end
    end
    core.basis.withheld[pack] = nil
end

function extensions.follow_code(changed: any, packs: any)
    local withdrawn = core.state.withdrawn
    if withdrawn then
        for pack, script in withdrawn do
            local withheld = core.basis.withheld and core.basis.withheld[pack]
            if changed[script] and (packs[pack] or not withheld) then
                withdrawn[pack] = nil
                if withheld then
                    give_back(pack)
                end
            end
        end
        core.state.withdrawn = if next(withdrawn) then withdrawn else nil
        extensions.follow_state()
    end
end

-- Returns the tables that take the place of the mod's, by behaviour.
function extensions.withdraw(pack: string, script: string): any
    local bases = native.extended_by(pack)
    if next(bases) == nil then
        return bases
    end
    note_withdrawn(pack, script)
    extensions.follow_state()
    for _, name in core.sorted_keys(bases) do
        local group = behaviours.group(name)
        for _, entity in core.without_holes(behaviours.members(name)) do
            -- The mod's `start` or task may be what was cut short, and the behaviour must not wait for it.
            if group.flags[entity] == core.NEW then
                table.insert(core.state.starting, { entity, name })
            end
            for _, task in tasks.of(entity) do
                if task.held and task.behaviour == name and string.match(task.code :: any, "^[^:]*") == pack then
                    tasks.cancel(task)
                end
            end
        end
    end
    return bases
end

return extensions
