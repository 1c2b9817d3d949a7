#include "protocol/codec/schema.h"

#include <cctype>
#include <map>
#include <set>

#include <fmt/core.h>

#include "protocol/codec/flat_layout.h"
#include "protocol/codec/reflected.h"

namespace crumple::protocol {
namespace {

std::string camel_case(std::string_view name) {
    std::string out;
    bool starts_word = true;
    for (const unsigned char c : name) {
        if (std::isalnum(c) != 0) out += static_cast<char>(starts_word ? std::toupper(c) : c);
        starts_word = std::isalnum(c) == 0;
    }
    return out;
}

std::string snake_case(std::string_view name) {
    std::string out;
    for (const unsigned char c : camel_case(name)) {
        if (std::isupper(c) != 0 && !out.empty()) out += '_';
        out += static_cast<char>(std::tolower(c));
    }
    return out;
}

/// `wish`, with a number after it if it is taken.
std::string claim(std::set<std::string>& taken, const std::string& wish) {
    std::string name = wish;
    for (int number = 2; !taken.insert(name).second; ++number) name = wish + std::to_string(number);
    return name;
}

/// What a number means, such as "raw / 2^20 m s^-1".
std::string meaning(const Type& type) {
    if (type.element != nullptr) return meaning(type.element());
    if (type.kind == Kind::kInteger && type.last != Type{}.last) return fmt::format("0 to {}", type.last);
    std::string out = type.fraction_bits > 0 ? fmt::format(" raw / 2^{}", type.fraction_bits) : "";
    constexpr std::array<std::string_view, 3> kUnits = {"kg", "m", "s"};
    for (std::size_t i = 0; i < kUnits.size(); ++i) {
        if (type.dimension[i] != 0) out += fmt::format(" {}", kUnits[i]);
        if (type.dimension[i] != 0 && type.dimension[i] != 1) out += fmt::format("^{}", type.dimension[i]);
    }
    return out.empty() ? out : out.substr(1);
}

/// Whether a reader could guess this default: zero, empty, or a table's own.
bool is_plain_default(const Reflected& value) {
    switch (value.kind()) {
        case Kind::kWide:
            return value.wide() == sim::Number{};
        case Kind::kTuple:
            for (std::size_t i = 0; i < value.size(); ++i) {
                if (value[i].number() != 0) return false;
            }
            return true;
        case Kind::kText:
            return value.text().empty();
        case Kind::kList:
            return value.size() == 0;
        case Kind::kChoice:
            return !value.chosen();
        case Kind::kTable:
            return value == Reflected(value.type(), value.type().defaults);
        default:
            return true;
    }
}

bool is_scalar(const Type& type) { return type.kind == Kind::kBool || type.kind == Kind::kInteger; }

/// A schema can state only a scalar's default; any other goes in a comment.
std::string scalar_default(const Reflected& value) {
    if (!is_scalar(value.type()) || value.bits() == 0) return "";
    if (value.type().fraction_bits == 0) return " = " + to_text(value);
    return fmt::format(" = {}", static_cast<std::int64_t>(value.bits()));
}

std::string field_line(const std::string& declaration, std::string comment, const std::string& absent) {
    if (!absent.empty()) comment += fmt::format("{}if absent, {}", comment.empty() ? "" : "; ", absent);
    return fmt::format("  {};{}{}\n", declaration, comment.empty() ? "" : "  // ", comment);
}

class Printer {
public:
    /// The type's name in the schema, defining it if need be. One with no name of its own takes `wish`.
    std::string name_of(const Type& type, const std::string& wish) {
        switch (type.kind) {
            case Kind::kBool:
                return "bool";
            case Kind::kInteger:
                return fmt::format("{}int{}", type.is_signed ? "" : "u", 8 * type.size);
            case Kind::kWide:
                return define_struct("Wide", "  mantissa: int32;\n  exponent: int32;  // mantissa * 2^exponent\n");
            case Kind::kTuple:
                return define_tuple(type);
            case Kind::kText:
                return "string";
            case Kind::kList:
                return fmt::format("[{}]", is_boxed_in_list(type.element()) ? define_table(type.element(), wish)
                                                                            : name_of(type.element(), wish));
            default:
                return define_table(type, type.kind == Kind::kTable ? camel_case(type.name) : wish);
        }
    }

    std::string text() const {
        std::string out = structs_;
        for (const auto& [name, definition] : tables_) out += definition;
        return out;
    }

private:
    std::string define_struct(const std::string& name, const std::string& fields) {
        if (taken_.insert(name).second) structs_ += fmt::format("\nstruct {} {{\n{}}}\n", name, fields);
        return name;
    }

    std::string define_tuple(const Type& type) {
        const std::string element = name_of(type.element(), "");
        const std::string_view axes = std::string_view("xyzw").substr(0, *type.fixed_count);
        std::string fields;
        for (const char axis : axes) fields += fmt::format("  {}: {};\n", axis, element);
        return define_struct(axes.size() == 4 ? "Quat" : "Vec3" + camel_case(element), fields);
    }

    std::string define_table(const Type& type, const std::string& wish) {
        if (const auto known = names_.find(&type); known != names_.end()) return known->second;
        std::string name = names_[&type] = claim(taken_, wish);
        std::string comment;
        std::string fields;
        if (type.kind == Kind::kChoice) {
            comment = type.may_be_empty ? "// Its field may be absent.\n" : "// Exactly one field is present.\n";
            fields = alternatives(type, name);
        } else if (type.kind == Kind::kList) {
            fields = field_line("items: " + name_of(type, name + "Item"), meaning(type), "");
        } else {
            fields = table_fields(type, name);
        }
        tables_[name] = fmt::format("\n{}table {} {{\n{}}}\n", comment, name, fields);
        return name;
    }

    std::string table_fields(const Type& type, const std::string& name) {
        std::string out;
        for (std::size_t id = 0; id < type.members.size(); ++id) {
            const std::string_view field = type.members[id].name;
            const Reflected initial = Reflected(type, type.defaults)[id];
            std::string comment = meaning(initial.type());
            if (!type.members[id].is_hashed) comment += comment.empty() ? "not hashed" : "; not hashed";
            out += field_line(fmt::format("{}: {}{}", snake_case(field),
                                          name_of(initial.type(), name + camel_case(field)), scalar_default(initial)),
                              comment, is_plain_default(initial) ? "" : to_text(initial));
        }
        return out;
    }

    std::string alternatives(const Type& type, const std::string& name) {
        std::string out;
        std::set<std::string> fields;
        for (std::size_t id = 0; id < type.members.size(); ++id) {
            const Type& alternative = type.members[id].type();
            std::string field = alternative.name.empty() ? fmt::format("case{}", id) : snake_case(alternative.name);
            field = claim(fields, type.may_be_empty ? "value" : field);
            out += field_line(fmt::format("{}: {}{}", field, name_of(alternative, name + camel_case(field)),
                                          is_scalar(alternative) ? " = null" : ""),
                              meaning(alternative), "");
        }
        return out;
    }

    std::set<std::string> taken_;
    std::map<const Type*, std::string> names_;
    std::string structs_;
    /// In order of name, so that adding a table moves no other.
    std::map<std::string, std::string> tables_;
};

}  // namespace

std::string print_schema(std::span<const TypeLink> roots) {
    Printer printer;
    std::string out = "// The tables that are a buffer's root:\n";
    for (const TypeLink root : roots) out += fmt::format("//   {}\n", printer.name_of(root(), ""));
    return out + "\nnamespace crumple.fb;\n" + printer.text();
}

}  // namespace crumple::protocol
