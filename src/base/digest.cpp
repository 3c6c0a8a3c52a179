#include "base/digest.hpp"

#include <sodium/crypto_generichash_blake2b.h>
#include <sodium/utils.h>

#include <algorithm>
#include <array>
#include <boost/hash2/sha2.hpp>
#include <vector>

namespace coatcheck {
namespace {

void spell(const Json& json, Order order, std::string& out) {
  const auto add_string = [&](std::string_view text) {
    out.append('"' + std::to_string(text.size()) + ':').append(text);
  };
  if (json.is_string()) {
    add_string(json.get_string());
  } else if (json.is_array()) {
    out += '[';
    for (const Json& item : json.get_array()) spell(item, order, out);
    out += ']';
  } else if (json.is_object()) {
    std::vector<std::pair<std::string_view, const Json*>> members;
    for (const auto& member : json.get_object()) members.emplace_back(member.key(), &member.value());
    if (order == Order::ignored) std::ranges::sort(members);
    out += '{';
    for (const auto& [key, value] : members) {
      add_string(key);
      spell(*value, order, out);
    }
    out += '}';
  } else {
    out += to_text(json) + ',';
  }
}

}  // namespace

std::string digest(std::string_view key, std::string_view text) {
  boost::hash2::hmac_sha2_256 mac(reinterpret_cast<const unsigned char*>(key.data()), key.size());
  mac.update(text.data(), text.size());
  return to_string(mac.result());
}

std::string digest_of(std::string_view key, const Json& value) {
  std::string spelled;
  spell(value, Order::ignored, spelled);
  return digest(key, spelled);
}

std::string fingerprint(const Json& value, Order order) {
  std::string spelled;
  spell(value, order, spelled);
  std::array<unsigned char, crypto_generichash_blake2b_BYTES> hash{};
  crypto_generichash_blake2b(hash.data(), hash.size(), reinterpret_cast<const unsigned char*>(spelled.data()),
                             spelled.size(), nullptr, 0);
  std::array<char, 2 * hash.size() + 1> digits{};
  return sodium_bin2hex(digits.data(), digits.size(), hash.data(), hash.size());
}

}  // namespace coatcheck
