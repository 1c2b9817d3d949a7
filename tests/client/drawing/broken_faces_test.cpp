#include <cmath>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "client/meshes/relief.h"
#include "tests/client/drawing/local_scene.h"

namespace crumple::client {
namespace {

std::string block_of(const std::string& material, int seed = 1) {
    return "breakable = [{ name = 'block', shape.box = [2, 1, 0.6], position = [0, 0.5, 0], material = '" + material +
           "', fracture = { pieces = 10, seed = " + std::to_string(seed) + " } }]" + std::string(kFloor);
}

void blow_apart(LocalScene& local) {
    local.run(3, R"({"explode": {"position": [0, 0.5, 0], "inner_radius": 3, "outer_radius": 4, "impulse": 500000}})");
}

/// In the entity's frame, by group.
std::map<std::uint32_t, Polygons> broken_faces_of(const LocalScene& local) {
    std::map<std::uint32_t, Polygons> faces;
    for (const Drawable& piece : local.drawn("block", Drawable::Kind::kGroup)) {
        if (!local.view.find_material(piece.material)->interior) continue;
        const RenderMesh& mesh = *local.view.find_mesh(piece.mesh);
        const Geometry geometry{{mesh.vertices.begin(), mesh.vertices.end()},
                                {mesh.indices.begin(), mesh.indices.end()}};
        append(faces[piece.index], geometry.triangles(0, {}));
    }
    return faces;
}

/// The most ways that the broken faces of any one piece look.
std::size_t most_facings(const LocalScene& local) {
    std::size_t most = 0;
    for (const auto& [group, faces] : broken_faces_of(local)) {
        std::set<std::array<float, 3>> facings;
        for (const Polygon& face : faces) facings.insert(to_array(round(face.corners[0].normal * 20.0F)));
        most = std::max(most, facings.size());
    }
    return most;
}

TEST(BrokenFaces, AreRoughInConcreteAndFlatInSteel) {
    LocalScene concrete(block_of("concrete"));
    blow_apart(concrete);
    EXPECT_GT(most_facings(concrete), 60U);
    LocalScene steel(block_of("steel"));
    steel.run(3, R"({"break_off": {"target": "block", "group": 3}})");
    EXPECT_THAT(most_facings(steel), ::testing::AllOf(::testing::Gt(0U), ::testing::Lt(10U)));
}

TEST(BrokenFaces, LeaveEachPieceClosedAndAddUpToTheBlock) {
    for (const int seed : {1, 2, 3}) {
        LocalScene local(block_of("concrete", seed));
        blow_apart(local);
        ASSERT_EQ(broken_faces_of(local).size(), 10U);
        std::map<std::uint32_t, glm::vec3> facings;
        std::vector<Drawable> at_rest = local.drawn("block");
        for (Drawable& piece : at_rest) {
            piece.position = {};
            piece.rotation = to_array(kNoRotation);
            const RenderMesh& mesh = *local.view.find_mesh(piece.mesh);
            const auto at = [&](std::size_t i) { return to_glm(mesh.vertices[mesh.indices[i]].position); };
            glm::vec3& sum = facings.try_emplace(piece.index, 0.0F).first->second;
            for (std::size_t i = 0; i < mesh.indices.size(); i += 3) sum += cross(at(i + 1) - at(i), at(i + 2) - at(i));
        }
        // The areas of a closed surface cancel, as vectors.
        for (const auto& [group, sum] : facings) EXPECT_LT(length(sum) / 2, 0.003) << seed << " " << group;
        const Measures whole(local.view, at_rest);
        EXPECT_NEAR(whole.volume, 2 * 1 * 0.6, 0.002) << "each bump fills a neighbour's hollow";
        EXPECT_THAT(to_array(whole.box.size()),
                    ::testing::Pointwise(::testing::FloatNear(0.002F), std::array{2.0F, 1.0F, 0.6F}));
        EXPECT_EQ(whole.inside_out, 0U);
    }
}

TEST(BrokenFaces, ComeAFewInAFrameAndAreThenTheSameAsALateJoinersAre) {
    LocalScene early(block_of("brick"));
    LocalScene late(block_of("brick"));
    ASSERT_TRUE(broken_faces_of(early).empty());
    blow_apart(early);
    blow_apart(late);
    const auto triangles = [&] { return Measures(early.view, early.drawn("block")).triangles; };
    const std::size_t at_first = triangles();
    EXPECT_EQ(triangles(), at_first) << "nothing changes within a frame";
    early.presentation.show(early.view.tick());
    EXPECT_GT(triangles(), at_first);
    EXPECT_EQ(Measures(early.view, early.drawn("block")).box.size(),
              Measures(late.view, late.drawn("block")).box.size());
    late.rejoin();
    const auto corners_of = [](const LocalScene& local) {
        std::vector<std::array<float, 3>> corners;
        for (const auto& [group, faces] : broken_faces_of(local)) {
            for (const Polygon& face : faces) corners.push_back(to_array(face.corners[2].position));
        }
        return corners;
    };
    EXPECT_TRUE(corners_of(early) == corners_of(late));
}

TEST(Relief, CoversItsFaceOnceAndKeepsItsPointsOffTheRim) {
    const Polygons square{{{{{0, 0, 0}}, {{1, 0, 0}}, {{1, 1, 0}}, {{0, 1, 0}}}}};
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
        sim::Random random{seed};
        const Relief relief = relief_of(square, kForward, 25, 0.2F, random);
        ASSERT_GT(relief.margins.size(), 15U);
        EXPECT_EQ(relief.triangles.size(), 2 + 2 * relief.margins.size()) << "by Euler's formula";
        float area = 0;
        for (const auto& [a, b, c] : relief.triangles) {
            area += length(cross(relief.points[b] - relief.points[a], relief.points[c] - relief.points[a])) / 2;
        }
        EXPECT_NEAR(area, 1, 1e-4);
        for (std::size_t i = 0; i < relief.margins.size(); ++i) {
            const glm::vec3 point = relief.points[4 + i];
            EXPECT_NEAR(relief.margins[i], std::min({point.x, point.y, 1 - point.x, 1 - point.y}), 1e-5);
        }
    }
}

}  // namespace
}  // namespace crumple::client
