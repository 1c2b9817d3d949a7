#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <variant>

#include "content/reading/field.h"
#include "protocol/assets/look_set.h"
#include "sim/core/structure.h"

namespace crumple::content {

/// The entity so named, if there is one.
using FindEntity = std::function<std::optional<sim::EntityRecord>(std::string_view name)>;

/// Turns the names in a command into entities.
class Targets {
public:
    /// `looks`, if it is given, gathers those of the types that commands add.
    explicit Targets(FindEntity find, protocol::LookSet* looks = nullptr) : find_(std::move(find)), looks_(looks) {}

    void add_looks(const protocol::LookSet& looks) const {
        if (looks_ != nullptr) looks_->merge(looks);
    }

    bool has(std::string_view name) const { return find_(name).has_value(); }
    /// The entity that `name` holds the name of.
    sim::EntityRecord entity(const Field& name) const;
    [[noreturn]] static void refuse_name(const Field& name);

    /// The same, for a command that works only on these alternatives of sim::EntityKind.
    template <class... Kinds>
    sim::EntityId of_kind(const Field& name) const {
        const sim::EntityRecord record = entity(name);
        if (!(record.def.kind.holds<Kinds>() || ...)) refuse_kind(name, record, {Kinds{}...});
        return record.id;
    }

private:
    [[noreturn]] static void refuse_kind(const Field& name, const sim::EntityRecord& found,
                                         std::initializer_list<sim::EntityKind> wanted);

    FindEntity find_;
    protocol::LookSet* looks_;
};

}  // namespace crumple::content
