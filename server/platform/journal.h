#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace crumple::server {

enum class Severity { kInfo, kWarning, kError };

/// It never holds a secret or a control character.
struct JournalLine {
    /// A literal, such as "session_started", for programs to go by.
    std::string_view event;
    /// All of it, for people.
    std::string text;
    /// What it is about, where that applies.
    std::string session;
    std::string client;

    /// For a journal that wants only the text.
    operator const std::string&() const { return text; }
};

/// Takes one line for the operator. Any thread may call it.
using Journal = std::function<void(Severity severity, const JournalLine& line)>;

/// "session NAME " and `what`.
inline JournalLine about_session(std::string_view event, const std::string& session, const std::string& what) {
    return {event, "session " + session + " " + what, session};
}

}  // namespace crumple::server
