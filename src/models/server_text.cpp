#include "models/server_text.hpp"

#include <algorithm>

#include "url/text.hpp"

namespace coatcheck::models {

const Json& member(const Json& value, std::string_view key) {
  static const Json absent;
  const Json* found = value.is_object() ? value.get_object().if_contains(key) : nullptr;
  return found != nullptr ? *found : absent;
}

std::string_view string_in(const Json& value) {
  return value.is_string() ? std::string_view(value.get_string()) : std::string_view();
}

const JsonArray& list_in(const Json& value) {
  static const JsonArray empty;
  return value.is_array() ? value.get_array() : empty;
}

std::optional<Json> json_in(std::string_view text) {
  try {
    return parse_json(text);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string without_secrets(std::string_view text, const std::vector<std::string>& secrets) {
  // Local servers are given placeholders such as "x" for a key. Hiding those would garble every word.
  constexpr std::size_t shortest_secret = 4;
  std::string result(text);
  for (const std::string& secret : secrets) {
    if (secret.size() < shortest_secret) continue;
    std::string hidden;
    std::size_t from = 0;
    for (std::size_t at = 0; (at = result.find(secret, from)) != std::string::npos;) {
      hidden.append(result, from, at - from).append("[hidden]");
      from = at + secret.size();
    }
    result = hidden.append(result, from);
  }
  return result;
}

std::string excerpt(std::string_view text, const std::vector<std::string>& secrets) {
  constexpr std::size_t longest = 600;
  std::string whole = without_secrets(text, secrets);
  whole.erase(whole.find_last_not_of(" \t\r\n") + 1);
  std::size_t end = 0;
  while (end < std::min(whole.size(), longest)) static_cast<void>(text::next(whole, end));
  return text::escape_line(whole.substr(0, end)) + (end < whole.size() ? "…" : "");
}

std::string in_seconds(std::chrono::milliseconds time) {
  const auto tenths = (time.count() + 99) / 100;
  return std::to_string(tenths / 10) + (tenths % 10 == 0 ? "" : "." + std::to_string(tenths % 10)) + " s";
}

std::string status_text(long status) {
  return "HTTP " + std::to_string(status) + (status / 100 == 3 ? " (redirects are not followed)" : "");
}

bool is_header_name(std::string_view name) {
  return !name.empty() && is_header_value(name) &&
         name.find_first_of(" \"(),/:;<=>?@[\\]{}") == std::string_view::npos;
}

bool is_header_value(std::string_view value) {
  return std::ranges::all_of(value, [](char c) { return c >= ' ' && c <= '~'; });
}

std::vector<std::string> secrets_in(const Headers& headers) {
  std::vector<std::string> secrets;
  for (const auto& [name, value] : headers) {
    if (!is_header_name(name) || !is_header_value(value)) {
      throw Error("the header " + excerpt(name) + " holds a character that no header may");
    }
    secrets.push_back(value.substr(value.rfind(' ') + 1));  // Without a scheme such as "Bearer".
  }
  return secrets;
}

}  // namespace coatcheck::models
