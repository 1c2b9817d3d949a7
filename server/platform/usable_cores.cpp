#include "server/platform/usable_cores.h"

#include <algorithm>
#include <fstream>
#include <limits>
#include <sstream>
#include <string>

#include <sched.h>

namespace crumple::server {
namespace {

constexpr double kNoQuota = std::numeric_limits<double>::infinity();

/// In version 2 of cgroups, or in version 1. The one says "max" for none, and the other -1.
double quota_of_group(const std::filesystem::path& group) {
    double quota = 0;
    double period = 0;
    std::ifstream(group / "cpu.max") >> quota >> period;
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
    return quota > 0 && period > 0 ? quota / period : kNoQuota;
}

}  // namespace

double cgroup_cores(const std::filesystem::path& root) {
    double cores = kNoQuota;
    std::ifstream memberships(root / "proc/self/cgroup");
    for (std::string line; std::getline(memberships, line);) {
        // ID:CONTROLLERS:PATH, where version 2 lists no controller.
        std::istringstream fields(line);
        std::string controllers;
        std::string path;
        std::getline(std::getline(std::getline(fields, controllers, ':'), controllers, ':'), path);
        if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
        // A container sees its own group at the top, and a systemd service further down.
        std::filesystem::path group = root / "sys/fs/cgroup" / (controllers.empty() ? "" : "cpu");
        cores = std::min(cores, quota_of_group(group));
        for (const std::filesystem::path& part : std::filesystem::path(path).relative_path()) {
            cores = std::min(cores, quota_of_group(group /= part));
        }
    }
    return cores;
}

double usable_cores() {
    cpu_set_t allowed;
    const double cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    return std::min(cores, cgroup_cores());
}

}  // namespace crumple::server
