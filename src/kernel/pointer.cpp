#include "kernel/pointer.hpp"

namespace coatcheck {

void select(const Json& root, std::string_view pointer, const std::function<void(const Json&)>& visit) {
  if (pointer.empty()) {
    visit(root);
    return;
  }
  const std::string_view head = pointer.substr(0, pointer.find('/', 1));
  const std::string_view rest = pointer.substr(head.size());
  if (head != "/*") {
    boost::system::error_code missing;
    if (const Json* part = root.find_pointer(head, missing)) select(*part, rest, visit);
  } else if (root.is_array()) {
    for (const Json& item : root.get_array()) select(item, rest, visit);
  } else if (root.is_object()) {
    for (const auto& member : root.get_object()) select(member.value(), rest, visit);
  }
}

std::optional<std::string> as_name(const Json& json) {
  if (json.is_string()) return std::string(json.get_string());
  if (json.is_int64()) return std::to_string(json.get_int64());
  if (json.is_uint64()) return std::to_string(json.get_uint64());
  return std::nullopt;
}

Filled fill(std::string_view pattern, const Json& arguments, const Json& result) {
  Filled filled;
  for (std::size_t open = pattern.find('{'); open != std::string_view::npos; open = pattern.find('{')) {
    const std::size_t close = pattern.find('}', open);
    const std::string_view hole = pattern.substr(open + 1, close - open - 1);
    filled.text += pattern.substr(0, open);
    pattern.remove_prefix(close + 1);

    std::size_t found = 0;
    const auto add = [&](const Json& part) {
      const std::optional<std::string> name = as_name(part);
      filled.complete &= name.has_value();
      filled.text += (found++ > 0 ? ", " : "") + name.value_or("?");
      if (!hole.starts_with('/')) filled.arguments.emplace_back(hole, name.value_or(""));
    };
    if (hole.starts_with('/')) {
      select(result, hole, add);
    } else if (const Json* argument = arguments.as_object().if_contains(hole)) {
      select(*argument, argument->is_array() ? "/*" : "", add);
    }
    if (found == 0) add(nullptr);
  }
  filled.text += pattern;
  return filled;
}

}  // namespace coatcheck
