#include "protocol/schemas/published.h"

#include "protocol/codec/schema.h"

namespace crumple::protocol {

std::string published_schema() {
    constexpr auto kRoots = std::to_array<TypeLink>({
        type_of<sim::Scene>,
        type_of<sim::Asset>,
        type_of<sim::Snapshot>,
    });
    return "// Printed by `crumple schema` from the C++ structs. Do not edit it. docs/formats.md says how to read "
           "it.\n" +
           print_schema(kRoots);
}

}  // namespace crumple::protocol
