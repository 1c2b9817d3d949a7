#include "content/models/obj_reader.h"

#include <limits>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "content/models/obj_lines.h"
#include "content/models/obj_materials.h"
#include "content/models/polygons.h"
#include "content/text/text.h"
#include "crumple/error.h"

namespace crumple::content {
namespace {

constexpr std::size_t kMaxFaceCorners = 4096;

/// The three lists that a face's corner points into, in the order of "v/vt/vn".
enum List : std::size_t { kPositions, kUvs, kNormals };
constexpr std::array<std::string_view, 3> kListNames{"vertex", "texture coordinate", "normal"};

/// An index from 1 into each list, or 0 for none.
using Corner = std::array<std::uint32_t, 3>;

/// Faces share a vertex if their materials scale and offset its texture coordinates alike.
using VertexOfCorner = std::map<std::pair<Corner, std::array<double, 4>>, std::uint32_t>;

struct Face {
    std::size_t line;
    std::size_t first_corner;
    std::size_t corner_count;
    std::uint32_t node;
    std::uint32_t material;
};

class ObjReader {
public:
    ObjReader(std::string_view text, ModelBuilder& builder) : lines_(text), builder_(builder), materials_(builder) {}

    void read() {
        while (lines_.next()) read_statement();
        materials_.finish();
        // Faces are built last because one may come before its vertices.
        std::vector<VertexOfCorner> vertices_of_node(builder_.model().nodes.size());
        for (const Face& face : faces_) build_face(face, vertices_of_node[face.node]);
    }

private:
    [[noreturn]] static void fail(std::size_t line, std::string_view cause) {
        throw InputError(fmt::format("line {}: {}", line, cause));
    }

    void read_statement() {
        const std::string_view keyword = lines_.keyword();
        if (keyword == "v") {
            read_position();
        } else if (keyword == "vt") {
            lists_[kUvs].push_back(lenient_vector(0));
        } else if (keyword == "vn") {
            lists_[kNormals].push_back(normalised(lenient_vector(0)));
        } else if (keyword == "f") {
            read_face();
        } else if (keyword == "o") {
            node_ = object_ = node_named(std::nullopt, lines_.name_from(0));
        } else if (keyword == "g") {
            node_ = lines_.name_from(0).empty() ? object_ : node_named(object_, lines_.name_from(0));
        } else if (keyword == "usemtl") {
            material_ = materials_.use(lines_);
        } else if (keyword == "mtllib") {
            materials_.read_libraries(lines_);
        } else if (keyword == "p" || keyword == "l" || keyword == "curv") {
            builder_.leave_out(keyword == "p" ? "points" : "lines");
        } else if (keyword == "surf") {
            fail(lines_.line(), "free-form surfaces (surf) are not supported; export the model as polygons");
        }
    }

    void read_position() {
        const std::vector<std::string_view>& words = lines_.arguments();
        if (words.size() < 3) fail(lines_.line(), "a vertex needs three numbers; is the file truncated?");
        const auto coordinate = [&](std::string_view word) {
            const std::optional<double> value = parse_obj_number<double>(word);
            if (!value) fail(lines_.line(), fmt::format("{} is not a number, such as -1.25", in_quotes(word)));
            if (!std::isfinite(*value)) fail(lines_.line(), "a vertex is NaN or infinite");
            return *value;
        };
        lists_[kPositions].push_back({coordinate(words[0]), coordinate(words[1]), coordinate(words[2])});
        const Vec3d colour = words.size() >= 6 ? lenient_vector(3) : Vec3d{1, 1, 1};
        colours_.push_back(largest_component(colour) > 1 ? colour / 255 : colour);
    }

    /// For looks, where a missing or broken number (exporters write "nan" for a sliver's normal) counts as zero.
    Vec3d lenient_vector(std::size_t first) {
        const auto number = [&](std::size_t at) {
            if (at >= lines_.arguments().size()) return 0.0;
            const std::string_view word = lines_.arguments()[at];
            const std::optional<double> value = parse_obj_number<double>(word);
            if (!value && !std::exchange(has_broken_number_, true)) {
                builder_.warn(fmt::format("line {}: {} is not a number, so it and any others count as 0", lines_.line(),
                                          in_quotes(word)));
            }
            return value && std::abs(*value) <= std::numeric_limits<float>::max() ? double{static_cast<float>(*value)}
                                                                                  : 0.0;
        };
        return {number(first), number(first + 1), number(first + 2)};
    }

    std::uint32_t node_named(std::optional<std::uint32_t> parent, std::string_view name) {
        const auto [entry, is_new] = nodes_.try_emplace({parent, std::string(name)});
        if (is_new) entry->second = builder_.add_node({.name = replace_stray_bytes(name), .parent = parent});
        return entry->second;
    }

    void read_face() {
        const std::size_t count = lines_.arguments().size();
        if (count < 3) fail(lines_.line(), "a face needs three corners; is the file truncated?");
        if (count > kMaxFaceCorners) {
            fail(lines_.line(), fmt::format("a face has more than the limit of {} corners", kMaxFaceCorners));
        }
        builder_.count_triangles(count - 2);
        if (!node_) node_ = node_named(std::nullopt, "");
        faces_.push_back(
            {lines_.line(), corners_.size(), count, *node_, material_ ? *material_ : builder_.default_material()});
        for (const std::string_view word : lines_.arguments()) corners_.push_back(read_corner(word));
    }

    Corner read_corner(std::string_view word) const {
        Corner corner{};
        std::string_view rest = word;
        for (const List list : {kPositions, kUvs, kNormals}) {
            const std::string_view part = rest.substr(0, rest.find('/'));
            rest.remove_prefix(std::min(rest.size(), part.size() + 1));
            if (list != kPositions && (part.empty() || part == "0")) continue;
            const std::optional<std::int64_t> index = parse_obj_number<std::int64_t>(part);
            if (!index) fail(lines_.line(), fmt::format("{} is not a face's corner, such as 1/2/3", in_quotes(word)));
            const std::int64_t absolute = *index < 0 ? std::ssize(lists_[list]) + 1 + *index : *index;
            if (absolute < 1 || absolute > UINT32_MAX) fail_index(lines_.line(), list, *index);
            corner[list] = static_cast<std::uint32_t>(absolute);
        }
        return corner;
    }

    [[noreturn]] void fail_index(std::size_t line, List list, std::int64_t index) const {
        fail(line,
             fmt::format("{} index {} is out of range: there are {}", kListNames[list], index, lists_[list].size()));
    }

    Vec3d look_up(const Face& face, const Corner& corner, List list) const {
        // Some exporters leave out the normals or the texture coordinates but still number them.
        if (list != kPositions && (corner[list] == 0 || lists_[list].empty())) return {};
        if (corner[list] > lists_[list].size()) fail_index(face.line, list, corner[list]);
        return lists_[list][corner[list] - 1];
    }

    ModelVertex make_vertex(const Face& face, const Corner& corner) const {
        ModelVertex vertex{.position = look_up(face, corner, kPositions), .normal = look_up(face, corner, kNormals)};
        Vec3d uv = materials_.uv_transform(face.material).point(look_up(face, corner, kUvs));
        if (!is_finite(uv) || largest_component(uv) > std::numeric_limits<float>::max()) uv = {};
        vertex.uv = {static_cast<float>(uv.x), static_cast<float>(1 - uv.y)};
        for (int i = 0; i < 3; ++i) vertex.colour[i] = static_cast<float>(colours_[corner[kPositions] - 1][i]);
        return vertex;
    }

    void build_face(const Face& face, VertexOfCorner& vertex_of_corner) {
        ModelMesh& mesh = builder_.model().nodes[face.node].mesh;
        std::vector<std::uint32_t> indices;
        std::vector<Vec3d> positions;
        const Affine3d mapping = materials_.uv_transform(face.material);
        const std::array mapping_key{mapping.x.x, mapping.y.y, mapping.origin.x, mapping.origin.y};
        for (const Corner& corner : std::span(corners_).subspan(face.first_corner, face.corner_count)) {
            const auto [entry, is_new] =
                vertex_of_corner.try_emplace({corner, mapping_key}, static_cast<std::uint32_t>(mesh.vertices.size()));
            if (is_new) mesh.vertices.push_back(make_vertex(face, corner));
            indices.push_back(entry->second);
            positions.push_back(mesh.vertices[entry->second].position);
        }
        for (const auto& [a, b, c] : triangulate(positions)) {
            mesh.triangles.push_back({{indices[a], indices[b], indices[c]}, face.material});
        }
    }

    ObjLines lines_;
    ModelBuilder& builder_;
    ObjMaterials materials_;
    std::array<std::vector<Vec3d>, 3> lists_;
    std::vector<Vec3d> colours_;
    std::vector<Corner> corners_;
    std::vector<Face> faces_;
    std::map<std::pair<std::optional<std::uint32_t>, std::string>, std::uint32_t> nodes_;
    std::optional<std::uint32_t> object_;
    std::optional<std::uint32_t> node_;
    std::optional<std::uint32_t> material_;
    bool has_broken_number_ = false;
};

}  // namespace

void read_obj(std::string_view bytes, ModelBuilder& builder) {
    ObjReader(bytes, builder).read();
    // The format has no encoding, so stray bytes are a fault only where they leave nothing to read, as UTF-16 does.
    if (builder.model().triangle_count() == 0) decode_text(bytes);
}

}  // namespace crumple::content
