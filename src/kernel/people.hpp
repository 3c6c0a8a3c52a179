#pragma once

#include <set>
#include <string>
#include <string_view>

#include "coatcheck/json.hpp"

namespace coatcheck {

/// Who may see an origin, or who sees a call, besides the user. The default is nobody.
struct People {
  bool anyone = false;
  std::set<std::string> names;  ///< Addresses and groups, each in the form that `add` gives it.

  /// Adds an address or a group. Addresses lose their letter case; groups (`kind:name`) keep it.
  void add(std::string_view name);
  /// Whether `name`, out of another `People`, is one of these.
  [[nodiscard]] bool include(const std::string& name) const;

  /// Reads "user", "anyone" or a list of those and of names. Throws `Error` for anything else.
  [[nodiscard]] static People from_json(const Json& people);
  [[nodiscard]] Json to_json() const;
};

/// Whether every tool would take `text` for one address: a mailbox, an account or a handle.
[[nodiscard]] bool is_one_address(std::string_view text);

}  // namespace coatcheck
