#!/usr/bin/env python3
"""Writes the files that are made from api/model.toml.

Usage: generate_bindings.py [--check]    With --check it writes nothing, and fails if one is out of date.
"""
import json
import re
import sys
import textwrap
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator

ROOT = Path(__file__).resolve().parent.parent
NOTICE = "Made by scripts/generate_bindings.py from api/model.toml. Do not edit it."
FIELD = re.compile(r"(?P<base>[\w.|]+)(?P<many>\[\]|\{\})?(?P<mark>[!?]?)(?: (?P<about>.*))?")
METHOD = re.compile(r"\((?P<parameters>.*?)\)(?: -> (?P<result>\S+))?\.(?: (?P<about>.*))?")
NAMESPACES = {"command": "commands", "event": "events", "table": "tables"}
Schema = dict[str, Any]


def numbers(*counts: int) -> Schema:
    return {"type": "array", "items": {"type": "number"}, "minItems": min(counts), "maxItems": max(counts)}


@dataclass(frozen=True)
class Scalar:
    cpp: str
    # With {} for the name.
    c: str
    lua: str
    schema: Schema


TEXT = Scalar("std::string", "const char* {}", "string", {"type": "string"})
SCALARS = {
    "bool": Scalar("bool", "int32_t {}", "boolean", {"type": "boolean"}),
    "integer": Scalar("std::int64_t", "int64_t {}", "integer", {"type": "integer"}),
    "number": Scalar("double", "double {}", "number", {"type": "number"}),
    "text": TEXT,
    "entity": TEXT,
    "colour": Scalar(TEXT.cpp, TEXT.c, "string|integer[]", {"anyOf": [TEXT.schema, numbers(3)]}),
    "json": Scalar(TEXT.cpp, TEXT.c, "any", {}),
    "quat": Scalar("std::array<double, 4>", "double {}[4]", "number[]", numbers(4)),
    "rotation": Scalar("std::vector<double>", "crumple_number_list {}", "number[]", numbers(3, 4)),
    **{f"vec{n}": Scalar(f"std::array<double, {n}>", f"double {{}}[{n}]", "number[]", numbers(n)) for n in (2, 3, 4)},
}


@dataclass(frozen=True)
class Field:
    name: str
    base: str
    many: str
    mark: str
    about: str

    @property
    def choices(self) -> list[str]:
        return self.base.split("|") if "|" in self.base else []

    @property
    def scalar(self) -> Scalar | None:
        return TEXT if self.choices else SCALARS.get(self.base)


@dataclass(frozen=True)
class Struct:
    section: str
    name: str
    about: str
    fields: list[Field]
    is_live_only: bool

    @property
    def own_name(self) -> str:
        return self.name.title().replace("_", "") if self.section in NAMESPACES else self.name

    @property
    def path(self) -> str:
        """As a field of the model names it."""
        return f"{NAMESPACES[self.section]}.{self.own_name}" if self.section in NAMESPACES else self.name

    @property
    def cpp(self) -> str:
        return self.path.replace(".", "::")

    @property
    def c(self) -> str:
        return c_name(self.path)


def c_name(path: str) -> str:
    space, _, name = path.rpartition(".")
    snake = re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()
    return f"crumple_{snake}_{space[:-1]}" if space else f"crumple_{snake}"


def structs_of(model: Schema) -> list[Struct]:
    """Each comes after those that it holds."""

    def fields_of(table: dict[str, Any]) -> Iterator[Field]:
        for key, spec in table.items():
            if key == "extends":
                for part in [spec] if isinstance(spec, str) else spec:
                    yield from fields_of(model["struct"][part])
            elif key not in ("about", "is_part", "is_live_only"):
                match = FIELD.fullmatch(spec)
                if not match:
                    sys.exit(f"api/model.toml: {key}: cannot read {spec!r}")
                yield Field(key, match["base"], match["many"] or "", match["mark"], match["about"] or "")

    return [Struct(section, name, table.get("about", ""),
                   [Field("tick", "integer", "", "", "")] * (section == "event") + list(fields_of(table)),
                   table.get("is_live_only", False))
            for section in ("struct", "result", "existing", "command", "event", "table")
            for name, table in model[section].items() if not table.get("is_part")]


def comment(text: str, prefix: str) -> list[str]:
    return textwrap.wrap(text, 120, initial_indent=prefix, subsequent_indent=prefix)


def c_comment(text: str, indent: str = "") -> list[str]:
    return [f"{indent}/* {text} */"] if text else []


def described(field: Field) -> str:
    form = {"json": "As JSON.", "colour": 'As "#rrggbb".', "rotation": "Degrees about X, Y and Z, or a quaternion."}
    choices = "One of " + ", ".join(field.choices) + "." if field.choices else ""
    return " ".join(filter(None, [field.about, choices, form.get(field.base, "")]))


def cpp_member(field: Field) -> str:
    kind = field.scalar.cpp if field.scalar else field.base.replace(".", "::")
    kind = f"std::vector<{kind}>" if field.many else kind
    kind = f"std::optional<{kind}>" if field.mark == "?" else kind
    # Each has an initialiser, so that a designated one which leaves it out draws no warning.
    return f"    {kind} {field.name}{{{'0, 0, 0, 1' if field.base == 'quat' else ''}}};"


def cpp_types(structs: list[Struct]) -> Iterator[str]:
    yield from [f"// {NOTICE}", "// Commands, events and the answers to queries, with the keys that scenes and traces give them.",
                "// clang-format off", "// NOLINTBEGIN(readability-redundant-member-init)", "#pragma once", ""]
    yield from (f"#include <{name}>" for name in ("array", "cstdint", "optional", "string", "string_view", "vector"))
    for sections in (("struct", "result"), ("command",), ("event",), ("table",)):
        space = "::".join(filter(None, ["crumple", NAMESPACES.get(sections[0])]))
        yield from ["", f"namespace {space} {{", ""]
        for struct in (each for each in structs if each.section in sections):
            yield from [*comment(struct.about, "/// "), f"struct {struct.own_name} {{"]
            if label := {"command": "kAction", "event": "kType"}.get(struct.section):
                yield f'    static constexpr std::string_view {label} = "{struct.name}";'
            for field in struct.fields:
                yield from [*comment(described(field), "    /// "), cpp_member(field)]
            yield from ["};", ""]
        yield f"}}  // namespace {space}"
    yield "// NOLINTEND(readability-redundant-member-init)"


def c_list_name(field: Field) -> str:
    return (f"crumple_{'text' if field.scalar is TEXT else field.base}" if field.scalar else c_name(field.base)) + "_list"


def c_member(field: Field) -> str:
    if field.many:
        return f"{c_list_name(field)} {field.name}"
    form = field.scalar.c if field.scalar else c_name(field.base) + " {}"
    if field.mark == "?" and "*" not in form:
        form = f"const {form.split()[0]}* {{}}"
    return form.format(field.name)


def c_types(structs: list[Struct]) -> Iterator[str]:
    yield from [f"/* {NOTICE}", " * The types of game_types.h, for C. A null pointer or list leaves its key out. */", "/* clang-format off */",
                "/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C. */", "#ifndef CRUMPLE_WORLD_C_TYPES_H",
                "#define CRUMPLE_WORLD_C_TYPES_H", "", "#include <stddef.h>", "#include <stdint.h>", "", "#ifdef __cplusplus", 'extern "C" {',
                "#endif", "", "typedef struct crumple_world crumple_world;",
                "typedef struct { const double* items; size_t count; } crumple_number_list;"]
    lists = {"crumple_number_list"}
    for struct in (each for each in structs if each.section != "existing"):
        yield ""
        for field in (each for each in struct.fields if each.many and c_list_name(each) not in lists):
            lists.add(c_list_name(field))
            form = field.scalar.c if field.scalar else c_name(field.base) + " {}"
            items = form.format("const* items") if "*" in form else "const " + form.format("(*items)" if "[" in form else "*items")
            yield f"typedef struct {{ {items}; size_t count; }} {c_list_name(field)};"
        yield from [*c_comment(struct.about), f"typedef struct {struct.c} {{"]
        for field in struct.fields:
            count = f"{field.base[-1]} numbers." if field.mark == "?" and field.base.startswith("vec") else ""
            yield from [*c_comment(f"{count} {described(field)}".strip(), "    "), f"    {c_member(field)};"]
        yield f"}} {struct.c};"
        if struct.section == "command":
            yield f"int32_t crumple_command_{struct.name}(crumple_world* world, const {struct.c}* command);"
        elif struct.section == "event":
            yield f"const {struct.c}* crumple_event_as_{struct.name}(crumple_world* world, size_t index);"
    yield from ["", "#ifdef __cplusplus", "}", "#endif", "", "#endif", "/* NOLINTEND(modernize-*, readability-identifier-naming) */"]


def form_of(field: Field) -> str:
    if field.base == "json" or field.many == "{}":
        return "kJson" if field.base == "json" else "kByName"
    if field.mark == "?" and not field.many and field.base.startswith("vec"):
        return f"kOptional{field.base.title()}"
    return {"!": "kRequired", "?": "kOptional", "": "kUnlessZero"}[field.mark]


def field_lists(structs: list[Struct]) -> Iterator[str]:
    yield from [f"// {NOTICE}", "// clang-format off", "#pragma once", "", '#include "crumple/rules.h"', '#include "crumple/world_c_types.h"',
                '#include "server/bindings/field_form.h"', "", "namespace crumple::server {", ""]
    for struct in structs:
        twins = struct.cpp if struct.section == "existing" else f"{struct.cpp}, {struct.c}"
        yield f"void list_fields(OneOf<{twins}> auto& all, auto&& visit) {{"
        yield from (f'    visit("{field.name}", all.{field.name}, FieldForm::{form_of(field)});' for field in struct.fields)
        yield from ["}", ""]
    yield "}  // namespace crumple::server"
    for section in ("command", "event"):
        rows = [f"X({each.own_name}, {each.name})" for each in structs if each.section == section]
        yield from ["", " \\\n    ".join([f"#define CRUMPLE_FOR_EACH_{section.upper()}(X)", *rows])]


def lua_type(field: Field) -> str:
    kind = "|".join(f'"{word}"' for word in field.choices) or (field.scalar.lua if field.scalar else f"crumple.{field.base}")
    return {"": kind, "[]": f"{kind}[]", "{}": f"table<string, {kind}>"}[field.many]


def lua_annotations(structs: list[Struct]) -> Iterator[str]:
    yield from ["---@meta", f"-- {NOTICE}"]
    by_name = {struct.path for struct in structs for each in structs for field in each.fields
               if field.many == "{}" and field.base == struct.path}
    for struct in (each for each in structs if each.section != "table"):
        is_given = struct.section in ("command", "struct")
        yield from ["", *comment(struct.about, "---"), f"---@class {'(exact) ' * is_given}crumple.{struct.path}"]
        if struct.section == "event":
            yield f'---@field type "{struct.name}"'
        for field in struct.fields[struct.path in by_name:]:
            may_lack = field.mark == "?" or (field.mark != "!" and (is_given or field.base == "entity" and not field.many))
            yield f"---@field {field.name}{'?' * may_lack} {lua_type(field)} {field.about}".rstrip()
        if struct.name == "EntityState":
            yield from ["---@field position number[] That of its pose.", "---@field rotation number[]"]
    yield from ["", "---One action.", "---@class (exact) crumple.Command",
                "---@field seen_by? string For a raycast or a shot: it meets the world as this seat's player saw it.",
                "---@field seen_tick? integer"]
    yield from (f"---@field {each.name}? crumple.{each.path} {each.about}".rstrip() for each in structs if each.section == "command")
    yield from ["", "---@alias crumple.Event"]
    yield from (f"---| crumple.{each.path}" for each in structs if each.section == "event")


def lua_methods(classes: dict[str, dict[str, str]]) -> Iterator[str]:
    aliases = {"who": "crumple.Player|string", "bytes": "string|number|boolean|nil", "done": "boolean done, string? refusal",
               "pose": "number[]|{position: number[], rotation?: number[]}"}
    for owner, methods in classes.items():
        yield from ["", f"---@class crumple.{owner}", *["---@field game crumple.Game"] * (owner == "Playtest"), f"local {owner} = {{}}"]
        for name, spec in methods.items():
            match = METHOD.fullmatch(spec)
            if not match:
                sys.exit(f"api/model.toml: {name}: cannot read {spec!r}")
            parameters = [each.split(": ") for each in match["parameters"].split(", ") if each]
            yield from ["", *comment(match["about"] or "", "---")]
            yield from (f"---@param {parameter} {aliases.get(kind, kind)}" for parameter, kind in parameters)
            if match["result"]:
                yield f"---@return {aliases.get(match['result'], match['result'])}"
            yield f"function {owner}:{name}({', '.join(parameter.rstrip('?') for parameter, _ in parameters)}) end"
    yield from ["", "---Only for `crumple test`.", "---@param scene string", "---@return crumple.Playtest", "function playtest(scene) end"]


def command_schema(structs: list[Struct]) -> Schema:
    named = {struct.path: struct for struct in structs}

    def of_struct(struct: Struct, skipped: int = 0) -> Schema:
        fields = struct.fields[skipped:]
        return {**({"description": struct.about} if struct.about else {}), "type": "object", "additionalProperties": False,
                "required": [field.name for field in fields if field.mark == "!"],
                "properties": {field.name: of_field(field) for field in fields}}

    def of_field(field: Field) -> Schema:
        one = {"enum": field.choices} if field.choices else field.scalar.schema if field.scalar else \
            of_struct(named[field.base], field.many == "{}")
        if field.name.endswith(("group", "part")) and field.base == "text":
            one = {"type": ["string", "integer"]}
        whole = {"": one, "[]": {"type": "array", "items": one}, "{}": {"type": "object", "additionalProperties": one}}[field.many]
        return {**whole, **({"description": field.about} if field.about else {})}

    return {"$comment": NOTICE,
            "properties": {each.name: of_struct(each) for each in structs if each.section == "command" and not each.is_live_only}}


def main(arguments: list[str]) -> int:
    model = tomllib.loads((ROOT / "api" / "model.toml").read_text(encoding="utf-8"))
    structs = structs_of(model)
    files = {"include/crumple/game_types.h": "\n".join(cpp_types(structs)),
             "include/crumple/world_c_types.h": "\n".join(c_types(structs)),
             "server/bindings/field_lists.h": "\n".join(field_lists(structs)),
             "content/built_in/api/types.lua": "\n".join([*lua_annotations(structs), *lua_methods(model["method"])]),
             "content/built_in/api/commands.schema.json": json.dumps(command_schema(structs), ensure_ascii=False, separators=(",", ":"))}
    stale = [name for name, text in files.items()
             if not (ROOT / name).exists() or (ROOT / name).read_text(encoding="utf-8") != text + "\n"]
    for name in stale:
        print(f"{name} is out of date: run scripts/generate_bindings.py" if "--check" in arguments else f"wrote {name}")
        if "--check" not in arguments:
            (ROOT / name).write_text(files[name] + "\n", encoding="utf-8")
    return 1 if stale and "--check" in arguments else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
