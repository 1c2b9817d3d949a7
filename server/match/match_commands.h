#pragma once

#include "content/reading/document.h"
#include "server/match/match.h"

namespace crumple::server {

/// One command or a list of them, for the world or for the session around it. All take effect, or none does.
class CommandBatch {
public:
    /// It reads at once those that can be slow to read, and needs no match for that. Throws InputError, naming the key.
    CommandBatch(content::Document batch, const content::FindEntity& find, const LoadScene& load);

    std::size_t size() const { return steps_.size(); }
    /// Throws InputError.
    void run(Match& match, const std::string& sender) const;

private:
    std::vector<std::function<void(Match&, const std::string& sender)>> steps_;
};

}  // namespace crumple::server
