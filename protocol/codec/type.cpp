#include "protocol/codec/type.h"

namespace crumple::protocol::describing {

void add_field(Type& table, std::string_view name, TypeLink type, const void* default_field) {
    const auto offset = static_cast<const std::byte*>(default_field) - static_cast<const std::byte*>(table.defaults);
    table.members.push_back({type, name, static_cast<std::size_t>(offset)});
}

Type with_size(Type type, std::size_t size) {
    type.size = size;
    return type;
}

}  // namespace crumple::protocol::describing
