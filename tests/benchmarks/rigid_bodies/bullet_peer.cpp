#include <memory>

#include <btBulletDynamicsCommon.h>

#include "tests/benchmarks/rigid_bodies/scenes.h"
#include "tests/benchmarks/rigid_bodies/stopwatch.h"

namespace crumple::sim::test {
namespace {

btVector3 converted(Real3 v) {
    return {static_cast<btScalar>(v.x), static_cast<btScalar>(v.y), static_cast<btScalar>(v.z)};
}

std::unique_ptr<btCollisionShape> make_shape(const PlainBody& body) {
    if (body.points.empty()) return std::make_unique<btBoxShape>(converted(body.size * 0.5));
    auto hull = std::make_unique<btConvexHullShape>();
    for (const Real3& point : body.points) hull->addPoint(converted(point));
    hull->setMargin(0.005F);
    return hull;
}

std::unique_ptr<btRigidBody> make_body(const PlainBody& body, btCollisionShape& shape) {
    // Bullet knows no hull's volume. A rock fills about this much of its box.
    constexpr double kRockFill = 0.35;
    btVector3 low, high, inertia(0, 0, 0);
    shape.getAabb(btTransform::getIdentity(), low, high);
    const btVector3 size = high - low;
    const auto mass =
        static_cast<btScalar>(body.density * size.x() * size.y() * size.z() * (body.points.empty() ? 1 : kRockFill));
    if (mass > 0) shape.calculateLocalInertia(mass, inertia);
    btRigidBody::btRigidBodyConstructionInfo info(mass, nullptr, &shape, inertia);
    info.m_startWorldTransform.setOrigin(converted(body.position));
    // Bullet multiplies the frictions of a pair.
    info.m_friction = static_cast<btScalar>(std::sqrt(PlainScene::kFriction));
    auto rigid = std::make_unique<btRigidBody>(info);
    if (mass > 0) rigid->setActivationState(DISABLE_DEACTIVATION);
    return rigid;
}

}  // namespace

Measurement run_in_bullet(const PlainScene& scene) {
    std::vector<std::unique_ptr<btCollisionShape>> shapes;
    std::vector<std::unique_ptr<btRigidBody>> bodies;
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher(&configuration);
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld world(&dispatcher, &broadphase, &solver, &configuration);
    world.setGravity(converted({0, -PlainScene::kGravity, 0}));
    for (const PlainBody& body : scene.bodies) {
        shapes.push_back(make_shape(body));
        bodies.push_back(make_body(body, *shapes.back()));
        world.addRigidBody(bodies.back().get());
    }
    const double time = milliseconds_per_step(scene.ticks, [&] { world.stepSimulation(1.F / 60, 0); });
    return {time, bodies.back()->getCenterOfMassPosition().y()};
}

}  // namespace crumple::sim::test
