// Measures driving, a pile-up and the rebuilding of dented collision, on one thread, and prints a Markdown table.
#include <ctime>

#include <malloc.h>

#include "sim/dents/blocks.h"
#include "sim/dents/cut_out.h"
#include "sim/dents/press.h"
#include "sim/world/snapshot.h"
#include "tests/vehicles/proving_ground.h"
#include "tests/vehicles/surface_error.h"

namespace crumple::content {
namespace {

constexpr int kCars = 16;

// The processor's time, so that other programs do not count.
template <class Work>
double milliseconds(const Work& work) {
    const std::clock_t start = std::clock();
    work();
    return 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

void time_ticks(std::string_view name, ProvingGround& test, int ticks) {
    double total = 0;
    double longest = 0;
    for (int tick = 0; tick < ticks; ++tick) {
        const double time = milliseconds([&] { test.step(); });
        total += time;
        longest = std::max(longest, time);
    }
    fmt::print("| {} | {:.2f} ms a tick, at most {:.2f} |\n", name, total / ticks, longest);
}

void measure_car(std::string_view name, const sim::SharedShape& rest, const sim::Lattice& lattice,
                 const sim::DentProfile& profile) {
    constexpr int kBuilds = 200;
    const double time = milliseconds([&] {
        for (int build = 0; build < kBuilds; ++build) dented_shape(rest, lattice, profile);
    });
    const std::size_t before = mallinfo2().uordblks;
    const sim::SharedShape shape = dented_shape(rest, lattice, profile);
    const std::size_t bytes = mallinfo2().uordblks - before + 2 * lattice.offsets.size() * sizeof(sim::Offset);
    const std::vector<double> errors = surface_errors(*rest, lattice, *shape, 2'000);
    fmt::print("| {} | {} blocks, built in {:.2f} ms, {} KB; error {:.1f} cm (median), {:.1f} cm (95%) |\n", name,
               shape->piece_count(), time / kBuilds, bytes / 1'000, 100 * errors[1'000], 100 * errors[1'900]);
}

void run() {
    fmt::print("| Case | Result |\n|---|---|\n");
    ProvingGround test(pile_up(kCars, 20));
    time_ticks("16 sedans driving", test, 15);
    time_ticks("16 sedans in a pile-up, for 5 s", test, 300);

    const auto& type = std::get<sim::VehicleType>(test.scene.assets.at(0).content);
    const auto whole = std::make_shared<const sim::Shape>(type.shape);
    std::vector<sim::DentState> cars = test.world.snapshot().dents;
    const auto rest_of = [&](const sim::DentState& car) { return without_parts(whole, type.dents, car.built.cut_out); };
    std::ranges::stable_sort(cars, {}, [&](const sim::DentState& car) {
        return dented_shape(rest_of(car), car.lattice, type.dents)->piece_count();
    });
    const sim::DentState& median = cars.at(kCars / 2);
    measure_car("The pile-up's median car", rest_of(median), median.lattice, type.dents);

    sim::Lattice lattice{median.lattice.grid};
    sim::Random random{1};
    for (int hits = 1; hits <= 30; ++hits) {
        const sim::ShapeHit at = random_surface_point(*whole, random);
        press(lattice, type.dents, {{at.point, at.point}, -at.normal, from_double<sim::Length>(0.25)});
        if (hits == 1 || hits == 30)
            measure_car(fmt::format("A sedan with {} dents of 25 cm", hits), whole, lattice, type.dents);
    }
}

}  // namespace
}  // namespace crumple::content

int main() { crumple::content::run(); }
