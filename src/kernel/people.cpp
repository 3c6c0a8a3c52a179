#include "kernel/people.hpp"

#include <algorithm>

#include "url/text.hpp"

namespace coatcheck {

void People::add(std::string_view name) {
  const bool is_group = name.find(':') != std::string_view::npos;
  names.insert(is_group ? std::string(name) : text::lower(name));
}

bool People::include(const std::string& name) const {
  if (anyone || names.contains(name)) return true;
  const std::size_t at = name.find('@');
  return at != std::string::npos && name.find(':') == std::string::npos &&
         names.contains("*" + name.substr(at));
}

People People::from_json(const Json& people) {
  const char* complaint = R"(people must be "user", "anyone" or a list of addresses and groups)";
  if (people == "user") return {};
  if (people == "anyone") return {.anyone = true};
  if (!people.is_array()) throw Error(complaint);
  People all;
  for (const Json& name : people.get_array()) {
    if (!name.is_string()) throw Error(complaint);
    if (name == "anyone") {
      all.anyone = true;
    } else if (name != "user") {
      all.add(name.get_string());
    }
  }
  return all;
}

Json People::to_json() const {
  if (anyone) return "anyone";
  if (names.empty()) return "user";
  return JsonArray(names.begin(), names.end());
}

bool is_one_address(std::string_view text) {
  constexpr std::size_t longest = 320;  // RFC 5321: 64 for the mailbox, 255 for the domain.
  if (text.empty() || text.size() > longest || std::ranges::count(text, '@') > 1) return false;
  if (text.find_first_of(",;<>()[]\"\\*") != std::string_view::npos) return false;
  for (std::size_t at = 0; at < text.size();) {
    const char32_t c = text::next(text, at);
    if (text::is_space(c) || text::is_invisible(c)) return false;
  }
  return true;
}

}  // namespace coatcheck
