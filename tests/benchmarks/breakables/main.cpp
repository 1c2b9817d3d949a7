// Measures untouched breakables, buildings under stress, and joints awake and asleep, on one thread, and prints a
// Markdown table.
#include <fstream>

#include "tests/benchmarks/meters.h"
#include "tests/content/breakables/house.h"
#include "tests/content/breakables/site.h"

namespace crumple::content {
namespace {

using testing::bytes_in_use;

double milliseconds_a_tick(sim::World& world, int ticks) {
    const double start = testing::thread_milliseconds();
    for (int tick = 0; tick < ticks; ++tick) {
        world.step();
        static_cast<void>(world.hash());
    }
    return (testing::thread_milliseconds() - start) / ticks;
}

// `table` has one entity, named last of all.
void measure_untouched(std::string_view what, const std::string& table) {
    constexpr int kSide = 100;
    sim::Scene scene = Site::load(table);
    const sim::EntityDef first = scene.entities.back();
    scene.entities.pop_back();
    for (int index = 0; index < kSide * kSide; ++index) {
        sim::EntityDef& copy = scene.entities.emplace_back(first);
        copy.name = fmt::format("wall{}", index);
        const int row = index / kSide;
        copy.placement.pose.position += from_double<sim::Coordinate>({8.0 * (index % kSide), 0, 8.0 * row});
    }
    const std::size_t before = bytes_in_use();
    sim::World world(scene);
    const double time = milliseconds_a_tick(world, 10'000);
    fmt::print("| 10,000 {} | {:.4f} ms a tick, {} bytes each |\n", what, time,
               (bytes_in_use() - before) / (kSide * kSide));
}

// Buildings of 1,000 pieces, or of more, in rows.
sim::Scene street(int count, int pieces_in_a_part) {
    sim::Scene scene = Site::load(house(4, pieces_in_a_part));
    const sim::EntityDef first = scene.entities.back();
    for (int index = 1; index < count; ++index) {
        sim::EntityDef& copy = scene.entities.emplace_back(first);
        copy.name = fmt::format("house{}", index);
        const int row = index / 10;
        copy.placement.pose.position += from_double<sim::Coordinate>({50.0 * (index % 10), 0, 50.0 * row});
    }
    return scene;
}

void delete_walls(sim::World& world, std::initializer_list<const char*> walls) {
    std::vector<sim::Command> commands;
    for (const auto& [entity, record] : world.structure().entities()) {
        if (record.def.kind.get_if<sim::BreakableDef>() == nullptr) continue;
        for (const char* wall : walls)
            commands.push_back(
                {sim::BreakableCommand{sim::GroupOperation{sim::GroupOperation::Action::kDelete, entity, wall}}});
    }
    world.step(commands);
}

bool awaits_verdict(const sim::World& world) {
    const std::vector<sim::LoadedBody> loaded = world.snapshot().breakables.loaded;
    return loaded.empty() ||
           std::ranges::any_of(loaded, [](const sim::LoadedBody& body) { return body.due != 0 || body.check; });
}

void measure_stress(int count, int pieces_in_a_part) {
    sim::World world(street(count, pieces_in_a_part));
    const std::size_t before = bytes_in_use();
    std::size_t most_bytes = before;
    std::string times;
    double total = 0;
    double worst = 0;
    for (const char* piece : {"3", "4"}) {
        delete_walls(world, {piece});
        int ticks = 0;
        for (; ticks < 10 || awaits_verdict(world); ++ticks) {
            const double time = milliseconds_a_tick(world, 1);
            total += time;
            worst = std::max(worst, time);
            if (ticks == 20) most_bytes = std::max(most_bytes, bytes_in_use());
        }
        times += fmt::format("{}{:.2f} s", times.empty() ? "" : ", then ", ticks / 60.0);
    }
    fmt::print(
        "| Stress in {} of {} pieces | Verdicts after {}; {:.0f} ms in all, {:.2f} a tick, {:.2f} at worst; {} kB |\n",
        count, 20 * pieces_in_a_part, times, total, total / static_cast<double>(world.tick()), worst,
        (most_bytes - before) / 1'000);
}

void measure_buildings() {
    sim::World untouched(street(100, 50));
    fmt::print("| 100 untouched buildings of 1,000 pieces | {:.4f} ms a tick |\n",
               milliseconds_a_tick(untouched, 1'000));
    measure_stress(1, 50);
    measure_stress(10, 50);
    measure_stress(1, 400);
    sim::World falling(street(1, 50));
    delete_walls(falling, {"east0", "west0", "north0"});
    double worst = 0;
    for (int tick = 0; tick < 480; ++tick) worst = std::max(worst, milliseconds_a_tick(falling, 1));
    fmt::print("| One collapses, into {} bodies | {:.1f} ms in the worst tick |\n", falling.statistics().bodies, worst);
}

// 50 chains of 20 links, with the limits and friction of a ragdoll's joints. They swing if they start level.
sim::World chains(bool hang_still, bool are_joined = true) {
    std::string text;
    for (int link = 0; link < 1'000; ++link) {
        const double along = 0.4 * (link % 20);
        const int chain = link / 20;
        const Vec3d top{0, 20, 2.0 * chain};
        const Vec3d way = hang_still ? Vec3d{0, -1, 0} : Vec3d{0.8, -0.6, 0};
        const Vec3d pin = top + way * along;
        const Vec3d centre = pin + way * 0.2;
        text += fmt::format(
            "[[body]]\nname = 'link{}'\nshape.capsule = [0.05, 0.25]\nmass = 3\nposition = [{}, {}, {}]\nrotation = "
            "[0, 0, {}]\n",
            link, centre.x, centre.y, centre.z, hang_still ? 0 : 53.13);
        if (!are_joined) continue;
        text += fmt::format(
            "[[joint]]\nname = 'joint{0}'\ntype = 'ball'\nbody = 'link{0}'\nposition = [{1}, {2}, {3}]\naxis = [{4}, "
            "{5}, 0]\n"
            "cone = 60\nlimits = [-30, 30]\nfriction = 0.2\n{6}\n",
            link, pin.x, pin.y, pin.z, way.x, way.y, link % 20 == 0 ? "" : fmt::format("to = 'link{}'", link - 1));
    }
    return sim::World(Site::load(text));
}

void measure_joints() {
    sim::World swinging = chains(false);
    fmt::print("| 1,000 ball joints with limits and friction, in 50 swinging chains | {:.2f} ms a tick |\n",
               milliseconds_a_tick(swinging, 180));
    sim::World falling = chains(false, false);
    fmt::print("| Their bodies alone, falling | {:.2f} ms a tick |\n", milliseconds_a_tick(falling, 60));
    sim::World still = chains(true);
    while (still.tick() < 600 && still.statistics().awake_bodies > 0) still.step();
    fmt::print("| The chains hanging still, {} bodies awake | {:.4f} ms a tick |\n", still.statistics().awake_bodies,
               milliseconds_a_tick(still, 300));
}

}  // namespace
}  // namespace crumple::content

int main() {
    fmt::print("| Case | Result |\n|---|---|\n");
    crumple::content::measure_untouched("untouched walls of 60 pieces", crumple::content::wall());
    crumple::content::measure_untouched("plain static boxes",
                                        "[[body]]\nname = 'wall'\nmotion = 'static'\nshape.box = [6, 3, 0.3]\n");
    crumple::content::measure_buildings();
    crumple::content::measure_joints();
}
