--!strict
-- An operation is something that a system does for an entity over many ticks. Its task asks each tick whether it is over.
local entities = require("./entities")
local native = require("./native")
local running = require("./running")
local starting = require("./starting")
local tasks = require("./tasks")
local types = require("./types")

type Entity = types.Entity
type Table = types.Table

local FINISHED, WAITS_A_TICK = tasks.FINISHED, tasks.WAITS_A_TICK
local ids, poll = entities.ids, native.poll_operation

local operations = {}

-- A frame has the operation's name and its entity. One from a damaged save may have neither.
local function identify(frame: unknown): (string?, number)
    local name, id = rawget(frame :: Table, "name"), ids[rawget(frame :: Table, "entity")]
    return if id and type(name) == "string" then name else nil, id
end

function running.built_in.operation(frame: Table, arguments: (types.Packed | false)?): (number, unknown, unknown)
    if arguments then
        frame.name, frame.entity = table.unpack(arguments, 1, 2)
        return WAITS_A_TICK, nil, nil
    end
    local name, id = identify(frame)
    if not name then
        return FINISHED, nil, nil
    end
    local results = poll(name, id)
    if results then
        return FINISHED, table.pack(table.unpack(results)), nil
    end
    return WAITS_A_TICK, nil, nil
end

function tasks.on_cancel.operation(task: types.Task)
    local name, id = identify(task.frame)
    if name then
        native.cancel_operation(name, id)
    end
end

-- The result is the method that scripts call. `start` is the system's, which checks the arguments.
function operations.as_task(name: string, start: (Entity, ...unknown) -> ()): (Entity, ...unknown) -> types.TaskHandle
    return function(entity: Entity, ...: unknown): types.TaskHandle
        start(entity, ...)
        for _, task in tasks.of(entity) do
            if task.code == "operation" and task.frame and identify(task.frame) == name then
                -- The system has begun the new one already, so there is nothing to undo.
                (task.frame :: Table).name = nil
                tasks.cancel(task)
            end
        end
        return starting.begin("operation", nil, entity, name, entity)
    end
end

return operations
