--!strict
-- This runs a task's code from one wait to the next, and has the task wait for what the wait names.
local core = require("./core")
local entities = require("./entities")
local errors = require("./errors")
local native = require("./native")
local tasks = require("./tasks")
local types = require("./types")

type Packed = types.Packed
type Table = types.Table
type Task = types.Task
type WaitOptions = { from: types.Entity?, timeout: unknown, catch: unknown }

-- A built-in task's step takes its frame and, the first time, its arguments. It returns as `native.resume_task` does.
export type Step = (frame: Table, arguments: (Packed | false)?) -> (number, unknown, unknown)

local getmetatable: (unknown) -> unknown = getmetatable
local now, resume, sleep, finish = core.now, native.resume_task, tasks.sleep, tasks.finish
local FAILED, FINISHED, WAITS_A_TICK = tasks.FAILED, tasks.FINISHED, tasks.WAITS_A_TICK

-- `timers`, `tweens` and `operations` put their steps here, under the `code` of their tasks.
local built_in: { [string]: Step } = {}

local running = { built_in = built_in }

local function check_options(options: unknown)
    errors.expect(type(options) == "table" and not getmetatable(options), "wait", "a table of options second", options)
    for key, value in next, options :: Table do
        errors.expect(key == "from" or key == "timeout" or key == "catch", "wait", "from, timeout or catch", key)
        errors.expect(key ~= "from" or entities.ids[value], "wait: from", "an entity", value)
    end
end

-- The task starts waiting for `target`. If that is over already, the result is what the wait gives.
local function suspend(task: Task, target: unknown, options: WaitOptions?): Packed?
    if options ~= nil then
        check_options(options)
    end
    local timeout: number? = if options and options.timeout
        then tasks.ticks_in(options.timeout, "wait: timeout")
        else nil
    if type(target) == "string" then
        tasks.listen(task, target, options and options.from)
    elseif type(target) == "table" and getmetatable(target) == "task" then
        local handle = target :: types.TaskHandle
        local awaited, catching = tasks.of_handle(handle), options and options.catch
        if not awaited then
            if handle.error and not catching then
                error(handle.error, 0)
            end
            return tasks.outcome(handle, catching)
        end
        local link: Task? = awaited
        while link do
            errors.expect(link ~= task, "wait", "a task that is not waiting for this one", handle)
            link = link.awaited
        end
        local waiters: { Task } = awaited.waiters or {}
        task.awaited, task.catching, awaited.waiters = awaited, (catching or nil) :: boolean?, waiters
        table.insert(waiters, task)
    elseif type(target) == "number" or (type(target) == "table" and rawget(target :: Table, "ticks")) then
        timeout = tasks.ticks_in(target, "wait")
    else
        errors.raise(`wait: expected seconds, ticks(n), a signal's name or a task, got {errors.describe(target)}`)
    end
    if timeout then
        sleep(task, timeout)
    end
    return nil
end

-- The task runs to its next wait. `values` are the results of its last, and are needed unless this is its start.
local function advance(task: Task, values: Packed?): (number, unknown, unknown)
    local frame, is_first = task.frame, task.at == 0
    if type(frame) == "table" then
        return built_in[task.code](frame, is_first and task.arguments)
    end
    local given = (if is_first then task.arguments else values) :: Packed
    now.entering = is_first
    local status, result, options = resume(frame :: thread, table.unpack(given, 1, given.n))
    now.entering = false
    return status, result, options
end
running.advance = advance

-- This acts on what running a task gave, until the task waits or is over. The results say whether it failed, and why.
function running.settle(task: Task, status: number, result: unknown, options: unknown): (boolean, unknown)
    while task.frame and status ~= FAILED do
        if status == FINISHED then
            finish(task, result :: Packed?)
            break
        end
        task.at = 1
        if status == WAITS_A_TICK then
            sleep(task, 1)
            break
        end
        local is_valid, values = pcall(suspend, task, result, options :: WaitOptions?)
        if not is_valid and type(task.frame) ~= "thread" then
            return true, values
        elseif not is_valid then
            status, result, options = native.throw_in_task(task.frame :: thread, values)
        elseif values then
            status, result, options = advance(task, values)
        else
            break
        end
        now.values = status == FAILED and (is_valid and values or { n = 0 })
    end
    return status == FAILED, result
end

return running
