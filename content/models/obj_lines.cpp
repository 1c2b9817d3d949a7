#include "content/models/obj_lines.h"

#include <algorithm>

namespace crumple::content {
namespace {

bool is_space(char letter) { return letter == ' ' || letter == '\t' || letter == '\f' || letter == '\v'; }

void split_words(std::string_view line, std::vector<std::string_view>& words, std::vector<std::string_view>& hashed) {
    hashed.clear();
    for (auto start = line.begin(); (start = std::find_if_not(start, line.end(), is_space)) != line.end();) {
        const auto end = std::find_if(start, line.end(), is_space);
        const std::string_view word(start, end);
        if (word.find_first_not_of('#') == std::string_view::npos) return;
        (word.starts_with('#') || !hashed.empty() ? hashed : words).push_back(word);
        start = end;
    }
}

std::string_view unquoted_span(std::string_view first, std::string_view last) {
    const std::string_view text(&first.front(), &last.back() + 1);
    return text.size() >= 2 && text.starts_with('"') && text.ends_with('"') ? text.substr(1, text.size() - 2) : text;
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
        split_words(take_line(), arguments_, hashed_words_);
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
    return first < arguments_.size() ? unquoted_span(arguments_[first], arguments_.back()) : std::string_view{};
}

std::string_view ObjLines::name_from(std::size_t first) const {
    if (hashed_words_.empty()) return text_from(first);
    return unquoted_span(first < arguments_.size() ? arguments_[first] : hashed_words_.front(), hashed_words_.back());
}

}  // namespace crumple::content
