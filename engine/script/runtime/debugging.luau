--!strict
-- Rust's `debug` module asks these questions of the runtime. None of them changes the state, but for the console's.
local console = require("./console")
local core = require("./core")
local display = require("./display")
local entities = require("./entities")
local environments = require("./environments")
local types = require("./types")

type Table = types.Table
type Task = types.Task

local getmetatable: (unknown) -> unknown = getmetatable

local debugging = { summary = display.summary, console_globals = console.globals, run_console_line = console.run }

-- A chain of metatables may be a circle.
local MAX_ANCESTORS = 16

function debugging.is_under_way(id: number): boolean
    return core.state.tasks[id] ~= nil
end

-- The result has the first task that waits for this one, the first that waits for that, and so on.
local function waiters_of(first: Task?): { Task }
    local list: { Task } = {}
    local task = first
    while task do
        task = task.waiters and task.waiters[1]
        list[#list + 1] = task :: Task
    end
    return list
end

local function waiters(): { Task }
    return waiters_of(core.now.task or nil)
end

function debugging.waiters_of(id: number): { number }
    local ids: { number } = {}
    for _, task in waiters_of(core.state.tasks[id]) do
        table.insert(ids, task.handle.id)
    end
    return ids
end

function debugging.waiting_threads(): { unknown }
    local threads: { unknown } = {}
    for _, task in waiters() do
        table.insert(threads, task.frame)
    end
    return threads
end

function debugging.is_awaited_with_catch(): boolean
    for _, task in waiters() do
        if task.catching then
            return true
        end
    end
    return false
end

function debugging.all_globals(): Table
    local all = table.clone(environments.shared())
    for name, value in next, (core.state.console or {}) :: Table do
        all[name] = value
    end
    return all
end

function debugging.defined_globals(): Table
    local defined, engine = debugging.all_globals(), environments.new_shared()
    for name in next, engine do
        defined[name] = nil
    end
    return defined
end

-- The result has the tables in which a key is looked up when this one lacks it.
function debugging.ancestors(value: Table?, is_entity: boolean): { unknown }
    local found: { unknown } = {}
    local function add_chain(first: unknown)
        local current = first
        while type(current) == "table" and #found < MAX_ANCESTORS do
            table.insert(found, current)
            local metatable = getmetatable(current)
            current = type(metatable) == "table" and rawget(metatable :: Table, "__index")
        end
    end
    if not is_entity then
        add_chain(value)
        return found
    end
    add_chain(entities.methods)
    local class = entities.classes[(value :: unknown) :: types.Entity] or entities.NO_CLASS
    for _, module in class.modules do
        add_chain(module)
    end
    return found
end

return debugging
