--!strict
-- What has happened so far, as flags that are set once.
local Story = {}

local flags: { [string]: boolean } = {}

function Story.has(flag: string): boolean
    return flags[flag] == true
end

function Story.set(flag: string)
    flags[flag] = true
end

-- A task that ends once the flag is set. A signal would not do, since a scene that play has left hears none.
function Story.reached(flag: string)
    while not flags[flag] do
        wait(0.25)
    end
end

return Story
