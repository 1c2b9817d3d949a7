#include <memory>

#include <btBulletDynamicsCommon.h>

#include "tests/benchmarks/rigid_bodies/scenes.h"
#include "tests/benchmarks/rigid_bodies/stopwatch.h"

namespace crumple::sim::test {
namespace {

btVector3 converted(Real3 v) {
    return {static_cast<btScalar>(v.x), static_cast<btScalar>(v.y), static_cast<btScalar>(v.z)};
}

// Bullet owns none of what it is given.
class BulletScene {
public:
    explicit BulletScene(const PlainScene& scene) {
        world_.setGravity(converted({0, -PlainScene::kGravity, 0}));
        for (const PlainBody& body : scene.bodies) add_body(body);
        for (const PlainBallJoint& joint : scene.joints) {
            btRigidBody& first = *bodies_[joint.first];
            btRigidBody& second = *bodies_[joint.second];
            const btVector3 place = converted(joint.position);
            joints_.push_back(std::make_unique<btPoint2PointConstraint>(
                first, second, place - first.getCenterOfMassPosition(), place - second.getCenterOfMassPosition()));
            world_.addConstraint(joints_.back().get(), true);
        }
    }

    void step() { world_.stepSimulation(1.F / 60, 0); }
    double mean_height() const {
        double sum = 0;
        for (const auto& body : bodies_) sum += body->getCenterOfMassPosition().y();
        return sum / static_cast<double>(bodies_.size());
    }

private:
    template <class Shape, class... Arguments>
    Shape& make(Arguments&&... arguments) {
        auto shape = std::make_unique<Shape>(std::forward<Arguments>(arguments)...);
        Shape& made = *shape;
        shapes_.push_back(std::move(shape));
        return made;
    }

    btCollisionShape& add_shape(const PlainShape& plain) {
        if (plain.size.x > 0) return make<btBoxShape>(converted(plain.size * 0.5));
        if (plain.radius > 0) return make<btSphereShape>(static_cast<btScalar>(plain.radius));
        if (plain.indices.empty()) {
            auto& hull = make<btConvexHullShape>();
            for (const Real3& point : plain.points) hull.addPoint(converted(point));
            hull.setMargin(0.005F);
            return hull;
        }
        btTriangleMesh& mesh = *meshes_.emplace_back(std::make_unique<btTriangleMesh>());
        const auto corner = [&](std::size_t at) { return converted(plain.points[plain.indices[at]]); };
        for (std::size_t at = 0; at < plain.indices.size(); at += 3)
            mesh.addTriangle(corner(at), corner(at + 1), corner(at + 2));
        return make<btBvhTriangleMeshShape>(&mesh, true);
    }

    // Bullet turns a body about its origin, so a compound is moved to have its middle there.
    btCollisionShape& add_compound(const std::vector<PlainShape>& children, btVector3& middle) {
        auto& compound = make<btCompoundShape>();
        for (const PlainShape& child : children) compound.addChildShape(btTransform::getIdentity(), &add_shape(child));
        btVector3 low, high;
        compound.getAabb(btTransform::getIdentity(), low, high);
        middle = (low + high) / 2;
        for (int child = 0; child < compound.getNumChildShapes(); ++child)
            compound.updateChildTransform(child, btTransform(btQuaternion::getIdentity(), -middle));
        return compound;
    }

    void add_body(const PlainBody& plain) {
        // Bullet knows no hull's volume. A rock fills about this much of its box.
        constexpr double kRockFill = 0.35;
        // A kinematic body is one that is too heavy to stop, with no gravity.
        constexpr double kUnstoppable = 1e12;
        constexpr int kGroup = 64;
        btVector3 middle(0, 0, 0), low, high, inertia(0, 0, 0);
        btCollisionShape& shape =
            plain.shapes.size() == 1 ? add_shape(plain.shapes[0]) : add_compound(plain.shapes, middle);
        shape.getAabb(btTransform::getIdentity(), low, high);
        const btVector3 size = high - low;
        const double own_mass =
            plain.density * size.x() * size.y() * size.z() * (plain.shapes[0].size.x > 0 ? 1 : kRockFill);
        const bool is_kinematic = plain.motion == Motion::kKinematic;
        const auto mass = static_cast<btScalar>(plain.motion == Motion::kStatic ? 0
                                                : is_kinematic                  ? kUnstoppable
                                                                                : own_mass);
        if (mass > 0) shape.calculateLocalInertia(mass, inertia);
        btRigidBody::btRigidBodyConstructionInfo info(mass, nullptr, &shape, inertia);
        info.m_startWorldTransform.setOrigin(converted(plain.position) + middle);
        // Bullet multiplies the frictions of a pair.
        info.m_friction = static_cast<btScalar>(std::sqrt(plain.friction));
        btRigidBody& body = *bodies_.emplace_back(std::make_unique<btRigidBody>(info));
        body.setLinearVelocity(converted(plain.velocity));
        body.setAngularVelocity(converted(plain.spin));
        if (mass > 0) body.setActivationState(DISABLE_DEACTIVATION);
        plain.is_in_group ? world_.addRigidBody(&body, kGroup, ~kGroup) : world_.addRigidBody(&body);
        if (is_kinematic) body.setGravity({0, 0, 0});
    }

    std::vector<std::unique_ptr<btTriangleMesh>> meshes_;
    std::vector<std::unique_ptr<btCollisionShape>> shapes_;
    std::vector<std::unique_ptr<btRigidBody>> bodies_;
    std::vector<std::unique_ptr<btPoint2PointConstraint>> joints_;
    btDefaultCollisionConfiguration configuration_;
    btCollisionDispatcher dispatcher_{&configuration_};
    btDbvtBroadphase broadphase_;
    btSequentialImpulseConstraintSolver solver_;
    btDiscreteDynamicsWorld world_{&dispatcher_, &broadphase_, &solver_, &configuration_};
};

}  // namespace

Measurement run_in_bullet(const PlainScene& scene) {
    BulletScene world(scene);
    const double time = milliseconds_per_step(scene.ticks, [&] { world.step(); });
    return {time, world.mean_height()};
}

}  // namespace crumple::sim::test
