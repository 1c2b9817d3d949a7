"""Checks the published JSON Schema of scenes. Its argument is the `crumple` program."""

import json
import subprocess
import sys
import tomllib
import unittest
from pathlib import Path

import jsonschema  # type: ignore[import]

ROOT = Path(__file__).resolve().parents[2]
PUBLISHED = (ROOT / "docs/reference/scene.schema.json").read_text()
VALIDATOR = jsonschema.Draft7Validator(json.loads(PUBLISHED))
# No file of a type or of settings has one of these.
SCENE_TABLES = {"body", "breakable", "vehicle", "character", "place", "prefab", "include", "world"}


def complaints(text: str) -> list[str]:
    return [f"{list(error.absolute_path)}: {error.message}" for error in VALIDATOR.iter_errors(tomllib.loads(text))]


class SceneSchema(unittest.TestCase):
    def test_it_is_current(self) -> None:
        printed = subprocess.run([sys.argv[1], "schema", "--scenes"], capture_output=True, text=True, check=True).stdout
        self.assertTrue(printed == PUBLISHED, "run: crumple schema --scenes > docs/reference/scene.schema.json")
        jsonschema.Draft7Validator.check_schema(json.loads(printed))

    def test_every_scene_fits(self) -> None:
        files = [file for folder in ("content", "examples", "tests") for file in (ROOT / folder).rglob("*.toml")]
        scenes = [file for file in files if SCENE_TABLES & tomllib.loads(file.read_text()).keys()]
        self.assertGreater(len(scenes), 10)
        for scene in scenes:
            self.assertEqual(complaints(scene.read_text()), [], scene)

    def test_a_mistake_does_not(self) -> None:
        good = """
            world.gravity = [0, -9, 0]
            prefab.post.body = [{ name = "pole", shape.box = [1, 2, 1], friction = 1, motion = "static" }]
            place = [{ name = "posts", prefab = "post", count = 2, step = [0, 0, 3] }]
            command = [{ tick = 0, remove = { target = "posts.1" } }]
            """
        self.assertEqual(complaints(good), [])
        for right, wrong in [
            ("gravity", "gravty"),
            ("friction", "frcition"),
            ("box", "bxo"),
            ("post.body", "post.bodies"),
            ("step", "stpe"),
            ("target", "traget"),
            ("remove", "remvoe"),
            ('"static"', '"fixed"'),
            ("[1, 2, 1]", "[1, 2]"),
            ("count = 2", 'count = "2"'),
            ('prefab = "post",', ""),
        ]:
            self.assertNotEqual(complaints(good.replace(right, wrong)), [], wrong)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
