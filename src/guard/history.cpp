#include "guard/history.hpp"

#include <algorithm>
#include <set>

#include "base/digest.hpp"

namespace coatcheck::guard {
namespace {

using Type = Item::Type;

bool is_outlined(const Item& item) {
  return item.type == Type::user || item.type == Type::call || item.type == Type::result;
}

struct Outline {
  std::string text;
  std::size_t length = 0;
  std::size_t last = 0;  ///< The index of its last item.
};

/// Of the first `length` user messages, calls and results. It leaves out what apps change in passing:
/// they clear old results, and put in the arguments that the guard gave.
Outline outline_of(const std::vector<Item>& items, std::size_t length) {
  Outline outline;
  for (std::size_t index = 0; index < items.size() && outline.length < length; ++index) {
    const Item& item = items[index];
    if (!is_outlined(item)) continue;
    const std::string& detail = item.type == Type::result ? item.id : item.text;
    outline.text +=
        std::to_string(static_cast<int>(item.type)) + " " + std::to_string(detail.size()) + " " + detail;
    outline.last = index;
    ++outline.length;
  }
  return outline;
}

std::string short_digest(std::string_view text) { return digest("guard", text).substr(0, 32); }

}  // namespace

std::string digest_of(const Item& item) {
  return short_digest(to_text(JsonArray{static_cast<int>(item.type), item.id, item.tool, item.text}) +
                      to_text(item.arguments));
}

Position locate(const Request& request, const Bookmark& bookmark) {
  if (request.subagent) return {};
  if (request.only_new || bookmark.last.empty()) return {.continues = true, .located = true};
  const std::vector<Item>& items = request.items;
  const Outline outline = outline_of(items, bookmark.length);
  if (outline.length > 0 && short_digest(outline.text) == bookmark.outline) {
    // The step that was open is read again, since it may have gained calls.
    return {true, outline.last + (items[outline.last].type == Type::call ? 0 : 1), true};
  }
  for (std::size_t index = items.size(); index-- > 0;) {
    if (is_outlined(items[index]) && digest_of(items[index]) == bookmark.last)
      return {false, index + 1, true};
  }
  return {};
}

Bookmark advance(const Bookmark& bookmark, const Request& request, const std::vector<std::size_t>& open) {
  const std::vector<Item>& items = request.items;
  const auto last = std::find_if(items.rbegin(), items.rend(), is_outlined);
  if (request.subagent || last == items.rend()) return bookmark;
  if (request.only_new) return {.last = digest_of(*last)};
  const auto end = open.empty() ? items.end() : items.begin() + static_cast<std::ptrdiff_t>(open.front()) + 1;
  const auto length = static_cast<std::size_t>(std::count_if(items.begin(), end, is_outlined));
  return {length, short_digest(outline_of(items, length).text), digest_of(*last)};
}

std::vector<std::size_t> open_calls(const std::vector<Item>& items) {
  std::vector<std::size_t> open;
  std::set<std::string_view> answered;
  for (std::size_t index = items.size(); index-- > 0;) {
    const Item& item = items[index];
    if (item.type == Type::user) break;
    if (item.type == Type::result) {
      answered.insert(item.id);
    } else if (item.type == Type::call && !answered.contains(item.id)) {
      open.push_back(index);
    }
  }
  std::ranges::reverse(open);
  return open;
}

}  // namespace coatcheck::guard
