#pragma once

#include <vector>

#include "sim/core/world_core.h"
#include "sim/world/snapshot.h"

namespace crumple::sim {

/// Plain impulses and forces.
class ShoveSystem final : public System {
public:
    explicit ShoveSystem(WorldCore& core);
    void forget_body(BodyId body) override;
    void apply(const Command& command) override;
    void before_step() override;
    std::uint64_t hash() const override;
    void check_invariants() const override;
    const std::vector<ActiveShove>& save() const;
    void restore(const std::vector<ActiveShove>& shoves);

private:
    void add(const ActiveShove& shove);

    WorldCore& core_;
    std::vector<ActiveShove> shoves_;
};

}  // namespace crumple::sim
