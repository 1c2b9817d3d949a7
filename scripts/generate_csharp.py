#!/usr/bin/env python3
"""Writes the C# binding's enums, structs and imports from the C headers.

Usage: generate_csharp.py [--check]    With --check it writes nothing, and fails if a file is out of date.
"""
import re
import sys
from html import escape
from pathlib import Path
from typing import Iterable, Iterator

from c_declarations import HEADERS, CType, Declarations, Enum, Field, Function, Struct, bare, camel, client_headers, pascal, read_headers

LIBRARY = Path(__file__).resolve().parent.parent / "client" / "csharp" / "Crumple"
HOST_HEADER = HEADERS / "server_c.h"

SCALARS = {"void": "void", "char": "byte", "uint8_t": "byte", "uint16_t": "ushort", "int32_t": "int", "uint32_t": "uint",
           "int64_t": "long", "uint64_t": "ulong", "size_t": "nuint", "float": "float", "double": "double"}
ARRAYS = {("double", 3): "Double3", ("float", 2): "Vector2", ("float", 3): "Vector3", ("float", 4): "Vector4",
          ("uint8_t", 4): "Rgba", ("uint32_t", 2): "UInt2", ("uint32_t", 3): "UInt3"}
# As in C++, where an engine has the plain name.
RENAMED = {"mesh": "RenderMesh", "material": "RenderMaterial", "image": "RenderImage", "vertex": "RenderVertex"}
# The caller fills in their pointers, so the binding's own classes and methods stand for them.
INTERNAL = {"options", "playback_options", "local_server_options", "token_options", "ray", "sphere"}
# A pointer becomes a span, of its own type unless another is named here.
ELEMENTS = {"lattice.offsets": "Vector3", "pane.hits": "Vector3", "data_item.value": "byte"}


def declarations() -> Declarations:
    return read_headers([*client_headers(), HOST_HEADER])


def type_name(name: str) -> str:
    return SCALARS.get(name) or RENAMED.get(bare(name)) or ("Native" if bare(name) in INTERNAL else "") + pascal(bare(name))


def raw_type(kind: CType) -> str:
    return type_name(kind.name) + "*" * kind.pointers


def summary(comment: str, indent: int) -> Iterator[str]:
    if comment:
        yield f"{' ' * indent}/// <summary>{escape(comment, quote=False)}</summary>"


def enum_lines(enum: Enum) -> Iterator[str]:
    yield f"    public enum {enum.name}"
    yield "    {"
    yield from (f"        {pascal(value.name.removeprefix(enum.prefix))} = {value.value}," for value in enum.values)
    yield "    }"


def spans_of(struct: Struct) -> dict[str, str]:
    """The field that has each span's length."""
    if bare(struct.name) in INTERNAL:
        return {}
    return {field.name: struct.length_of(field) for field in struct.fields
            if field.type.is_pointer and (not field.type.is_text or struct.key_of(field) in ELEMENTS)}


def value_type(struct: Struct, field: Field) -> str:
    if field.type.is_text:
        return {None: "Text", 2: "TextPair"}[field.length]
    if field.length is not None:
        return "Quaternion" if field.name == "rotation" else ARRAYS[field.type.name, field.length]
    return struct.enum_of(field) or raw_type(field.type)


def member_lines(struct: Struct, field: Field) -> list[str]:
    """The first is what a user sees, if there is any such thing, and the last is the field that holds it."""
    shown, hidden, spans = pascal(field.name), "_" + camel(field.name), spans_of(struct)
    if field.name in spans:
        element = ELEMENTS.get(struct.key_of(field)) or type_name(field.type.name)
        return [f"public readonly ReadOnlySpan<{element}> {shown} => "
                f"new ReadOnlySpan<{element}>({hidden}, {hidden} == null ? 0 : checked((int)_{camel(spans[field.name])}));",
                f"private readonly {element}* {hidden};"]
    if field.name in spans.values() or field.name.startswith("reserved"):
        return [f"private readonly {raw_type(field.type)} {hidden};"]
    if struct.is_flag(field):
        return [f"public bool {shown} {{ readonly get => {hidden} != 0; set => {hidden} = value ? 1 : 0; }}",
                f"private int {hidden};"]
    if field.type == CType("char"):
        return [f"public string {shown} {{ get {{ fixed (byte* text = {hidden}) return new Text(text).ToString(); }} }}",
                f"private fixed byte {hidden}[{field.length}];"]
    return [f"public {value_type(struct, field)} {shown};"]


def struct_lines(struct: Struct) -> Iterator[str]:
    yield from summary(f"{struct.name}, in C.", 4)
    yield "    [StructLayout(LayoutKind.Sequential)]"
    yield f"    {'internal' if bare(struct.name) in INTERNAL else 'public'} unsafe struct {type_name(struct.name)}"
    yield "    {"
    for field in struct.fields:
        yield from summary(field.comment, 8)
        yield from (" " * 8 + line for line in member_lines(struct, field))
    yield "    }"


def import_lines(function: Function, handles: list[str]) -> Iterator[str]:
    def passed(kind: CType) -> str:
        return type_name(kind.name) + "Handle" if kind.name in handles else raw_type(kind)

    def parameter(field: Field) -> str:
        kind = "[MarshalAs(UnmanagedType.LPUTF8Str)] string" if field.type.is_text else passed(field.type)
        # A handle that is being released can no longer be passed as one.
        return f"{'IntPtr' if function.name.endswith('_destroy') else kind} @{camel(field.name)}"

    library = "crumple_host" if function.header == HOST_HEADER.name else "crumple_client"
    yield f'        [DllImport("{library}", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]'
    yield (f"        internal static extern {passed(function.result)} {function.name}"
           f"({', '.join(map(parameter, function.parameters))});")


def handle_lines(handle: str) -> Iterator[str]:
    name = type_name(handle) + "Handle"
    yield f"    internal sealed class {name} : Handle"
    yield "    {"
    yield f"        protected override void Release() => Native.{handle}_destroy(handle);"
    yield "    }"


def block(head: str, lines: Iterable[str]) -> list[str]:
    return [f"    {head}", "    {", *lines, "    }"]


def source(blocks: Iterable[Iterable[str]]) -> str:
    body = "\n\n".join("\n".join(lines) for lines in blocks)
    return ("// <auto-generated>Made by scripts/generate_csharp.py from the C headers. Do not edit it.</auto-generated>\n"
            "#pragma warning disable CS0169, CS0649, CS1591 // The library fills the fields in, and its headers describe them.\n"
            f"using System;\nusing System.Numerics;\nusing System.Runtime.InteropServices;\n\nnamespace Crumple\n{{\n{body}\n}}\n")


def files(api: Declarations) -> dict[str, str]:
    constants = (f"        public const {'int' if each.value < 2 ** 31 else 'uint'} "
                 f"{pascal(each.name.removeprefix('CRUMPLE_'))} = {each.value};" for each in api.constants)
    imports = (line for function in api.functions for line in import_lines(function, api.handles))
    owned = [handle for handle in api.handles if any(function.name == f"{handle}_destroy" for function in api.functions)]
    return {"Types.g.cs": source([block("public static class Constants", constants), *map(enum_lines, api.enums),
                                  *map(struct_lines, api.structs.values())]),
            "Native.g.cs": source([*map(handle_lines, owned), block("internal static unsafe class Native", imports)])}


def layout_lines(api: Declarations) -> Iterator[str]:
    """For the binding's tests: each struct's name and size in a 64-bit process, and its fields' offsets and sizes."""
    for struct in api.structs.values():
        layout = api.layout(struct.name, 8)
        sizes = (api.layout(field.type, 8).size * (field.length or 1) for field in struct.fields)
        yield " ".join([type_name(struct.name), str(layout.size),
                        *(f"{pascal(name)}:{offset}:{size}" for (name, offset), size in zip(layout.offsets.items(), sizes))])


def unbound(api: Declarations) -> list[str]:
    """The functions that no class of the binding calls."""
    written = "".join(file.read_text(encoding="utf-8") for file in LIBRARY.glob("*.cs") if not file.name.endswith(".g.cs"))
    called = set(re.findall(r"\bNative\.(\w+)", written))
    return [each.name for each in api.functions if each.name not in called and not each.name.endswith("_destroy")]


def main(arguments: list[str]) -> int:
    api = declarations()
    faults = [f"client/csharp/Crumple does not call {name}" for name in unbound(api)]
    for name, text in files(api).items():
        if "--check" not in arguments:
            (LIBRARY / name).write_text(text, encoding="utf-8")
        elif not (LIBRARY / name).exists() or (LIBRARY / name).read_text(encoding="utf-8") != text:
            faults.append(f"{name} is out of date: run scripts/generate_csharp.py")
    print("\n".join(faults) or f"C#: {len(api.structs)} structs and {len(api.functions)} functions are those of the headers")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
