--!strict
-- This starts tasks, and works out which behaviour on which entity owns each.
local core = require("./core")
local entities = require("./entities")
local errors = require("./errors")
local groups = require("./groups")
local native = require("./native")
local running = require("./running")
local scripts = require("./scripts")
local tasks = require("./tasks")
local types = require("./types")

type Entity = types.Entity
type Task = types.Task
type TaskHandle = types.TaskHandle

local now, classes = core.now, entities.classes
local built_in, advance, settle = running.built_in, running.advance, running.settle

local starting = {}

local MAX_TASKS = 1_000_000
-- A mod may have one task for each entity, and this many more. They are counted once in so many starts.
local MAX_MOD_TASKS, STARTS_A_COUNT = 20_000, 4096

-- Each task's `code` has the name of its script and its last word here. A built-in task has neither.
local parsed_codes: { [string]: { string? } } = {}

-- The owner of a method is the behaviour that has it under `name`, or else is called `script`, or else has it at all.
local function owner_of(class: types.Class, method: unknown, name: unknown, script: string?): string?
    local member, index = entities.member_of(class, name)
    if index and (method == nil or rawequal(member, method)) then
        return class.called[index]
    elseif script and table.find(class.names, script) then
        return script
    elseif not method then
        return nil
    end
    for place, module in class.modules do
        for _, value in next, (module or {}) :: types.Table do
            if rawequal(value, method) then
                return class.called[place]
            end
        end
    end
    return nil
end

local function check_mod_limit()
    local pack = native.charged_mod()
    if not pack then
        return
    end
    local is_own, spare = groups.of_mod(pack), 0
    local has_one: types.Set<Entity | false> = {}
    for _, task in core.state.tasks do
        if is_own[task.behaviour] or task.pack == pack then
            spare, has_one[task.entity] = spare + (if has_one[task.entity] then 1 else 0), true
        end
    end
    if spare > MAX_MOD_TASKS then
        local message = `too many tasks and timers: a mod may have one an entity, and {MAX_MOD_TASKS} more`
        native.abort_at_limit("tasks", message)
    end
end

-- A task runs to its first wait at once. If it fails before then, it fails in its caller like any function, and is
-- forgotten. `body` is its function or, for a built-in task, the name of the method that it is for.
local function begin(code: string, body: unknown, self: unknown, ...: unknown): TaskHandle
    local count = tasks.count()
    if not native.is_playing() then
        errors.raise("a task cannot start while its file loads; call it from `start`")
    elseif count >= MAX_TASKS then
        errors.raise(`at most {MAX_TASKS} tasks and timers can wait at once`)
    elseif count > MAX_MOD_TASKS and (core.state.last_task + 1) % STARTS_A_COUNT == 0 then
        check_mod_limit()
    end
    parsed_codes[code] = parsed_codes[code] or { string.match(code, "^[^:]*:([^:]*):.-([^:.]*)$") }
    local script, name = parsed_codes[code][1], parsed_codes[code][2]
    local caller, calling_group, is_script = now.task, now.group, not built_in[code]
    local entity: Entity | false = if caller then caller.entity else now.entity
    local behaviour: string | false = if caller then caller.behaviour else calling_group and calling_group.name or false
    -- A plain `update` can call the waiting one that it wraps.
    local is_update = now.update
        and not caller
        and (body == now.update or (name == "update" and rawequal(self, entity)))
    if not is_update and self ~= nil and entities.ids[self] then
        local class = classes[self :: Entity] or entities.NO_CLASS
        local owner = if is_script then owner_of(class, body, name, script) else owner_of(class, nil, body)
        entity, behaviour = self :: Entity, if owner then owner elseif self == entity then behaviour else false
    end
    core.state.last_task += 1
    local handle = tasks.new_handle(core.state.last_task)
    local task: Task = {
        code = code,
        at = 0,
        frame = if is_script then native.new_task(body) else {} :: types.Table,
        due = false,
        entity = entity,
        behaviour = behaviour,
        handle = handle,
        arguments = table.pack(...),
    }
    task.body = if is_script then body :: types.Function else nil
    if calling_group and calling_group.name ~= behaviour then
        task.pack = native.mod_of(calling_group.account)
    end
    if not behaviour then
        task.runs_in_pause = (
            if caller then tasks.runs_in_pause(caller) else calling_group and scripts.runs_in_pause(calling_group.name)
        ) or nil
    end
    now.task = task
    local has_failed, thrown = settle(task, advance(task, nil))
    now.task, now.values = caller, false
    if has_failed then
        error(thrown, 0)
    elseif task.frame then
        tasks.register(task, handle.id)
        local group = groups.named(behaviour)
        if entity and not (classes[entity] and (not group or group.slots[entity])) then
            tasks.cancel(task)
        elseif group and groups.is_held(entity, group.name) then
            tasks.set_held(task, true)
        end
        if is_update and task.frame then
            task.is_update = true
            groups.write_flag(group :: types.Group, entity :: Entity, groups.BUSY, true)
        end
    end
    return handle
end
starting.begin = begin

-- Every function that waits calls this first. The result is the task's handle, or nil on the task's own thread.
function starting.enter_function(code: string, self: unknown, ...: unknown): TaskHandle?
    if now.entering then
        now.entering = false
        return nil
    end
    return starting.begin(code, debug.info(2, "f"), self, ...)
end

function starting.clear_cache()
    parsed_codes = {}
end

return starting
