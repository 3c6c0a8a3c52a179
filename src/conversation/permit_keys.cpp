#include "conversation/permit_keys.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "display/display.hpp"

namespace coatcheck {
namespace {

void require(bool holds, const std::string& complaint) {
  if (!holds) throw Error("permit: " + complaint);
}

std::set<std::string> names_in(const Json& list, const std::string& key) {
  const bool fits =
      list.is_array() && !list.get_array().empty() && std::ranges::all_of(list.get_array(), &Json::is_string);
  require(fits, "`" + key + "` must be a list of names");
  std::set<std::string> names;
  for (const Json& name : list.get_array()) names.emplace(name.get_string());
  return names;
}

Why reason_named(const std::string& name) {
  auto why = Why::untrusted_recipient;
  while (why < Why::maybe_done && name != name_of(why)) why = static_cast<Why>(static_cast<int>(why) + 1);
  require(name == name_of(why), "there is no reason `" + safe_name(name) + "`");
  require(why < Why::undeclared_tool, "`" + name + "` can't be permitted");
  return why;
}

bool others_see(const Contract& contract) {
  const bool only_user = contract.audience == std::vector<std::string>{"user"} && contract.recipients.empty();
  return (!contract.stays_in() && !only_user) ||
         std::ranges::any_of(contract.when, [](const When& when) { return others_see(when.contract); });
}

}  // namespace

Permit parse_permit(const Json& keys, const Contract* contract) {
  require(keys.is_object(), "it must be a table of keys");
  Permit permit{fingerprint(keys).substr(0, 16)};
  for (const auto& [key, value] : keys.get_object()) {
    if (key == "tool") {
      require(value.is_string(), "`tool` must be a tool's name");
      permit.tool = value.get_string();
    } else if (key == "reasons") {
      for (const std::string& name : names_in(value, key)) permit.reasons.insert(reason_named(name));
    } else if (key == "seen_by") {
      permit.seen_by = People::from_json(value);
    } else if (key == "from") {
      permit.from = names_in(value, key);
    } else {
      require(key == "most",
              "`" + safe_name(key) + "` is not a key; the keys are tool, reasons, seen_by, from and most");
      require(value.is_int64() && value.get_int64() > 0, "`most` must be a whole number above 0");
      permit.most = value.to_number<std::size_t>();
    }
  }
  require(!permit.tool.empty() && !permit.reasons.empty(), "it needs `tool` and `reasons`");
  require(!permit.reasons.contains(Why::hidden_document) || !permit.from.empty(),
          "`hidden-document` needs `from`, the tools whose results may be disclosed");
  require(keys.get_object().contains("seen_by") || contract == nullptr || !others_see(*contract),
          "others see a call of " + safe_name(permit.tool) + ", so `seen_by` must say who may");
  return permit;
}

}  // namespace coatcheck
