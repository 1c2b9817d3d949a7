// Measures driving, crashes, water and the rebuilding of dented collision, on one thread, and prints Markdown tables.
// With --quick it leaves out the `derby` scene, which takes most of the time.

#include "sim/dents/blocks.h"
#include "sim/dents/cut_out.h"
#include "sim/dents/dentable.h"
#include "sim/vehicles/vehicle_type.h"
#include "sim/world/snapshot.h"
#include "tests/benchmarks/meters.h"
#include "tests/sim/vehicles/proving_ground.h"
#include "tests/sim/vehicles/surface_error.h"

namespace crumple::content {
namespace {

constexpr int kCars = 16;
constexpr int kRays = 2'000;

using crumple::testing::milliseconds;

void time_ticks(std::string_view name, ProvingGround& test, int ticks) {
    double total = 0;
    double longest = 0;
    test.checks_each_step = false;
    for (int tick = 0; tick < ticks; ++tick) {
        const double time = milliseconds([&] { test.step(); });
        total += time;
        longest = std::max(longest, time);
    }
    fmt::print("| {} | {:.2f} ms a tick, at most {:.2f} |\n", name, total / ticks, longest);
}

void measure_sedan() {
    constexpr double kHundred = 100 / 3.6;
    ProvingGround test(ground() + vehicle());
    test.drive({.throttle = tuning(1)});
    const double seconds = test.run_until([&] { return test.speed() >= kHundred; }, 30);
    const double start = test.position().z;
    test.drive({.brake = tuning(1)});
    test.run(6);
    fmt::print("| The sedan | 100 km/h in {:.1f} s, and back to 0 in {:.1f} m |\n", seconds, test.position().z - start);
}

void measure_crates() {
    std::string toml = sea("waves = [{ height = 0.5 }, { height = 0.2, length = 4, direction = [1, 0, 0] }]");
    for (int crate = 0; crate < 200; ++crate) {
        toml +=
            body(std::to_string(crate), fmt::format("shape.box = [1, 0.6, 1]\ndensity = 500\nposition = [{}, 0, {}]",
                                                    crate % 20 * 3, crate / 20 * 3));
    }
    ProvingGround test(toml);
    time_ticks("200 crates on waves", test, 120);
}

class SedanGauge {
public:
    explicit SedanGauge(const sim::VehicleType& sedan)
        : type_(std::make_shared<const sim::DentType>(sedan.dents, std::make_shared<const sim::Shape>(sedan.shape),
                                                      sedan.mass)) {}

    /// The memory is all that the car's dents hold: both lattices, the shape without its lost parts, and the blocks.
    void print(std::string_view name, const sim::DentState& state) const {
        const std::size_t before = mallinfo2().uordblks;
        const sim::Dentable car = restored(state);
        const std::size_t bytes = mallinfo2().uordblks - before + sizeof(car);
        const sim::SharedShape rest = without_parts(type_->shape, type_->profile, state.built.cut_out);
        std::vector<double> times(101);
        for (double& time : times)
            time = milliseconds([&] { dented_shape(rest, state.built.lattice, type_->profile); });
        std::ranges::sort(times);
        const std::vector<double> errors = surface_errors(*rest, state.lattice, *car.shape(), kRays);
        fmt::print("| {} | {} | {:.2f} ms | {} KB | {:.1f} cm | {:.1f} cm |\n", name, car.shape()->piece_count(),
                   times[50], bytes / 1'000, 100 * errors[kRays / 2], 100 * errors[kRays * 95 / 100]);
    }

    /// The median and the worst car, by the error that 95% of rays are within.
    void print_cars(std::string_view event, const std::vector<sim::DentState>& cars) const {
        std::multimap<double, const sim::DentState*> by_error;
        for (const sim::DentState& state : cars) {
            const sim::SharedShape rest = without_parts(type_->shape, type_->profile, state.built.cut_out);
            by_error.emplace(surface_errors(*rest, state.lattice, *restored(state).shape(), kRays)[kRays * 95 / 100],
                             &state);
        }
        print(fmt::format("The median car of {}", event), *std::next(by_error.begin(), std::ssize(cars) / 2)->second);
        print(fmt::format("The worst car of {}", event), *by_error.rbegin()->second);
    }

    void print_random_dents() const {
        sim::DentState state = sim::Dentable(type_, {}).state;
        sim::Random random{1};
        for (int hits = 1; hits <= 30; ++hits) {
            const sim::ShapeHit at = random_surface_point(*type_->shape, random);
            press(state.lattice, type_->profile, {{at.point, at.point}, -at.normal, from_double<sim::Length>(0.25)});
            state.built.lattice = state.lattice;
            if (hits == 1) print("One dent of 25 cm", state);
        }
        print("30 dents of 25 cm", state);
        sim::Dentable stripped = restored(state);
        stripped.state.torn = (1U << type_->profile.parts.size()) - 1;
        stripped.start_build(false);
        stripped.finish_build();
        print("The same, with every part torn off", stripped.state);
    }

private:
    sim::Dentable restored(const sim::DentState& state) const {
        sim::Dentable car(type_, state.body);
        car.restore(state);
        return car;
    }

    std::shared_ptr<const sim::DentType> type_;
};

// Each car rams another, picks a new one every five seconds, and backs off when it is stuck.
std::vector<sim::DentState> cars_after_derby(ProvingGround test, int seconds) {
    const auto name = [&](int seat) {
        return test.scene.entities.at(static_cast<std::size_t>(test.scene.seats.at(seat))).name;
    };
    const auto seats = static_cast<int>(test.scene.seats.size());
    std::vector<int> stuck(seats);
    for (int quarter = 0; quarter < 4 * seconds; ++quarter) {
        for (int seat = 0; seat < seats; ++seat) {
            const std::string own = name(seat);
            const int victim = (seat + 1 + (seats / 2 - 1 + quarter / 20 * 3) % (seats - 1)) % seats;
            const Vec3d way = test.position(name(victim)) - test.position(own);
            const double bearing =
                std::atan2(-dot(way, test.axis(sim::kAxisX, own)), dot(way, test.axis(sim::kAxisZ, own)));
            stuck[seat] = stuck[seat] < 0 || test.speed(own) < 1 ? stuck[seat] + 1 : 0;
            if (stuck[seat] == 2) stuck[seat] = -16;
            const double forward = stuck[seat] < 0 ? -1 : 1;
            test.drive({.throttle = tuning(forward), .steer = tuning(forward * std::clamp(2 * bearing, -1.0, 1.0))},
                       own);
        }
        test.run(0.25);
    }
    std::vector<sim::DentState> cars = test.world.snapshot().dents;
    std::erase_if(cars, [&](const sim::DentState& state) {
        return std::ranges::count(test.scene.seats, test.world.structure().bodies().at(state.body).entity) == 0;
    });
    return cars;
}

void run(bool with_derby) {
    fmt::print("| Case | Result |\n|---|---|\n");
    measure_sedan();
    ProvingGround test(pile_up(kCars, 20));
    time_ticks("16 sedans driving", test, 15);
    time_ticks("16 sedans in a pile-up, for 5 s", test, 300);
    measure_crates();

    fmt::print("\n| Sedan | Blocks | Rebuild | Memory | Median error | 95% of rays |\n|---|---|---|---|---|---|\n");
    const SedanGauge gauge(test.scene.assets.at(0).content.get<sim::VehicleType>());
    gauge.print_random_dents();
    gauge.print_cars("the pile-up", test.world.snapshot().dents);
    gauge.print_cars("a derby on open ground", cars_after_derby(std::move(test), 120));
    if (with_derby)
        gauge.print_cars("the `derby` scene", cars_after_derby(ProvingGround(load_scene("derby").scene), 60));
}

}  // namespace
}  // namespace crumple::content

int main(int count, char** arguments) {
    crumple::content::run(count < 2 || std::string_view(arguments[1]) != "--quick");
}
