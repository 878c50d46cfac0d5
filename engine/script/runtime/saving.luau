--!strict
-- A script asks for a save with `game.save`, and its task gets the result in the next tick, or once the save is loaded.
local core = require("./core")
local native = require("./native")
local signals = require("./signals")
local tasks = require("./tasks")
local types = require("./types")

type Packed = types.Packed
type Task = types.Task

local now = core.now

local saving = {}

-- A task that waited for the save may quit for this long after the load, and be ignored.
local QUIT_SECONDS = 5

-- These three are no part of the state. The tasks with these numbers waited for the save that was loaded at this tick.
local resumed: types.Set<number> = {}
local load_tick = 0
local is_first_tick = false

-- The file is written when the tick is over. Its handle takes no task number, so that saving changes no hash.
function saving.save(slot: unknown): types.TaskHandle
    local name = native.request_save(slot)
    local pending: { types.PendingSave } = core.state.saving or {}
    core.state.saving = pending
    local task = tasks.add_pending(-(now.tick * 1024 + #pending + 1), "save")
    table.insert(pending, { slot = name, task = task })
    return task.handle
end

local function mark_resumed(save: Task)
    local waiting: { Task } = if save.waiters then table.clone(save.waiters) else {}
    -- The list grows as the loop goes over it.
    for _, task in ipairs(waiting) do
        resumed[task.handle.id], is_first_tick = true, true
        if task.waiters then
            table.move(task.waiters, 1, #task.waiters, #waiting + 1, waiting)
        end
    end
end

-- A save went well unless `failed` has a reason for its slot. The slot "" stands for a load, after which the game goes
-- on as the saved one did.
function saving.finish(failed: { [string]: string })
    local is_loaded, pending = failed[""] ~= nil, core.state.saving
    is_first_tick = false
    if is_loaded then
        resumed, load_tick = {}, now.tick
    end
    if not pending then
        return
    end
    for _, save in pending do
        local why: string? = failed[save.slot]
        if why then
            signals.send_for_engine("save_failed", { slot = save.slot, reason = why })
        end
        if is_loaded then
            mark_resumed(save.task)
        end
        if save.task.frame and is_loaded and not why then
            tasks.finish(save.task, table.pack(true, nil, true) :: Packed)
        elseif save.task.frame then
            tasks.finish(save.task, table.pack(why == nil, why) :: Packed)
        end
    end
    core.state.saving = nil
end

-- The result says whether the running code is what followed the save that was just loaded.
function saving.follows_loaded_save(): boolean
    local task: Task? = now.task or nil
    while task and not resumed[task.handle.id] do
        task = task.waiters and task.waiters[1]
    end
    return is_first_tick or (task ~= nil and (now.tick - load_tick) * now.dt <= QUIT_SECONDS)
end

return saving
