--!strict
-- A task that is cancelled or woken early stays in the list of the tick that it was due at, since finding it there
-- would be slow. This clears those entries out once they outnumber the tasks that wait.
local _native: any, core: any, tasks: any = ...

local queues: any = {}

-- So few entries are not worth a pass over all the lists.
local LEAST_STALE = 1024

-- The count is saved, so that a loaded game clears them in the same tick.
function queues.clear_stale()
    local state = core.state
    if (state.stale_due or 0) < LEAST_STALE + tasks.count() then
        return
    end
    for tick, bucket in state.due do
        local kept, is_kept = {}, {}
        for _, task in bucket do
            if task.due and tasks.wakes_at(task) == tick and not is_kept[task] then
                is_kept[task] = true
                table.insert(kept, task)
            end
        end
        state.due[tick] = if #kept > 0 then kept else nil
    end
    state.stale_due = nil
end

return queues
