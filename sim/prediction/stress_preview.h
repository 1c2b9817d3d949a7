#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "sim/breakables/structure_survey.h"
#include "sim/core/settings.h"
#include "sim/prediction/importing.h"

namespace crumple::sim {

/// Works out, from another world's records alone, what their own weight does to the structures that stand. So it knows
/// nothing of other loads, of wear, or of where a command has moved a static body. What makes no sense is left out.
class StressPreview {
public:
    /// Throws InputError.
    explicit StressPreview(const WorldSettings& settings);
    ~StressPreview();

    /// It solves only the structures that have changed, and returns whether any has. Throws InputError for an asset
    /// that cannot be used.
    bool follow(const std::vector<Asset>& assets, const Structure& whole, const LendShape& lend = {});

    /// By SurveyedBond::entity.
    const std::map<EntityId, std::vector<SurveyedBond>>& bonds() const { return bonds_; }

private:
    struct Parts;

    void drop(EntityId entity);
    void note_change(EntityId entity);
    void solve();

    std::unique_ptr<Parts> parts_;
    /// The main body of each entity here, as it was last taken.
    std::map<EntityId, BodyRecord> taken_;
    std::set<EntityId> changed_;
    std::map<EntityId, std::vector<SurveyedBond>> bonds_;
};

}  // namespace crumple::sim
