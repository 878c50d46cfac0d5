--!strict
-- This runs the waiting tasks whose time has come, and deals with those that fail.
local core = require("./core")
local failures = require("./failures")
local groups = require("./groups")
local native = require("./native")
local running = require("./running")
local tables = require("./tables")
local tasks = require("./tasks")
local timers = require("./timers")
local types = require("./types")

type Packed = types.Packed
type Task = types.Task

local now, advance, settle, wake = core.now, running.advance, running.settle, tasks.wake
local resume_thread, built_in, WAITS_A_TICK = native.resume_due, running.built_in, tasks.WAITS_A_TICK

local waking = {}

local function pack_of(task: Task): string?
    return (string.match(task.code, "^([^:]*):"))
end

local function first_waiter(task: Task): Task?
    return task.waiters and task.waiters[1]
end

-- The task stays at the wait that it woke from, and runs on from there once its code is edited, while those that wait
-- for it go on waiting. It ends instead if one of them catches the error, is an `update`, or is another pack's.
local function fail(task: Task, values: Packed?, err: types.ScriptError)
    local given: Packed = now.values or values or { n = 0 }
    now.values = false
    local chain, top, outer = { task }, task, first_waiter(task)
    while outer and not outer.catching and (pack_of(top) or pack_of(outer)) == pack_of(outer) do
        top = outer
        table.insert(chain, top)
        native.append_stack(err, top.frame)
        outer = first_waiter(top)
    end
    local is_at_limit = err.limit ~= nil
    if is_at_limit or not (outer and outer.catching) then
        for _, failed in if is_at_limit then chain else { task } do
            failures.handle(groups.named(failed.behaviour), failed.entity, err)
        end
    end
    local timer = timers.of(task)
    if not task.frame then
        return
    elseif not is_at_limit and timer and timers.repeats(timer) then
        tasks.stop_waiting(task)
        settle(task, timers.schedule(timer))
    elseif not is_at_limit and (outer or top.is_update or task.code == "tween") then
        for index = #chain, 1, -1 do
            chain[index].handle.error = native.error_message(err)
            tasks.finish(chain[index], nil)
        end
    else
        tasks.stop_waiting(task)
        err.holds_task = true
        task.values, task.held = given, true
        task.failure = if is_at_limit then nil else failures.of(task.behaviour, err)
    end
end

local function settle_or_raise(task: Task, status: number, result: unknown, options: unknown)
    local has_failed, thrown = settle(task, status, result, options)
    if has_failed then
        error(thrown, 0)
    end
end

local function resume(task: Task, values: Packed)
    settle_or_raise(task, advance(task, values))
end

-- The result says whether any task was ready.
function waking.run_ready(): boolean
    local ready = core.state.ready
    if #ready == 0 then
        return false
    end
    core.state.ready = {}
    for _, task in ready do
        local values = task.values
        if values and not task.held then
            now.task, task.values = task, nil
            local err = core.guard(groups.named(task.behaviour), resume, task, values)
            if err then
                fail(task, values, err)
            end
        end
    end
    now.task = false
    return true
end

-- This is the hot path, over a run of tasks that belong to one behaviour. A task that waits a tick again stays where it
-- is in the list, which becomes the next tick's, and any other leaves a hole behind the loop. Reading a key that a
-- table lacks is slow, so none is read.
-- The result says whether the run has ended.
local function due_loop(bucket: { Task | false }, from: number, last: number, behaviour: string | false): boolean
    local context, tick: number = now, now.tick
    -- These are the threads of the tasks further on, which the engine prefetches.
    local soon: unknown, later: unknown, far: unknown
    for index = from, last do
        local task, ahead = bucket[index] :: Task, bucket[index + 3]
        soon, later, far = later, far, ahead and ahead.frame
        if task.behaviour ~= behaviour then
            context.slot = index - 1
            return true
        elseif task.due == tick then
            context.task = task
            local frame, status, result: unknown, options: unknown = task.frame, 0, nil, nil
            if type(frame) == "thread" then
                status, result, options = resume_thread(frame, soon, later, far)
            else
                status, result, options = built_in[task.code](frame :: types.Table)
            end
            if status == WAITS_A_TICK and task.due then
                task.due = tick + 1
                continue
            end
            task.due = false
            settle_or_raise(task, status, result, options)
        elseif task.due == -1 - tick then
            wake(task, if task.awaited and task.catching then table.pack(false, "timeout") :: Packed else nil)
        end
        bucket[index], context.has_holes = false, true
    end
    return false
end

local function run_of_tasks(bucket: { Task | false }, from: number, behaviour: string | false)
    local length = #bucket
    while from <= length do
        local first, last, further = from, length, bucket[from + core.CROWD - 1]
        if further and further.behaviour == behaviour and (bucket[from] :: Task).behaviour == behaviour then
            first, last = native.resume_compiled(bucket, from, length, now.tick)
        end
        if due_loop(bucket, first, last, behaviour) then
            return
        end
        from = last + 1
    end
    now.slot = length
end

function waking.run_due()
    local due, tick = core.state.due, now.tick
    local bucket = due[tick] :: { Task | false }
    if not bucket then
        return
    end
    due[tick], now.has_holes = nil, false
    local from = 1
    while from <= #bucket do
        local behaviour = (bucket[from] :: Task).behaviour
        now.slot, now.task = false, false
        local err = core.guard(groups.named(behaviour), run_of_tasks, bucket, from, behaviour)
        local reached = now.slot :: number | false
        local failed = if reached then nil else table.find(bucket, now.task :: Task | false, from)
        from = (reached or failed or from) + 1
        if failed then
            fail(bucket[failed] :: Task, nil, err :: types.ScriptError)
            bucket[failed], now.has_holes = false, true
        elseif err then
            failures.handle(groups.named(behaviour), false, err)
        end
    end
    now.task = false
    local staying = (if now.has_holes then tables.without_holes(bucket) else bucket) :: { Task }
    local joining: { Task } = due[tick + 1] or {}
    table.move(joining, 1, #joining, #staying + 1, staying)
    due[tick + 1] = if #staying > 0 then staying else nil
end

local function is_due_in_pause(task: Task): unknown
    return task.due and tasks.runs_in_pause(task)
end

-- The clock stands still in a pause, so the tasks that go on are moved a tick nearer to it instead.
function waking.pass_paused_tick()
    local due, moving = core.state.due, tasks.filter(is_due_in_pause)
    local leaving: { [number]: types.Set<Task> } = {}
    for _, task in moving do
        local tick = tasks.wakes_at(task)
        leaving[tick] = leaving[tick] or {}
        leaving[tick][task] = true
    end
    for tick, set in leaving do
        local kept: { Task } = {}
        for _, task in due[tick] do
            if set[task] then
                set[task] = nil
            else
                table.insert(kept, task)
            end
        end
        due[tick] = if #kept > 0 then kept else nil
    end
    for _, task in moving do
        local tick, timer = tasks.wakes_at(task), timers.of(task)
        if timer then
            timer.next -= 1
        end
        tasks.sleep(task, tick - 1 - now.tick)
    end
end

return waking
