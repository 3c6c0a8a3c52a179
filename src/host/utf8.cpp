#include "host/utf8.hpp"

#include <algorithm>
#include <boost/nowide/utf/utf.hpp>
#include <string_view>
#include <utility>
#include <vector>

namespace coatcheck {
namespace {

namespace utf = boost::nowide::utf;

/// How many bytes at the start of `text` are UTF-8.
std::size_t valid_size(std::string_view text) {
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); at != end;) {
    const char* const start = at;
    if (static_cast<unsigned char>(*at) < 0x80) {
      ++at;
    } else if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(at, end))) {
      return static_cast<std::size_t>(start - text.data());
    }
  }
  return text.size();
}

std::string repaired(std::string_view text) {
  std::string result;
  while (true) {
    const std::size_t size = valid_size(text);
    result += text.substr(0, size);
    if (size == text.size()) return result;
    result += "\uFFFD";
    text.remove_prefix(size + 1);
  }
}

void repair_keys(JsonObject& object) {
  if (std::ranges::all_of(object, [](const auto& member) { return is_utf8(member.key()); })) return;
  JsonObject rebuilt(object.storage());
  for (auto& member : object) rebuilt[repaired(member.key())] = std::move(member.value());
  object = std::move(rebuilt);
}

}  // namespace

bool is_utf8(std::string_view text) { return valid_size(text) == text.size(); }

void repair_utf8(std::string& text) {
  if (!is_utf8(text)) text = repaired(text);
}

void repair_utf8(Json& value) {
  // No recursion: the value's depth has not been checked yet.
  std::vector<Json*> pending{&value};
  while (!pending.empty()) {
    Json& part = *pending.back();
    pending.pop_back();
    if (auto* text = part.if_string()) {
      if (!is_utf8(*text)) *text = repaired(*text);
    } else if (auto* array = part.if_array()) {
      for (Json& item : *array) pending.push_back(&item);
    } else if (auto* object = part.if_object()) {
      repair_keys(*object);
      for (auto& member : *object) pending.push_back(&member.value());
    }
  }
}

}  // namespace coatcheck
