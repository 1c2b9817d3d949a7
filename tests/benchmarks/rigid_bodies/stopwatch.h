#pragma once

#include <chrono>

namespace crumple::sim::test {

template <class Step>
double milliseconds_per_step(int steps, Step step) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < steps; ++i) step();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count() / steps;
}

}  // namespace crumple::sim::test
