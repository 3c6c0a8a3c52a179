#include "worker/role.hpp"

namespace coatcheck::worker {
namespace {

/// Where the string opens whose closing quote is at `close`. Inside it, a backslash precedes each quote.
std::size_t opening_quote(std::string_view text, std::size_t close) {
  std::size_t at = close;
  while (at > 0) {
    --at;
    if (text[at] == '"' && (at == 0 || text[at - 1] != '\\')) break;
  }
  return at;
}

}  // namespace

std::optional<std::string_view> find_member(std::string_view message, std::string_view name) {
  constexpr std::string_view space = " \t\r\n";
  int depth = 0;
  for (std::size_t at = message.size(); at-- > 0;) {
    const char byte = message[at];
    if (byte == '}' || byte == ']') ++depth;
    if (byte == '{' || byte == '[') --depth;
    if (byte != '"') continue;
    const std::size_t close = at;
    at = opening_quote(message, close);
    if (depth != 1 || message.substr(at + 1, close - at - 1) != name) continue;
    const std::size_t colon = message.find_first_not_of(space, close + 1);
    if (message.at(colon) == ':') return message.substr(message.find_first_not_of(space, colon + 1));
  }
  return std::nullopt;
}

}  // namespace coatcheck::worker
