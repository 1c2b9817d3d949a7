#include "content/models/draco_mesh.h"

#ifdef CRUMPLE_WITHOUT_DRACO

crumple::content::DracoMesh crumple::content::decode_draco(GltfFile& /*file*/, const GltfValue& extension) {
    extension.fail("this program was built without Draco");
}

#else

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <memory>
#include <new>

#include <draco/compression/decode.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// Draco sizes its arrays by counts that it reads all through the data, and offers no limit or allocator of its own. So
// a child process decodes, under the kernel's limits, and writes the arrays to a pipe.

namespace crumple::content {
namespace {

constexpr std::size_t kDracoBaseMemory = std::size_t{32} << 20;
constexpr std::size_t kDracoMemoryPerByte = 4096;
constexpr std::size_t kDracoMostMemory = std::size_t{4} << 30;
constexpr rlim_t kDracoSeconds = 60;

template <class T>
void write_array(std::FILE* out, const std::vector<T>& items) {
    const std::size_t count = items.size();
    std::fwrite(&count, sizeof count, 1, out);
    if (count > 0) std::fwrite(items.data(), sizeof(T), count, out);
}

/// Takes what it reads out of `allowance`, in bytes.
template <class T>
bool read_array(std::FILE* in, std::vector<T>& items, std::size_t& allowance) {
    std::size_t count = 0;
    if (std::fread(&count, sizeof count, 1, in) != 1 || count > allowance / sizeof(T)) return false;
    allowance -= count * sizeof(T);
    items.resize(count);
    return count == 0 || std::fread(items.data(), sizeof(T), count, in) == count;
}

bool write_attribute(std::FILE* out, const draco::PointAttribute& source, std::uint32_t points) {
    const auto width = static_cast<std::size_t>(source.num_components());
    std::vector<double> values(points * width);
    draco::GeometryAttribute unscaled = source;
    unscaled.set_normalized(false);
    for (std::uint32_t point = 0; point < points; ++point) {
        const draco::AttributeValueIndex index = source.mapped_index(draco::PointIndex(point));
        if (width == 0 || index.value() >= source.size() || !unscaled.ConvertValue(index, &values[point * width])) {
            return false;
        }
    }
    write_array(out, std::vector<std::size_t>{source.unique_id(), width});
    write_array(out, values);
    return true;
}

/// The indices; each attribute's id and width, and its values; and, if all went well, an empty array.
void write_decoded(std::FILE* out, std::string_view bytes) {
    draco::DecoderBuffer buffer;
    buffer.Init(bytes.data(), bytes.size());
    draco::Mesh source;
    if (!draco::Decoder().DecodeBufferToGeometry(&buffer, &source).ok()) return;
    std::vector<std::uint32_t> indices;
    for (draco::FaceIndex face(0); face < source.num_faces(); ++face) {
        for (const draco::PointIndex& point : source.face(face)) indices.push_back(point.value());
    }
    write_array(out, indices);
    for (std::int32_t i = 0; i < source.num_attributes() && source.num_points() > 0; ++i) {
        if (!write_attribute(out, *source.attribute(i), source.num_points())) return;
    }
    write_array(out, std::vector<std::size_t>{});
    std::fflush(out);
}

bool read_decoded(std::FILE* in, DracoMesh& mesh, std::size_t allowance) {
    if (!read_array(in, mesh.indices, allowance)) return false;
    for (std::vector<std::size_t> head; read_array(in, head, allowance);) {
        if (head.size() != 2) return head.empty();
        DracoAttribute& attribute = mesh.attributes[head[0]] = {.width = head[1]};
        if (!read_array(in, attribute.values, allowance)) return false;
    }
    return false;
}

/// What counts against RLIMIT_DATA so far.
rlim_t data_segment_bytes() {
    std::ifstream status("/proc/self/statm");
    rlim_t pages = 0;
    for (int field = 0; field < 6; ++field) status >> pages;
    return pages * static_cast<rlim_t>(sysconf(_SC_PAGESIZE));
}

[[noreturn]] void decode_in_child(std::string_view bytes, int pipe, rlim_t data_limit) noexcept {
    // It must not hold the parent's sockets and locks, nor run its handlers for a crash.
    dup2(pipe, STDOUT_FILENO);
    closefrom(STDERR_FILENO + 1);
    for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) std::signal(number, SIG_DFL);
    std::set_new_handler([] { _exit(1); });
    std::set_terminate([] { _exit(1); });
    for (const auto& [resource, most] :
         {std::pair(RLIMIT_DATA, data_limit), {RLIMIT_CPU, kDracoSeconds}, {RLIMIT_CORE, 0}}) {
        const rlimit limit{most, most};
        setrlimit(resource, &limit);
    }
    if (std::FILE* out = fdopen(STDOUT_FILENO, "w")) write_decoded(out, bytes);
    _exit(0);
}

}  // namespace

DracoMesh decode_draco(GltfFile& file, const GltfValue& extension) {
    const std::string_view bytes = file.view(extension["bufferView"]);
    const std::size_t memory = std::min(kDracoBaseMemory + kDracoMemoryPerByte * bytes.size(), kDracoMostMemory);
    const rlim_t data_limit = data_segment_bytes() + memory;
    std::array<int, 2> ends{-1, -1};
    const pid_t child = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
    if (child == 0) decode_in_child(bytes, ends[1], data_limit);
    close(ends[1]);
    DracoMesh mesh;
    bool is_whole = false;
    if (std::FILE* opened = fdopen(ends[0], "r")) {
        const std::shared_ptr<std::FILE> in(opened, std::fclose);
        is_whole = read_decoded(in.get(), mesh, memory);
    }
    if (child < 0) extension.fail("the system allows no process to decode the Draco data");
    while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
    }
    if (!is_whole) {
        extension.fail(fmt::format("the Draco data is damaged or truncated, or its {} bytes need over {} MiB to decode",
                                   bytes.size(), memory >> 20));
    }
    return mesh;
}

}  // namespace crumple::content

#endif
