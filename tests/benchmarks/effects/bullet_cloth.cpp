#include <memory>

#include <BulletSoftBody/btSoftBody.h>
#include <BulletSoftBody/btSoftBodyHelpers.h>

#include "tests/benchmarks/effects/trial.h"

namespace crumple::testing {

// The body is stepped by itself, so Bullet pays nothing for a world. It has edges along the weave and one diagonal in
// each cell, and none for bending.
TrialResult bullet_trial(int substeps, int iterations) {
    btSoftBodyWorldInfo world;
    world.m_gravity = {0, -9.81F, 0};
    const std::unique_ptr<btSoftBody> cloth(btSoftBodyHelpers::CreatePatch(
        world, {0, 0, 0}, {kWidth, 0, 0}, {0, 0, kWidth}, {kWidth, 0, kWidth}, kSide, kSide, 0, true));
    cloth->setTotalMass(kWidth * kWidth * kDensity);
    for (int column = 0; column < kSide; ++column) cloth->setMass(column, 0);
    const float seconds = 1.0F / 60 / static_cast<float>(substeps);
    cloth->m_cfg.piterations = iterations;
    cloth->m_cfg.kDP = 1 - std::exp(-0.5F * seconds);
    cloth->m_cfg.collisions = 0;
    btSoftBodyHelpers::ReoptimizeLinkOrder(cloth.get());
    const auto step = [&] {
        for (int i = 0; i < substeps; ++i) {
            cloth->predictMotion(seconds);
            cloth->solveConstraints();
        }
        cloth->integrateMotion();
    };
    return take_trial(step, [&](int node) {
        const btVector3& at = cloth->m_nodes[node].m_x;
        return std::array{at.x(), at.y(), at.z()};
    });
}

}  // namespace crumple::testing
