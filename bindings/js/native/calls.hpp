#pragma once

// The calls that core.wasm takes (src/core.ts). A request and its reply are each a line of JSON and
// then a body, which is any text: large values and worker messages cross without being quoted again.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "coatcheck/json.hpp"

namespace coatcheck::js {

struct Call {
  std::string_view method;
  const JsonObject& head;
  std::string_view body;
};

/// A conversation or a guard, as the function that serves the calls made on it.
using Object = std::function<std::string(const Call&)>;

/// The tools of an MCP server that are left out, and as the body the new text of the pins, if they changed.
[[nodiscard]] std::string check_pins(const Call& call);
[[nodiscard]] Object open_conversation(const Call& call);
[[nodiscard]] Object open_guard(const Call& call);
[[nodiscard]] Object open_model(const Call& call);
/// The value in an MCP tool's result, which is the call's body.
[[nodiscard]] std::string mcp_result(const Call& call);
/// Runs one of the commands of src/hook, and replies with its exit status.
[[nodiscard]] std::string run_hook_command(const Call& call);

[[nodiscard]] inline std::string frame(const Json& head, std::string_view body = {}) {
  return to_text(head).append(1, '\n').append(body);
}

/// The member `key`, or null if there is none.
[[nodiscard]] inline const Json& member(const JsonObject& object, std::string_view key) {
  static const Json null;
  const Json* found = object.if_contains(key);
  return found != nullptr ? *found : null;
}

/// Empty for null. Throws an `Error` that names `what` for anything else but a string.
[[nodiscard]] inline std::string text_of(const Json& value, std::string_view what) {
  if (value.is_null()) return {};
  if (!value.is_string()) throw Error(std::string(what) + " must be a string");
  return std::string(value.get_string());
}

[[nodiscard]] inline std::string text_at(const JsonObject& object, std::string_view key) {
  return text_of(member(object, key), key);
}

/// False if it is absent. Throws `Error` for anything else but a boolean.
[[nodiscard]] inline bool flag_at(const JsonObject& object, std::string_view key) {
  const Json& value = member(object, key);
  if (!value.is_null() && !value.is_bool()) throw Error(std::string(key) + " must be true or false");
  return value.is_bool() && value.get_bool();
}

[[nodiscard]] inline std::vector<std::string> texts_at(const JsonObject& object, std::string_view key) {
  const Json& list = member(object, key);
  if (list.is_null()) return {};
  if (!list.is_array()) throw Error(std::string(key) + " must be a list of strings");
  std::vector<std::string> texts;
  for (const Json& item : list.get_array()) texts.push_back(text_of(item, "each of " + std::string(key)));
  return texts;
}

}  // namespace coatcheck::js
