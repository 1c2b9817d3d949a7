#include "protocol/codec/reflected.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <fmt/core.h>

namespace crumple::protocol {
namespace {

std::string escaped(const std::string& text) {
    std::string out = "\"";
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        out += byte < 0x20 || byte >= 0x7f || c == '"' ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
    }
    return out + '"';
}

std::string parts_as_text(const Reflected& value) {
    constexpr std::size_t kMostElements = 8;
    const bool is_table = value.kind() == Kind::kTable;
    const std::size_t shown = is_table ? value.size() : std::min(value.size(), kMostElements);
    std::string out;
    for (std::size_t i = 0; i < shown; ++i) {
        if (i > 0) out += ", ";
        if (is_table) out += fmt::format("{}: ", value.type().members[i].name);
        out += to_text(value[i]);
    }
    if (shown < value.size()) out += fmt::format(", and {} more", value.size() - shown);
    return is_table ? fmt::format("{}{{{}}}", value.type().name, out) : "[" + out + "]";
}

Difference locate(const Reflected& first, const Reflected& second, const std::string& path) {
    if (first.kind() == Kind::kChoice && first.index() == second.index()) {
        return locate(*first.chosen(), *second.chosen(), path);
    }
    if (first.kind() != Kind::kTable && first.kind() != Kind::kList) return {path, to_text(first), to_text(second)};

    const std::size_t common = std::min(first.size(), second.size());
    std::size_t i = 0;
    while (i < common && first[i] == second[i]) ++i;
    const std::string inner = first.kind() == Kind::kList
                                  ? fmt::format("{}[{}]", path, i)
                                  : fmt::format("{}{}{}", path, path.empty() ? "" : ".", first.type().members[i].name);
    if (i < common) return locate(first[i], second[i], inner);
    const auto element = [i](const Reflected& list) { return i < list.size() ? to_text(list[i]) : "nothing"; };
    return {inner, element(first), element(second)};
}

}  // namespace

sim::Number Reflected::wide() const {
    sim::Number number;
    std::memcpy(static_cast<void*>(&number), data_, sizeof number);
    return number;
}

double Reflected::number() const {
    if (kind() == Kind::kWide) return std::ldexp(wide().mantissa(), wide().exponent());
    const double raw =
        type_->is_signed ? static_cast<double>(static_cast<std::int64_t>(bits())) : static_cast<double>(bits());
    return std::ldexp(raw, -type_->fraction_bits);
}

std::size_t Reflected::size() const {
    if (kind() == Kind::kTable) return type_->members.size();
    return type_->fixed_count ? *type_->fixed_count : type_->contents(data_).number;
}

Reflected Reflected::operator[](std::size_t index) const {
    if (kind() == Kind::kTable) return {type_->members[index].type(), type_->members[index].in(data_)};
    const Type& element = type_->element();
    const void* elements = kind() == Kind::kTuple ? data_ : type_->contents(data_).data;
    return {element, static_cast<const std::byte*>(elements) + index * element.size};
}

std::optional<Reflected> Reflected::chosen() const {
    const Contents contents = type_->contents(data_);
    if (contents.data == nullptr) return std::nullopt;
    return Reflected{type_->members[contents.number].type(), contents.data};
}

std::string to_text(const Reflected& value) {
    switch (value.kind()) {
        case Kind::kBool:
            return value.bits() != 0 ? "true" : "false";
        case Kind::kInteger:
            if (value.type().fraction_bits > 0) return fmt::format("{}", value.number());
            return value.type().is_signed ? std::to_string(static_cast<std::int64_t>(value.bits()))
                                          : std::to_string(value.bits());
        case Kind::kWide:
            return fmt::format("{}", value.number());
        case Kind::kText:
            return escaped(value.text());
        case Kind::kChoice:
            return value.chosen() ? to_text(*value.chosen()) : "nothing";
        default:
            return parts_as_text(value);
    }
}

std::optional<Difference> first_difference(const Reflected& first, const Reflected& second) {
    if (first == second) return std::nullopt;
    return locate(first, second, "");
}

}  // namespace crumple::protocol
