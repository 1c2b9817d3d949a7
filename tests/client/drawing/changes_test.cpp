// A copy that is kept from the lists of changes alone must always equal the view.
#include "crumple/changes.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "client/c_api/bridge.h"
#include "crumple/c_changes.h"
#include "crumple/playback.h"
#include "sim/math/random.h"
#include "tests/client/drawing/local_scene.h"
#include "tests/content/support/grid_files.h"
#include "tests/support/allocations.h"
#include "tests/support/fake_game.h"
#include "tests/support/local_show.h"
#include "tests/support/scripted_world.h"
#include "tests/support/yard_scene.h"

namespace crumple::client {
namespace {

/// As an engine would keep it. It takes from each change only what that kind allows to differ.
class Mirror {
public:
    explicit Mirror(const View& view) : view_(&view), changes_(view) {}

    void follow() {
        changes_.update();
        remove(changes_.instances(), instances_, "instance");
        remove(changes_.meshes(), revisions_, "mesh");
        remove(changes_.materials(), images_by_material_, "material");
        remove(changes_.images(), images_, "image");
        remove(changes_.bodies(), bodies_, "body");
        remove(changes_.entities(), entities_, "entity");
        put(changes_.images(), images_, [&](std::uint32_t id) { return view_->find_image(id)->bytes.size(); });
        put(changes_.materials(), images_by_material_,
            [&](std::uint32_t id) { return view_->find_material(id)->image; });
        put(changes_.meshes(), revisions_, [&](std::uint32_t id) { return view_->find_mesh(id)->revision; });
        put(changes_.entities(), entities_, [&](std::uint32_t id) { return *view_->find_entity(id); });
        put(changes_.bodies(), bodies_, [&](std::uint32_t id) { return *view_->find_body(id); });
        for (const InstanceChange& change : changes_.instances()) put(change);
    }

    void check() {
        follow();
        std::vector<Fields> drawn;
        for (const Drawable& drawable : view_->drawables()) drawn.push_back(fields_of(drawable));
        std::vector<Fields> kept;
        for (const auto& [id, instance] : instances_) {
            kept.push_back(instance);
            ASSERT_TRUE(revisions_.contains(instance.mesh) && images_by_material_.contains(instance.material));
        }
        std::ranges::sort(drawn);
        std::ranges::sort(kept);
        ASSERT_TRUE(kept == drawn) << kept.size() << " instances for " << drawn.size() << " at " << view_->tick();
        for (const auto& [id, revision] : revisions_) {
            ASSERT_NE(view_->find_mesh(id), nullptr);
            ASSERT_EQ(view_->find_mesh(id)->revision, revision);
        }
        for (const auto& [id, image] : images_by_material_) {
            ASSERT_NE(view_->find_material(id), nullptr);
            ASSERT_TRUE(image == 0 || images_.contains(image));
        }
        for (const auto& [id, size] : images_) ASSERT_NE(view_->find_image(id), nullptr);
        ASSERT_EQ(entities_.size(), view_->entities().size());
        for (const Entity& entity : view_->entities()) ASSERT_TRUE(entities_.at(entity.id) == entity);
        ASSERT_EQ(bodies_.size(), view_->bodies().size());
        for (const Body& body : view_->bodies()) ASSERT_TRUE(bodies_.at(body.id) == body) << body.id;
    }

    std::size_t size() const {
        return instances_.size() + revisions_.size() + images_by_material_.size() + images_.size() + entities_.size() +
               bodies_.size();
    }
    const Changes& changes() const { return changes_; }

    /// By the list's name.
    std::map<std::string, std::size_t> removals;
    std::size_t mesh_updates = 0;
    std::size_t changes_of_body = 0;

private:
    struct Fields {
        std::uint32_t mesh, material, entity, body, index;
        Drawable::Kind kind;
        std::string name;
        bool damaged;
        std::array<float, 3> tint;
        std::array<double, 3> position;
        std::array<float, 4> rotation;

        auto operator<=>(const Fields&) const = default;
    };

    static Fields fields_of(const Drawable& from) {
        return {from.mesh,    from.material, from.entity,   from.body,    from.index, from.kind, std::string(from.name),
                from.damaged, from.tint,     from.position, from.rotation};
    }

    template <class Item, class Kept>
    void remove(std::span<const Item> list, Kept& kept, const std::string& name) {
        const auto is_removal = [](const Item& change) { return change.kind == ChangeKind::kRemoved; };
        EXPECT_TRUE(std::ranges::is_partitioned(list, is_removal)) << name;
        for (const Item& change : list) {
            if (!is_removal(change)) continue;
            ++removals[name];
            if constexpr (std::is_same_v<Item, InstanceChange>) {
                EXPECT_TRUE(kept.at(change.instance) == fields_of(change.drawable));
                kept.erase(change.instance);
            } else {
                EXPECT_EQ(kept.erase(change.id), 1U) << name;
            }
        }
    }

    template <class Value, class Read>
    void put(std::span<const Change> list, std::map<std::uint32_t, Value>& kept, const Read& read) {
        for (const auto [id, kind] : list) {
            if (kind == ChangeKind::kRemoved) continue;
            ASSERT_EQ(kept.contains(id), kind != ChangeKind::kAdded);
            const Value now = read(id);
            ASSERT_TRUE(kind == ChangeKind::kAdded || kept[id] != now) << "a change that changes nothing";
            if constexpr (std::is_same_v<Value, Body>) {
                ASSERT_TRUE(kind != ChangeKind::kMoved ||
                            (kept[id].pieces == now.pieces && kept[id].pivot == now.pivot));
            }
            if (kind == ChangeKind::kUpdated && list.data() == changes_.meshes().data()) ++mesh_updates;
            kept[id] = now;
        }
    }

    void put(const InstanceChange& change) {
        const Fields now = fields_of(change.drawable);
        if (change.kind == ChangeKind::kRemoved) return;
        if (change.kind == ChangeKind::kAdded) {
            ASSERT_GT(change.instance, std::exchange(last_instance_, change.instance));
            instances_.emplace(change.instance, now);
            return;
        }
        Fields& kept = instances_.at(change.instance);
        ASSERT_TRUE(kept != now) << "a change that changes nothing";
        std::tie(kept.position, kept.rotation) = std::tie(now.position, now.rotation);
        if (change.kind == ChangeKind::kMoved) return;
        changes_of_body += kept.body != now.body ? 1 : 0;
        std::tie(kept.body, kept.tint, kept.damaged, kept.name) = std::tie(now.body, now.tint, now.damaged, now.name);
    }

    const View* view_;
    Changes changes_;
    std::uint32_t last_instance_ = 0;
    std::map<std::uint32_t, Fields> instances_;
    std::map<std::uint32_t, std::uint32_t> revisions_;
    std::map<std::uint32_t, std::uint32_t> images_by_material_;
    std::map<std::uint32_t, std::size_t> images_;
    std::map<std::uint32_t, Entity> entities_;
    std::map<std::uint32_t, Body> bodies_;
};

/// The yard, with a textured mesh floor beside it, a character, waves and land.
content::LoadedScene yard_with_everything(const content::Scratch& scratch) {
    scratch.write("deck.png", "\x89PNG\r\n\x1a\ndeck");
    scratch.write("deck.mtl", "newmtl planks\nmap_Kd deck.png\n");
    scratch.write("deck.obj",
                  "mtllib deck.mtl\nusemtl planks\nv -5 0 -5\nv 5 0 -5\nv 5 0 5\nv -5 0 5\nf 1 3 2\nf 1 4 3\n");
    scratch.write("land.r16", content::r16_file(129, content::hill_share));
    return scene_of(content::replaced(std::string(crumple::testing::kYardScene), "body = [", R"(
        character = [{ name = "walker", position = [-20, 1.1, 0] }]
        water = [{ name = "pond", size = [4, 1, 4], position = [30, 1, 0], waves = [{ height = 0.2, length = 3 }] }]
        body = [
          { name = "deck", motion = "static", shape.mesh = "deck.obj", position = [-20, 1, 0] },
          { name = "land", motion = "static", position = [900, 0, 0], shape = { heightfield = "land.r16", size = [512, 9, 512] } },)"),
                    scratch);
}

TEST(ChangeLists, MirrorRandomScenesHoweverSeldomTheyAreRead) {
    crumple::testing::LocalShow show(sim::Scene{});
    Mirror often(show.view());
    Mirror seldom(show.view());
    for (const std::uint64_t seed : {2, 4, 6, 8}) {
        SCOPED_TRACE(seed);
        sim::Random random{seed};
        show.change_scene(crumple::testing::load_random_scene(seed), {});
        for (int tick = 0; tick < crumple::testing::kRandomSceneTicks; ++tick) {
            show.run(1);
            if (random.below(30) == 0) show.rejoin();
            ASSERT_NO_FATAL_FAILURE(often.check());
            if (random.below(20) != 0) continue;
            ASSERT_NO_FATAL_FAILURE(seldom.check());
        }
    }
    EXPECT_GT(often.mesh_updates, 0U);
    EXPECT_GT(seldom.removals["instance"], 0U);
}

TEST(ChangeLists, MirrorALiveSessionWithALateJoinAndAChangeOfScene) {
    const content::Scratch scratch;
    const content::LoadedScene yard = yard_with_everything(scratch);
    crumple::testing::FakeGame game(yard.scene, scratch.folder() / "first.crlog", 1, {}, yard.looks);
    const protocol::PathConditions path{.delay = std::chrono::milliseconds(30), .loss = 0.05};
    Connection& player = game.join(path, {"default"}, {.simulate_cloth = false}).connection;
    Mirror mirror(player.view());
    Mirror seldom(player.view());
    int frame = 0;
    const auto check = [&] {
        if (HasFailure()) return;
        if (++frame % 40 == 0) player.view().effects().set_viewpoint(Viewpoint{{frame % 80 == 0 ? 700.0 : -700, 5, 0}});
        mirror.check();
        if (frame % 70 == 0) seldom.check();
    };
    game.run(3, check);
    EXPECT_GT(mirror.removals["mesh"], 0U) << "tiles of land";
    EXPECT_EQ(mirror.removals["entity"], 1U);
    EXPECT_GT(mirror.mesh_updates, 100U);

    Mirror late(game.join({}, {"default", protocol::Role::kSpectator}).connection.view());
    game.run(0.5, [&] { late.check(); });
    EXPECT_GT(late.size(), 100U);

    const content::LoadedScene next = scene_of("vehicle = [{ name = 'car 1', type = 'sedan' }]" + std::string(kFloor));
    game.start_server(next.scene, scratch.folder() / "second.crlog", {}, {game.session().lineage().id, 1}, next.looks);
    game.run(2.5, check);
    ASSERT_EQ(player.view().entities().size(), 2U);
    EXPECT_EQ(mirror.removals["image"], 1U);
    seldom.check();
    EXPECT_EQ(seldom.removals["image"], 1U);
}

TEST(ChangeLists, MirrorAPlaybackWhereverItIsSoughtAndEmptyWhenItGoes) {
    const content::Scratch scratch;
    const protocol::Bytes log = crumple::testing::record_log(yard_with_everything(scratch).scene, 160);
    std::optional<Playback> playback(scratch.write("yard.crlog", std::string(log.begin(), log.end())).string());
    Mirror mirror(playback->view());
    sim::Random random{3};
    for (int move = 0; move < 40; ++move) {
        move % 2 == 0 ? playback->seek(random.below(1'600) / 10.0) : playback->update(random.below(20) / 100.0);
        ASSERT_NO_FATAL_FAILURE(mirror.check());
    }
    playback->seek(10);
    mirror.check();
    playback->seek(11);
    mirror.check();
    for (const InstanceChange& change : mirror.changes().instances())
        EXPECT_TRUE(change.kind == ChangeKind::kMoved || change.drawable.kind == Drawable::Kind::kWater);

    playback.reset();
    mirror.follow();
    EXPECT_EQ(mirror.size(), 0U);
}

TEST(ChangeLists, KeepAPartsInstancesWhenItComesOff) {
    LocalScene local("vehicle = [{ name = 'car', type = 'sedan' }]" + std::string(kFloor));
    Mirror mirror(local.view);
    mirror.check();
    local.run(1, R"({"remove_part": {"target": "car", "part": "wheel_1_left"}})");
    mirror.check();
    EXPECT_GT(mirror.changes_of_body, 0U);
    EXPECT_EQ(mirror.removals["instance"], 0U);
}

/// A ball falls past this many boxes. Returns the rows of the table of bodies that the reader reaches.
std::uint64_t rows_visited_by_changes(int resting) {
    std::string toml = "body = [{ name = 'ball', shape.sphere = 1, position = [-9, 0, 0] },";
    for (int i = 0; i < resting; ++i)
        toml +=
            fmt::format("{{ name = 'b{0}', motion = 'static', shape.box = [1, 1, 1], position = [{0}, 0, 0] }},", i);
    LocalScene local(toml + "]");
    Changes changes(local.view);
    std::uint64_t visits = 0;
    std::size_t allocated = 0;
    // Long enough for the logs of changes to fill and be cut.
    for (int frame = -2; frame < 3'000; ++frame) {
        local.shown.move(sim::BodyId{local.view.main_body_of(local.id_of("ball"))->id}).position[1] = frame;
        local.presentation.show(frame);
        const std::size_t allocations = crumple::testing::allocations();
        const std::uint64_t visited = local.shown.rows_visited();
        changes.update();
        if (frame < 0) continue;
        allocated += crumple::testing::allocations() - allocations;
        EXPECT_EQ(changes.instances().size() + changes.bodies().size() + changes.meshes().size(), 2U);
        visits += local.shown.rows_visited() - visited;
    }
    EXPECT_EQ(allocated, 0U);
    return visits;
}

TEST(ChangeLists, CostOnlyWhatMovesAndAllocateNothingInASteadyFrame) {
    EXPECT_EQ(rows_visited_by_changes(100), rows_visited_by_changes(1));
}

TEST(ChangeLists, AllocateNothingForACarACharacterAndWaves) {
    LocalScene local(R"(
        vehicle = [{ name = "car", type = "sedan", velocity = [0, 0, 10] }]
        character = [{ name = "walker", position = [-9, 0, 0] }]
        water = [{ name = "pond", size = [4, 1, 4], position = [30, 1, 0], waves = [{ height = 0.2, length = 3 }] }]
    )" + std::string(kFloor));
    local.run(1, R"({"walk": {"target": "walker", "velocity": [0, 0, 2]}})");
    Changes changes(local.view);
    for (int frame = -40; frame < 60; ++frame) {
        local.run(1);
        // Posing is the view's own work, which any reader of it sets off.
        local.view.characters();
        const std::size_t allocations = crumple::testing::allocations();
        changes.update();
        if (frame < 0) continue;
        ASSERT_EQ(crumple::testing::allocations(), allocations) << frame;
        ASSERT_GT(changes.instances().size(), 20U);
        ASSERT_FALSE(changes.meshes().empty());
    }
}

TEST(ChangeLists, ReachC) {
    LocalScene local("body = [{ name = 'ball', shape.sphere = 1 }]");
    crumple_changes* changes = crumple_changes_create(bridge::handle_of(local.view));
    crumple_instance_change instance{};
    const auto kinds = [&] {
        EXPECT_EQ(crumple_changes_update(changes), 1);
        std::vector<int> all;
        for (const auto read : {crumple_changes_images, crumple_changes_materials, crumple_changes_meshes,
                                crumple_changes_entities, crumple_changes_bodies}) {
            crumple_change change{};
            all.push_back(read(changes, &change, 1, sizeof change) == 1 ? change.kind : -1);
        }
        all.push_back(crumple_changes_instances(changes, &instance, 1, sizeof instance) == 1 ? instance.kind : -1);
        return all;
    };
    using ::testing::ElementsAre;
    constexpr int kAdded = CRUMPLE_CHANGE_ADDED;
    EXPECT_THAT(kinds(), ElementsAre(-1, kAdded, kAdded, kAdded, kAdded, kAdded));
    EXPECT_THAT(kinds(), ::testing::Each(-1));
    local.run(5);
    EXPECT_THAT(kinds(), ElementsAre(-1, -1, -1, -1, CRUMPLE_CHANGE_MOVED, CRUMPLE_CHANGE_MOVED));
    const std::array place = local.view.drawables()[0].position;
    local.run(1, R"({"remove": {"target": "ball"}})");
    constexpr int kRemoved = CRUMPLE_CHANGE_REMOVED;
    EXPECT_THAT(kinds(), ElementsAre(-1, -1, -1, kRemoved, kRemoved, kRemoved));
    EXPECT_EQ(instance.instance, 1U);
    EXPECT_EQ(std::to_array(instance.drawable.position), place);
    crumple_changes_destroy(changes);

    EXPECT_EQ(crumple_changes_create(nullptr), nullptr);
    EXPECT_EQ(crumple_changes_update(nullptr), 0);
    EXPECT_EQ(crumple_changes_instances(nullptr, &instance, 1, sizeof instance), 0U);
}

}  // namespace
}  // namespace crumple::client
