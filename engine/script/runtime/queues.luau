--!strict
-- A task that is cancelled or woken early stays in the list of the tick that it was due at, since finding it there
-- would be slow. This module clears those entries out once they outnumber the tasks that wait.
local core = require("./core")
local tasks = require("./tasks")
local types = require("./types")

local queues = {}

-- Fewer entries than this are not worth a pass over all the lists.
local MIN_STALE = 1024

-- The count is saved, so that a loaded game clears them in the same tick.
function queues.clear_stale()
    local state = core.state
    if (state.stale_due or 0) < MIN_STALE + tasks.count() then
        return
    end
    for tick, bucket in state.due do
        local kept: { types.Task }, is_kept: types.Set<types.Task> = {}, {}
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
