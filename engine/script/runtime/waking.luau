--!strict
-- Runs the waiting tasks whose time has come, and deals with those that fail.
local native: any, core: any, behaviours: any, calls: any, tasks: any, failures: any = ...

local waking: any = {}
local now: any, advance: any, settle: any, wake: any = core.now, tasks.advance, tasks.settle, tasks.wake
local resume_thread: any, built_in: any, WAITS_A_TICK: number = native.resume_due, tasks.built_in, tasks.WAITS_A_TICK

local function pack_of(task: any): string?
    return string.match(task.code, "^([^:]*):")
end

-- The task stays at the wait that it woke from, and runs on from there once its code is edited; those that wait for it
-- go on waiting. It ends instead if one of them catches the error, is an `update`, or is another pack's.
local function fail(task: any, values: any, fault: any)
    local given = now.values or values or { n = 0 }
    now.values = false
    local chain, top = { task }, task
    local function is_part(waiter: any): boolean?
        return waiter and not waiter.catching and (pack_of(top) or pack_of(waiter)) == pack_of(waiter)
    end
    while top.waiters and is_part(top.waiters[1]) do
        top = top.waiters[1]
        table.insert(chain, top)
        native.add_calls(fault, top.frame)
    end
    local outer, is_over = top.waiters and top.waiters[1], fault.limit ~= nil
    if is_over or not (outer and outer.catching) then
        for _, stopped in if is_over then chain else { task } do
            calls.stop(behaviours.group(stopped.behaviour or nil), stopped.entity, fault)
        end
    end
    if not task.frame then
        return
    elseif not is_over and task.code == "timer" and task.frame.call[3] then
        tasks.stop_waiting(task)
        settle(task, tasks.next_round(task.frame))
    elseif not is_over and (outer or top.is_update or task.code == "tween") then
        for index = #chain, 1, -1 do
            chain[index].handle.error = native.message(fault)
            tasks.finish(chain[index], nil)
        end
    else
        tasks.stop_waiting(task)
        fault.holds_task = true
        task.values, task.held, task.failure = given, true, not is_over and failures.of(task.behaviour, fault) or nil
    end
end

local function settle_or_fail(task: any, step: number, what: any, options: any)
    local has_failed, problem = settle(task, step, what, options)
    if has_failed then
        error(problem, 0)
    end
end

local function resume(task: any, values: any)
    settle_or_fail(task, advance(task, values))
end

-- Wakes what is ready. Returns whether there was any.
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
            local fault = core.guard(behaviours.group(task.behaviour or nil), resume, task, values)
            if fault then
                fail(task, values, fault)
            end
        end
    end
    now.task = false
    return true
end

-- The hot path: a run of tasks with one owner behaviour. One that waits a tick again stays where it is in the list,
-- which becomes the next tick's; any other leaves a hole. Reading a key that a table lacks is slow, so none is.
local function due_loop(bucket: { any }, from: number, behaviour: any)
    local context: any, tick: number = now, now.tick
    -- The threads of tasks further on, for the engine to fetch ahead.
    local soon: any, later: any, far: any
    for index = from, #bucket do
        local task, ahead = bucket[index], bucket[index + 3]
        soon, later, far = later, far, ahead and ahead.frame
        if task.behaviour ~= behaviour then
            context.slot = index - 1
            return
        elseif task.due == tick then
            context.task = task
            local frame, step, what, options = task.frame, 0, nil, nil
            if type(frame) == "thread" then
                step, what, options = resume_thread(frame, soon, later, far)
            else
                step, what, options = built_in[task.code](frame)
            end
            if step == WAITS_A_TICK and task.due then
                task.due = tick + 1
                continue
            end
            task.due = false
            settle_or_fail(task, step, what, options)
        elseif task.due == -1 - tick then
            wake(task, if task.awaited and task.catching then table.pack(false, "timeout") else nil)
        end
        bucket[index], context.has_holes = false, true
    end
    context.slot = #bucket
end

function waking.run_due()
    local due, tick = core.state.due, now.tick
    local bucket: any = due[tick]
    if not bucket then
        return
    end
    due[tick], now.has_holes = nil, false
    local from = 1
    while from <= #bucket do
        local behaviour = bucket[from].behaviour
        now.slot, now.task = false, false
        local fault = core.guard(behaviours.group(behaviour or nil), due_loop, bucket, from, behaviour)
        local failed: any = not now.slot and table.find(bucket, now.task, from)
        from = (now.slot or failed or from) + 1
        if failed then
            fail(bucket[failed], nil, fault)
            bucket[failed], now.has_holes = false, true
        elseif fault then
            calls.stop(behaviours.group(behaviour or nil), false, fault)
        end
    end
    now.task = false
    local staying = if now.has_holes then core.without_holes(bucket) else bucket
    local joining = due[tick + 1] or {}
    table.move(joining, 1, #joining, #staying + 1, staying)
    due[tick + 1] = if #staying > 0 then staying else nil
end

-- The clock stands still in a pause, so the tasks that go on are moved a tick nearer to it instead.
function waking.pass_paused_tick()
    local going, due = {}, core.state.due
    for _, task in core.state.tasks do
        going[task] = task.due and tasks.runs_in_pause(task) or nil
    end
    for _, task in tasks.in_order(going) do
        local tick = tasks.wakes_at(task)
        local bucket = due[tick]
        table.remove(bucket, table.find(bucket, task))
        due[tick] = if #bucket > 0 then bucket else nil
        if task.code == "timer" then
            task.frame.next -= 1
        end
        tasks.sleep(task, tick - 1 - now.tick)
    end
end

return waking
