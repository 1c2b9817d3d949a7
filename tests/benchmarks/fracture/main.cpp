// How long it takes to bake a model into 100 pieces, from reading its file to the bytes of its type.
//
//     fracture_benchmark [MODEL]

#include "content/breakables/baked_file.h"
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

}  // namespace
}  // namespace crumple::content

int main(int count, char** words) try {
    using namespace crumple::content;
    const Scratch scratch;
    measure(count > 1 ? words[1] : scratch.write("ring.obj", as_obj("ring", knobbly_ring())).string());
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
