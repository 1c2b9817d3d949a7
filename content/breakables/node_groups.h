// A type's groups can be the named nodes or the materials of the model that is its root's shape.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "content/models/model.h"
#include "content/reading/field.h"

namespace crumple::content {

struct NodeGroup {
    /// The node's, made unique.
    std::string name;
    /// That of the nearest node above it that makes an earlier group.
    std::optional<std::string> parent;
    /// The node and those under it that no other group takes, where they stand.
    ModelMesh mesh;
    /// The node's name in the model.
    std::optional<std::string> source;
};

struct NodeGroups {
    /// For each of the tables, a group for each node or material that it is the first to fit.
    std::vector<std::vector<NodeGroup>> of_table;
    /// What none takes.
    ModelMesh rest;
};

/// A table's `nodes`, or else its `materials`. It is absent for a group with a shape of its own.
Field selector_of(const Field& table);

/// Materials take only from what nodes leave.
NodeGroups divide_nodes(const Model& model, const std::vector<Field>& tables);

}  // namespace crumple::content
