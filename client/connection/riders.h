#pragma once

#include <functional>
#include <set>
#include <vector>

#include "client/math/vectors.h"
#include "sim/core/structure.h"

namespace crumple {
struct Body;
}

namespace crumple::client {

class ShownScene;

/// Keeps those who sit exactly in their places, and loads with those who carry them, wherever rounding or prediction
/// has put the vehicle or the carrier.
class Riders {
public:
    /// A shown body, which will be put back where the samples have it before the next frame. Null if it is not shown.
    using BorrowBody = std::function<Body*(sim::BodyId)>;

    explicit Riders(ShownScene& scene) : scene_(scene) {}

    /// For each record that is shown.
    void note(const sim::BodyRecord& record);
    /// While every body is where the samples have it.
    void measure_loads(const BorrowBody& borrow);
    void place();

private:
    struct Load {
        sim::BodyId body = sim::BodyId::kNone;
        sim::BodyId carrier = sim::BodyId::kNone;
        /// In the carrier's frame.
        glm::vec3 position{};
        glm::quat rotation = kNoRotation;
    };

    void seat(sim::BodyId capsule, const sim::CharacterRecord& record);

    ShownScene& scene_;
    /// The capsules of those who sit or carry.
    std::set<sim::BodyId> riders_;
    std::vector<Load> loads_;
};

}  // namespace crumple::client
