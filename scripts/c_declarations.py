"""Reads the C API's headers, for the scripts that generate bindings from them.

It knows only the plain C that those headers use, and refuses anything else, so that no binding quietly lacks a part.
"""
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterable

HEADERS = Path(__file__).resolve().parent.parent / "include" / "crumple"
# Each is aligned to its size, as on x86-64, AArch64 and wasm32. A size_t is as large as a pointer.
SCALAR_SIZES = {"char": 1, "int8_t": 1, "uint8_t": 1, "int16_t": 2, "uint16_t": 2, "int32_t": 4, "uint32_t": 4,
                "int64_t": 8, "uint64_t": 8, "float": 4, "double": 8}

# C leaves its enums unnamed. By the words that their values start with.
ENUM_NAMES = {"CRUMPLE_STATUS_": "ClientStatus", "CRUMPLE_ENTITY_": "EntityKind", "CRUMPLE_HIT_": "HitKind",
              "CRUMPLE_DRAW_": "DrawableKind", "CRUMPLE_PANE_": "PaneState", "CRUMPLE_STRESS_": "StressMode", "CRUMPLE_WRAP_": "Wrap",
              "CRUMPLE_POSTURE_": "Posture", "CRUMPLE_FOOTING_": "Footing", "CRUMPLE_EFFECT_": "EffectMaterial",
              "CRUMPLE_CHANGE_": "ChangeKind"}
# C has one type for enums, numbers and flags, so each int32_t field must be named in one of these three.
ENUM_FIELDS = {"entity.kind": "EntityKind", "hit.kind": "HitKind", "drawable.kind": "DrawableKind", "pane.kind": "DrawableKind",
               "pane.state": "PaneState", "stress.mode": "StressMode", "material.wrap_u": "Wrap", "material.wrap_v": "Wrap",
               "input.posture": "Posture", "character.posture": "Posture", "character.footing": "Footing",
               "effect_mesh.material": "EffectMaterial", "change.kind": "ChangeKind", "instance_change.kind": "ChangeKind"}
NUMBERS = re.compile(r"gear|group|parent|reserved\d*")
FLAGS = re.compile(r"(has|is|no)_\w+|own_transport|spectator|handbrake|boost|jump|use|sprint|mantle|grab|toss|next_place|"
                   r"resuming|at_rest|predicted|cosmetic|transparent|double_sided|interior|damaged|engine_is_exact|"
                   r"engine_stopped|attached|contact|burst|in_vehicle|down|aims|mantling")
# The length of what a pointer points to is in the next field, unless another is named here.
LENGTHS = {"mesh.damage": "vertex_count", "effects_frame.vertices": "vertex_count", "effects_frame.indices": "index_count"}

COMMENT = r"/\*(?P<comment>(?:(?!\*/).)*)\*/"
# What a header has besides declarations: its guard, its includes and the wrapping for C++.
NOISE = re.compile(r"\A/\*.*?\*/|/\* NOLINT.*?\*/|#ifdef __cplusplus\n.*?#endif|^#(?:ifndef|include|endif|define \w+$)[^\n]*",
                   re.DOTALL | re.MULTILINE)
DECLARATION = re.compile(rf"""\s*(?:{COMMENT}\s*)?(?:
      \#define\ (?P<macro>\w+)\ (?P<value>\w+)
    | enum\ \{{(?P<enumerators>[^}}]*)\}};
    | typedef\ struct\ (?P<handle>\w+)\ (?P=handle);
    | typedef\ struct\ (?P<struct>\w+)\ \{{(?P<fields>[^}}]*)\}}\ (?P=struct);
    | (?P<function>[\w\s*]+)\((?P<parameters>[^)]*)\);
)""", re.DOTALL | re.VERBOSE)
FIELD = re.compile(rf"\s*(?:{COMMENT}\s*)?(?P<declarator>[^;]+);", re.DOTALL)
DECLARATOR = re.compile(r"(?P<const>const\s+)?(?P<type>\w+)(?P<stars>(?:\*(?: const\b)?)*)\s+(?P<name>\w+)(?:\[(?P<length>\d+)\])?")


@dataclass(frozen=True)
class CType:
    """`const char* const*` has the name "char", two pointers, and is const."""
    name: str
    pointers: int = 0
    is_const: bool = False

    @property
    def is_pointer(self) -> bool:
        return self.pointers > 0

    @property
    def is_text(self) -> bool:
        return self == CType("char", 1, True)


@dataclass(frozen=True)
class Constant:
    name: str
    value: int
    comment: str = ""


@dataclass(frozen=True)
class Enum:
    """C leaves them unnamed, so `prefix` is the words that all values start with, such as "CRUMPLE_STATUS_"."""
    prefix: str
    values: tuple[Constant, ...]

    @property
    def name(self) -> str:
        return ENUM_NAMES[self.prefix]


@dataclass(frozen=True)
class Field:
    """Of a struct, or a function's parameter. `length` is None unless it is an array."""
    name: str
    type: CType
    length: int | None = None
    comment: str = ""


@dataclass(frozen=True)
class Struct:
    name: str
    fields: tuple[Field, ...]
    comment: str = ""

    def key_of(self, member: Field) -> str:
        """Such as "mesh.vertices"."""
        return f"{bare(self.name)}.{member.name}"

    def enum_of(self, member: Field) -> str | None:
        return ENUM_FIELDS.get(self.key_of(member))

    def is_flag(self, member: Field) -> bool:
        if member.type != CType("int32_t") or self.enum_of(member) or NUMBERS.fullmatch(member.name):
            return False
        if not FLAGS.fullmatch(member.name):
            raise ValueError(f"{self.key_of(member)} needs a place in ENUM_FIELDS, NUMBERS or FLAGS")
        return True

    def length_of(self, pointer: Field) -> str:
        """The field that counts what it points to."""
        name = LENGTHS.get(self.key_of(pointer)) or self.fields[self.fields.index(pointer) + 1].name
        if not name.endswith(("count", "size")):
            raise ValueError(f"{self.key_of(pointer)} needs a line in LENGTHS")
        return name


@dataclass(frozen=True)
class Function:
    name: str
    result: CType
    parameters: tuple[Field, ...]
    header: str
    comment: str = ""


@dataclass(frozen=True)
class Layout:
    size: int
    alignment: int
    # By field, for a struct.
    offsets: dict[str, int] = field(default_factory=dict)


@dataclass
class Declarations:
    """All in the headers' order."""
    constants: list[Constant] = field(default_factory=list)
    enums: list[Enum] = field(default_factory=list)
    # The structs that are only ever pointed to.
    handles: list[str] = field(default_factory=list)
    structs: dict[str, Struct] = field(default_factory=dict)
    functions: list[Function] = field(default_factory=list)

    def layout(self, of: CType | str, pointer_size: int) -> Layout:
        """Of a type, or of a struct or scalar by its name."""
        kind = CType(of) if isinstance(of, str) else of
        if kind.is_pointer or kind.name == "size_t":
            return Layout(pointer_size, pointer_size)
        if kind.name in SCALAR_SIZES:
            return Layout(SCALAR_SIZES[kind.name], SCALAR_SIZES[kind.name])
        end, alignment, offsets = 0, 1, {}
        for member in self.structs[kind.name].fields:
            item = self.layout(member.type, pointer_size)
            offsets[member.name] = aligned(end, item.alignment)
            end = offsets[member.name] + item.size * (member.length or 1)
            alignment = max(alignment, item.alignment)
        return Layout(aligned(end, alignment), alignment, offsets)


def bare(name: str) -> str:
    return name.removeprefix("crumple_")


def pascal(name: str) -> str:
    return "".join(word.capitalize() for word in name.split("_"))


def camel(name: str) -> str:
    first, _, rest = name.partition("_")
    return first.lower() + pascal(rest)


def aligned(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment


def comment_of(match: re.Match[str]) -> str:
    return " ".join(re.sub(r"\n\s*\*", " ", match["comment"] or "").split())


def read_declarator(text: str, comment: str = "") -> Field:
    match = DECLARATOR.fullmatch(text.strip())
    if match is None:
        raise ValueError(f"cannot read '{text.strip()}'")
    kind = CType(match["type"], match["stars"].count("*"), match["const"] is not None)
    return Field(match["name"], kind, int(match["length"]) if match["length"] else None, comment)


def read_enum(text: str) -> Enum:
    values: list[Constant] = []
    for item in text.split(","):
        name, _, given = item.partition("=")
        values.append(Constant(name.strip(), int(given, 0) if given else values[-1].value + 1 if values else 0))
    prefix = values[0].name
    while not (prefix.endswith("_") and all(value.name.startswith(prefix) for value in values)):
        if not prefix:
            raise ValueError(f"the values beside {values[0].name} share no prefix")
        prefix = prefix[:-1]
    return Enum(prefix, tuple(values))


def add_declaration(match: re.Match[str], header: str, into: Declarations) -> None:
    comment = comment_of(match)
    if match["macro"]:
        into.constants.append(Constant(match["macro"], int(match["value"].rstrip("U"), 0), comment))
    elif match["enumerators"]:
        into.enums.append(read_enum(match["enumerators"]))
    elif match["handle"]:
        into.handles.append(match["handle"])
    elif match["struct"]:
        fields = (read_declarator(member["declarator"], comment_of(member)) for member in FIELD.finditer(match["fields"]))
        into.structs[match["struct"]] = Struct(match["struct"], tuple(fields), comment)
    else:
        function = read_declarator(match["function"])
        parameters = () if match["parameters"] == "void" else tuple(map(read_declarator, match["parameters"].split(",")))
        into.functions.append(Function(function.name, function.type, parameters, header, comment))


def client_headers() -> list[Path]:
    return sorted(HEADERS.glob("c_*.h"))


def read_headers(headers: Iterable[Path] | None = None) -> Declarations:
    """Those of the client library, unless it is given others. Raises ValueError for what it cannot read."""
    declarations = Declarations()
    for header in client_headers() if headers is None else headers:
        text = NOISE.sub("", header.read_text(encoding="utf-8")).rstrip()
        position = 0
        try:
            while position < len(text):
                match = DECLARATION.match(text, position)
                if match is None:
                    raise ValueError(f"cannot read '{text[position:].strip().splitlines()[0]}'")
                add_declaration(match, header.name, declarations)
                position = match.end()
        except ValueError as error:
            raise ValueError(f"{header}: {error}") from None
    return declarations
