#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/codec/reflected.h"
#include "sim/core/command.h"
#include "sim/core/event.h"
#include "sim/core/structure.h"

namespace crumple::server {

/// Which part of a trace is wanted. An empty list keeps everything.
struct TraceChoice {
    /// Names of entities or bodies, in which * is any text and ? any character.
    std::vector<std::string> entities;
    /// Of events.
    std::vector<std::string> types;
    /// Without them, a line that has no events is left out too.
    bool has_bodies = true;
};

/// Every `type` that an event of a trace can have, in order.
const std::vector<std::string_view>& trace_event_types();

/// Says what a TraceChoice keeps, as entities come and go.
class TraceFilter {
public:
    /// Throws InputError for a type that no event has.
    explicit TraceFilter(TraceChoice choice);

    void learn_names(const sim::StructureDelta& changes);

    bool has_bodies() const { return choice_.has_bodies; }
    bool keeps_type(std::string_view type) const;
    bool keeps_name(std::string_view entity) const;
    bool keeps(sim::BodyId body) const { return choice_.entities.empty() || bodies_.contains(body); }
    bool keeps(sim::EntityId entity) const { return choice_.entities.empty() || entities_.contains(entity); }
    bool keeps(const sim::Event& event) const;
    bool keeps(const sim::Command& command) const;

    /// Those of the choice that nothing has had so far.
    std::vector<std::string> unmet_names() const;

private:
    bool meet(std::string_view name);
    bool is_named_in(const protocol::Reflected& value) const;

    TraceChoice choice_;
    std::set<std::string> met_;
    std::map<sim::EntityId, std::string> names_;
    std::set<sim::EntityId> entities_;
    std::set<sim::BodyId> bodies_;
};

}  // namespace crumple::server
