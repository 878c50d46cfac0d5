# The work of engine/tools/bench/moving/meshes.lua. With SHOT set to a file's name, the last frame is written there.
# The floor is tiled because Godot gives a mesh at most eight lights, which also rules out one MultiMesh for the boxes.
extends SceneTree

var is_own := OS.get_environment("GALLIUM_NOOP") != ""
var boxes := []
var velocities := []
var times := []
var last := 0

func _initialize() -> void:
	OS.low_processor_usage_mode_sleep_usec = 0
	var camera := Camera.new()
	camera.fov = 60
	camera.far = 100
	camera.transform = Transform(Basis(), Vector3(0, 22, 28)).looking_at(Vector3(0, 0, 4), Vector3.UP)
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = Color("#203040")
	camera.environment.ambient_light_color = Color.white
	camera.environment.ambient_light_energy = 0.1
	root.add_child(camera)

	var sun := DirectionalLight.new()
	sun.rotation_degrees = Vector3(-50, 30, 0)
	sun.light_energy = 0.4
	sun.shadow_enabled = true
	sun.directional_shadow_max_distance = 70
	root.add_child(sun)

	var material := SpatialMaterial.new()
	material.params_diffuse_mode = SpatialMaterial.DIFFUSE_LAMBERT
	var small := _cube(Vector3.ONE * 0.5, material)
	var tile := _cube(Vector3(6, 1, 6), material)
	for i in 2000:
		var box := _add(small, Vector3(i * 7919 % 397 / 10.0 - 19.8, 0.25 + i % 5 * 0.4, i * 104729 % 389 / 10.0 - 19.4))
		box.rotation_degrees.y = i
		boxes.append(box)
		velocities.append(Vector3(cos(i), 0, sin(i)) * 2)
	for i in 64:
		_add(tile, Vector3(i % 8 * 6 - 21, -0.5, i / 8 * 6 - 21))
	for i in 16:
		var lamp := OmniLight.new()
		lamp.translation = Vector3(i % 4 * 10 - 15, 3, i / 4 * 10 - 15)
		lamp.omni_range = 8
		lamp.light_color = Color("#ff9040")
		root.add_child(lamp)

func _idle(_delta: float) -> bool:
	for i in 2000:
		var velocity: Vector3 = velocities[i]
		var position: Vector3 = boxes[i].translation + velocity / 60.0
		if abs(position.x) > 20:
			velocities[i].x = -velocity.x
		elif abs(position.z) > 20:
			velocities[i].z = -velocity.z
		boxes[i].translation = position

	var now := OS.get_ticks_usec()
	if last != 0:
		times.append(now - last)
	last = now
	if times.size() == (150 if is_own else 15):
		times.sort()
		print("%s %.3f" % ["meshes_own" if is_own else "meshes", times[times.size() / 2] / 1000.0])
		if OS.get_environment("SHOT") != "" and not is_own:
			var picture := root.get_texture().get_data()
			picture.flip_y()
			picture.save_png(OS.get_environment("SHOT"))
		quit()
	return false

func _cube(size: Vector3, material: Material) -> Mesh:
	var cube := CubeMesh.new()
	cube.size = size
	cube.material = material
	return cube

func _add(mesh: Mesh, at: Vector3) -> MeshInstance:
	var instance := MeshInstance.new()
	instance.mesh = mesh
	instance.translation = at
	root.add_child(instance)
	return instance
