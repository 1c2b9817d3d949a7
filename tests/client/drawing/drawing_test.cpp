#include <numbers>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "client/meshes/polygons.h"
#include "content/models/load_model.h"
#include "sim/breakables/breakable_type.h"
#include "sim/vehicles/vehicle_type.h"
#include "sim/world/snapshot.h"
#include "tests/client/drawing/local_scene.h"

namespace crumple::client {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::IsSupersetOf;
using ::testing::Pointwise;
using Kind = Drawable::Kind;
using Triple = std::array<float, 3>;

constexpr double kPi = std::numbers::pi;

std::string two_sedans() {
    return R"(vehicle = [{ name = "a", type = "sedan" }, { name = "b", type = "sedan", position = [9, 0, 0] }])" +
           std::string(kFloor);
}

std::string impact_on(std::string_view target, std::string_view point, std::string_view direction, int speed) {
    return R"({"impact": {"target": ")" + std::string(target) + R"(", "point": )" + std::string(point) +
           R"(, "direction": )" + std::string(direction) + R"(, "speed": )" + std::to_string(speed) + "}}";
}

std::set<std::uint32_t> indices_of(const std::vector<Drawable>& drawables) {
    std::set<std::uint32_t> indices;
    for (const Drawable& drawable : drawables) indices.insert(drawable.index);
    return indices;
}

TEST(Drawing, ShapesHaveTheirVolumesAndFaceOutward) {
    const LocalScene local(R"(body = [
        { name = "box", shape.box = [1, 2, 3], position = [1, 2, 3], rotation = [10, 20, 30], surface = "wood" },
        { name = "ball", shape.sphere = 0.5, colour = "#ff8000" },
        { name = "pill", shape.capsule = [0.5, 2] },
        { name = "spike", shape.hull = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]] },
        { name = "trigger", shape.box = [1, 1, 1], motion = "static", sensor = true },
    ])");
    const std::map<std::string, double> volumes{
        {"box", 6}, {"ball", kPi / 6}, {"pill", kPi / 6 + kPi / 2}, {"spike", 1.0 / 6}};
    for (const auto& [name, volume] : volumes) {
        const Measures measures(local.view, local.drawn(name));
        EXPECT_NEAR(measures.volume, volume, 0.03 * volume) << name;
        EXPECT_EQ(measures.inside_out, 0U) << name;
    }
    const Measures box(local.view, local.drawn("box"));
    EXPECT_THAT(to_array(box.box.centre()), Pointwise(FloatNear(1e-4F), Triple{1, 2, 3}));
    EXPECT_THAT(box.materials, ElementsAre("wood"));
    const Drawable ball = local.drawn("ball").at(0);
    EXPECT_THAT(ball.tint, Pointwise(FloatNear(1e-3F), Triple{1, 0.216F, 0}));
    EXPECT_THAT(local.view.find_material(ball.material)->colour, ElementsAre(1, 1, 1, 1));

    EXPECT_TRUE(local.drawn("trigger").empty());
    EXPECT_EQ(std::ranges::count(local.view.colliders(), Kind::kSensor, &Drawable::kind), 1);
    EXPECT_TRUE(std::ranges::is_sorted(local.view.drawables(), {}, &Drawable::mesh));
}

TEST(Drawing, BuiltInVehiclesLookLikeCarsAndShareTheirMeshes) {
    const LocalScene local(content::replaced(two_sedans(), "[{", R"([{ name = "t", type = "truck" }, {)"));
    for (const auto& [name, wheels] : {std::pair{"a", 4U}, std::pair{"t", 6U}}) {
        const Measures whole(local.view, local.drawn(name));
        EXPECT_THAT(whole.materials, IsSupersetOf({"paint", "glass", "tyre", "headlight", "tail_light"}));
        EXPECT_EQ(whole.inside_out, 0U);
        EXPECT_EQ(indices_of(local.drawn(name, Kind::kWheel)).size(), wheels);
        EXPECT_NEAR(Measures(local.view, local.drawn(name, Kind::kWheel)).box.low[1], 0, 0.01);
    }
    EXPECT_THAT(to_array(Measures(local.view, local.drawn("a")).box.size()),
                Pointwise(FloatNear(0.01F), Triple{1.8F, 1.42F, 4.5F}));
    EXPECT_EQ(indices_of(local.drawn("a", Kind::kPart)).size(), 16U) << "every door, lid, bumper, window and lamp";
    const std::vector<Drawable> a = local.drawn("a");
    const std::vector<Drawable> b = local.drawn("b");
    EXPECT_TRUE(std::ranges::equal(a, b, {}, &Drawable::mesh, &Drawable::mesh));
    EXPECT_FALSE(std::ranges::equal(a, b, {}, &Drawable::tint, &Drawable::tint));
}

TEST(Drawing, ADentMovesTheMeshAsItDoesTheCollisionUntilARepair) {
    LocalScene local(two_sedans());
    const std::uint32_t shared = local.drawn("a", Kind::kBody).at(0).mesh;
    local.run(30, impact_on("a", "[0, 0.6, -2.25]", "[0, 0, 1]", 12));
    const std::uint32_t dented = local.drawn("a", Kind::kBody).at(0).mesh;
    EXPECT_NE(dented, shared);
    EXPECT_EQ(local.drawn("b", Kind::kBody).at(0).mesh, shared);
    const std::uint32_t revision = local.view.find_mesh(dented)->revision;
    local.run(1);
    EXPECT_EQ(local.drawn("a", Kind::kBody).at(0).mesh, dented);
    EXPECT_EQ(local.view.find_mesh(dented)->revision, revision);
    local.run(60, impact_on("a", "[0, 0.6, -2.25]", "[0, 0, 1]", 12));
    EXPECT_EQ(local.drawn("a", Kind::kBody).at(0).mesh, dented);
    EXPECT_GT(local.view.find_mesh(dented)->revision, revision);

    const sim::DentState exact = local.world.snapshot().dents.at(0);
    const glm::vec3 tail =
        vec3_of(exact.lattice.deformed({{}, sim::Length::one() * 6 / 10, sim::Length::one() * -9 / 4}));
    ASSERT_GT(tail[2], -2.1F);
    const auto distance_to_tail = [&](std::span<const Drawable> drawables) {
        float nearest = 10;
        for (const Drawable& drawable : drawables) {
            if (drawable.entity != local.id_of("a")) continue;
            for (const RenderVertex& vertex : local.view.find_mesh(drawable.mesh)->vertices) {
                if (std::abs(vertex.position[0]) > 0.1F || std::abs(vertex.position[1] - tail[1]) > 0.15F) continue;
                nearest = std::min(nearest, vertex.position[2] - tail[2]);
            }
        }
        return nearest;
    };
    RenderVertex smooth{{0, 0.6F, -2.25F}};
    deform(local.view.lattices()[0], {&smooth, 1});
    EXPECT_LT(distance(to_glm(smooth.position), tail), 0.02F);
    EXPECT_NEAR(distance_to_tail(local.view.drawables()), 0, local.view.lattices()[0].cell_size[2] / 4) << "a crease";
    EXPECT_NEAR(distance_to_tail(local.view.colliders()), 0, 0.05);
    EXPECT_EQ(std::ranges::count(local.view.colliders(), Kind::kDentedBlocks, &Drawable::kind), 1);
    for (std::size_t zone = 0; zone < exact.levels.size(); ++zone) {
        EXPECT_EQ(local.view.zones()[zone].level, exact.levels[zone]) << local.view.zones()[zone].name;
    }
    EXPECT_GT(local.view.vehicles()[0].damage, 0.05);
    EXPECT_EQ(local.view.vehicles()[1].damage, 0);

    local.run(1, R"({"repair": {"target": "a"}})");
    EXPECT_EQ(local.drawn("a", Kind::kBody).at(0).mesh, shared);
    EXPECT_EQ(local.view.find_mesh(dented), nullptr);
}

/// Hits a door until it opens, and the left side until a wheel comes off. Each part and wheel is then drawn on one
/// body, and where that body is.
void expect_losses(LocalScene& local, std::string_view car) {
    const auto text = [](const glm::vec3& v) { return fmt::format("[{}, {}, {}]", v[0], v[1], v[2]); };
    std::vector<Drawable> door = local.drawn(car, Kind::kPart);
    std::erase_if(door,
                  [](const Drawable& part) { return !part.name.starts_with("door") || !part.name.ends_with("left"); });
    ASSERT_FALSE(door.empty());
    std::erase_if(door, [first = door.front().name](const Drawable& part) { return part.name != first; });
    const glm::vec3 handle = Measures(local.view, door).box.centre();
    local.run(25, impact_on(car, text(handle), text({-handle[0], 0, -handle[2]}), 25));
    const std::size_t wheels = local.view.vehicles()[0].wheels.size();
    for (int hit = 0; hit < 8 && local.view.vehicles()[0].wheels[0].attached; ++hit) {
        const auto [x, y, z] = local.view.vehicles()[0].wheels[0].position;
        const std::string point = fmt::format("[{}, {}, {}]", x + 1, y, z);
        local.run(25, impact_on(car, point, "[-1, 0, 0]", 30));
    }
    EXPECT_FALSE(local.view.vehicles()[0].wheels[0].attached);
    EXPECT_EQ(indices_of(local.drawn(car, Kind::kWheel)).size(), wheels);
    std::map<std::string, std::set<std::uint32_t>> carriers;
    for (const Drawable& drawable : local.drawn(car)) carriers[std::string(drawable.name)].insert(drawable.body);
    for (const auto& [name, bodies] : carriers) EXPECT_EQ(bodies.size(), 1U) << name;
    bool lost_door = false;
    for (const Body& body : local.view.bodies()) {
        if (body.part.empty()) continue;
        std::vector<Drawable> own = local.drawn(car);
        std::erase_if(own, [&](const Drawable& drawable) { return drawable.body != body.id; });
        ASSERT_FALSE(own.empty()) << body.part;
        const glm::vec3 middle = Measures(local.view, own).box.centre();
        const auto [x, y, z] = body.position;
        EXPECT_LT(std::hypot(middle[0] - x, middle[1] - y, middle[2] - z), 0.45) << body.part;
        lost_door |= body.part.find("door") != std::string::npos;
    }
    EXPECT_TRUE(lost_door);
}

TEST(Drawing, PartsAndWheelsGoWithTheirOwnBodies) {
    LocalScene local(two_sedans());
    expect_losses(local, "a");
    const auto left = std::ranges::find(local.view.panes(), "window_left", &PaneState::name);
    EXPECT_EQ(left->state, PaneState::State::kOpen);
    EXPECT_EQ(local.view.panes().back().state, PaneState::State::kIntact);
}

TEST(Drawing, WheelsSteerRollAndSlipAndTheEngineFollowsThem) {
    LocalScene local(two_sedans());
    local.run(120, R"({"drive": {"target": "a", "throttle": 1}})");
    const VehicleView car = local.view.vehicles()[0];
    EXPECT_GT(car.speed, 5);
    EXPECT_EQ(car.gear, 1);
    EXPECT_NEAR(car.engine_rpm, car.wheels[0].spin * 3.2 * 3.8 * 30 / kPi, 100);
    EXPECT_LT(car.wheels[0].slip, -0.1) << "a driven tread slides backward";
    EXPECT_NEAR(car.wheels[2].slip, 0, 0.1);
    EXPECT_NEAR(car.wheels[2].position[1], 0.32, 0.02);
    const glm::vec3 top = to_rotation(car.wheels[2].rotation) * kUp;
    local.run(1);
    EXPECT_GT(cross(top, to_rotation(local.view.vehicles()[0].wheels[2].rotation) * kUp)[0], 0.1) << "it rolls forward";

    local.run(20, R"({"drive": {"target": "b", "steer": 1}})");
    EXPECT_GT((to_rotation(local.view.vehicles()[1].wheels[0].rotation) * kLeft)[2], 0.3) << "its left end leads";
    local.run(10, R"({"drive": {"target": "a", "handbrake": true}})");
    EXPECT_NEAR(local.view.vehicles()[0].wheels[2].slip, local.view.vehicles()[0].speed, 0.2);
}

TEST(Drawing, AWallIsOneMeshUntilItsPiecesShowTheirBrokenFaces) {
    LocalScene local(R"(breakable = [
        { name = "wall", shape.box = [3, 2, 0.3], position = [0, 1, 0], fracture.pieces = 30 },
        { name = "window", type = "window", position = [20, 0, 0] },
    ])" + std::string(kFloor));
    constexpr double kSurface = 2 * (3 * 2 + 3 * 0.3 + 2 * 0.3);
    ASSERT_EQ(local.drawn("wall").size(), 1U);
    EXPECT_NEAR(Measures(local.view, local.drawn("wall")).area, kSurface, 0.01);
    const std::size_t bonds = local.view.bonds().size();
    EXPECT_GT(bonds, 30U);

    local.run(20, R"({"explode": {"position": [0, 1, -0.5], "outer_radius": 1.5, "impulse": 5000}})");
    const Measures rubble(local.view, local.drawn("wall", Kind::kGroup));
    EXPECT_NEAR(rubble.volume, 3 * 2 * 0.3, 0.02);
    EXPECT_NEAR(rubble.area, kSurface, 0.01);
    EXPECT_GT(rubble.broken_area, 5);
    EXPECT_THAT(rubble.materials, ElementsAre("brick"));
    EXPECT_LT(local.view.bonds().size(), bonds);
    for (const Drawable& piece : local.drawn("wall")) {
        const Body& body = *local.view.find_body(piece.body);
        EXPECT_THAT(body.pieces.value(), Contains(piece.index));
        if (body.pieces->size() != 1) continue;
        const Box box = Measures(local.view, std::span(&piece, 1)).box;
        EXPECT_LT(std::abs(box.centre()[2] - body.position[2]), 0.5) << "it is drawn where it flew";
    }

    const auto pane_after = [&](const std::string& command) {
        local.run(1, command);
        return local.view.panes()[0].state;
    };
    EXPECT_EQ(pane_after({}), PaneState::State::kIntact);
    EXPECT_EQ(pane_after(R"({"damage": {"target": "window", "group": "pane", "amount": 20}})"),
              PaneState::State::kCracked);
    EXPECT_EQ(std::ranges::count(local.drawn("window"), true, &Drawable::damaged), 1);
    EXPECT_EQ(pane_after(R"({"damage": {"target": "window", "group": "pane", "amount": 20}})"),
              PaneState::State::kOpen);
    EXPECT_THAT(Measures(local.view, local.drawn("window")).materials, ElementsAre("wood"));
}

TEST(Drawing, EachSharedVehicleKeepsItsLooksDentsAndLosesParts) {
    const std::filesystem::path folder = CRUMPLE_SOURCE_DIR "/../shared/models/vehicles";
    if (!std::filesystem::exists(folder)) GTEST_SKIP() << "the shared models are not here";
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        const std::filesystem::path& file = entry.path();
        if (file.extension() != ".glb" && file.extension() != ".gltf") continue;
        SCOPED_TRACE(file);
        const content::Model model = content::load_model(file);
        LocalScene local("vehicle = [{ name = 'car', model = { length = 4.5, mesh = '" + file.string() + "' } }]" +
                         std::string(kFloor));
        const Measures whole(local.view, local.drawn("car"));
        EXPECT_GE(whole.triangles, model.triangle_count());
        EXPECT_NEAR(whole.box.size()[2], 4.5, 0.01);
        EXPECT_NEAR(whole.box.low[1], 0, 0.01);
        for (const content::ModelNode& node : model.nodes) {
            EXPECT_TRUE(node.mesh.triangles.empty() || whole.nodes.contains(node.name)) << node.name;
        }
        EXPECT_THAT(whole.materials, Contains(model.materials.front().name));
        const Drawable wheel = local.drawn("car", Kind::kWheel).at(0);
        const RenderImage* image = local.view.find_image(local.view.find_material(wheel.material)->image);
        ASSERT_NE(image, nullptr);
        EXPECT_EQ(image->bytes.size(), model.images.front().bytes.size());
        EXPECT_THAT(wheel.tint, ElementsAre(1, 1, 1));
        expect_losses(local, "car");
        EXPECT_GT(Measures(local.view, local.drawn("car")).triangles, whole.triangles);
    }
}

TEST(Drawing, WaterRisesAndFallsByItsWavesFormulaAndCraftAreDrawn) {
    LocalScene local(R"(
        water = [{ name = "lake", size = [40, 3, 20], position = [1, 2, 3], rotation = [0, 30, 0], waves = [{ height = 1, length = 8, period = 2 }] }]
        vehicle = [{ name = "boat", type = "boat" }, { name = "plane", type = "plane", position = [30, 0, 0] }, { name = "tank", type = "tank", position = [60, 0, 0] }]
    )");
    local.run(20);
    const Drawable lake = local.drawn("lake", Kind::kWater).at(0);
    const WaterWave wave = local.view.waters()[0].waves[0];
    for (const RenderVertex& vertex : local.view.find_mesh(lake.mesh)->vertices) {
        const double along = dot(to_rotation(lake.rotation) * to_glm(vertex.position), to_glm(wave.direction));
        ASSERT_NEAR(vertex.position[1], std::sin(2 * kPi * (along / 8 - 20.0 / 60 / 2)) / 2, 1e-3);
    }
    for (const char* name : {"lake", "boat", "plane", "tank"}) {
        const Measures measures(local.view, local.drawn(name));
        EXPECT_GT(measures.area, 20) << name;
        EXPECT_EQ(measures.inside_out, 0U) << name;
    }
}

TEST(Drawing, WhatMakesNoSenseIsNotDrawnAndHarmsNothing) {
    LocalScene local(content::replaced(two_sedans(), "vehicle =", R"(
        breakable = [{ name = "wall", shape.box = [3, 2, 0.3], fracture.pieces = 4, position = [0, 1, 9] }]
        vehicle =)"));
    local.run(30, impact_on("a", "[0, 0.6, -2.25]", "[0, 0, 1]", 12));
    const auto read_all = [&view = local.view] {
        const Measures drawn(view, view.drawables());
        return drawn.triangles + Measures(view, view.colliders()).triangles + view.vehicles().size() +
               view.lattices().size() + view.zones().size() + view.panes().size() + view.bonds().size() +
               view.lamps().size() + view.stresses().size();
    };
    for (sim::BodyRecord record : local.world.structure().whole().bodies) {
        record.pieces = sim::PiecesRecord{{2, 60'000}, {60'000}, {{60'000, true}}};
        if (record.dents) {
            record.dents->step = sim::Length::one();
            record.dents->missing = ~0U;
            record.dents->cracked = ~0U;
            record.dents->burst_tyres = ~0U;
        }
        local.shown.put(record);
    }
    EXPECT_GT(read_all(), 0U);

    protocol::LookSet looks;
    looks.blobs.push_back(protocol::make_blob(protocol::Bytes(100, 7)));
    looks.bindings.push_back({sim::AssetId{0}, looks.blobs[0].digest});
    local.shown.add_looks(looks);
    EXPECT_THAT(Measures(local.view, local.drawn("b")).materials, Contains("paint"));
    EXPECT_THROW(looks.add({{{.indices = {0, 1, 2}}}, {{}}}), InputError);

    ShownScene& other = local.presentation.begin_scene({}, {{sim::VehicleType{}}, {sim::BreakableType{}}});
    for (const auto& [id, record] : local.world.structure().entities()) other.put(record);
    for (const auto& [id, record] : local.world.structure().bodies()) other.put(record);
    EXPECT_EQ(read_all(), 0U);
    EXPECT_EQ(local.view.find_mesh(0), nullptr);
    EXPECT_EQ(local.view.find_material(1'000'000), nullptr);
}

// docs/guides/drawing.md gives these numbers.
TEST(Lattice, MeetsTheManualsTestVectors) {
    const Triple up = to_array(kUp);
    std::vector<Triple> offsets(12);
    offsets[4] = {0, -0.25F, 0};
    offsets[10] = {0.125F, -0.5F, 0};
    const DentLattice lattice{.origin = {-1, 0, -2}, .cell_size = {1, 1, 4}, .cells = {2, 1, 1}, .offsets = offsets};
    std::vector<RenderVertex> vertices{
        {{0, 1, 2}, up}, {{0.5F, 1, 0}, up}, {{-0.25F, 0.5F, 1}, to_array(kLeft)}, {{0, 3, -5}, up}};
    const std::vector<std::array<Triple, 2>> expected{{{{0.125F, 0.5F, 2}, {0, 0.9981F, 0.0624F}}},
                                                      {{{0.5312F, 0.8125F, 0}, {-0.3712F, 0.9279F, 0.0348F}}},
                                                      {{{-0.2148F, 0.3359F, 1}, {0.9945F, -0.1041F, -0.0141F}}},
                                                      {{{0, 2.75F, -5}, {0, 0.9981F, 0.0624F}}}};
    deform(lattice, vertices);
    for (std::size_t i = 0; i < vertices.size(); ++i) {
        EXPECT_THAT(vertices[i].position, Pointwise(FloatNear(1e-4F), expected[i][0])) << i;
        EXPECT_THAT(vertices[i].normal, Pointwise(FloatNear(1e-4F), expected[i][1])) << i;
    }
    const Triple before = vertices[0].position;
    deform({.cells = {2, 2, 1}, .offsets = offsets}, vertices);
    EXPECT_EQ(vertices[0].position, before);
}

}  // namespace
}  // namespace crumple::client
