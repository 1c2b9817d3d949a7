#include "content/models/obj_lines.h"

#include <algorithm>

namespace crumple::content {
namespace {

bool is_space(char letter) { return letter == ' ' || letter == '\t' || letter == '\f' || letter == '\v'; }

void split_words(std::string_view line, std::vector<std::string_view>& words) {
    for (auto start = line.begin(); (start = std::find_if_not(start, line.end(), is_space)) != line.end();) {
        if (*start == '#') return;
        const auto end = std::find_if(start, line.end(), is_space);
        words.emplace_back(start, end);
        start = end;
    }
}

}  // namespace

std::string_view ObjLines::take_line() {
    const auto end = std::ranges::find_if(rest_, [](char letter) { return letter == '\n' || letter == '\r'; });
    const std::string_view text(rest_.begin(), end);
    rest_.remove_prefix(text.size());
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest_.size()));
    ++line_;
    return text;
}

bool ObjLines::next() {
    arguments_.clear();
    while (!rest_.empty()) {
        split_words(take_line(), arguments_);
        if (arguments_.empty()) continue;
        if (!arguments_.back().ends_with('\\')) break;
        arguments_.back().remove_suffix(1);
        if (arguments_.back().empty()) arguments_.pop_back();
    }
    if (arguments_.empty()) return false;
    keyword_ = arguments_.front();
    arguments_.erase(arguments_.begin());
    return true;
}

std::string_view ObjLines::text_from(std::size_t first) const {
    if (first >= arguments_.size()) return {};
    std::string_view text(&arguments_[first].front(), &arguments_.back().back() + 1);
    if (text.size() >= 2 && text.starts_with('"') && text.ends_with('"')) text = text.substr(1, text.size() - 2);
    return text;
}

}  // namespace crumple::content
