--!strict
-- Measures what a camera shows, for the scripts that move cameras.
local CameraExtent = {}

-- The width and height in pixels of what it draws into: its texture, or its viewport of the window.
function CameraExtent.pixels(camera: any): vector
    local texture: { number }? = camera.texture_size
    if texture then
        return vector.create(texture[1], texture[2], 0)
    end
    local viewport: { number } = camera.viewport
    local low = vector.create(viewport[1], viewport[2], 0)
    local high = vector.min(low + vector.create(viewport[3], viewport[4], 0), vector.one)
    local whole: vector = render.resolution(camera.player) or input.player(camera.player or 1).window_size
    return vector.max((high - low) * whole, vector.create(1, 1, 0))
end

-- The width and height in metres that it shows, `distance` metres in front of it.
function CameraExtent.size(camera: any, distance: number): vector
    local pixels = CameraExtent.pixels(camera)
    if camera.orthographic then
        return pixels / (camera.pixels_per_metre or pixels.y / camera.height)
    end
    local focal_length: number? = camera.focal_length
    local half_height = if focal_length then 12 / focal_length else math.tan(math.rad(camera.fov / 2))
    return pixels / pixels.y * 2 * half_height * distance
end

return CameraExtent
