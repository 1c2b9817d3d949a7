#include <set>

#include <gtest/gtest.h>

#include "sim/breakables/blueprint.h"
#include "tests/content/breakables/site.h"

namespace crumple::content {
namespace {

sim::Blueprint in_courses(std::string_view shape, int pieces) {
    const sim::Scene scene = Site::load(
        fmt::format("[[breakable]]\nname = 'it'\nshape = {{ {} }}\nfracture = {{ pieces = {}, pattern = 'brick' }}\n",
                    shape, pieces));
    for (const sim::Asset& asset : scene.assets) {
        if (const auto* type = asset.content.get_if<sim::BreakableType>()) return sim::Blueprint(*type);
    }
    throw std::runtime_error("the scene has no breakable type");
}

TEST(BrickPattern, LaysAWallInLevelCoursesWhoseJointsDoNotLineUp) {
    for (const int pieces : {30, 100, 300}) {
        const sim::Blueprint wall = in_courses("box = [6, 3, 0.2]", pieces);
        EXPECT_LE(wall.size() - 1, static_cast<std::size_t>(pieces));
        EXPECT_GE(wall.size() - 1, static_cast<std::size_t>(pieces * 3 / 4));
        EXPECT_NEAR(to_double(wall.moments_of(wall.subtree(0)).mass), 6 * 3 * 0.2 * 1800, 2);
        // In centimetres: for each course's bed, the joints within it.
        std::map<long, std::set<long>> joints;
        for (const sim::GroupIndex piece : wall.node(0).subgroups) {
            const sim::Node& node = wall.node(piece);
            const Vec3d size = to_double(node.bounds.size());
            EXPECT_NEAR(to_double(node.moments.mass), size.x * size.y * 0.2 * 1800, 0.5);
            const Vec3d low = to_double(node.bounds.low);
            if (low.x > -2.99) joints[std::lround(low.y * 100)].insert(std::lround(low.x * 100));
        }
        EXPECT_NEAR(static_cast<double>(joints.size()), std::sqrt(pieces), 0.2 * std::sqrt(pieces));
        for (auto course = joints.begin(); std::next(course) != joints.end(); ++course) {
            for (const long joint : course->second) EXPECT_FALSE(std::next(course)->second.contains(joint));
        }
    }
}

TEST(BrickPattern, KeepsTheMassOfAnyShape) {
    const Scratch scratch;
    const std::string tower =
        scratch
            .write("tower.obj",
                   "v -1 0 -1\nv 1 0 -1\nv 1 4 -1\nv -1 4 -1\nv -1 0 1\nv 1 0 1\nv 1 4 1\nv -1 4 1\n"
                   "f 4 3 2 1\nf 5 6 7 8\nf 2 3 7 6\nf 4 1 5 8\nf 1 2 6 5\nf 3 4 8 7\n")
            .string();
    const std::vector<std::pair<std::string, double>> shapes{{"box = [5, 0.2, 3]", 3},
                                                             {"box = [0.3, 4, 0.3]", 0.36},
                                                             {"sphere = 1", 4.18879},
                                                             {fmt::format("mesh = '{}'", tower), 16}};
    for (const auto& [shape, volume] : shapes) {
        for (const int pieces : {1, 40}) {
            const sim::Blueprint cut = in_courses(shape, pieces);
            EXPECT_LE(cut.size() - 1, static_cast<std::size_t>(pieces)) << shape;
            EXPECT_GE(cut.size() - 1, static_cast<std::size_t>(pieces / 3)) << shape;
            EXPECT_NEAR(to_double(cut.moments_of(cut.subtree(0)).mass) / 1800, volume, volume / 50) << shape;
        }
    }
}

}  // namespace
}  // namespace crumple::content
