--!strict
-- What the generated lines of Lua make their arguments with.
local kit = {}

-- An entity that has the component, or the scene.
function kit.with(component: string, of_scene: boolean, choice: number): any
    local owners: { any } = if of_scene then { world.scene } else world.query(component)
    local owner: any = owners[choice % #owners + 1] or world.spawn({})
    if not owner[component] then
        owner[component] = {}
    end
    return owner
end

function kit.entity(choice: number): Entity
    local all = world.query()
    return all[choice % #all + 1]
end

function kit.dead(): Entity
    local entity = world.spawn({})
    entity:despawn()
    return entity
end

function kit.cyclic(key: any): any
    local ring = {}
    ring[key] = ring
    return ring
end

function kit.deep(key: any, depth: number): any
    local nest: any = 1
    for _ = 1, depth do
        nest = { [key] = nest }
    end
    return nest
end

-- Small, but for a reader that goes down every path.
function kit.doubling(depth: number): any
    local nest: any = {}
    for _ = 1, depth do
        nest = { nest, nest }
    end
    return nest
end

function kit.pause(self: Entity, what: any, options: any)
    wait(what, options)
    self.name = "woken"
end

return kit
