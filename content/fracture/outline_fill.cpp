// A line sweeps up the plane, stopping wherever a side ends or two cross. Between stops, what is inside is a row of
// trapezoids. Those that continue each other make a strip, which is triangulated as it grows.
#include "content/fracture/outline_fill.h"

#include <algorithm>
#include <utility>

namespace crumple::content {
namespace {

struct RisingSide {
    Vec3d low;
    Vec3d high;
    /// What passing it adds to the winding of the outlines, and to that of the window.
    int winding = 0;
    int window = 0;

    Vec3d at(double y) const {
        return {low.x + (high.x - low.x) * std::clamp((y - low.y) / (high.y - low.y), 0.0, 1.0), y, 0};
    }
};

struct Span {
    const RisingSide* left = nullptr;
    const RisingSide* right = nullptr;

    double width_at(double y) const { return right->at(y).x - left->at(y).x; }
};

// A polygon that each level line crosses once. Its corners arrive from the bottom up.
class Strip {
public:
    Strip(Span span, double y, std::vector<Triangle3d>& triangles) : span_(span), triangles_(&triangles) {
        add(span.left->at(y), true);
        if (span.width_at(y) > kPlaneTolerance) add(span.right->at(y), false);
    }

    /// Goes on into `next` if that starts where this ends.
    bool extend(Span next, double y, double tolerance) {
        const auto meets = [&](const RisingSide* a, const RisingSide* b) {
            return std::abs(a->at(y).x - b->at(y).x) <= tolerance;
        };
        if (!meets(span_.left, next.left) || !meets(span_.right, next.right)) return false;
        if (next.left != span_.left) add(next.left->at(y), true);
        if (next.right != span_.right) add(next.right->at(y), false);
        span_ = next;
        return true;
    }

    void finish(double y) {
        if (span_.width_at(y) > kPlaneTolerance) add(span_.left->at(y), true);
        fan_to(span_.right->at(y));
    }

private:
    void add(Vec3d corner, bool is_left) {
        if (waiting_.size() >= 2 && is_left != waiting_on_left_) {
            fan_to(corner);
            waiting_.erase(waiting_.begin(), waiting_.end() - 1);
        }
        while (waiting_.size() >= 2) {
            const Triangle3d ear{waiting_[waiting_.size() - 2], waiting_.back(), corner};
            if (area_vector(ear).z * (is_left ? -1 : 1) <= kNoArea) break;
            emit(ear);
            waiting_.pop_back();
        }
        waiting_.push_back(corner);
        waiting_on_left_ = is_left;
    }

    void fan_to(Vec3d corner) {
        for (std::size_t i = 1; i < waiting_.size(); ++i) emit({waiting_[i - 1], waiting_[i], corner});
    }

    void emit(Triangle3d triangle) {
        const double area = area_vector(triangle).z;
        if (area < 0) std::swap(triangle[1], triangle[2]);
        if (std::abs(area) > kNoArea) triangles_->push_back(triangle);
    }

    static constexpr double kNoArea = 1e-14;

    Span span_;
    std::vector<Triangle3d>* triangles_;
    /// Corners that are not yet cut off. All but the first are on one side.
    std::vector<Vec3d> waiting_;
    bool waiting_on_left_ = false;
};

class SweepLine {
public:
    SweepLine(std::vector<RisingSide> sides, double tolerance) : sides_(std::move(sides)), tolerance_(tolerance) {
        std::ranges::stable_sort(sides_, {}, [](const RisingSide& side) { return side.low.y; });
    }

    OutlineFill run(double y, double end, std::int64_t allowance) && {
        std::vector<double> stops{end};
        for (const RisingSide& side : sides_) stops.insert(stops.end(), {side.low.y, std::min(side.high.y, end)});
        std::ranges::sort(stops);
        for (const double stop : stops) {
            while (stop - y > tolerance_ && fill_.steps <= allowance) {
                gather_sides((y + stop) / 2);
                const double top = first_crossing(y, stop);
                advance(spans_between(y, top), y);
                y = top;
            }
        }
        advance({}, y);
        return std::move(fill_);
    }

private:
    void gather_sides(double y) {
        for (; taken_ < sides_.size() && sides_[taken_].low.y <= y; ++taken_) row_.push_back({0, &sides_[taken_]});
        std::erase_if(row_, [y](const auto& entry) { return entry.second->high.y <= y; });
    }

    // Or `top` if no sides cross. It leaves the row in order from left to right.
    double first_crossing(double bottom, double top) {
        for (;;) {
            for (auto& [x, side] : row_) x = side->at((bottom + top) / 2).x;
            std::ranges::sort(row_);
            fill_.steps += std::ssize(row_);
            double first = top;
            for (std::size_t i = 1; i < row_.size(); ++i) {
                const Span pair{row_[i - 1].second, row_[i].second};
                const double below = pair.width_at(bottom);
                const double above = pair.width_at(top);
                if (std::min(below, above) > -tolerance_ || std::max(below, above) <= 0) continue;
                const double crossing = bottom + (top - bottom) * below / (below - above);
                if (crossing > bottom + tolerance_) first = std::min(first, crossing);
            }
            if (first > top - tolerance_) return top;
            top = first;
        }
    }

    std::vector<Span> spans_between(double bottom, double top) const {
        const auto is_narrow = [&](Span span) { return span.width_at((bottom + top) / 2) < tolerance_; };
        std::vector<Span> spans;
        int winding = 0;
        int window = 0;
        for (const auto& [x, side] : row_) {
            const bool was_inside = winding != 0 && window != 0;
            winding += side->winding;
            window += side->window;
            if (was_inside) {
                spans.back().right = side;
            } else if (winding != 0 && window != 0 && (spans.empty() || !is_narrow({spans.back().right, side}))) {
                spans.push_back({side, side});
            }
        }
        std::erase_if(spans, is_narrow);
        return spans;
    }

    void advance(const std::vector<Span>& spans, double y) {
        std::vector<Strip> ended = std::exchange(strips_, {});
        for (const Span span : spans) {
            auto strip = ended.begin();
            while (strip != ended.end() && !strip->extend(span, y, tolerance_)) ++strip;
            if (strip == ended.end()) {
                strips_.emplace_back(span, y, fill_.triangles);
                continue;
            }
            strips_.push_back(std::move(*strip));
            fill_.steps += std::ssize(ended) / 8;
            ended.erase(strip);
        }
        for (Strip& strip : ended) strip.finish(y);
    }

    std::vector<RisingSide> sides_;
    double tolerance_;
    std::size_t taken_ = 0;
    /// The sides that the line crosses, each with its place along the line.
    std::vector<std::pair<double, const RisingSide*>> row_;
    std::vector<Strip> strips_;
    OutlineFill fill_;
};

}  // namespace

OutlineFill fill_outlines(std::span<const OutlineSide> sides, const Polygon& window, double tolerance,
                          std::int64_t allowance) {
    const Bounds3d bounds = bounds_of(window);
    std::vector<RisingSide> rising;
    const auto add = [&](Vec3d from, Vec3d until, int winding, int frame) {
        const RisingSide side =
            from.y < until.y ? RisingSide{from, until, winding, frame} : RisingSide{until, from, -winding, -frame};
        const bool matters =
            side.low.y < bounds.max.y && side.high.y > bounds.min.y && std::min(from.x, until.x) <= bounds.max.x;
        if (matters && from.y != until.y) rising.push_back(side);
    };
    for (const OutlineSide& side : sides) add(side.from, side.until, 1, 0);
    if (rising.empty()) return {};
    for (std::size_t i = 0; i < window.size(); ++i) add(window[i], window[(i + 1) % window.size()], 0, 1);
    return SweepLine(std::move(rising), tolerance).run(bounds.min.y, bounds.max.y, allowance);
}

}  // namespace crumple::content
