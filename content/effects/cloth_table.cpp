#include "content/effects/cloth_table.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "content/effects/effect_types.h"
#include "content/reading/common_keys.h"

namespace crumple::content {
namespace {

constexpr Range kClothSide{0.05, 50, "m"};
constexpr Range kClothReach{-100, 100, "m"};

protocol::SurfaceDef surface_of(const ModelMesh& mesh, const Field& file) {
    if (mesh.vertices.size() > protocol::SurfaceDef::kMaxPoints) {
        file.fail(fmt::format("has {} vertices, and a cloth is drawn with at most {}", mesh.vertices.size(),
                              protocol::SurfaceDef::kMaxPoints));
    }
    protocol::SurfaceDef surface;
    for (const ModelVertex& vertex : mesh.vertices) {
        if (length(vertex.position) > kClothReach.max)
            file.fail("reaches more than 100 m from its origin; set `scale`");
        surface.points.push_back(from_double<sim::Length>(vertex.position));
        for (const float coordinate : vertex.uv) surface.uvs.push_back(from_double<sim::Tuning>(coordinate));
    }
    for (const ModelTriangle& triangle : mesh.triangles) {
        surface.indices.insert(surface.indices.end(), triangle.vertices.begin(), triangle.vertices.end());
    }
    return surface;
}

class ClothReader {
public:
    ClothReader(const Field& table, SceneBuilder& builder) : table_(table), builder_(builder) {}

    protocol::ClothDef read() {
        cloth_.fabric = read_fabric(table_["fabric"], builder_.root());
        if (const Field colour = table_["colour"]) cloth_.colour = read_colour(colour);
        table_["slack"].read(cloth_.slack, ranges::kFraction);
        if (table_["mesh"]) {
            read_mesh();
        } else {
            read_grid();
        }
        if (const Field file = table_["drawn_mesh"]) cloth_.drawn = surface_of(load(file), file);

        const Field pins = table_["pins"];
        if (!pins && !cloth_.mesh) pin_side("top");
        for (const Field& pin : pins.is<std::string>() ? std::vector{pins} : pins.items()) read_pin(pin);
        for (const Field& edge : table_["edges"].items()) {
            edge.allow_keys({"from", "to", "length", "compliance"});
            protocol::ClothEdgeDef def{read_particle(edge["from"]), read_particle(edge["to"])};
            if (def.a == def.b) edge["to"].fail("is the same particle as `from`");
            edge["length"].read(def.length, {0.001, kClothReach.max, "m"});
            edge["compliance"].read(def.compliance, {0, 1e6, "m/N"});
            cloth_.edges.push_back(def);
        }
        return std::move(cloth_);
    }

private:
    ModelMesh load(const Field& file) {
        ModelOptions options;
        table_["scale"].read(options.scale, ranges::kScale);
        return builder_.model(file, options).merged();
    }

    void read_grid() {
        if (const Field size = table_["size"]) {
            const std::vector<Field> sides = size.items(2, "[width, height]");
            sides[0].read(cloth_.width, kClothSide);
            sides[1].read(cloth_.height, kClothSide);
        }
        if (const Field resolution = table_["resolution"]) {
            const std::vector<Field> counts = resolution.items(2, "[columns, rows]");
            counts[0].read(cloth_.columns, 2, 64);
            counts[1].read(cloth_.rows, 2, 64);
        }
        if (table_["reach"]) table_["reach"].fail("is only for a `mesh`");
        const Field smoothing = table_["smoothing"];
        smoothing.read(cloth_.smoothing, 1, 4);
        const auto drawn = [&](int count) { return static_cast<std::size_t>(count - 1) * cloth_.smoothing + 1; };
        if (std::max(drawn(cloth_.columns), drawn(cloth_.rows)) > 128) {
            smoothing.fail("would draw more than 128 vertices along a side");
        }
        for (int row = 0; row < cloth_.rows; ++row) {
            for (int column = 0; column < cloth_.columns; ++column) {
                particles_.push_back({to_double(cloth_.width) * column / (cloth_.columns - 1),
                                      -to_double(cloth_.height) * row / (cloth_.rows - 1), 0});
            }
        }
    }

    // A file repeats a vertex wherever its texture or normals have a seam, and the cloth must not come apart there.
    void read_mesh() {
        for (const char* key : {"size", "resolution", "smoothing"}) {
            if (table_[key]) table_[key].fail("is for a grid, not for a `mesh`");
        }
        const Field file = table_["mesh"];
        const ModelMesh model = load(file);
        const protocol::SurfaceDef whole = surface_of(model, file);
        protocol::SurfaceDef& mesh = cloth_.mesh.emplace();
        std::map<sim::Offset, std::uint32_t> particle_at;
        std::vector<float> weights;
        for (const std::uint32_t vertex : whole.indices) {
            const auto [entry, is_new] =
                particle_at.try_emplace(whole.points[vertex], static_cast<std::uint32_t>(particle_at.size()));
            mesh.indices.push_back(entry->second);
            if (!is_new) continue;
            mesh.points.push_back(whole.points[vertex]);
            mesh.uvs.insert(mesh.uvs.end(), {whole.uvs[2 * vertex], whole.uvs[2 * vertex + 1]});
            particles_.push_back(model.vertices[vertex].position);
            weights.push_back(model.vertices[vertex].colour[0]);
        }
        if (mesh.points.size() < 3 || mesh.points.size() > protocol::ClothDef::kMaxParticles) {
            file.fail(fmt::format("has {} particles, and a cloth has 3 to {}; give a fine one as `drawn_mesh`",
                                  mesh.points.size(), protocol::ClothDef::kMaxParticles));
        }
        if (mesh.points.size() < whole.points.size()) cloth_.drawn = whole;
        read_weights(weights);
    }

    void read_weights(const std::vector<float>& weights) {
        constexpr float kPinned = 0.02F;
        constexpr float kFree = 0.98F;
        double reach = 0.5;
        table_["reach"].read(reach, {0, kClothReach.max, "m"});
        for (std::uint32_t particle = 0; particle < weights.size(); ++particle) {
            const float weight = weights[particle];
            if (weight <= kPinned) cloth_.pins.push_back(particle);
            if (weight <= kPinned || weight >= kFree) continue;
            cloth_.radii.resize(weights.size(), from_double<sim::Length>(-1));
            cloth_.radii[particle] = from_double<sim::Length>(reach * weight);
        }
    }

    void read_pin(const Field& pin) {
        static const Keys sides{"top", "bottom", "first_column", "last_column", "corners", "none"};
        if (!pin.is<std::string>()) return cloth_.pins.push_back(read_particle(pin));
        if (cloth_.mesh) pin.fail("must be a point [x, y, z], since a mesh has no rows or columns");
        pin_side(sides[pin.choice(sides)]);
    }

    void pin_side(std::string_view side) {
        for (std::uint32_t particle = 0; particle < particles_.size(); ++particle) {
            const bool top = particle < cloth_.columns;
            const bool bottom = particle + cloth_.columns >= particles_.size();
            const bool first = particle % cloth_.columns == 0;
            const bool last = (particle + 1) % cloth_.columns == 0;
            if ((side == "top" && top) || (side == "bottom" && bottom) || (side == "first_column" && first) ||
                (side == "last_column" && last) || (side == "corners" && (top || bottom) && (first || last))) {
                cloth_.pins.push_back(particle);
            }
        }
    }

    std::uint32_t read_particle(const Field& key) const {
        if (const std::vector<Field> numbers = key.items(); numbers.size() == 2 && !cloth_.mesh) {
            const std::int64_t column = numbers[0].integer(0, cloth_.columns - 1);
            return static_cast<std::uint32_t>(numbers[1].integer(0, cloth_.rows - 1) * cloth_.columns + column);
        }
        const Vec3d point = key.vec3(kClothReach);
        const auto nearest = std::ranges::min_element(particles_, {}, [&](Vec3d at) { return length(at - point); });
        return static_cast<std::uint32_t>(nearest - particles_.begin());
    }

    const Field& table_;
    SceneBuilder& builder_;
    protocol::ClothDef cloth_;
    std::vector<Vec3d> particles_;
};

}  // namespace

const Keys& cloth_keys() {
    static const Keys keys{"on",   "part",  "fabric", "colour", "size",  "resolution", "smoothing",
                           "mesh", "scale", "reach",  "pins",   "edges", "slack",      "drawn_mesh"};
    return keys;
}

protocol::ClothDef read_cloth(const Field& table, SceneBuilder& builder) { return ClothReader(table, builder).read(); }

}  // namespace crumple::content
