-- The Lua API of Tallow. `tallow types` prints this.

--- What a call of a task, a timer or a tween gives.
export type Task = {
    --- Whether it has ended, in any way.
    done: boolean,
    --- True if it was cancelled.
    cancelled: boolean?,
    --- Ends it, and the task that it waits for.
    cancel: (self: Task) -> (),
}

--- A thing in the world. In a behaviour's methods it is `self`.
export type Entity = {
    --entity
    --- Removes it and all below it, at once.
    despawn: (self: Entity) -> (),
    --- Whether it has that tag.
    has_tag: (self: Entity, tag: string) -> boolean,
    --- Sends a signal to this entity alone.
    send: (self: Entity, name: string, data: any?) -> (),
    --- Attaches a behaviour. It starts when the running phase is over.
    attach: (self: Entity, behaviour: string, fields: any?) -> (),
    --- Detaches a behaviour with its fields and tasks; with no name, the running one.
    detach: (self: Entity, behaviour: string?) -> (),
    --- Holds a behaviour's callbacks, tasks and timers.
    pause: (self: Entity, behaviour: string?) -> (),
    --- Lets a paused behaviour go on.
    resume: (self: Entity, behaviour: string?) -> (),
    --- Whether that behaviour is attached.
    has_behaviour: (self: Entity, behaviour: string) -> boolean,
    --- Calls a method by its name, or a function, once, after seconds or ticks(n).
    after: (self: Entity, seconds: any, method: any, ...any) -> Task,
    --- Calls a method or a function again and again.
    every: (self: Entity, seconds: any, method: any, ...any) -> Task,
    --- Moves a number or vector, such as "position" or "light.brightness", to a value over time. The easing is
    --- "linear", or one of quad, cubic, sine, expo, back, elastic and bounce with _in, _out or _in_out.
    tween: (self: Entity, path: string, to: any, seconds: any, easing: string?) -> Task,
    --- Ends this entity's running calls of a method, and its timers for it.
    cancel: (self: Entity, method: string) -> (),
    --- Cancels a method, then calls it.
    restart: (self: Entity, method: string, ...any) -> ...any,
    [string]: any,
}

--- Annotate a script's table with this, and `self` in its methods is an Entity.
export type Behaviour = {
    --- Its fields by name, each with its default.
    fields: any,
    --- A list of the names that it may have in common with another behaviour of its entity.
    shared: any,
    --- Behaviours with a lower number are called first; 0 unless given.
    order: any,
    --- With true, its `update`, `late_update`, waits, timers and tweens go on while the game is paused.
    runs_in_pause: any,
    [string]: (self: Entity, ...any) -> ...any,
}

--- The methods that the engine calls on each behaviour that has them. Any of them may wait.
export type Callbacks = {
    --- Once in the entity's life, after the phase that attached it; not again on a reload or load.
    start: (self: Entity) -> (),
    --- Every tick, unless its last call is still waiting. `dt` is in seconds.
    update: (self: Entity, dt: number) -> (),
    --- Every tick, after physics and signals: the place to follow a body, as a camera does.
    late_update: (self: Entity, dt: number) -> (),
    --- For each signal to its entity, or to everyone.
    on_signal: (self: Entity, name: string, data: any, sender: Entity?) -> (),
    --- Something has entered its entity's `trigger`.
    on_enter: (self: Entity, other: Entity) -> (),
    --- Something has left that trigger, or was despawned in it.
    on_exit: (self: Entity, other: Entity) -> (),
    --- Its entity's body or character has begun to touch another.
    on_contact: (self: Entity, other: Entity, contact: Contact) -> (),
    --- Once for each entity that arrives from a scene or a script, after its `start`; not again on a reload or load.
    on_entity_spawned: (self: Entity, entity: Entity) -> (),
    --- This script, or one that it requires, was edited, or differs from that of the save just loaded.
    on_reload: (self: Entity) -> (),
    --- In `main.lua`, after loading a save of another version of the pack, or one in which tasks were lost.
    migrate: (self: Entity, from: string, lost: { any }) -> (),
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
    --- Saves when this tick is over. Waiting for the result gives true, or false and why; once that save is loaded, true, nil and true.
    save: (slot: string | number) -> Task,
    --- A pack's own entity, if the pack is there.
    pack: (name: string) -> Entity?,
}

declare signal: {
    --- Sends a signal to everyone.
    send: (name: string, data: any?) -> (),
}

--- What a pack's rule, its `data.lua`, reads and changes. Other scripts do not have it.
declare data: {
    --- Each prefab by name, with the keys of its file, all that it inherits, and every default.
    prefabs: { [string]: any },
    --- Each particle type by name.
    particles: { [string]: any },
    --- Each material by name.
    materials: { [string]: any },
    --- Each data file by path, as `game.read` will give it.
    files: { [string]: any },
    --- The version of each pack in play, by its name in lower case.
    packs: { [string]: string },
    --- Every entity of every prefab, those inside others too, by names such as "camp" and "camp:guard/torch".
    entities: () -> { [string]: any },
    --- A deep copy, to add under a new name.
    copy: (value: any) -> any,
}

--- Defaults for fields that start with no value, or empty.
declare field: {
    --- An entity, which a scene gives by name. It starts as nil.
    entity: any,
    --- A list of entities.
    entities: any,
    --- A list of vectors.
    vectors: any,
    --- Any value. It starts as nil.
    any: any,
}

--- What a script returns, from the topmost pack that has it: "ai/patrol" is `scripts/ai/patrol.lua`.
declare function require(name: string): any
--- A changeable copy of a script, and the script itself. In a file of the same name, the one in the pack below.
declare function extend(name: string): (any, any)
--- Makes its function a task, and waits a tick, seconds, ticks(n), for a signal by name, or for a task. The options are
--- `from` and `timeout` for a signal, and `catch` for a task.
declare function wait(what: any?, options: any?): ...any
--- A time in ticks, for wherever seconds are asked for.
declare function ticks(count: number): any
--- Says that a task is meant to run beside the one that calls it. Given a function, calls it first.
declare function start(task: any, ...: any): Task
--- Compiles text, and gives a function, or nil and why. `globals` takes the place of the script's own.
declare function load(text: any, name: string?, mode: string?, globals: any?): (any, string?)
--- Has the entries of weak tables go when this tick ends. Gives 0.
declare function collectgarbage(option: string?): number
