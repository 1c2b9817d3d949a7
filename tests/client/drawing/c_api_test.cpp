#include "crumple/c_api.h"

#include <thread>

#include <gmock/gmock.h>

#include "client/c_api/bridge.h"
#include "server/runtime/server.h"
#include "tests/client/drawing/local_scene.h"
#include "tests/support/process.h"

namespace crumple::client {
namespace {

constexpr protocol::Address kLoopback{.octets = {127, 0, 0, 1}};

template <class Item>
std::vector<Item> all_of(const crumple_view* view, size_t (*read)(const crumple_view*, Item*, size_t, size_t)) {
    std::vector<Item> items(read(view, nullptr, 0, sizeof(Item)));
    EXPECT_EQ(read(view, items.data(), items.size(), sizeof(Item)), items.size());
    return items;
}

std::string crash_site() {
    return R"(
        vehicle = [{ name = "car", type = "sedan", velocity = [0, 0, 14] }]
        breakable = [{ name = "wall", shape.box = [4, 2, 0.2], position = [0, 1, 5], fracture.pieces = 12 }]
    )" + std::string(kFloor);
}

TEST(CApi, ReadsWhatTheCppViewHas) {
    LocalScene local(crash_site());
    const crumple_view* view = bridge::handle_of(local.view);
    EXPECT_EQ(all_of(view, crumple_view_bonds).size(), local.view.bonds().size());
    local.run(60, R"({"set_data": {"key": "lap", "value": "3"}})");
    const std::vector<crumple_drawable> drawables = all_of(view, crumple_view_drawables);
    ASSERT_EQ(drawables.size(), local.view.drawables().size());
    for (std::size_t i = 0; i < drawables.size(); ++i) {
        const Drawable& expected = local.view.drawables()[i];
        EXPECT_EQ(std::to_array(drawables[i].position), expected.position);
        EXPECT_EQ(std::to_array(drawables[i].rotation), expected.rotation);
        EXPECT_EQ(drawables[i].name, expected.name);
        crumple_mesh mesh;
        crumple_material material;
        ASSERT_EQ(crumple_view_find_mesh(view, drawables[i].mesh, &mesh, sizeof mesh), 1);
        ASSERT_EQ(crumple_view_find_material(view, mesh.material, &material, sizeof material), 1);
        EXPECT_EQ(std::to_array(mesh.vertices[mesh.vertex_count - 1].normal),
                  local.view.find_mesh(expected.mesh)->vertices.back().normal);
        EXPECT_EQ(material.name, local.view.find_material(expected.material)->name);
    }
    EXPECT_STREQ(all_of(view, crumple_view_data).at(0).value, "3");
    EXPECT_EQ(all_of(view, crumple_view_wheels).size(), all_of(view, crumple_view_vehicles).at(0).wheel_count);
    EXPECT_STREQ(all_of(view, crumple_view_zones).at(0).name, "front");
    EXPECT_EQ(all_of(view, crumple_view_panes).size(), 4U);
    EXPECT_EQ(all_of(view, crumple_view_colliders).size(), local.view.colliders().size());
    EXPECT_GT(all_of(view, crumple_view_bodies).back().piece_count, 0U);

    const crumple_lattice lattice = all_of(view, crumple_view_lattices).at(0);
    std::array<RenderVertex, 1> expected{{{{0, 0.5F, 2.25F}, to_array(kForward)}}};
    crumple_vertex nose{{0, 0.5F, 2.25F}, {0, 0, 1}};
    deform(local.view.lattices()[0], expected);
    crumple_deform(&lattice, sizeof lattice, &nose, 1);
    EXPECT_LT(nose.position[2], 2.245F);
    EXPECT_EQ(std::to_array(nose.position), expected[0].position);
}

TEST(CApi, ServesProgramsBuiltWithSmallerOrLargerStructs) {
    const LocalScene local(crash_site());
    const crumple_view* view = bridge::handle_of(local.view);
    std::array<std::uint32_t, 3> only_ids{9, 9, 9};
    EXPECT_EQ(crumple_view_entities(view, reinterpret_cast<crumple_entity*>(only_ids.data()), 2, sizeof only_ids[0]),
              3U);
    EXPECT_THAT(only_ids, ::testing::ElementsAre(0, 1, 9));

    struct Later {
        crumple_entity known;
        std::uint64_t added = 7;
    };
    std::array<Later, 2> later{};
    crumple_view_entities(view, &later[0].known, later.size(), sizeof(Later));
    EXPECT_STREQ(later[1].known.name, "floor");
    EXPECT_EQ(later[0].added + later[1].added, 0U);
}

TEST(CApi, FailsWithAMessageAndNeverAnException) {
    std::array<char, 16> error{};
    const std::array<std::uint8_t, 10> token{};
    EXPECT_EQ(crumple_client_create(token.data(), token.size(), nullptr, 0, error.data(), error.size()), nullptr);
    EXPECT_STREQ(error.data(), "the token is no");
    const crumple_options options{.pack_count = 1};
    EXPECT_EQ(crumple_client_create(nullptr, 2048, &options, sizeof options, nullptr, 0), nullptr);
    EXPECT_EQ(crumple_token_from_base64("AAAA", std::array<std::uint8_t, CRUMPLE_TOKEN_BYTES>().data()), 0);

    EXPECT_EQ(crumple_client_update(nullptr), CRUMPLE_STATUS_ENDED);
    EXPECT_STREQ(crumple_client_end_reason(nullptr), "");
    EXPECT_EQ(crumple_view_drawables(crumple_client_view(nullptr), nullptr, 5, 1), 0U);
    crumple_client_set_input(nullptr, nullptr, 0);
    crumple_client_destroy(nullptr);
}

TEST(CApiThreaded, WalksACharacterWithPredictionAndReadsItsBones) {
    const content::Scratch scratch;
    server::Server server({.udp = kLoopback, .http = kLoopback});
    server.start_session("game", scene_of("character = [{ name = 'walker' }]" + std::string(kFloor)),
                         scratch.folder() / "game.crlog");
    server.open();
    const protocol::Bytes token = server.issue_token({"game"});
    const std::unique_ptr<crumple_client, decltype(&crumple_client_destroy)> client(
        crumple_client_create(token.data(), token.size(), nullptr, 0, nullptr, 0), crumple_client_destroy);
    EXPECT_EQ(crumple_client_set_conditions(client.get(), -1, 0, 0), 0);
    EXPECT_EQ(crumple_client_set_conditions(client.get(), 40, 0, 0), 1);
    const crumple_view* view = crumple_client_view(client.get());
    const crumple_input input{.walk = {1, 0}, .posture = CRUMPLE_POSTURE_CROUCH};
    crumple_character walker{};
    crumple_body body{};
    const auto has_arrived = [&] {
        return body.position[0] > 0.5 && body.predicted == 1 && walker.posture == CRUMPLE_POSTURE_CROUCH;
    };
    for (int frame = 0; frame < 3'000 && !has_arrived(); ++frame) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
        crumple_client_set_input(client.get(), &input, sizeof input);
        crumple_client_update(client.get());
        if (crumple_view_characters(view, &walker, 1, sizeof walker) == 0) continue;
        crumple_view_find_body(view, walker.body, &body, sizeof body);
    }
    ASSERT_TRUE(has_arrived()) << body.position[0] << " " << body.predicted << " " << walker.posture;
    EXPECT_GT(walker.bone_count, 10U);
    EXPECT_EQ(all_of(view, crumple_view_bones).size(), walker.bone_count);
    crumple_statistics link{};
    crumple_client_statistics(client.get(), &link, sizeof link);
    EXPECT_GT(link.round_trip_ms, 35);
    EXPECT_GT(link.prediction_ms, 0);
}

TEST(CApiThreaded, TheExampleDrivesIntoAWallThroughTheSharedLibrary) {
    const content::Scratch scratch;
    server::Server server({.udp = kLoopback, .http = kLoopback});
    server.start_session("game",
                         scene_of(content::replaced(content::replaced(crash_site(), "14]", "0]"), "[4, 2, 0.2],",
                                                    "[4, 2, 0.03], material = 'glass',")),
                         scratch.folder() / "game.crlog");
    server.open();
    const std::string token = protocol::to_base64(server.issue_token({"game"}));
    const auto [exit_code, output] = crumple::testing::Process({CRUMPLE_C_EXAMPLE, token, "3"}).wait();
    EXPECT_EQ(exit_code, 0);
    EXPECT_THAT(output, ::testing::HasSubstr("wall breaks"));
    EXPECT_THAT(output, ::testing::ContainsRegex("[1-9][0-9] km/h, gear [1-9]"));
    EXPECT_THAT(output, ::testing::ContainsRegex("[1-9][0-9]{3,} triangles"));
    EXPECT_EQ(crumple::testing::Process({CRUMPLE_C_EXAMPLE, "junk", "1"}).wait().exit_code, 2);
}

}  // namespace
}  // namespace crumple::client
