--!strict
-- While a mod is stopped, each behaviour that it extends runs as it would without the mod. If the mod went over a limit
-- in a function that the game called, its functions are also replaced wherever they are held.
local behaviours = require("./behaviours")
local core = require("./core")
local groups = require("./groups")
local native = require("./native")
local patches = require("./patches")
local scripts = require("./scripts")
local tables = require("./tables")
local tasks = require("./tasks")
local types = require("./types")

type ReplacedFunction = types.ReplacedFunction
type Set<T> = types.Set<T>
type Table = types.Table

local extensions = {}

-- This is the code as the files give it, and the flag says that other code is installed now.
local from_files: scripts.Code = { modules = {}, declared = {}, ranks = {}, versions = {} }
local is_altered = false

-- This takes the place of a stopped mod's function that had replaced none.
function extensions.do_nothing() end

function extensions.install(code: scripts.Code)
    from_files, is_altered = code, false
    behaviours.install(code)
end

-- The running code is made to agree with `state.withdrawn`.
function extensions.follow_state()
    local disabled = core.state.withdrawn
    if not (disabled or is_altered) then
        return
    end
    local code = table.clone(from_files)
    code.modules = table.clone(code.modules)
    if disabled then
        for _, pack in tables.sorted_keys(disabled) do
            for name, base in native.extended_by(pack) do
                code.modules[name] = code.modules[name] and base
            end
        end
    end
    is_altered = disabled ~= nil
    behaviours.install(code)
end

function extensions.is_disabled(pack: string): boolean
    local disabled = core.state.withdrawn
    return disabled ~= nil and disabled[pack] ~= nil
end

local function mark_disabled(pack: string, script: string)
    local disabled: { [string]: string } = core.state.withdrawn or {}
    core.state.withdrawn = disabled
    disabled[pack] = disabled[pack] or script
end

-- Each function of the mod's gives way to the one that it had replaced, or else to one that does nothing, until
-- `script` is edited. The result says whether there were any.
function extensions.replace_functions(pack: string, script: string): boolean
    local references = native.references_to_code(pack)
    if #references == 0 then
        return false
    end
    mark_disabled(pack, script)
    local by_mod: { [string]: { ReplacedFunction } } = core.basis.withheld or {}
    local replaced: { ReplacedFunction } = by_mod[pack] or {}
    core.basis.withheld, by_mod[pack] = by_mod, replaced
    for index = 1, #references, 2 do
        local holder, key = references[index] :: Table, references[index + 1]
        local stand_in = patches.original_function(holder, key) or extensions.do_nothing
        table.insert(replaced, { holder = holder, key = key, value = rawget(holder, key), stand_in = stand_in })
        rawset(holder, key, stand_in)
    end
    return true
end

local function restore_functions(replaced: { ReplacedFunction })
    for _, it in replaced do
        if rawget(it.holder, it.key) == it.stand_in and not table.isfrozen(it.holder) then
            rawset(it.holder, it.key, it.value)
        end
    end
end

-- A mod's extensions are enabled again once the script that it was stopped in is among those that have `changed`.
function extensions.follow_code(changed: Set<string>, packs: Set<string>)
    local disabled, by_mod = core.state.withdrawn, core.basis.withheld
    if not disabled then
        return
    end
    for pack, script in disabled do
        local replaced = by_mod and by_mod[pack]
        if changed[script] and (packs[pack] or not replaced) then
            disabled[pack] = nil
            if by_mod and replaced then
                restore_functions(replaced)
                by_mod[pack] = nil
            end
        end
    end
    core.state.withdrawn = if next(disabled) then disabled else nil
    extensions.follow_state()
end

-- The behaviours that the mod extends run without it until `script` is edited. The result has their tables by name.
function extensions.disable(pack: string, script: string): { [string]: Table }
    local bases = native.extended_by(pack)
    if next(bases) == nil then
        return bases
    end
    mark_disabled(pack, script)
    extensions.follow_state()
    for _, name in tables.sorted_keys(bases) do
        local members: { types.Entity } = tables.without_holes(groups.members_in_play(name))
        for _, entity in members do
            -- The mod's `start` or task may be what was cut short, and the behaviour must not wait for it.
            if groups.get(name).flags[entity] == groups.NEW then
                groups.queue_start(entity, name)
            end
            for _, task in tasks.of(entity) do
                if task.held and task.behaviour == name and string.match(task.code, "^[^:]*") == pack then
                    tasks.cancel(task)
                end
            end
        end
    end
    return bases
end

return extensions
