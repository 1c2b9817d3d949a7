#pragma once

#include <filesystem>

namespace crumple::server {

/// The least quota of this process's cgroup and those above it, in cores, or infinity. `root` holds proc and sys.
double cgroup_cores(const std::filesystem::path& root = "/");

/// Within the process's affinity and its quota.
double usable_cores();

}  // namespace crumple::server
