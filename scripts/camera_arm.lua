--!strict
-- Holds a camera behind its parent, the pivot, and brings it in ahead of whatever is in the way. The script that turns
-- the pivot calls `swing` once a tick, afterwards.
local CameraExtent = require("camera_extent")
local PlayerNumber = require("player_number")

local CameraArm: Behaviour = {
    fields = {
        distance = 4, -- metres from the pivot, when nothing is in the way
        min_distance = 0.125, -- the nearest that zooming brings it
        max_distance = 12.5, -- the furthest
        zoom_factor = 1.15, -- of the distance, for each press or notch
        rise = 5, -- degrees that the arm is above the line of sight
        gap = 0.05, -- metres kept from an obstacle
        return_speed = 1.5, -- m/s at which it goes back out

        -- Kept up by this script.
        reach = -1, -- metres from the pivot now; below 0 while it is not out
        last_pivot = vector.zero,
        full_near = 0, -- the camera's own `near`, while there is no room for that
        short_near = 0, -- what it has in the meantime; 0 while it has its own
    },
}

type Swing = {
    ignore: Entity?, -- no obstacle, nor is anything below it
    folded: boolean?, -- puts the camera at the pivot
    by_mouse: boolean, -- whether the mouse is turning the pivot
}

-- A pivot that moved more metres than this in a tick was teleported.
local LONGEST_MOVE = 2
-- Metres of open space to look for around the camera, the most first.
local ROOMS = { 2, 1, 0.5, 0.25, 0.1, 0.02 }
-- Shares of the camera's `near` to try where there is little room, the most first.
local NEAR_SHARES = { 1, 0.7, 0.5, 0.35, 0.25, 0.17, 0.12, 0.08, 0.05, 0.02 }

-- The radius of a sphere around a camera that takes in the corners of its near plane.
local function lens_radius(camera: any, near: number): number
    return vector.magnitude(CameraExtent.size(camera, near) / 2 + vector.create(0, 0, near))
end

local function is_clear(at: vector, radius: number, ignore: Entity?): boolean
    local size = vector.one * math.clamp(2 * radius, 0.002, 1e4)
    return #physics.overlap({ shape = "sphere", size = size }, at, { ignore = ignore }) == 0
end

-- The furthest near plane, up to `near`, that is clear of everything at a place.
local function fitting_near(camera: any, near: number, at: vector, ignore: Entity?): number?
    for _, share in NEAR_SHARES do
        if is_clear(at, lens_radius(camera, near * share), ignore) then
            return near * share
        elseif camera.orthographic then
            break
        end
    end
    return nil
end

local function turned(direction: vector, yaw: number): vector
    local sin, cos = math.sin(math.rad(yaw)), math.cos(math.rad(yaw))
    return vector.create(direction.x * cos + direction.z * sin, direction.y, direction.z * cos - direction.x * sin)
end

-- Returns the share of the wanted distance that is clear.
function CameraArm:swing(dt: number, how: Swing): number
    local pivot = self.parent
    assert(pivot and self.camera, "camera_arm goes on a camera that has a parent")
    local near = self:own_near()
    if how.folded then
        self.position, self.reach = vector.zero, -1
        self.camera.look_limit = if how.by_mouse then 180 else 0
        self:fit_near(near, how.ignore)
        return 1
    end
    local zoomed = self:zoom()
    local from = pivot.world_position
    local along = pivot.up * math.sin(math.rad(self.rise)) - pivot.forward * math.cos(math.rad(self.rise))

    -- Frames are drawn between the last tick and this one, so the arm must be clear at both.
    local was_out = self.reach >= 0 and vector.magnitude(from - self.last_pivot) < LONGEST_MOVE
    local last_from, last_along = if was_out then self.last_pivot else from, turned(along, -self.camera.steady_turn)
    local radius = self:sweep_radius(near, from, how.ignore)
    local clear =
        math.min(self:sweep(from, along, radius, how.ignore), self:sweep(last_from, last_along, radius, how.ignore))

    self.reach = if was_out then math.min(clear, self.reach + self.return_speed * dt + math.max(zoomed, 0)) else clear
    self.world_position, self.last_pivot = from + along * self.reach, from
    self:fit_near(near, how.ignore)
    local drift = vector.magnitude(from - last_from + (along - last_along) * self.reach)
    self.camera.look_limit = if how.by_mouse then self:safe_turn(drift, how.ignore) else 0
    return clear / self.distance
end

-- Returns the metres that the wanted distance grew by.
function CameraArm:zoom(): number
    local controls = input.player(PlayerNumber.of(self))
    local before = self.distance
    local notches = (if controls.pressed("zoom_out") then 1 else 0) - (if controls.pressed("zoom_in") then 1 else 0)
    self.distance = math.clamp(before * self.zoom_factor ^ notches, self.min_distance, self.max_distance)
    return self.distance - before
end

-- The `near` that the camera was given, whether or not it has room for it.
function CameraArm:own_near(): number
    local near: number = self.camera.near
    return if near == self.short_near then self.full_near else near
end

-- Draws the near plane in where it would cut a wall, and puts it back afterwards.
function CameraArm:fit_near(near: number, ignore: Entity?)
    local camera = self.camera
    local fitting = math.max(fitting_near(camera, near, self.world_position, ignore) or near, 2e-4)
    if fitting < near or self.short_near > 0 then
        camera.near = math.min(fitting, near)
        self.full_near, self.short_near = near, if fitting < near then camera.near else 0
    end
end

-- The sphere must start clear of everything, or it would pass along what it starts in.
function CameraArm:sweep_radius(near: number, from: vector, ignore: Entity?): number
    local fitting = fitting_near(self.camera, near, from, ignore)
    -- An orthographic view is as wide at any distance. Where that does not fit, the arm keeps its middle clear.
    return if not fitting and self.camera.orthographic then near else lens_radius(self.camera, fitting or near)
end

-- How many metres of the arm are clear.
function CameraArm:sweep(from: vector, along: vector, radius: number, ignore: Entity?): number
    local to = from + along * (self.distance + self.gap)
    local hit = physics.sphere_cast(from, to, math.max(radius, 0.001), { ignore = ignore })
    return if hit then math.clamp(hit.distance - self.gap, 0, self.distance) else self.distance
end

-- The mouse turns the drawn view ahead of the next tick. This is how many degrees of that cannot reach a wall.
function CameraArm:safe_turn(drift: number, ignore: Entity?): number
    local radius = lens_radius(self.camera, self.camera.near) + drift
    for _, room in ROOMS do
        if is_clear(self.world_position, radius + room, ignore) then
            return math.min(math.deg(room / self.reach), 180)
        end
    end
    return 0
end

return CameraArm
