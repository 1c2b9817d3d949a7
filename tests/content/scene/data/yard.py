"""Makes yard.glb: blender --background --factory-startup --python yard.py"""

import math
from pathlib import Path
from typing import Any

import bpy  # type: ignore[import]

Triple = tuple[float, float, float]


def mark(name: str, turn: float, properties: dict[str, Any]) -> Any:
    thing = bpy.context.object
    thing.name = name
    thing.rotation_euler[2] = math.radians(turn)
    for key, value in properties.items():
        thing[key] = value
    return thing


def box(name: str, size: Triple, place: Triple, properties: dict[str, Any], turn: float = 0) -> Any:
    bpy.ops.mesh.primitive_cube_add(size=1, location=place)
    bpy.context.object.scale = size
    return mark(name, turn, properties)


def empty(name: str, place: Triple, properties: dict[str, Any], turn: float = 0) -> Any:
    bpy.ops.object.empty_add(location=place)
    return mark(name, turn, properties)


bpy.ops.wm.read_factory_settings(use_empty=True)
box("Ground", (40, 40, 1), (0, 0, -0.5), {})
box("Ice", (4, 4, 0.1), (-10, 0, 0.05), {"crumple": "surface", "surface": "ice", "friction": 0.05})
box("Guide", (1, 1, 1), (-10, 10, 0.5), {"crumple": "skip"})
box("Wall", (6, 0.3, 3), (0, 10, 1.5), {"crumple": "breakable", "material": "concrete", "fracture.pieces": 6}, 30)
box("Safe", (1, 1, 1), (5, 0, 0.5), {"crumple": "body", "name": "safe", "mass": 400.0, "tags": "loot, heavy", "lod": 2})
box("Exit", (3, 3, 2), (10, 0, 1), {"crumple": "sensor", "layers": [1, 2]})
box("Door", (1, 0.1, 2), (0.5, -5, 1.1), {"crumple": "body", "lock_position": '["y"]', "colour": "#804020"})
empty("Hinge", (0, -5, 1.1), {"crumple": "joint", "type": "hinge", "body": "yard/Door", "limits": [-90.0, 90.0]})
empty("Car", (0, -10, 0), {"crumple": "vehicle", "type": "van", "seat": False}, 90)
empty("Posts", (-5, -5, 0), {"crumple": "place", "prefab": "post", "count": 3, "step": [0.0, 0.0, 2.0]}, 90)
bpy.ops.export_scene.gltf(filepath=str(Path(__file__).with_suffix(".glb")), export_extras=True, export_texcoords=False)
