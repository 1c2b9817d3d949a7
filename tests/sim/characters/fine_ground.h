// A floor, with a wall if one is wanted, as triangles of any fineness.
#pragma once

#include "sim/collision/packed_grid.h"
#include "tests/sim/characters/course.h"

namespace crumple::content {

struct FineGround {
    /// Along X and along Z. The floor is centred, and the wall stands along its side at +X.
    static constexpr double kWidth = 1.6;
    static constexpr double kWallHeight = 2;

    double length = 4;
    double cell = 0.01;
    /// The depth of hollows a few centimetres across.
    double bumps = 0;
    /// The floor's rise for each metre along Z.
    double slope = 0;
    /// Of the mesh about Y, in its own frame, in degrees.
    double turn = 0;
    bool has_wall = false;
    bool is_height_field = false;

    /// From the course's frame to the world's.
    Vec3d turned(Vec3d v, double sense = 1) const {
        const double angle = radians(turn) * sense;
        return {v.x * std::cos(angle) + v.z * std::sin(angle), v.y, v.z * std::cos(angle) - v.x * std::sin(angle)};
    }
    double floor_at(double z) const { return bumps + std::abs(slope) * length / 2 + slope * z; }

    /// Its walker starts near the end at -Z.
    sim::Scene scene(double x = 0) const {
        const double z = 0.5 - length / 2;
        const Vec3d start = turned({x, floor_at(z) + 0.1, z});
        sim::Scene result = load_text(body("ground", "motion = 'static'\nshape.sphere = 1") +
                                      walker(fmt::format("position = [{}, {}, {}]", start.x, start.y, start.z)))
                                .scene;
        result.assets[static_cast<std::size_t>(result.entities[0].kind.get<sim::BodyDef>().shape)] = {
            is_height_field ? sim::ShapeDef(height_field()) : sim::ShapeDef(mesh())};
        return result;
    }

private:
    std::uint32_t lines(double size) const { return static_cast<std::uint32_t>(std::lround(size / cell)) + 1; }
    double hollow(double u, double v) const {
        return bumps * (0.5 + 0.5 * std::sin(u * 131) * std::sin(v * 97 + u * 23));
    }

    sim::MeshDef mesh() const {
        sim::MeshDef def;
        const auto add_sheet = [&](double width, const auto& place) {
            const std::uint32_t columns = lines(width);
            const std::uint32_t rows = lines(length);
            for (std::uint32_t row = 0; row < rows; ++row) {
                for (std::uint32_t column = 0; column < columns; ++column) {
                    const auto at = static_cast<std::uint32_t>(def.vertices.size());
                    def.vertices.push_back(from_double<sim::Length>(
                        turned(place(width * column / (columns - 1), length * row / (rows - 1) - length / 2))));
                    if (row > 0 && column > 0)
                        def.indices.insert(def.indices.end(),
                                           {at, at - columns, at - 1, at - 1, at - columns, at - columns - 1});
                }
            }
        };
        add_sheet(kWidth, [&](double u, double z) { return Vec3d{u - kWidth / 2, floor_at(z) - hollow(u, z), z}; });
        if (has_wall)
            add_sheet(kWallHeight,
                      [&](double u, double z) { return Vec3d{kWidth / 2 + hollow(u, z), floor_at(z) + u, z}; });
        return def;
    }

    /// Its wall is its last cells.
    sim::HeightFieldDef height_field() const {
        const double height = floor_at(length / 2) + floor_at(-length / 2) + kWallHeight;
        sim::HeightFieldDef def{lines(kWidth + 2 * cell), lines(length),
                                from_double<sim::Length>(Vec3d{kWidth + 2 * cell, height, length})};
        std::vector<std::uint16_t> samples;
        for (std::uint32_t row = 0; row < def.rows; ++row) {
            const double z = length * row / (def.rows - 1) - length / 2;
            for (std::uint32_t column = 0; column < def.columns; ++column) {
                const double y =
                    floor_at(z) + (has_wall && column + 1 == def.columns ? kWallHeight : -hollow(column * cell, z));
                samples.push_back(static_cast<std::uint16_t>(std::lround(y / height * 65'535)));
            }
        }
        def.samples = sim::pack_grid(samples, def.columns);
        return def;
    }
};

}  // namespace crumple::content
