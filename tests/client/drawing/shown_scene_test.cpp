// A scene's life on the client, and what a frame of it costs.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "client/c_api/bridge.h"
#include "client/effects/common/loose_grid.h"
#include "crumple/playback.h"
#include "sim/math/random.h"
#include "tests/client/drawing/local_scene.h"
#include "tests/support/fake_game.h"

namespace crumple::client {
namespace {

/// The two scenes give the same ids to entities and assets that look nothing alike.
class ChangeOfScene : public ::testing::Test {
protected:
    ChangeOfScene() {
        constexpr std::string_view kSpike = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
        for (const std::string name : {"old", "new"}) {
            scratch.write(name + ".png", "\x89PNG\r\n\x1a\n" + name);
            scratch.write(name + ".mtl", fmt::format("newmtl {0}_paint\nmap_Kd {0}.png\n", name));
            scratch.write(name + ".obj", fmt::format("mtllib {0}.mtl\no {0}\nusemtl {0}_paint\n{1}", name, kSpike));
        }
        first = scene_of(std::string(kFloor) + R"(
            [[body]]
            name = "model"
            motion = "static"
            shape.mesh = "old.obj"
            [[body]]
            name = "box"
            motion = "static"
            shape.box = [1, 1, 1]
            position = [5, 3, 0]
            colour = "#ff0000"
            cloth = [{ resolution = [4, 4], colour = "#ff0000" }]
            rope = [{ points = [[0, 2, 0]], tail = 1 }]
            [[character]]
            name = "person"
            position = [9, 0, 0]
            colour = "#ff0000"
            [[water]]
            name = "pond"
            size = [4, 1, 4]
            position = [30, 0, 0])",
                         scratch);
        second = scene_of(std::string(kFloor) + R"(
            [[body]]
            name = "model"
            motion = "static"
            shape.mesh = "new.obj"
            [[body]]
            name = "box"
            motion = "static"
            shape.box = [2, 2, 2]
            position = [5, 3, 0]
            colour = "#0000ff"
            cloth = [{ resolution = [6, 6], colour = "#0000ff" }]
            [[character]]
            name = "person"
            position = [9, 0, 0]
            colour = "#0000ff")",
                          scratch);
    }

    static std::vector<Drawable> drawn_as(const View& view, std::string_view name) {
        std::vector<Drawable> own;
        for (const Drawable& drawable : view.drawables()) {
            if (view.find_entity(drawable.entity)->name == name) own.push_back(drawable);
        }
        return own;
    }

    static void expect_second_scene(const View& view, Effects& effects) {
        using ::testing::Contains;
        using ::testing::ElementsAre;
        using Tint = std::array<float, 3>;
        const std::vector<Drawable> model = drawn_as(view, "model");
        ASSERT_EQ(model.size(), 1U);
        EXPECT_THAT(Measures(view, model).materials, ElementsAre("new_paint"));
        const RenderImage* image = view.find_image(view.find_material(model[0].material)->image);
        ASSERT_NE(image, nullptr);
        EXPECT_THAT(std::string(image->bytes.begin(), image->bytes.end()), ::testing::EndsWith("new"));

        const std::vector<Drawable> box = drawn_as(view, "box");
        ASSERT_EQ(box.size(), 1U);
        EXPECT_NEAR(Measures(view, box).volume, 8, 1e-3);
        EXPECT_EQ(box[0].tint, (Tint{0, 0, 1}));
        EXPECT_EQ(view.find_entity(box[0].entity)->colour, (protocol::Rgb{0, 0, 255}));
        EXPECT_TRUE(view.waters().empty());

        ASSERT_EQ(view.characters().size(), 1U);
        std::set<Tint> tints;
        for (const Drawable& limb : drawn_as(view, "person")) tints.insert(limb.tint);
        EXPECT_THAT(tints, ElementsAre(Tint{0, 0, 1}, Tint{1, 1, 1}));

        const EffectsFrame& frame = effects.latest();
        ASSERT_EQ(frame.meshes.size(), 1U) << "a cloth, and no rope";
        EXPECT_EQ(frame.vertices.size(), 36U);
        EXPECT_THAT(frame.vertices[0].colour, ElementsAre(0, 0, 255, 255));
    }

    /// The server goes on to the second scene as `change_scene` has it: in a new session, of the next epoch.
    void change_scene(crumple::testing::FakeGame& game) const {
        game.start_server(second.scene, second_log, {}, {game.session().lineage().id, 1}, second.looks);
    }

    content::Scratch scratch;
    content::LoadedScene first;
    content::LoadedScene second;
    std::filesystem::path second_log = scratch.folder() / "second.crlog";
};

TEST_F(ChangeOfScene, AClientShowsTheNewOneAloneThroughWhatAGameHolds) {
    crumple::testing::FakeGame game(first.scene, scratch.folder() / "first.crlog", 1, {}, first.looks);
    const Connection& connection = game.join({}, {"default", protocol::Role::kSpectator}, {}).connection;
    const View& view = connection.view();
    const crumple_view* c_view = bridge::handle_of(view);
    Effects effects = view.effects();
    game.run(0.5);
    ASSERT_THAT(Measures(view, drawn_as(view, "model")).materials, ::testing::ElementsAre("old_paint"));
    ASSERT_EQ(effects.latest().meshes.size(), 2U);
    ASSERT_EQ(view.waters().size(), 1U);
    const std::vector<Drawable> before(view.drawables().begin(), view.drawables().end());
    const std::uint32_t old_image = view.find_material(drawn_as(view, "model")[0].material)->image;
    ASSERT_NE(view.find_image(old_image), nullptr);

    change_scene(game);
    // Read in every frame, as a game would, so also while the client is between the two.
    game.run(4, [&] { EXPECT_GE(Measures(view, view.drawables()).triangles, 28U); });
    ASSERT_EQ(connection.status(), ClientStatus::kPlaying) << connection.end_reason();
    expect_second_scene(view, effects);

    // The viewer, like any game, keeps its copies on the GPU by these ids, and drops those that give null.
    for (const Drawable& old : before) {
        EXPECT_EQ(view.find_mesh(old.mesh), nullptr);
        EXPECT_EQ(view.find_material(old.material), nullptr);
    }
    EXPECT_EQ(view.find_image(old_image), nullptr);

    std::vector<crumple_drawable> drawables(view.drawables().size());
    ASSERT_EQ(crumple_view_drawables(c_view, drawables.data(), drawables.size(), sizeof drawables[0]),
              drawables.size());
    std::set<std::string> materials;
    for (const crumple_drawable& drawable : drawables) {
        crumple_material material;
        ASSERT_EQ(crumple_view_find_material(c_view, drawable.material, &material, sizeof material), 1);
        materials.insert(material.name);
    }
    EXPECT_TRUE(materials.contains("new_paint") && !materials.contains("old_paint") && !materials.contains("water"));
}

TEST_F(ChangeOfScene, TheNewOnesLogShowsItWhereverItIsSought) {
    crumple::testing::FakeGame game(first.scene, scratch.folder() / "first.crlog", 1, {}, first.looks);
    change_scene(game);
    game.run(1);
    game.session().close();
    Playback playback(second_log);
    Effects effects = playback.view().effects();
    const std::uint32_t model = drawn_as(playback.view(), "model").at(0).mesh;
    for (const double tick : {40.0, 3.5, 59.0, 0.0}) {
        playback.seek(tick);
        playback.update(0.02);
        expect_second_scene(playback.view(), effects);
        EXPECT_EQ(drawn_as(playback.view(), "model").at(0).mesh, model) << "a seek keeps the scene's meshes";
    }
}

std::size_t read_every_list(const View& view) {
    return view.drawables().size() + view.colliders().size() + view.vehicles().size() + view.characters().size() +
           view.lattices().size() + view.zones().size() + view.panes().size() + view.bonds().size() +
           view.waters().size() + view.all_data().size();
}

/// A box falls, a flag flies and a character stands, away from this many each of boxes, walls and parked cars.
std::uint64_t rows_visited_in_quiet_frames(int resting) {
    std::string toml = R"(
        flag = [{ name = "flag", position = [-50, 5, -50] }]
        character = [{ name = "person", position = [-60, 0, -50] }]
        [[body]]
        name = "falling"
        shape.box = [1, 1, 1]
        position = [-70, 400, -50])" +
                       std::string(kFloor);
    for (int i = 0; i < resting; ++i) {
        toml += fmt::format(R"(
            [[body]]
            name = "box{0}"
            shape.box = [1, 1, 1]
            position = [{1}, 0.5, 0]
            [[breakable]]
            name = "wall{0}"
            shape.box = [2, 2, 0.3]
            fracture.pieces = 3
            position = [{1}, 1, 10]
            [[vehicle]]
            name = "car{0}"
            type = "sedan"
            position = [{1}, 0, 20])",
                            i, 5 * i);
    }
    const content::Scratch scratch;
    crumple::testing::FakeGame game(scene_of(toml).scene, scratch.folder() / "game.crlog");
    const Connection& connection = game.join({}, {"default", protocol::Role::kSpectator}, {}).connection;
    const auto read = [&] { read_every_list(connection.view()); };
    game.run(4, read);
    EXPECT_EQ(connection.view().vehicles().size(), static_cast<std::size_t>(resting));
    EXPECT_EQ(connection.view().flags().size(), 1U);
    const std::uint64_t before = connection.scene().rows_visited();
    game.run(0.5, read);
    return connection.scene().rows_visited() - before;
}

TEST(FrameCost, DoesNotGrowWithTheBodiesAtRest) {
    const std::uint64_t among_few = rows_visited_in_quiet_frames(1);
    EXPECT_GT(among_few, 30U);
    EXPECT_EQ(rows_visited_in_quiet_frames(20), among_few);
}

/// What a view lists, in a form that does not depend on the ids of its meshes.
std::multiset<std::string> listed_by(const View& view) {
    std::multiset<std::string> lines;
    const auto add = [&](std::string_view list, std::uint32_t body, std::uint32_t index, double a, double b) {
        lines.insert(fmt::format("{} {} {} {} {}", list, body, index, a, b));
    };
    for (const std::span<const Drawable> list : {view.drawables(), view.colliders()}) {
        EXPECT_TRUE(std::ranges::is_sorted(list, {}, &Drawable::mesh));
        for (const Drawable& each : list) {
            const RenderMesh& mesh = *view.find_mesh(each.mesh);
            add(each.name, each.body, each.index, each.position[2] + each.rotation[0], mesh.high[2]);
        }
    }
    for (const VehicleView& car : view.vehicles()) add("car", car.body, 0, car.damage, car.wheels[0].position[2]);
    for (const DentLattice& each : view.lattices())
        add("lattice", each.body, 0, 0, each.offsets.empty() ? 0 : each.offsets.back()[2]);
    for (const ZoneState& zone : view.zones()) add(zone.name, zone.body, zone.level, zone.depth, 0);
    for (const PaneState& pane : view.panes()) add(pane.name, pane.body, pane.index, static_cast<int>(pane.state), 0);
    for (const BondLine& bond : view.bonds()) add("bond", bond.body, bond.groups[0], bond.ends[0][2], bond.ends[1][2]);
    return lines;
}

TEST(SceneChanges, LeadToTheSameListsHoweverSeldomTheyAreRead) {
    const content::LoadedScene crash = scene_of(R"(
        vehicle = [{ name = "car", type = "sedan", velocity = [0, 0, 20] }]
        breakable = [{ name = "wall", shape.box = [4, 2, 0.2], position = [0, 1, 5], fracture.pieces = 12 },
                     { name = "window", type = "window", position = [0, 0, 8] }]
    )" + std::string(kFloor));
    LocalScene often(crash);
    LocalScene seldom(crash);
    const std::size_t bodies = often.view.bodies().size();
    std::string command;
    // After the longest wait, the list of changes has been trimmed beyond the reader.
    for (const int ticks : {1, 12, 3, 7, 200, 2, 2}) {
        if (ticks == 2) {
            EXPECT_GT(often.view.bodies().size(), bodies);
            command = command.empty() ? R"({"repair": {"target": "car"}})" : R"({"remove": {"target": "wall"}})";
        }
        for (int tick = 0; tick < ticks; ++tick) {
            often.run(1, tick == 0 ? command : "");
            seldom.run(1, tick == 0 ? command : "");
            read_every_list(often.view);
            seldom.view.all_data();
        }
        const std::multiset<std::string> lists = listed_by(often.view);
        EXPECT_EQ(listed_by(seldom.view), lists) << ticks;
        seldom.rejoin();
        EXPECT_EQ(listed_by(seldom.view), lists) << ticks;
    }
}

TEST(LooseGrid, FindsEveryBallThatOverlapsAndFewThatDoNot) {
    sim::Random random{1};
    const auto place = [&] {
        return Place{random.below(800) - 400.5, random.below(40) - 20.5, random.below(800) - 400.5};
    };
    LooseGrid grid;
    std::vector<std::pair<Place, float>> balls;
    for (std::uint32_t id = 0; id < 2'000; ++id) {
        balls.emplace_back(place(), id % 100 == 0 ? static_cast<float>(random.below(300)) : 4.0F);
        const LooseGrid::Cell cell = grid.insert(id, balls[id].first, balls[id].second);
        if (id % 2 == 1) grid.erase(id, cell);
    }
    grid.erase(1, grid.insert(1, {NAN, 1e300, -HUGE_VAL}, NAN));
    for (int query = 0; query < 200; ++query) {
        const Place centre = place();
        const float radius = query % 20 == 0 ? 150 : 5;
        std::vector<std::uint32_t> ids;
        grid.find_near(centre, radius, ids);
        EXPECT_LT(ids.size(), radius > 5 ? 500U : 40U);
        for (std::uint32_t id = 0; id < balls.size(); ++id) {
            const bool overlaps = length(offset_between(centre, balls[id].first)) < radius + balls[id].second;
            if (overlaps || id % 2 == 1) {
                ASSERT_EQ(std::ranges::count(ids, id), id % 2 == 0 ? 1 : 0) << query << " " << id;
            }
        }
    }
}

}  // namespace
}  // namespace crumple::client
