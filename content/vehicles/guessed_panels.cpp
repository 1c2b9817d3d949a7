// Windows and lamps are looked for as patches of the mesh, since even a model with one material has edges around them.
// Whatever is not found so is a box, placed by the windscreen, the wheels and the profile, which a client cuts out.
#include <cmath>
#include <numeric>
#include <utility>

#include "content/vehicles/model_panels.h"
#include "content/vehicles/model_skin.h"

namespace crumple::content {
namespace {

constexpr Vec3d kAhead{0, 0, 1};
constexpr Vec3d kAbove{0, 1, 0};
constexpr Vec3d kPortSide{1, 0, 0};

/// From a pair of coordinates on each axis, in either order.
Bounds3d box_between(Vec3d first, Vec3d second) {
    Bounds3d box;
    box.add(first);
    box.add(second);
    return box;
}

TriangleList unclaimed(const Survey& survey, const FoundPanels& panels) {
    std::vector<bool> is_taken(survey.mesh.triangles.size());
    for (const FoundPanel& panel : panels) {
        for (const std::uint32_t triangle : panel.triangles) is_taken[triangle] = true;
    }
    TriangleList left = survey.bodywork;
    std::erase_if(left, [&](std::uint32_t triangle) { return bool{is_taken[triangle]}; });
    return left;
}

// `end` is 1 for the front and -1 for the rear, and `side` is 1 for the left and -1 for the right.
class PanelGuesser {
public:
    PanelGuesser(const Survey& survey, FoundPanels& panels)
        : survey_(survey),
          panels_(panels),
          skin_(survey),
          patches_(patches_of(survey.mesh, unclaimed(survey, panels))),
          body_(survey.body.bounds()),
          length_(body_.size().z),
          unit_(length_ / kFamilyCarLength) {
        // Between the wheels and below the mirrors.
        const double middle = (survey.axles[0].bounds.centre().z + survey.axles[1].bounds.centre().z) / 2;
        half_width_ = skin_.reach({0, body_.min.y + 0.35 * body_.size().y, middle}, kPortSide).value_or(0);
        if (half_width_ < 0.25 * body_.size().x) half_width_ = body_.size().x / 2;
    }

    void run(bool with_doors) {
        if (std::ranges::count(panels_, PanelKind::kWindow, &FoundPanel::kind) == 0) find_windows();
        if (const FoundPanel* windscreen = find(PanelKind::kWindow, kAhead)) {
            cowl_ = windscreen->bounds.max.z;
            waist_ = windscreen->bounds.min.y;
            roof_ = windscreen->bounds.max.y;
            find_cabin_back(windscreen->bounds.min.z);
            if (!has_at_a_side(PanelKind::kWindow)) cut_windows();
        } else {
            read_profile();
            cut_windows();
        }
        for (const double end : {1.0, -1.0}) add_end(end);
        if (!with_doors) return;
        const Bounds3d& wheels = survey_.axles[0].bounds;
        const bool is_cab_over = cowl_ > wheels.max.z && waist_ - wheels.max.y > 0.3 * unit_;
        for (const bool is_over_wheels : {is_cab_over, !is_cab_over}) {
            if (!has_at_a_side(PanelKind::kDoor)) cut_doors(is_over_wheels);
        }
    }

private:
    template <class Test>
    const FoundPanel* find_if(PanelKind kind, const Test& test) const {
        const auto found =
            std::ranges::find_if(panels_, [&](const FoundPanel& panel) { return panel.kind == kind && test(panel); });
        return found == panels_.end() ? nullptr : &*found;
    }
    const FoundPanel* find(PanelKind kind, Vec3d outward) const {
        return find_if(kind, [&](const FoundPanel& panel) { return panel.outward == outward; });
    }
    const FoundPanel* find_at(PanelKind kind, double end, double side = 0) const {
        return find_if(kind, [&](const FoundPanel& panel) {
            return (panel.bounds.centre().z - body_.centre().z) * end > 0 && panel.bounds.centre().x * side >= 0;
        });
    }

    bool has_at_a_side(PanelKind kind) const {
        return find(kind, kPortSide) != nullptr || find(kind, -kPortSide) != nullptr;
    }

    double tip(double end) const { return end > 0 ? body_.max.z : body_.min.z; }

    /// Off the middle, where a light bar or an aerial would be. It is the floor's where there is nothing.
    double top_at(double z) const { return skin_.reach({0.55 * half_width_, 0, z}, kAbove).value_or(body_.min.y); }

    void add(std::string name, PanelKind kind, const Bounds3d& bounds, Vec3d outward, TriangleList triangles = {}) {
        if (!bounds.empty()) panels_.push_back({std::move(name), kind, bounds, outward, std::move(triangles), true});
    }

    /// What is seen through a window, and a little behind it.
    void cut(std::string name, PanelKind kind, const Bounds3d& window, Vec3d outward, double deepest) {
        Bounds3d box = skin_.seen_through(window, outward, deepest);
        if (box.empty()) return;
        for (const Vec3d corner : {box.min, box.max}) box.add(corner - outward * (0.04 * unit_));
        add(std::move(name), kind, box, outward);
    }

    /// Of the patches that pass the test and can be seen, the one that scores most.
    template <class Test, class Score>
    const SkinPatch* best_patch(const Test& test, const Score& score) const {
        const SkinPatch* best = nullptr;
        for (const SkinPatch& patch : patches_) {
            if (test(patch) && (best == nullptr || score(patch) > score(*best)) && skin_.shows(patch, 0.02 * unit_))
                best = &patch;
        }
        return best;
    }

    bool spans_end(const SkinPatch& patch, double end) const {
        return patch.normal().z * end > 0.35 && patch.normal().y > -0.2 && patch.is_filled(2) &&
               patch.bounds.size().x > half_width_ && std::abs(patch.bounds.centre().x) < 0.2 * half_width_;
    }

    void find_windows() {
        const double height = body_.max.y;
        const SkinPatch* screen = best_patch(
            [&](const SkinPatch& patch) {
                const bool is_bonnet = patch.normal().z < 0.7 && patch.bounds.max.y < 0.75 * height;
                return spans_end(patch, 1) && !is_bonnet && patch.bounds.size().y > 0.13 * height &&
                       patch.bounds.min.y > 0.38 * height && patch.bounds.max.y > 0.62 * height &&
                       patch.bounds.max.y < height - 0.01 * unit_;
            },
            [](const SkinPatch& patch) { return patch.bounds.centre().z; });
        if (screen == nullptr) return;
        add(window_name(kAhead), PanelKind::kWindow, screen->bounds, kAhead, screen->triangles);

        // The others are at its height and painted as it is. Where a texture is a palette, they have the same swatch.
        constexpr double kSwatch = 0.07;
        const double tall = screen->bounds.size().y;
        const auto is_pane = [&](const SkinPatch& patch) {
            return patch.material == screen->material && patch.bounds.size().y > 0.6 * tall &&
                   patch.bounds.min.y > screen->bounds.min.y - 0.25 * tall &&
                   patch.bounds.max.y < screen->bounds.max.y + 0.12 * tall &&
                   (screen->texture.size().x > kSwatch ||
                    std::abs(patch.texture.centre().x - screen->texture.centre().x) < kSwatch);
        };
        if (const SkinPatch* rear =
                best_patch([&](const SkinPatch& patch) { return is_pane(patch) && spans_end(patch, -1); },
                           [](const SkinPatch& patch) { return length(patch.area); }))
            add(window_name(-kAhead), PanelKind::kWindow, rear->bounds, -kAhead, rear->triangles);
        for (const Vec3d outward : {kPortSide, -kPortSide}) {
            std::vector<const SkinPatch*> panes;
            for (const SkinPatch& patch : patches_) {
                if (dot(patch.normal(), outward) > 0.8 && is_pane(patch) && patch.is_filled(0) &&
                    patch.bounds.size().z > 0.5 * tall && skin_.shows(patch, 0.02 * unit_))
                    panes.push_back(&patch);
            }
            add_side_windows(std::move(panes), outward);
        }
    }

    /// Panes with only a pillar between them are one window.
    void add_side_windows(std::vector<const SkinPatch*> panes, Vec3d outward) {
        std::ranges::stable_sort(panes, std::greater{}, [](const SkinPatch* pane) { return pane->bounds.max.z; });
        for (const SkinPatch* pane : panes) {
            FoundPanel& last = panels_.back();
            if (last.outward == outward && last.bounds.min.z - pane->bounds.max.z < 0.25 * unit_) {
                last.bounds.add(pane->bounds);
                last.triangles.insert(last.triangles.end(), pane->triangles.begin(), pane->triangles.end());
            } else {
                add(last.outward == outward ? "window_rear_" + side_name(outward.x) : window_name(outward),
                    PanelKind::kWindow, pane->bounds, outward, pane->triangles);
            }
        }
    }

    void find_cabin_back(double roof_front) {
        if (const FoundPanel* rear = find(PanelKind::kWindow, -kAhead)) {
            cabin_back_ = rear->bounds.min.z;
            return;
        }
        cabin_back_ = roof_front;
        while (cabin_back_ > body_.min.z && top_at(cabin_back_ - step()) > waist_ + 0.15 * (roof_ - waist_))
            cabin_back_ -= step();
    }

    double step() const { return length_ / kStations; }

    /// The foot of the windscreen is where the profile lies furthest below the line from the nose to the roof.
    void read_profile() {
        std::array<double, kStations> tops{};
        const auto station = [&](std::size_t index) {
            return body_.max.z - (static_cast<double>(index) + 0.5) * step();
        };
        for (std::size_t index = 0; index < tops.size(); ++index) tops[index] = top_at(station(index));
        roof_ = std::ranges::max(tops);
        const double height = roof_ - body_.min.y;
        const auto crest = static_cast<std::size_t>(
            std::ranges::find_if(tops, [&](double top) { return top >= roof_ - 0.08 * height; }) - tops.begin());
        // A body with no such foot is a box, whose windows begin a little over half way up.
        waist_ = body_.min.y + 0.55 * height;
        cowl_ = skin_.reach({0, waist_, 0}, kAhead).value_or(body_.max.z);
        constexpr std::size_t kNose = kStations / 16;
        double deepest = 0.04 * height;
        for (std::size_t index = kNose + 1; index < crest; ++index) {
            const double share = static_cast<double>(index - kNose) / static_cast<double>(crest - kNose);
            const double below = tops[kNose] + (tops[crest] - tops[kNose]) * share - tops[index];
            if (below <= deepest || tops[index] < body_.min.y + 0.3 * height) continue;
            deepest = below;
            cowl_ = station(index);
            waist_ = tops[index];
        }
        find_cabin_back(station(crest));
    }

    void cut_windows() {
        const double low = waist_ + 0.15 * (roof_ - waist_);
        const double high = roof_ - 0.15 * (roof_ - waist_);
        const std::optional<double> front = skin_.reach({0, high, 0}, kAhead);
        const std::optional<double> back = skin_.reach({0, high, 0}, -kAhead);
        if (!front || !back || high - low < 0.05 * unit_) return;
        const double pillar = 0.1 * unit_;
        const double half = skin_.reach({0, high, (*front - *back) / 2}, kPortSide).value_or(half_width_) - pillar;
        for (const Vec3d outward : {kAhead, -kAhead}) {
            if (find(PanelKind::kWindow, outward) == nullptr)
                cut(window_name(outward), PanelKind::kWindow, {{-half, low, 0}, {half, high, 0}}, outward,
                    0.25 * length_);
        }
        const double rearmost = std::max(-*back + pillar, *front - 0.45 * length_);
        for (const Vec3d outward : {kPortSide, -kPortSide}) {
            if (find(PanelKind::kWindow, outward) == nullptr)
                cut(window_name(outward), PanelKind::kWindow, {{0, low, rearmost}, {0, high, *front - pillar}}, outward,
                    0.4 * half_width_);
        }
    }

    /// Its lamps, bumper, grille and lid.
    void add_end(double end) {
        Bounds3d bumper = bumper_at(end);
        const bool has_bumper = find_at(PanelKind::kBumper, end) != nullptr;
        double floor = bumper.empty() ? body_.min.y : bumper.max.y;
        // Lamps that stand out as far as the bumper does were taken for its top.
        const double lowest = has_bumper ? floor : std::min(floor, std::lerp(body_.min.y, waist_, 0.4));
        for (const double side : {1.0, -1.0}) {
            if (find_at(PanelKind::kLamp, end, side) != nullptr) continue;
            const SkinPatch* lens = lens_at(end, side, floor);
            if (lens == nullptr) lens = lens_at(end, side, lowest);
            if (lens != nullptr) {
                add(lamp_name({side, 0, end}), PanelKind::kLamp, lens->bounds, kAhead * end, lens->triangles);
                if (!has_bumper) floor = std::min(floor, lens->bounds.min.y - 0.03 * unit_);
            } else {
                cut_lamp(end, side, floor);
            }
        }
        bumper.max.y = std::min(bumper.max.y, std::max(floor, bumper.min.y + 0.05 * unit_));
        if (!has_bumper) add(end > 0 ? "bumper_front" : "bumper_rear", PanelKind::kBumper, bumper, kAhead * end);
        if (end > 0 && find_at(PanelKind::kGrille, end) == nullptr) floor = cut_grille(floor);
        if (find_at(PanelKind::kLid, end) == nullptr && find(PanelKind::kDoor, kAhead * end) == nullptr)
            cut_lid(end, floor);
    }

    /// The model's own, or else up to where the end steps back, if it does so low enough.
    Bounds3d bumper_at(double end) const {
        if (const FoundPanel* own = find_at(PanelKind::kBumper, end)) return own->bounds;
        constexpr int kLevels = 32;
        const double rise = (waist_ - body_.min.y) / kLevels;
        const auto reach = [&](int level) {
            return skin_.reach({0.6 * half_width_, body_.min.y + (level + 0.5) * rise, 0}, kAhead * end)
                .value_or(-Bounds3d::kFar);
        };
        int level = 0;
        for (int other = 1; other < kLevels * 2 / 3; ++other) {
            if (reach(other) > reach(level) + 0.005 * unit_) level = other;
        }
        const double foremost = reach(level);
        if (!(rise > 0) || foremost < tip(end) * end - 0.15 * length_) return {};
        const int lowest = level;
        while (level < kLevels && reach(level) > foremost - 0.04 * unit_) ++level;
        if (level > kLevels * 3 / 4) level = std::max(kLevels * 2 / 5, lowest + kLevels / 8);
        const double back = std::clamp(reach(level) - 0.02 * unit_, foremost - 0.3 * unit_, foremost - 0.14 * unit_);
        return box_between({body_.min.x, body_.min.y, back * end},
                           {body_.max.x, body_.min.y + (level + 0.5) * rise, tip(end)});
    }

    const SkinPatch* lens_at(double end, double side, double lowest) const {
        return best_patch(
            [&](const SkinPatch& patch) {
                const Vec3d size = patch.bounds.size();
                const Vec3d middle = patch.bounds.centre();
                return patch.normal().z * end > 0.6 && patch.is_filled(2) &&
                       (tip(end) - middle.z) * end < 0.1 * length_ && middle.x * side > 0.45 * half_width_ &&
                       size.x > 0.12 * half_width_ && size.x < 0.7 * half_width_ && size.y > 0.04 * unit_ &&
                       size.y < 0.4 * unit_ && middle.y > lowest && middle.y < waist_;
            },
            [](const SkinPatch& patch) { return length(patch.area); });
    }

    /// The top of an end's face.
    double brow_at(double end) const { return std::min(waist_, top_at(tip(end) - end * 0.07 * length_)); }

    /// Above the bumper, or in it where the end is no higher.
    void cut_lamp(double end, double side, double bumper_top) {
        const double brow = brow_at(end);
        const double foot = brow < bumper_top + 0.05 * unit_ ? std::midpoint(body_.min.y, brow) : bumper_top;
        cut(lamp_name({side, 0, end}), PanelKind::kLamp,
            box_between({0.6 * half_width_ * side, std::lerp(foot, brow, 0.25), 0},
                        {0.92 * half_width_ * side, std::lerp(foot, brow, 0.7), 0}),
            kAhead * end, 0.3 * unit_);
    }

    /// Of a panel that stands between an end's lamps.
    double half_between_lamps(double end, double least_share) const {
        const FoundPanel* lamp = find_at(PanelKind::kLamp, end, 1);
        const double most = 0.85 * half_width_;
        return lamp == nullptr ? most : std::clamp(lamp->bounds.min.x, least_share * half_width_, most);
    }

    /// Between the headlamps, and as high. It returns the height from which the bonnet may begin.
    double cut_grille(double bumper_top) {
        const FoundPanel* lamp = find_at(PanelKind::kLamp, 1, 1);
        if (lamp == nullptr) return bumper_top;
        const double top = std::min(lamp->bounds.max.y, waist_ - 0.16 * unit_);
        if (top < bumper_top + 0.06 * unit_) return bumper_top;
        const double half = half_between_lamps(1, 0.3) - 0.01 * unit_;
        cut("grille", PanelKind::kGrille, {{-half, bumper_top + 0.005 * unit_, 0}, {half, top, 0}}, kAhead,
            0.25 * unit_);
        return panels_.back().kind == PanelKind::kGrille ? top + 0.005 * unit_ : bumper_top;
    }

    /// It lies on the deck beyond the cabin. Where there is none, or only a load bed, it stands in the end.
    void cut_lid(double end, double floor) {
        const std::string name = end > 0 ? "bonnet" : "boot_lid";
        const double edge = (end > 0 ? cowl_ : cabin_back_) + end * 0.06 * unit_;
        const double deck = (tip(end) - edge) * end;
        if (deck > 0.09 * length_ && (end > 0 || deck < 0.3 * length_)) {
            const double half = 0.8 * half_width_;
            Bounds3d lid = skin_.seen_through(box_between({-half, 0, edge}, {half, 0, edge + end * 0.75 * deck}),
                                              kAbove, 0.4 * unit_);
            if (lid.empty()) return;
            lid.add(Vec3d{0, lid.min.y - 0.05 * unit_, tip(end)});
            lid.min.y = std::max(lid.min.y, std::min(floor, lid.max.y - 0.05 * unit_));
            return add(name, PanelKind::kLid, lid, kAbove);
        }
        const bool is_blind = end < 0 && deck < 0.3 * length_ && find(PanelKind::kWindow, -kAhead) == nullptr;
        const double top = is_blind ? roof_ : waist_ - 0.03 * unit_;
        const double half = half_between_lamps(end, 0.5);
        if (top > floor + 0.12 * unit_)
            cut(name, PanelKind::kLid, {{-half, floor + 0.02 * unit_, 0}, {half, top, 0}}, kAhead * end, 0.4 * unit_);
    }

    /// Behind the front wheels, or over them in a cab that stands there. A long cabin has a second pair.
    void cut_doors(bool is_cab_over) {
        const Bounds3d& wheels = survey_.axles[0].bounds;
        const double front = is_cab_over ? cowl_ - 0.05 * length_ : std::min(wheels.min.z - 0.025 * length_, cowl_);
        const double sill =
            is_cab_over ? wheels.max.y + 0.08 * unit_ : std::max(body_.min.y + 0.06 * unit_, 1.05 * wheels.centre().y);
        const double arch = survey_.axles[1].bounds.max.z + 0.025 * length_;
        const double last = std::max(arch, std::min(cabin_back_, front - 0.18 * length_));
        const double pillar = std::max(last, front - 0.22 * length_);
        const double top = waist_ - 0.02 * unit_;
        if (front - pillar < 0.08 * length_ || top < sill + 0.1 * unit_) return;
        for (const double side : {1.0, -1.0}) {
            const Vec3d outward = kPortSide * side;
            cut("door_" + side_name(side), PanelKind::kDoor, {{0, sill, pillar}, {0, top, front}}, outward,
                0.3 * half_width_);
            const FoundPanel* window = find(PanelKind::kWindow, outward);
            if (is_cab_over || pillar - last < 0.13 * length_ || window == nullptr ||
                window->bounds.min.z > pillar - 0.1 * length_)
                continue;
            cut("door_rear_" + side_name(side), PanelKind::kDoor,
                {{0, sill, std::max(last, pillar - 0.22 * length_)}, {0, top, pillar}}, outward, 0.3 * half_width_);
        }
    }

    static constexpr std::size_t kStations = 64;

    const Survey& survey_;
    FoundPanels& panels_;
    Skin skin_;
    std::vector<SkinPatch> patches_;
    Bounds3d body_;
    double length_;
    double unit_;
    double half_width_ = 0;
    /// The Z and the Y of the windscreen's foot, the Y of its top, and the Z where the cabin ends.
    double cowl_ = 0;
    double waist_ = 0;
    double roof_ = 0;
    double cabin_back_ = 0;
};

}  // namespace

void guess_panels(const Survey& survey, bool with_doors, FoundPanels& panels) {
    // A sheet that stands across the way has no profile to walk along.
    if (survey.body.bounds().size().z > 0.01) PanelGuesser(survey, panels).run(with_doors);
}

}  // namespace crumple::content
