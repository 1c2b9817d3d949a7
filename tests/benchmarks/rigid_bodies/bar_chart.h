#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <fmt/core.h>

namespace crumple::sim::test {

struct Bar {
    std::string label;
    double value = 0;
};

struct BarGroup {
    std::string title;
    std::vector<Bar> bars;
};

/// An SVG of level bars on one scale. The first of each group, which the others are held against, is grey.
inline std::string bar_chart(const std::vector<BarGroup>& groups, std::string_view unit) {
    constexpr int kRow = 20;
    constexpr int kLeft = 210;
    constexpr double kLongestBar = 440;
    double largest = 0;
    for (const BarGroup& group : groups)
        largest = std::max(largest, std::ranges::max(group.bars, {}, &Bar::value).value);
    std::string marks;
    int y = 0;
    for (const BarGroup& group : groups) {
        y += kRow * 3 / 2;
        marks += fmt::format("<text x='10' y='{}' font-weight='bold'>{}, {}</text>\n", y, group.title, unit);
        for (const Bar& bar : group.bars) {
            y += kRow;
            const double width = kLongestBar * bar.value / largest;
            marks += fmt::format("<text x='{}' y='{}' text-anchor='end'>{}</text>", kLeft - 8, y, bar.label);
            marks += fmt::format("<rect x='{}' y='{}' width='{:.0f}' height='15' fill='{}'/>", kLeft, y - 12, width,
                                 &bar == group.bars.data() ? "#999" : "#c8502d");
            marks += fmt::format("<text x='{:.0f}' y='{}'>{:.1f}</text>\n", kLeft + width + 6, y, bar.value);
        }
    }
    return fmt::format(
        "<svg xmlns='http://www.w3.org/2000/svg' width='710' height='{}' font-family='sans-serif' "
        "font-size='13'>\n<rect width='100%' height='100%' fill='white'/>\n{}</svg>\n",
        y + kRow, marks);
}

}  // namespace crumple::sim::test
