#pragma once

#include <functional>
#include <string>

namespace crumple::server {

enum class Severity { kInfo, kWarning, kError };

/// Takes one line for the operator. A line never holds a secret or a control character. Any thread may call it.
using Journal = std::function<void(Severity severity, const std::string& line)>;

}  // namespace crumple::server
