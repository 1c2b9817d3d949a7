#include "sim/math/sorting.h"

#include <algorithm>
#include <numeric>

namespace crumple::sim {

std::vector<std::uint32_t> stable_order(std::size_t count, const void* context,
                                        bool (*is_less)(const void* context, std::uint32_t a, std::uint32_t b)) {
    std::vector<std::uint32_t> order(count);
    std::iota(order.begin(), order.end(), 0U);
    std::sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) {
        return a < b ? !is_less(context, b, a) : is_less(context, a, b);
    });
    return order;
}

}  // namespace crumple::sim
