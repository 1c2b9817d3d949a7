// How long it takes to bake a model into 100 pieces, from reading its file to the bytes of its type; and how
// the time to fracture a box grows with its pieces.
//
//     fracture_benchmark [MODEL]

#include "content/breakables/baked_file.h"
#include "content/fracture/fracture.h"
#include "content/geometry/numbers.h"
#include "tests/benchmarks/meters.h"
#include "tests/content/support/meshes.h"
#include "tests/content/support/scratch.h"

namespace crumple::content {
namespace {

// Concave everywhere, and with a hole through it.
ModelMesh knobbly_ring() {
    return ring_mesh(150, 50,
                     [](double turn, double twist) { return 0.4 + 0.12 * std::sin(9 * turn) * std::sin(4 * twist); });
}

void measure(const std::string& file) {
    fmt::print("{} triangles into 100 pieces, in CPU seconds\n", load_model(file).triangle_count());
    for (const std::string pattern : {"uniform", "clustered", "radial", "splinter"}) {
        Value request{Value::Table{}};
        request.set("mesh", {file});
        request.set("pieces", {std::int64_t{100}});
        request.set("pattern", {pattern});
        const double start = testing::thread_milliseconds();
        const protocol::TypeFile baked = bake_model({"benchmark", {}, request}).file;
        const std::size_t bytes = write_type_file(baked).size();
        fmt::print("{:<10} {:.2f} s, {} pieces, {} kB\n", pattern, (testing::thread_milliseconds() - start) / 1000,
                   baked.type.groups.size() - 1, bytes / 1000);
    }
}

void measure_growth() {
    fmt::print("A box into 409 and 4,096 pieces, in CPU milliseconds\n");
    for (const Vec3d size : {Vec3d{20, 10, 0.3}, Vec3d{6, 6, 6}}) {
        const auto time_for = [size](int pieces) {
            const double start = testing::thread_milliseconds();
            fracture(sim::BoxDef{from_double<sim::Length>(size)}, {pieces}, {});
            return testing::thread_milliseconds() - start;
        };
        const double few = std::min(time_for(409), time_for(409));
        const double many = time_for(4'096);
        fmt::print("{} x {} x {} m: {:.0f} and {:.0f}, {:.1f} times\n", size.x, size.y, size.z, few, many, many / few);
    }
}

}  // namespace
}  // namespace crumple::content

int main(int count, char** words) try {
    using namespace crumple::content;
    const Scratch scratch;
    measure(count > 1 ? words[1] : scratch.write("ring.obj", as_obj("ring", knobbly_ring())).string());
    measure_growth();
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
