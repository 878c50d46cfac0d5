-- The Lua API of Tallow. `tallow types` prints this.

--- What a call of a task, a timer or a tween gives.
export type Task = {
    done: boolean,
    cancelled: boolean?,
    --- Ends it, and the task that it waits for.
    cancel: (self: Task) -> (),
}

export type Entity = {
    --entity
    --- Removes it and all below it, at once.
    despawn: (self: Entity) -> (),
    has_tag: (self: Entity, tag: string) -> boolean,
    --- Sends a signal to this entity alone.
    send: (self: Entity, name: string, data: any?) -> (),
    --- Attaches a behaviour. It starts when the running phase is over.
    attach: (self: Entity, behaviour: string, fields: any?) -> (),
    --- Detaches a behaviour with its fields and tasks; with no name, the running one.
    detach: (self: Entity, behaviour: string?) -> (),
    --- Holds a behaviour's callbacks, tasks and timers.
    pause: (self: Entity, behaviour: string?) -> (),
    resume: (self: Entity, behaviour: string?) -> (),
    has_behaviour: (self: Entity, behaviour: string) -> boolean,
    --- Calls a method once, after seconds or ticks(n).
    after: (self: Entity, seconds: any, method: string, ...any) -> Task,
    --- Calls a method again and again.
    every: (self: Entity, seconds: any, method: string, ...any) -> Task,
    --- Moves a number or vector, such as "position" or "light.brightness", to a value over time.
    tween: (self: Entity, path: string, to: any, seconds: any, easing: string?) -> Task,
    --- Ends this entity's running calls of a method, and its timers for it.
    cancel: (self: Entity, method: string) -> (),
    --- Cancels a method, then calls it.
    restart: (self: Entity, method: string, ...any) -> ...any,
    [string]: any,
}

--- Annotate a script's table with this, and `self` in its methods is an Entity.
export type Behaviour = {
    fields: any,
    shared: any,
    order: any,
    runs_in_pause: any,
    [string]: (self: Entity, ...any) -> ...any,
}

declare world: {
    --world
    --- The entities, in spawn order, that have all of these components, behaviours and "#tags".
    query: (...string) -> { Entity },
    --- Calls `body` once with a count and one list for each column, and writes the lists back.
    columns: (names: { string }, body: (count: number, ...any) -> ()) -> (),
}

declare game: {
    --game
    --- A hash of the whole simulation, as 16 hexadecimal digits.
    hash: () -> string,
    --- Saves when this tick is over. Waiting for the result gives true, or false and why.
    save: (slot: string | number) -> Task,
    --- A pack's own entity, if the pack is there.
    pack: (name: string) -> Entity?,
}

declare signal: {
    --- Sends a signal to everyone.
    send: (name: string, data: any?) -> (),
}

--- Defaults for fields that start with no value, or empty.
declare field: { entity: any, entities: any, vectors: any, any: any }

declare function require(name: string): any
--- A changeable copy of a script, and the script itself. In a file of the same name, the one in the pack below.
declare function extend(name: string): (any, any)
--- In a named function: waits a tick, seconds, ticks(n), for a signal by name, or for a task.
declare function wait(what: any?, options: any?): ...any
declare function ticks(count: number): any
--- Says that a task is meant to run beside the one that calls it.
declare function start(task: any): Task
