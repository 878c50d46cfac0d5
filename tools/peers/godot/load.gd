# The scene of `tallow bench load` as a text scene. Prints "load <ms from the file to the nodes in the tree>".
extends SceneTree

const ENTITIES := 100000

func _initialize() -> void:
	_write("res://goal.gd", "extends Spatial\nexport var goal := Vector3()\n")
	var lines := PoolStringArray()
	lines.append('[gd_scene load_steps=2 format=2]\n\n[ext_resource path="res://goal.gd" type="Script" id=1]\n')
	lines.append('[node name="main" type="Spatial"]\n')
	for i in ENTITIES:
		lines.append('[node name="a%d" type="Spatial" parent="."]' % i)
		lines.append("transform = Transform( 1, 0, 0, 0, 1, 0, 0, 0, 1, %d, 0, %d )" % [i % 100, i / 100])
		lines.append("script = ExtResource( 1 )")
		lines.append("goal = Vector3( %d, 0, %d )\n" % [(i * 7) % 50 + 2, (i * 13) % 50 + 2])
	_write("res://load.tscn", lines.join("\n"))

func _idle(_delta: float) -> bool:
	var start := OS.get_ticks_usec()
	var scene: Node = load("res://load.tscn").instance()
	root.add_child(scene)
	var end := OS.get_ticks_usec()
	if scene.get_child_count() == ENTITIES and scene.get_child(1).goal.x == 9:
		print("load %.3f" % ((end - start) / 1000.0))
	quit()
	return false

func _write(path: String, text: String) -> void:
	var file := File.new()
	file.open(path, File.WRITE)
	file.store_string(text)
	file.close()
