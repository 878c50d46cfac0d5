--!strict
-- These are the records that the runtime's modules share.
--
-- The keys of `State`, of `Basis` and of all that those hold are in saves, and `verify` checks them on a load. A new
-- spelling needs a new save format, and so does `false` in the place of nil.

-- Values of a game's own.

export type Table = { [unknown]: unknown }
export type Function = (...unknown) -> ...unknown
export type Set<T> = { [T]: boolean }
-- This is what `table.pack` gives.
export type Packed = { n: number, [number]: unknown }

-- Entities and behaviours.

-- An entity's table holds its behaviours' fields, and its metatable finds the rest.
export type Entity = { id: number, [unknown]: unknown }

-- A behaviour's script declares this as its file loads.
export type Declaration = {
    fields: Set<unknown>,
    defaults: Table,
    order: number,
    runs_in_pause: boolean,
    hears_spawns: boolean?,
}

-- A class is one set of behaviours, which all entities with that set share.
export type Class = {
    -- The names are in alphabetical order here, and in the order of calls in `called`.
    names: { string },
    called: { string },
    -- Each script's table is at its place in `called`, or `false` while the script is missing.
    modules: { Table | false },
    fields: Set<unknown>,
}

-- A group is one behaviour with all the entities that have it.
export type Group = {
    name: string,
    -- The entities are in the order attached, with `false` where one has left.
    members: { Entity | false },
    -- This is `members` with `false` also for each entity that is not to be updated.
    running: { Entity | false },
    -- Each entity has its place in `members` here.
    slots: { [Entity]: number },
    -- An entity with none of the flags of `groups` has no entry.
    flags: { [Entity]: number },
    holes: number,
    -- Time and memory are charged to the account with this number.
    account: number,
    -- A group that went over a limit is stopped until the script with this name is edited.
    limit: string?,
}

export type SavedGroup = { members: { Entity | false }, flags: { [Entity]: number }, limit: string? }

-- Item 1 is an entity, and item 2 is the name of its behaviour that has yet to start.
export type PendingStart = { Entity | string }

-- A despawned entity's values stay readable until the tick after `tick` ends.
export type Despawned = { tick: number, values: Table, behaviours: { string } }

-- A behaviour that has left an entity's file stays in its group with its tasks held, but is no part of the entity's
-- class. `given` is what the file last said of it.
export type ShelvedBehaviour = { name: string, given: Table, fields: Table }

-- Play had changed this value from `written` to `played` when an edit came, and the edits since have left it at `left`.
export type Divergence = { written: unknown, played: unknown, left: unknown }

-- A shelf keeps what edits of the files have taken from one entity.
export type Shelf = {
    -- The oldest is first.
    behaviours: { ShelvedBehaviour },
    -- Play attached these behaviours before the file did, or detached them before the file did.
    overruled: Set<string>,
    -- The key is the path of the value.
    diverged: { [string]: Divergence },
}

-- Errors.

-- Rust makes this where a script's error is raised.
export type ScriptError = {
    message: string,
    stack: { string },
    pack: string?,
    file: string?,
    line: number?,
    source: string?,
    -- This is the name of the script that has the line.
    module: string?,
    -- The script went over this limit, such as "time" or "memory".
    limit: string?,
    -- This mod is responsible, through its "code", a "signal" or an "entity", as `cause` says.
    culprit: string?,
    cause: string?,
    behaviour: string?,
    -- A task is held at its last wait because of this error.
    holds_task: boolean?,
}

-- A call failed in this version of the code, so it is tried again once the version differs.
export type Failure = { script: string | false, version: string }

export type FailedStart = { entity: Entity, name: string, failure: Failure }

-- A behaviour has failed on an entity on so many ticks in a row, up to the tick `last`.
export type FailureStreak = { ticks: number, last: number }

-- A stopped mod had the function `value` at `holder[key]`, where `stand_in` is now.
export type ReplacedFunction = { holder: Table, key: unknown, value: unknown, stand_in: unknown }

-- Tasks.

-- The caller of a task gets this. Scripts can write to it.
export type TaskHandle = { id: number, done: boolean, cancelled: boolean?, results: Packed?, error: string? }

-- The items of `call` are the entity, a method's name or a function, whether the timer repeats, the period in ticks,
-- and then the arguments. `next` is the tick of the next call, with its fraction.
export type Timer = { call: Packed, next: number }

-- `ticks` of the `length` have passed. `from` and `to` are both numbers, both vectors or both lists of numbers.
export type Tween = {
    entity: Entity,
    path: string,
    from: number | vector | { number },
    to: number | vector | { number },
    ticks: number,
    length: number,
    easing: string,
}

-- A waiting task is this table and nothing else.
export type Task = {
    -- A script's function is named "pack:file:name", and a built-in task by a word such as "timer".
    code: string,
    -- This is the thread, or the `Timer` or `Tween` of a built-in task. It is `false` once the task is over.
    frame: thread | Table | false,
    -- This is 0 until the task has first waited.
    at: number,
    -- The task belongs to this behaviour on this entity.
    entity: Entity | false,
    behaviour: string | false,
    -- This mod started the task, if it belongs to another's behaviour.
    pack: string?,
    handle: TaskHandle,
    -- The function and its arguments are kept so that the task can start over.
    body: Function?,
    arguments: (Packed | false)?,
    -- The task wakes at this tick. It is -1 less the tick if waking takes more than resuming it.
    due: number | false,
    -- The task waits for the signal with this name, from that entity if one is given.
    signal: string?,
    from: Entity?,
    -- The task waits for another, whose error it may be catching.
    awaited: Task?,
    catching: boolean?,
    waiters: { Task }?,
    -- The wait gives these when the task goes on.
    values: Packed?,
    held: boolean?,
    -- Its mod or its script is missing.
    is_away: boolean?,
    is_update: boolean?,
    runs_in_pause: boolean?,
    failure: Failure?,
}

-- Signals and saves.

export type Signal = {
    name: string,
    data: unknown,
    to: Entity?,
    from: Entity?,
    -- This mod caused the signal, which `is_relayed` if another pack's code sent it on the mod's account.
    pack: string?,
    is_relayed: boolean?,
    -- This is 2 for the signal of a widget that the player used, and 1 for a handler's answer to that.
    asked: number?,
}

export type PendingSave = { slot: string, task: Task }

-- The roots.

-- This is all that is saved and hashed, beside the entities' own fields.
export type State = {
    -- The groups are only here for a snapshot; in play, `groups` has them.
    groups: { [string]: SavedGroup },
    starting: { PendingStart },
    -- `on_entity_spawned` is yet to be called for these entities, and for those in `unseen` once they come into play.
    arrived: { Entity }?,
    unseen: Set<Entity>?,
    -- The signals are in the order sent.
    signals: { Signal },
    -- The key is the `id` of the task's handle.
    tasks: { [number]: Task },
    last_task: number,
    -- The key is the tick at which the tasks wake.
    due: { [number]: { Task } },
    -- So many entries of `due` are of tasks that no longer wake then.
    stale_due: number?,
    -- These tasks wake as soon as the running phase is over.
    ready: { Task },
    remains: { [Entity]: Despawned },
    -- Each pack has an entity of its own.
    packs: { [string]: Entity },
    saving: { PendingSave }?,
    wants_sweep: boolean?,
    -- The key is the entity's number and the behaviour's name.
    failing: { [string]: FailureStreak }?,
    unstarted: { FailedStart }?,
    -- Each mod is so many bytes over its allowance of log text.
    printed: { [string]: number }?,
    -- Each mod whose extensions are disabled has the script whose editing enables them again.
    withdrawn: { [string]: string }?,
    -- The console's lines have these globals of their own, which are the locals that they have declared.
    console: Table?,
}

-- The state was built from this, which is compared with the files after an edit. It is saved, but not hashed.
export type Basis = {
    -- The key is the behaviour's name.
    defaults: { [string]: Table },
    -- A task from a save of format 1 has the waits of its function here, under its `code`.
    waits: { [string]: string },
    -- These errors have been reported, and are reported again after a rewind.
    faults: { ScriptError },
    shelf: { [Entity]: Shelf },
    -- For each behaviour and entity, a file sets the fields with these names, each between line feeds.
    given: { [string]: { [Entity]: string } },
    -- The scripts had these versions at the last reload. A save of format 1 does not say.
    versions: { [string]: string }?,
    -- The key is the name of the stopped mod.
    withheld: { [string]: { ReplacedFunction } }?,
}

return {}
