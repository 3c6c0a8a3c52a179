#pragma once

#include <functional>

#include "kernel/contract.hpp"
#include "kernel/value.hpp"

namespace coatcheck {

/// A call as the rule and the labels see it.
struct Call {
  std::string tool;
  const Contract* contract = nullptr;  ///< The tool's own, or that of the first `when` that applies.
  Value arguments;                     ///< An object, or undefined.
  Json json;                           ///< `arguments` as they go out; always an object.
  /// If untrusted data had a say in which contract applies: that data, and the contracts that it passed by.
  OriginSet doubt;
  std::vector<const Contract*> others;

  [[nodiscard]] bool is_effect() const { return contract->is_effect() || !others.empty(); }
  /// The arguments, less those that are `content`.
  [[nodiscard]] Json frame() const;
};

/// `json` is the JSON form of `arguments`, and an object.
[[nodiscard]] Call make_call(const std::string& tool, const Contract& contract, Value arguments, Json json);

/// One piece of text in a call's arguments: a string or a key, or under a locator any other scalar.
struct Text {
  std::string_view text;
  const Value& holder;  ///< The scalar, or for a key its object. Its `label()` is the text's.
  bool in_locator = false;

  /// Whether it must be a URL. A key or a boolean in a locator goes out too, but is none.
  [[nodiscard]] bool is_locator() const {
    return in_locator && (holder.json().is_string() || holder.json().is_number());
  }
};

void for_each_text(const Value& value, bool in_locator, const std::function<void(const Text&)>& visit);

}  // namespace coatcheck
