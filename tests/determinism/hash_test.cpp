// What the world's hash sees, and what it must not.
#include "sim/math/hash.h"

#include <set>

#include <gtest/gtest.h>

#include "tests/content/support/scratch.h"
#include "tests/support/scripted_world.h"

namespace crumple::testing {
namespace {

struct Seat {
    std::int32_t row = 3;
    std::string name;
    CRUMPLE_FIELDS(Seat, row, name)
};

struct Bus {
    Seat driver{1, "front"};
    std::vector<Seat> seats;
    std::optional<Seat> spare;
    CRUMPLE_FIELDS(Bus, driver, seats, spare)
};

/// The same two, as a later release might have them.
struct LaterSeat {
    std::int32_t row = 3;
    std::string name;
    sim::Length width = sim::Length::of(1, 2);
    std::uint8_t colour = 0;
    CRUMPLE_FIELDS(LaterSeat, row, name, width, colour)
    CRUMPLE_UNHASHED(colour)
};

struct LaterBus {
    LaterSeat driver{1, "front"};
    std::vector<LaterSeat> seats;
    std::optional<LaterSeat> spare;
    std::vector<std::int32_t> stops = {1, 2};
    CRUMPLE_FIELDS(LaterBus, driver, seats, spare, stops)
};

template <class AnyBus>
std::vector<AnyBus> different_buses() {
    using AnySeat = decltype(AnyBus::driver);
    return {{},
            {.driver = {}},
            {.driver = {0, "front"}},
            {.seats = {{}}},
            {.seats = {{}, {}}},
            {.seats = {{4}, {}}},
            {.seats = {{}, {4}}},
            {.seats = {{4, "a"}, {}}},
            {.seats = {{4}, {3, "a"}}},
            {.spare = AnySeat{}},
            {.spare = AnySeat{4}}};
}

TEST(Hash, AnAppendedFieldCountsOnlyOnceItIsSetAndOneThatIsDrawnNever) {
    const std::vector<Bus> buses = different_buses<Bus>();
    std::vector<LaterBus> later = different_buses<LaterBus>();
    std::set<std::uint64_t> hashes;
    for (std::size_t i = 0; i < buses.size(); ++i) {
        const std::uint64_t hash = sim::hash_of(buses[i]);
        EXPECT_EQ(sim::hash_of(later[i]), hash) << i;
        later[i].driver.colour = 9;
        EXPECT_EQ(sim::hash_of(later[i]), hash) << i;
        hashes.insert(hash);
        later[i].driver.width = {};
        hashes.insert(sim::hash_of(later[i]));
        later[i].stops.clear();
        hashes.insert(sim::hash_of(later[i]));
    }
    EXPECT_EQ(hashes.size(), 3 * buses.size());
}

std::vector<std::uint64_t> hashes_of_run(const sim::Scene& scene, sim::Tick ticks) {
    sim::World world(scene);
    std::vector<std::uint64_t> hashes{world.hash()};
    while (world.tick() < ticks) {
        world.step(commands_at(scene, world.tick()));
        hashes.push_back(world.hash());
    }
    return hashes;
}

TEST(Hash, NothingThatIsOnlyDrawnChangesAWorlds) {
    // Equal effects share an asset, so a second colour also moves the id of the type that a command adds.
    const std::string text = R"(
body = [{ name = "ball", shape.sphere = 0.3, position = [4, 3, 0], colour = "#000001" }]
joint = [{ name = "tether", type = "rope", body = "ball", position = [5, 5, 0], rope = "hemp" }]
flag = [{ name = "flag", colour = "#000002", wind = [1, 0, 0] }]
water = [{ name = "pond", size = [9, 2, 9], colour = "#000003" }]
cloth = [{ name = "left", size = [1, 1], colour = "#000004" }, { name = "right", size = [1, 1], colour = "#000004"}]
[[command]]
tick = 1
spawn_breakable = { name = "late", type = "cube", position = [0, 9, 0] }
[[command]]
tick = 2
add_type = { name = "cube", shape.box = [1, 1, 1], material = "wood", fracture.pieces = 4 }
[[command]]
tick = 3
cut = { target = "tether", at = 0.25 }
)";
    const sim::Scene scene = load_text(text).scene;
    const std::vector<std::uint64_t> hashes = hashes_of_run(scene, 6);
    const auto edited = [&](std::string_view from, std::string_view to) {
        EXPECT_NE(text.find(from), std::string::npos) << from;
        return hashes_of_run(load_text(content::replaced(text, from, to)).scene, 6);
    };
    EXPECT_EQ(edited("#00000", "#ff000"), hashes);
    EXPECT_EQ(edited(R"("#000004"})", R"("#000005"})"), hashes);
    EXPECT_EQ(edited("wind = [1, 0, 0]", "wind = [0, 0, 7]"), hashes);
    EXPECT_EQ(edited("size = [1, 1]", "size = [2, 1]"), hashes);
    EXPECT_EQ(edited(R"(rope = "hemp")", R"(rope = "cable")"), hashes);
    EXPECT_EQ(edited("at = 0.25", "at = 0.75"), hashes);

    EXPECT_NE(edited("sphere = 0.3", "sphere = 0.31").front(), hashes.front());
    EXPECT_NE(edited("size = [9, 2, 9]", "size = [9, 3, 9]").front(), hashes.front());
    EXPECT_NE(edited("pieces = 4", "pieces = 5").back(), hashes.back());
}

}  // namespace
}  // namespace crumple::testing
