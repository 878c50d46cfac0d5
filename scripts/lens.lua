--!strict
-- A round glass in front of the main camera that shows a second, narrower view. Its parts are in prefabs/lens.toml.
local PlayerNumber = require("player_number")

local Lens: Behaviour = {
    fields = {
        -- Degrees that the whole view would span at the glass's magnification.
        field = 20,
        -- The glass's share of the view's height.
        diameter = 0.6,
        raised = false, -- whether it is at the eye
        -- The action or key that raises it.
        action = "l",
        hold = false, -- it stays up only while that is held
        raise_time = 0.25, -- seconds
        rest_position = vector.create(0.25, -0.6, 0), -- where it is when lowered
        rest_rotation = vector.create(0, 0, 25), -- how it is turned when lowered

        -- Kept up by this script.
        lift = 0, -- from 0 when lowered to 1 at the eye
    },
}

-- The prefab's glass is this wide, and this far from the eye, in metres.
local GLASS_WIDTH, GLASS_DISTANCE = 0.1, 0.2

-- The tangent of half a camera's vertical field.
local function half_field(camera: Entity): number
    local focal_length = camera.camera.focal_length
    return if focal_length then 12 / focal_length else math.tan(math.rad(camera.camera.fov) / 2)
end

function Lens:start()
    self.lift = if self.raised then 1 else 0
    self:hold_up()
end

function Lens:update(dt: number)
    local controls = input.player(PlayerNumber.of(self))
    if self.hold and (controls.pressed(self.action) or controls.released(self.action)) then
        self.raised = controls.held(self.action)
    elseif controls.pressed(self.action) then
        self.raised = not self.raised
    end
    local step = dt / math.max(self.raise_time, dt)
    self.lift = math.clamp(self.lift + (if self.raised then step else -step), 0, 1)
    self:hold_up()
end

-- The button may have been let go while the game was paused.
function Lens:on_signal(name: string)
    if name == "menu_closed" and self.hold then
        self.raised = input.player(PlayerNumber.of(self)).held(self.action)
    end
end

function Lens:hold_up()
    local eye = self.view_space.camera or render.main_camera(PlayerNumber.of(self))
    local sight, body = self:find("sight"), self:find("body")
    if not (eye and sight and body) then
        return
    end
    if #game.players > 1 and eye.camera.player then
        -- Or every player would hold it.
        self.view_space.camera, sight.camera.player = eye, eye.camera.player
    end
    -- The glass shows only its own share of the narrow field, so things grow by the ratio of the fields at any size.
    sight.camera.fov = math.deg(2 * math.atan(math.tan(math.rad(self.field) / 2) * self.diameter))
    sight.camera.active = self.lift > 0

    -- Nearer or further, so that it covers the same share of any camera's view.
    local reach = GLASS_WIDTH / (2 * half_field(eye) * self.diameter)
    local lowered = 1 - self.lift * self.lift * (3 - 2 * self.lift)
    body.position = vector.create(0, 0, GLASS_DISTANCE - reach) * (1 - lowered) + self.rest_position * lowered
    body.rotation = self.rest_rotation * lowered
end

return Lens
