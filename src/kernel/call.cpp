#include "kernel/call.hpp"

#include <algorithm>

#include "url/outgoing.hpp"

namespace coatcheck {

Json Call::frame() const {
  JsonObject kept;
  for (const auto& [name, value] : json.as_object()) {
    if (std::ranges::count(contract->content, name) == 0) kept.emplace(name, value);
  }
  return kept;
}

Call make_call(const std::string& tool, const Contract& contract, Value arguments, Json json) {
  Call call{tool, &contract, std::move(arguments), std::move(json)};
  std::vector<const Contract*> passed;
  OriginSet deciding = call.arguments.label().origins();
  for (const When& when : contract.when) {
    if (const std::optional<Value> given = call.arguments.member(when.absent)) {
      // A plan's own list is empty or not by its shape. An object is also empty if its members are undefined.
      const bool by_shape = given->type() == Value::Type::array;
      deciding = deciding | (by_shape ? given->label() : given->whole_label()).origins();
    }
    for (const auto& wanted : when.equals) {
      if (const auto given = call.arguments.member(wanted.key()))
        deciding = deciding | given->whole_label().origins();
    }
    const bool applies = when.applies(call.json.as_object());
    passed.push_back(applies ? &contract : &when.contract);
    if (!applies) continue;
    call.contract = &when.contract;
    break;
  }
  if (passed.empty() || !deciding.has(OriginSet::untrusted)) return call;
  call.doubt = deciding;
  call.others = std::move(passed);
  return call;
}

void for_each_text(const Value& value, bool in_locator, const std::function<void(const Text&)>& visit) {
  const Value plain = value.plain();
  const Json& json = plain.json();
  if (json.is_string() && json != "") visit({json.get_string(), plain, in_locator});
  if (in_locator && (json.is_number() || json.is_bool())) visit({to_text(plain.to_json()), plain, true});
  for (std::size_t i = 0; i < plain.count(); ++i) {
    const bool keyed = plain.type() == Value::Type::object;
    if (keyed) visit({plain.key(i), plain, in_locator});
    for_each_text(plain.part(i), in_locator || (keyed && url::is_locator(plain.key(i))), visit);
  }
}

}  // namespace coatcheck
