#include <gmock/gmock.h>

#include "sim/collision/mass.h"
#include "sim/dents/blocks.h"
#include "sim/dents/cut_out.h"
#include "sim/dents/press.h"
#include "sim/vehicles/vehicle_type.h"
#include "sim/world/snapshot.h"
#include "tests/sim/vehicles/proving_ground.h"
#include "tests/sim/vehicles/surface_error.h"

namespace crumple::content {
namespace {

using namespace sim::literals;

struct Specimen {
    explicit Specimen(const sim::ShapeDef& def = sim::BoxDef{{2_m, 1.5_m, 3_m}})
        : shape(std::make_shared<const sim::Shape>(def)),
          lattice{sim::LatticeGrid::covering(shape->bounds(), profile.cells)} {}

    void dent_at_random(sim::Random& random, sim::Length deepest) {
        const sim::ShapeHit at = random_surface_point(*shape, random);
        const sim::Offset skew{random.between(-0.5_m, 0.5_m), random.between(-0.5_m, 0.5_m),
                               random.between(-0.5_m, 0.5_m)};
        press(lattice, profile,
              {{at.point, at.point}, direction_of(skew - along(at.normal, 1_m)), random.between(0.02_m, deepest)});
    }
    sim::SharedShape collision() const { return dented_shape(shape, lattice, profile); }

    sim::DentProfile profile{.cells = {4, 4, 6}, .max_depth = 1.2_m};
    sim::SharedShape shape;
    sim::Lattice lattice;
};

double volume_at_corner(const sim::Lattice& lattice, const sim::GridIndex& cell, int corner) {
    const auto place = [&](int which) {
        return to_double(lattice.deformed(lattice.grid.position(sim::corner_of(cell, which))));
    };
    const auto edge = [&](int bit) { return place(corner | bit) - place(corner & ~bit); };
    return dot(cross(edge(1), edge(2)), edge(4));
}

// The furthest that any face of the point's cell is from a parallelogram.
double twist_at(const sim::Lattice& lattice, const sim::Offset& rest) {
    const sim::GridIndex cell{lattice.grid.cell_at(0, rest.x), lattice.grid.cell_at(1, rest.y),
                              lattice.grid.cell_at(2, rest.z)};
    const auto at = [&](int corner) {
        return to_double(lattice.offsets[lattice.grid.number(sim::corner_of(cell, corner))]);
    };
    double most = 0;
    for (const auto& [u, v] : {std::pair{1, 2}, {2, 4}, {4, 1}}) {
        for (const int side : {0, 7 - u - v})
            most = std::max(most, length(at(side) - at(side + u) - at(side + v) + at(side + u + v)));
    }
    return most;
}

TEST(Lattice, NeverTurnsInsideOut) {
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
        Specimen box;
        sim::Random random{seed};
        for (int hit = 0; hit < 100; ++hit) box.dent_at_random(random, 2_m);
        EXPECT_NO_THROW(validate(box.lattice));
        EXPECT_LE(box.lattice.distance_from({}), box.profile.max_depth + 0.001_m);
        sim::for_each_index({}, {3, 3, 5}, [&](const sim::GridIndex& cell) {
            for (int corner = 0; corner < 8; ++corner) EXPECT_GT(volume_at_corner(box.lattice, cell, corner), 0);
        });
    }
}

TEST(Lattice, MovesThePressedPointByTheDepthAndFindsItAgain) {
    sim::Random random{2};
    for (int trial = 0; trial < 50; ++trial) {
        Specimen box;
        const sim::Offset point{random.between(-1_m, 1_m), 0.75_m, random.between(-1.5_m, 1.5_m)};
        const sim::Length depth = random.between(0.01_m, 0.1_m);
        box.profile.radius = 1_m;
        EXPECT_NEAR(to_double(press(box.lattice, box.profile, {{point, point}, -sim::kAxisY, depth})), to_double(depth),
                    0.001);
        EXPECT_LT(length(box.lattice.rest_of(box.lattice.deformed(point)) - point), 0.002_m);
    }
}

TEST(Blocks, AgreeWithTheLatticeWithinTheToleranceAndAQuarterOfTheTwist) {
    for (std::uint64_t seed = 0; seed < 30; ++seed) {
        Specimen box;
        sim::Random random{seed};
        for (std::uint64_t hit = 0; hit <= seed % 4; ++hit) box.dent_at_random(random, 0.3_m);
        const sim::SharedShape collision = box.collision();
        ASSERT_LT(collision->piece_count(), 96U);
        for (int ray = 0; ray < 300; ++ray) {
            const sim::ShapeHit at = random_surface_point(*box.shape, random);
            // At an edge, a ray can miss by the tolerance sideways.
            const sim::Offset inward =
                box.shape->bounds().high - sim::Offset{abs(at.point.x), abs(at.point.y), abs(at.point.z)};
            if ((inward.x < 0.05_m) + (inward.y < 0.05_m) + (inward.z < 0.05_m) > 1) continue;
            EXPECT_LE(surface_error(at, box.lattice, *collision), 0.015 + twist_at(box.lattice, at.point) / 4) << seed;
        }
    }
}

TEST(Blocks, KeepToTheirLimitAndAreFewerWithMoreTolerance) {
    Specimen box;
    sim::Random random{1};
    for (int hit = 0; hit < 6; ++hit) box.dent_at_random(random, 0.2_m);
    const std::size_t fine = box.collision()->piece_count();
    box.profile.tolerance = 0.1_m;
    EXPECT_LT(box.collision()->piece_count(), fine / 2);
    box.profile.tolerance = 0.001_m;
    for (const std::uint32_t limit : {1U, 7U, 20U}) {
        box.profile.max_blocks = static_cast<std::uint16_t>(limit);
        EXPECT_EQ(box.collision()->piece_count(), limit);
    }
}

TEST(Blocks, ShareWhatHasNotMovedOrIsRigidAndMakeOneHullOfABall) {
    Specimen parts(sim::CompoundDef{{{sim::BoxDef{{1_m, 1_m, 1_m}}, {{}, {}, -3_m}},
                                     {sim::BoxDef{{0.2_m, 0.2_m, 0.2_m}}, {{}, 0.4_m, 3_m}, {}, 5},
                                     {sim::SphereDef{0.5_m}, {{}, {}, 3_m}}}});
    parts.profile.rigid = {5};
    EXPECT_EQ(parts.collision(), parts.shape);
    const sim::Offset tip{{}, {}, 3.5_m};
    press(parts.lattice, parts.profile, {{tip, tip}, -sim::kAxisZ, 0.2_m});
    const sim::SharedShape dented = parts.collision();
    ASSERT_EQ(dented->children().size(), 3U);
    EXPECT_EQ(dented->children()[0].convex, parts.shape->children()[0].convex);
    EXPECT_EQ(dented->children()[1].convex, parts.shape->children()[1].convex);
    EXPECT_TRUE(dented->children()[2].convex->view().is_hull());
    EXPECT_NEAR(to_double(dented->bounds().high.z), 3.3, 0.03);
}

TEST(Blocks, CollidePackedExactlyAsTheyWouldWhole) {
    Specimen box;
    sim::Random random{3};
    for (int hit = 0; hit < 8; ++hit) box.dent_at_random(random, 0.3_m);
    const sim::SharedConvex ball = sim::make_convex(sim::CapsuleDef{0.2_m, 0.5_m});
    const sim::SharedConvex brick = sim::make_convex(sim::BoxDef{{0.3_m, 0.2_m, 0.6_m}});
    box.collision()->for_each_piece([&](const sim::ConvexView& packed, sim::PartIndex, std::uint32_t) {
        const sim::Convex unpacked(packed);
        // A block that is still a box would get the test that is made for boxes, which rounds in another order.
        sim::ConvexView whole = unpacked.view();
        whole.box = nullptr;
        for (const sim::HullFace& face : packed.faces) {
            const auto height = [&](const sim::Offset& vertex) { return face.height_of(vertex); };
            ASSERT_EQ(height(std::ranges::max(packed.vertices, {}, height)), sim::Length{});
        }
        for (const sim::Offset& vertex : packed.vertices) {
            const sim::Transform place{basis_of(rotation_about(direction_of(vertex), random.between(0_rad, 3_rad))),
                                       vertex};
            for (const sim::SharedConvex& other : {ball, brick}) {
                const sim::Axis found = find_separation(packed, other->view(), place, 1_m);
                const sim::Axis expected = find_separation(whole, other->view(), place, 1_m);
                ASSERT_EQ(found.distance, expected.distance);
                ASSERT_EQ(found.normal, expected.normal);
            }
        }
    });
}

TEST(Blocks, LoseExactlyThePartThatIsCutOut) {
    Specimen box;
    box.profile.parts = {{.name = "hatch", .box = {{0.8_m, -0.2_m, {}}, {2_m, 0.3_m, 1_m}}}};
    const sim::SharedShape left = without_parts(box.shape, box.profile, 1);
    EXPECT_NEAR(to_double(volume_of(*left)), 9 - 0.2 * 0.5, 0.001);
    EXPECT_FALSE(overlaps(*left, *hull_of_part(*box.shape, box.profile, box.profile.parts[0]), {}));
}

TEST(Blocks, FollowTheSedansOfAPileUp) {
    ProvingGround test(pile_up(8, 20));
    test.run(3);
    const sim::VehicleType& type = test.scene.assets.at(0).content.get<sim::VehicleType>();
    const auto whole = std::make_shared<const sim::Shape>(type.shape);
    const std::vector<sim::DentState> cars = test.world.snapshot().dents;
    ASSERT_EQ(cars.size(), 8U);
    for (const sim::DentState& car : cars) {
        const sim::SharedShape rest = without_parts(whole, type.dents, car.built.cut_out);
        EXPECT_LT(surface_errors(*rest, car.lattice, *dented_shape(rest, car.built.lattice, type.dents), 400)[380],
                  0.04);
    }
}

}  // namespace
}  // namespace crumple::content
