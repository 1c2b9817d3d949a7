// Far from players, neighbouring pieces stay together as clusters, and loose ones collide as fewer, simpler hulls.
#pragma once

#include <vector>

#include "sim/breakables/blueprint.h"
#include "sim/breakables/breakable_state.h"
#include "sim/math/assert.h"

namespace crumple::sim {

/// A type at medium or low detail.
class Clusters {
public:
    /// Up to 2 pieces to a cluster at medium detail, and up to 8 at low. Only bonded pieces join, and of those only the
    /// ones that nothing tells apart: they have one parent and substance, and no link, health or flag.
    Clusters(const Blueprint& blueprint, Detail detail);

    struct Cluster {
        /// In order.
        std::vector<GroupIndex> groups;
        /// Empty if one hull would be a poor fit.
        SharedConvex hull;
    };

    const Cluster& of(GroupIndex group) const {
        CRUMPLE_ASSERT(group < first_.size() && first_[group] <= group);
        return clusters_[first_[group]];
    }
    bool joins(const Edge& edge) const { return edge.b != kWorld && first_[edge.a] == first_[edge.b]; }

private:
    void join_pairs(const Blueprint& blueprint);

    /// For each group, the first of its cluster, which is also where the cluster is kept.
    std::vector<GroupIndex> first_;
    std::vector<Cluster> clusters_;
};

}  // namespace crumple::sim
