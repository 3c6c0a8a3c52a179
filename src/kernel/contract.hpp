#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "coatcheck/json.hpp"

namespace coatcheck {

enum class Kind : std::uint8_t { undeclared, read, write, send, fetch, run };

/// The keys that the app gives as functions.
struct ComputedKeys {
  bool readers = false;
  bool audience = false;
  bool carries = false;
  bool says = false;
};

struct When;

/// What a tool does: docs/contracts.md. The default is that of a tool with no contract.
struct Contract {
  Kind kind = Kind::undeclared;
  std::string origin;                       ///< A template; empty for the tool's name.
  std::optional<std::string> each;          ///< A pointer.
  bool trusted = false;                     ///< The whole result.
  std::vector<std::string> trusted_fields;  ///< Pointers.
  std::vector<std::string> readers;         ///< Pointers, groups and "anyone"; empty for the user.
  std::vector<std::string> list_readers;    ///< Groups and "anyone", for the list under `each`.
  std::vector<std::string> recipients;      ///< Names of arguments.
  std::vector<std::string> content;         ///< Names of arguments.
  std::vector<std::string> audience;        ///< Templates of groups, "user" and "anyone".
  std::string returns;                      ///< The result's shape, as the planner should see it.
  std::string says;                         ///< A template of the first line of a card.
  std::vector<When> when;
  bool parse_json = false;
  bool harmless = false;
  bool ask = false;
  bool block = false;
  ComputedKeys computed;

  [[nodiscard]] bool is_effect() const { return kind != Kind::read && kind != Kind::fetch; }
  /// Only the user sees the call, apart from its locators.
  [[nodiscard]] bool stays_in() const { return kind == Kind::read || kind == Kind::write; }
};

/// Another whole contract, for the calls that meet all its conditions.
struct When {
  std::string absent;  ///< An argument that is missing, null or empty; or "".
  JsonObject equals;   ///< Arguments and their values.
  Contract contract;

  [[nodiscard]] bool applies(const JsonObject& arguments) const;
};

/// A fault in a contract, with the key at fault so that a file's line can be given.
class ContractError : public Error {
 public:
  ContractError(std::string bad_key, const std::string& message) : Error(message), key(std::move(bad_key)) {}
  std::string key;
};

/// Reads a contract's keys; null gives the contract of an undeclared tool. Throws `ContractError`.
[[nodiscard]] Contract parse_contract(std::string_view tool, const Json& keys, ComputedKeys computed = {});

}  // namespace coatcheck
