#!/usr/bin/env python3
"""Writes the C API's functions, enums and struct layouts on wasm32 as TypeScript, for client/web."""
from dataclasses import dataclass
from pathlib import Path

from c_declarations import CType, Declarations, Field, Struct, bare, camel, pascal, read_headers

OUTPUT = Path(__file__).resolve().parent.parent / "client" / "web" / "src" / "native" / "bindings.ts"
POINTER_SIZE = 4
ACCESSORS = {"uint8_t": "Uint8", "uint16_t": "Uint16", "int32_t": "Int32", "uint32_t": "Uint32", "size_t": "Uint32",
             "int64_t": "BigInt64", "uint64_t": "BigUint64", "float": "Float32", "double": "Float64"}


@dataclass(frozen=True)
class Span:
    """A pointer that is read as a typed array, with `width` elements for each that its length counts."""
    array: str
    width: int = 1


SPANS = {
    "mesh.vertices": Span("Float32Array", 12), "mesh.damage": Span("Float32Array", 2),
    "mesh.indices": Span("Uint32Array"), "mesh.edges": Span("Uint32Array"),
    "flag.vertices": Span("Float32Array", 8), "flag.indices": Span("Uint32Array"),
    "water.waves": Span("Float32Array", 6), "body.pieces": Span("Uint16Array"),
    "lattice.offsets": Span("Float32Array", 3), "pane.hits": Span("Float32Array", 3),
    "image.bytes": Span("Uint8Array"), "message.bytes": Span("Uint8Array"),
    "datagram.bytes": Span("Uint8Array"), "data_item.value": Span("Uint8Array"),
}
WRITTEN = {"options", "input", "ray", "sphere", "viewpoint", "effects_settings", "playback_options"}


@dataclass(frozen=True)
class Codec:
    """A type, and code that reads it at `{at}` or writes `{value}` there."""
    type: str
    read: str
    write: str = ""


def values_name(enum: str) -> str:
    return f"{enum[0].lower()}{enum[1:]}Values"


def codec_of(struct: Struct, member: Field) -> Codec:
    """Of one element, if it is an array."""
    kind = member.type
    if enum := struct.enum_of(member):
        values = values_name(enum)
        return Codec(enum, f"nameOf({values}, data.getInt32({{at}}, true))",
                     f"data.setInt32({{at}}, numberOf({values}, {{value}}), true)")
    if kind.is_text:
        return Codec("string", "heap.text(data.getUint32({at}, true))", "heap.setText({at}, {value})")
    if struct.is_flag(member):
        return Codec("boolean", "data.getInt32({at}, true) !== 0", "data.setInt32({at}, {value} ? 1 : 0, true)")
    if not kind.is_pointer and kind.name not in ACCESSORS:
        return Codec(pascal(bare(kind.name)), f"{camel(bare(kind.name))}.read(heap, {{at}})")
    accessor = "Uint32" if kind.is_pointer else ACCESSORS[kind.name]
    order = "" if accessor == "Uint8" else ", true"
    if accessor.startswith("Big"):
        return Codec("number", f"Number(data.get{accessor}({{at}}{order}))", f"data.set{accessor}({{at}}, BigInt({{value}}){order})")
    return Codec("number", f"data.get{accessor}({{at}}{order})", f"data.set{accessor}({{at}}, {{value}}{order})")


def struct_text(declarations: Declarations, struct: Struct) -> str:
    owner = bare(struct.name)
    layout = declarations.layout(struct.name, POINTER_SIZE)
    members: list[str] = []
    reads: list[str] = []
    writes: list[str] = []
    for member in struct.fields:
        if member.name.startswith("reserved"):
            continue
        name, offset = camel(member.name), layout.offsets[member.name]
        if span := SPANS.get(struct.key_of(member)):
            count = f"data.getUint32(at + {layout.offsets[struct.length_of(member)]}, true) * {span.width}"
            kind, read = f"{span.array}<ArrayBuffer>", f"heap.copy({span.array}, data.getUint32(at + {offset}, true), {count})"
        elif member.type == CType("char"):
            kind, read = "string", f"heap.text(at + {offset})"
        else:
            codec = codec_of(struct, member)
            stride = declarations.layout(member.type, POINTER_SIZE).size
            places = [f"at + {offset + i * stride}" for i in range(member.length or 1)]
            kind, read = codec.type, ", ".join(codec.read.format(at=at) for at in places)
            values = [f"value.{name}"]
            if member.length:
                kind, read = f"[{', '.join([kind] * member.length)}]", f"[{read}]"
                values = [f"value.{name}[{i}]" for i in range(member.length)]
            stores = "; ".join(codec.write.format(at=at, value=value) for at, value in zip(places, values))
            writes.append(f"    if (value.{name} !== undefined) {{ const data = heap.data; {stores}; }}\n")
        members.append(f"  {name}: {kind};\n")
        reads.append(f"      {name}: {read},\n")
    name = pascal(owner)
    text = f"export interface {name} {{\n{''.join(members)}}}\n"
    text += f"export const {camel(owner)} = {{\n  size: {layout.size},\n"
    if owner in WRITTEN:
        text += f"  write(heap: Heap, at: number, value: Partial<{name}>): void {{\n{''.join(writes)}  }},\n"
    text += f"  read(heap: Heap, at: number): {name} {{\n    const data = heap.data;\n    return {{\n{''.join(reads)}    }};\n  }},\n"
    return text + "};\n"


def parameter_type(kind: CType) -> str:
    if kind.is_pointer:
        return "number"
    return {"void": "void", "int64_t": "bigint", "uint64_t": "bigint"}.get(kind.name, "number")


def bindings(declarations: Declarations) -> str:
    parts = ["// Made by scripts/generate_typescript.py from include/crumple/c_*.h, which say what each name means.\n"
             "import { type Heap, nameOf, numberOf } from './heap.js';\n"]
    parts += [f"export const {constant.name.removeprefix('CRUMPLE_')} = {constant.value};\n" for constant in declarations.constants]
    for enum in declarations.enums:
        if [value.value for value in enum.values] != list(range(len(enum.values))):
            raise ValueError(f"the values of {enum.prefix} do not count from 0")
        names = ", ".join(f"'{camel(value.name.removeprefix(enum.prefix))}'" for value in enum.values)
        parts.append(f"export const {values_name(enum.name)} = [{names}] as const;\n"
                     f"export type {enum.name} = (typeof {values_name(enum.name)})[number];\n")
    parts += [struct_text(declarations, struct) for struct in declarations.structs.values()]
    signatures = "".join(
        f"  _{function.name}: ({', '.join(f'{camel(each.name)}: {parameter_type(each.type)}' for each in function.parameters)})"
        f" => {parameter_type(function.result)};\n" for function in declarations.functions)
    return "\n".join([*parts, f"export interface Functions {{\n{signatures}}}\n"])


def generate() -> None:
    OUTPUT.write_text(bindings(read_headers()), encoding="utf-8")


if __name__ == "__main__":
    generate()
