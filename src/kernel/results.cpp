#include "kernel/results.hpp"

#include <algorithm>
#include <unordered_set>

#include "display/display.hpp"
#include "kernel/pointer.hpp"
#include "url/outgoing.hpp"
#include "url/text.hpp"

namespace coatcheck {
namespace {

void note_address(Origin& origin, const Json& scalar) {
  if (scalar.is_string() && !is_one_address(scalar.get_string())) return;
  if (const std::optional<std::string> name = as_name(scalar))
    origin.addresses.insert({*name, text::lower(*name)});
}

/// Whether the user's words name `argument`: a path by its end, or a URL without its scheme.
bool is_named(const User& user, std::string_view name, std::string_view argument) {
  while (argument.ends_with('/')) argument.remove_suffix(1);
  const std::size_t scheme = argument.find("://");
  if (scheme == std::string_view::npos && url::is_locator(name)) return user.wrote(argument);
  if (scheme == std::string_view::npos || argument.starts_with("file:")) return user.wrote_path(argument);
  return user.wrote(argument.substr(scheme + 3));
}

/// Labels one tool result.
class Labeller {
 public:
  Labeller(const Call& call, const ReadersByApp& by_app, Origins& origins)
      : call_(call), contract_(*call.contract), by_app_(by_app), origins_(origins) {}

  Value run(const Json& result, const User& user) {
    const OriginSet arguments = call_.arguments.whole_label().origins();
    if (!contract_.each) return document(result, {.choosers = arguments}, &user, 0);
    const std::string name = "list:" + call_.tool;
    const auto list = origins_.make({.name = name,
                                     .pattern = name,
                                     .trusted = contract_.trusted,
                                     .readers = people_of(contract_.list_readers, result),
                                     .tool = call_.tool});
    list->readers.anyone |= std::ranges::count(contract_.readers, "anyone") > 0;
    select(result, *contract_.each, [&](const Json& items) { lists_.insert(&items); });
    const OriginSet itself(list);
    return convert(result, {list, {itself, arguments | itself}});
  }

  /// For a value that comes with its origin.
  static Value own(const Json& json, const std::shared_ptr<Origin>& origin, Origins& origins) {
    const Contract none;
    const OriginSet itself(origin);
    return Labeller({.contract = &none}, {}, origins).convert(json, {origin, {itself, itself}});
  }

 private:
  /// The label of the parts being converted.
  struct Scope {
    std::shared_ptr<Origin> origin;
    Label label;
  };

  // `around` is the label of the shapes on the way. `user` is null for an item, which is never named.
  Value document(const Json& json, const Label& around, const User* user, std::uint64_t list) {
    const std::string& pattern = contract_.origin.empty() ? call_.tool : contract_.origin;
    Filled name = contract_.origin.empty() ? Filled{call_.tool} : fill(pattern, call_.json, json);
    const bool named = user != nullptr && !name.arguments.empty() &&
                       std::ranges::all_of(name.arguments, [&](const auto& argument) {
                         return is_named(*user, argument.first, argument.second);
                       });
    const auto origin = origins_.make({.name = std::move(name.text),
                                       .pattern = pattern,
                                       .trusted = contract_.trusted,
                                       .readers = readers_of(json),
                                       .tool = call_.tool,
                                       .id = id_of(json),
                                       .title = title_of(json),
                                       .list = list});
    const OriginSet itself(origin);
    const Label label = around | Label{itself, named ? OriginSet() : itself};
    trusted_.clear();
    if (!contract_.trusted && !contract_.trusted_fields.empty()) {
      Origin copy = *origin;
      copy.trusted = true;
      const auto twin = origins_.make(std::move(copy));
      for (const std::string& pointer : contract_.trusted_fields) {
        // Whoever writes the container that `*` passes through decides which field is where.
        const OriginSet order = (pointer + '/').find("/*/") == std::string::npos ? OriginSet() : itself;
        const Scope scope{twin, {around.content | OriginSet(twin), label.choosers | order}};
        select(json, pointer, [&](const Json& field) { trusted_.try_emplace(&field, scope); });
      }
    }
    return convert(json, {origin, label});
  }

  Value convert(const Json& json, const Scope& around) {
    const auto vouched = around.origin->trusted ? trusted_.end() : trusted_.find(&json);
    const Scope& scope = vouched == trusted_.end() ? around : vouched->second;
    if (!json.is_structured()) {
      if (scope.label.trusted()) note_address(*scope.origin, json);
      return Value::scalar(json, scope.label);
    }
    const bool is_list = !lists_.empty() && lists_.contains(&json);
    const auto part = [&](const Json& inner) {
      return is_list ? document(inner, scope.label, nullptr, scope.origin->document) : convert(inner, scope);
    };
    std::vector<Value> parts;
    if (json.is_array()) {
      parts.reserve(json.get_array().size());
      for (const Json& item : json.get_array()) parts.push_back(part(item));
      return Value::array(std::move(parts), scope.label);
    }
    std::vector<std::string> keys;
    keys.reserve(json.get_object().size());
    parts.reserve(json.get_object().size());
    for (const auto& [key, member] : json.get_object()) {
      keys.emplace_back(key);
      parts.push_back(part(member));
    }
    return Value::object(std::move(keys), std::move(parts), scope.label);
  }

  [[nodiscard]] People readers_of(const Json& json) const {
    if (!contract_.computed.readers) return people_of(contract_.readers, json);
    return by_app_.contains(&json) ? by_app_.at(&json) : People();
  }

  [[nodiscard]] People people_of(const std::vector<std::string>& entries, const Json& json) const {
    People readers;
    // Data names people one by one. Only a contract can say "anyone" or "*@corp.example".
    const auto add = [&](std::string_view name) {
      if (!name.starts_with('*') && text::lower(name) != "anyone") readers.add(name);
    };
    const auto add_string = [&](const Json& field) {
      if (field.is_string()) add(field.get_string());
    };
    const auto add_field = [&](const Json& field) {
      if (!field.is_object()) return select(field, field.is_array() ? "/*" : "", add_string);
      for (const auto& member : field.get_object()) add(member.key());
    };
    for (const std::string& entry : entries) {
      if (entry == "anyone") {
        readers.anyone = true;
      } else if (entry.starts_with('/')) {
        select(json, entry, add_field);
      } else if (entry.find('{') == std::string::npos) {
        readers.add(entry);
      } else if (const Filled group = fill(entry, call_.json, json); group.complete) {
        add(group.text);
      }
    }
    return readers;
  }

  const Call& call_;
  const Contract& contract_;
  const ReadersByApp& by_app_;
  Origins& origins_;
  std::unordered_set<const Json*> lists_;
  std::unordered_map<const Json*, Scope> trusted_;
};

constexpr int label_version = 1;

Label open_label(const Json& saved, Origins& origins) {
  if (saved.at("version") != label_version) throw Error("it is of a version that this release does not know");
  Label label;
  for (const Json& entry : saved.at("origins").as_array()) {
    const OriginSet origin(origins.make({.name = std::string(entry.at("name").as_string()),
                                         .pattern = "saved-label",
                                         .trusted = entry.at("trusted").as_bool(),
                                         .readers = People::from_json(entry.at("readers")),
                                         .is_reader = entry.at("reader").as_bool()}));
    label = label | Label{entry.at("content").as_bool() ? origin : OriginSet(), origin};
  }
  if (!label.content.has(OriginSet::any)) throw Error("it has no origin");
  return label;
}

Value declare_label(const std::string& name, const Input& input, Origins& origins) {
  Origin origin{.name = name, .pattern = name};
  for (const auto& [key, value] : input.label.is_null() ? JsonObject() : input.label.as_object()) {
    if (key == "trusted") {
      origin.trusted = value.as_bool();
    } else if (key == "readers") {
      origin.readers = People::from_json(value);
    } else {
      throw Error("`" + text::escape_line(key) + "` is not a key; the keys are trusted and readers");
    }
  }
  return Labeller::own(input.value, origins.make(std::move(origin)), origins);
}

}  // namespace

std::vector<const Json*> parts_with_readers(const Contract& contract, const Json& result) {
  std::vector<const Json*> parts;
  select(result, contract.each ? *contract.each + "/*" : "",
         [&](const Json& part) { parts.push_back(&part); });
  return parts;
}

Value label_result(const Call& call, const Json& result, const ReadersByApp& by_app, const User& user,
                   Origins& origins) {
  return Labeller(call, by_app, origins).run(result, user);
}

Label label_tool_error(const Call& call, Origins& origins) {
  return {origins.make_private("error:" + call.tool, call.tool), call.arguments.whole_label().origins()};
}

Label label_reader_answer(const Label& asked, Origins& origins) {
  const char* name = "reader-answer";
  const OriginSet reader(origins.make({.name = name,
                                       .pattern = name,
                                       .trusted = asked.trusted(),
                                       .readers = {.anyone = true},
                                       .is_reader = true}));
  return asked | Label{.content = reader};
}

Value label_input(const std::string& identifier, const Input& input, Origins& origins) {
  const std::string complaint = "the label of the input `" + identifier + "` can't be read: ";
  try {
    if (!is_saved_label(input.label)) return declare_label("input:" + identifier, input, origins);
    return Value::from_json(input.value).under(open_label(input.label, origins));
  } catch (const Error& error) {
    throw Error(complaint + error.what());
  } catch (const std::exception&) {
    throw Error(complaint + "a key is missing or has the wrong type");
  }
}

Json save_label(const Label& label) {
  JsonArray entries;
  const std::vector<OriginPtr> content = label.content.with(OriginSet::any);
  auto next_content = content.begin();
  for (const OriginPtr& origin : label.origins().with(OriginSet::any)) {
    const bool is_content = next_content != content.end() && *next_content == origin;
    if (is_content) ++next_content;
    JsonObject entry(5);
    entry.emplace("name", origin->name);
    entry.emplace("trusted", origin->trusted);
    entry.emplace("readers", origin->readers.to_json());
    entry.emplace("reader", origin->is_reader);
    entry.emplace("content", is_content);
    entries.push_back(std::move(entry));
  }
  JsonObject saved{{"version", label_version}, {"trusted", label.trusted()}};
  saved.emplace("origins", std::move(entries));
  return saved;
}

}  // namespace coatcheck
