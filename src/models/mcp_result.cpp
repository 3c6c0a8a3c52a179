#include "models/mcp_result.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "models/server_text.hpp"

namespace coatcheck::models {
namespace {

/// The text of a text block or of an embedded text resource; null for any other block.
const Json& text_in(const Json& block) {
  return member(member(block, "type") == "resource" ? member(block, "resource") : block, "text");
}

bool is_text(const Json& block) { return text_in(block).is_string(); }
bool fits_in_text(const Json& block) { return is_text(block) || member(block, "type") == "resource_link"; }

/// The texts, and each link as JSON, a line apart.
std::string joined(const JsonArray& blocks) {
  std::string text;
  for (const char* gap = ""; const Json& block : blocks) {
    if (!fits_in_text(block)) continue;
    text += std::exchange(gap, "\n");
    text += is_text(block) ? std::string(string_in(text_in(block))) : to_text(block);
  }
  return text;
}

/// Text if that loses nothing, else the blocks themselves.
Json value_of(JsonArray blocks) {
  const bool as_text = std::ranges::all_of(blocks, fits_in_text) && std::ranges::any_of(blocks, is_text);
  return as_text || blocks.empty() ? Json(joined(blocks)) : Json(std::move(blocks));
}

/// The keys, strings and numbers of a value, which must outlive it.
class Leaves {
 public:
  explicit Leaves(const Json& value) { add(value); }

  /// Whether the block only says again what the value says.
  [[nodiscard]] bool repeats(const Json& block) const {
    if (!is_text(block)) return holds(block);
    const std::string_view text = string_in(text_in(block));
    if (text.empty() || strings_.contains(text)) return true;
    const std::optional<Json> value = json_in(text);
    return value && holds(*value);
  }

 private:
  void add(const Json& value) {
    if (value.is_string()) strings_.insert(value.get_string());
    if (value.is_number()) numbers_.insert(value.to_number<double>());
    if (value.is_bool()) flags_.insert(value.get_bool());
    for (const Json& element : list_in(value)) add(element);
    if (!value.is_object()) return;
    for (const auto& entry : value.get_object()) {
      strings_.insert(entry.key());
      add(entry.value());
    }
  }

  [[nodiscard]] bool holds(const Json& value) const {
    if (value.is_string()) return strings_.contains(value.get_string());
    if (value.is_number()) return numbers_.contains(value.to_number<double>());
    if (value.is_bool()) return flags_.contains(value.get_bool());
    if (!value.is_object()) {
      return std::ranges::all_of(list_in(value), [&](const Json& element) { return holds(element); });
    }
    return std::ranges::all_of(value.get_object(), [&](const auto& entry) {
      return entry.value().is_null() || (strings_.contains(entry.key()) && holds(entry.value()));
    });
  }

  std::unordered_set<std::string_view> strings_;
  std::unordered_set<double> numbers_;
  std::unordered_set<bool> flags_;
};

/// A value, and the blocks that say more than it does.
struct Parts {
  Json value;
  JsonArray rest;
};

Json together(Parts parts, const ResultForm& form) {
  if (parts.rest.empty() || (form.is_declared && !parts.value.is_object())) return std::move(parts.value);
  JsonObject whole;
  if (parts.value.is_object()) {
    whole = std::move(parts.value.get_object());
  } else {
    whole["result"] = std::move(parts.value);
  }
  std::string key = "_content";
  while (whole.contains(key)) key.insert(0, "_");
  whole[key] = value_of(std::move(parts.rest));
  return whole;
}

bool is_written_out(const Json& structure, const JsonArray& blocks) {
  return blocks.size() == 1 && json_in(string_in(text_in(blocks.front()))) == structure;
}

JsonArray not_repeating(const Json& structure, JsonArray blocks) {
  JsonArray rest;
  if (blocks.empty() || is_written_out(structure, blocks)) return rest;
  const Leaves leaves(structure);
  for (Json& block : blocks) {
    if (!leaves.repeats(block)) rest.push_back(std::move(block));
  }
  return rest;
}

/// The Python SDK puts what is no object under `result`, and the filesystem server its text under `content`.
const Json* wrapped_in(const Json& structure) {
  if (!structure.is_object() || structure.get_object().size() != 1) return nullptr;
  const auto& only = *structure.get_object().begin();
  const bool is_wrapper = only.key() == "result" || (only.key() == "content" && only.value().is_string());
  return is_wrapper ? &only.value() : nullptr;
}

/// The JSON inside the wrapper, if `structure` is one.
std::optional<Json> unwrapped(const Json& structure, const JsonArray& blocks) {
  const Json* inner = wrapped_in(structure);
  if (inner == nullptr) return std::nullopt;
  if (inner->is_string()) return json_in(inner->get_string());
  if (is_written_out(structure, blocks)) return std::nullopt;  // The tool's own object, with that one key.
  if (!inner->is_array()) return *inner;
  JsonArray items;
  for (const Json& item : inner->get_array()) {
    std::optional<Json> parsed = json_in(string_in(item));
    if (!parsed || !parsed->is_structured()) return *inner;
    items.push_back(std::move(*parsed));
  }
  return items;
}

/// The JSON in the texts: one document, or one item in each block. Nothing if there is none.
std::optional<Parts> parsed(const JsonArray& blocks, const ResultForm& form) {
  JsonArray texts;
  JsonArray items;
  Parts parts;
  for (const Json& block : blocks) (is_text(block) ? texts : parts.rest).push_back(block);
  if (std::optional<Json> whole = json_in(joined(texts))) {
    items.push_back(std::move(*whole));
  } else {
    for (Json& block : texts) {
      std::optional<Json> item = json_in(string_in(text_in(block)));
      (item ? items : parts.rest).push_back(item ? std::move(*item) : std::move(block));
    }
    // A list that left out the items that are not JSON would pass for the whole.
    if (items.size() < texts.size() && (items.size() != 1 || !items[0].is_object() || form.is_list)) {
      return std::nullopt;
    }
  }
  if (items.empty() && !blocks.empty()) return std::nullopt;
  const bool is_one = items.size() == 1 && (!form.is_list || items[0].is_array());
  parts.value = is_one ? std::move(items[0]) : Json(std::move(items));
  return parts;
}

Json parsed_value(Parts parts, const ResultForm& form) {
  Json value = together(std::move(parts), form);
  return value.is_string() ? Json(to_text(value)) : std::move(value);
}

/// Notion's server hands its API's errors on as results, without `isError`.
bool is_unmarked_error(const JsonArray& blocks) {
  const std::string_view text = blocks.size() == 1 ? string_in(text_in(blocks.front())) : "";
  if (!text.starts_with(R"({"status":)")) return false;
  const Json value = json_in(text).value_or(Json());
  if (member(value, "object") == "error") return member(value, "code").is_string();
  return member(value, "status") == "error" && member(value, "data").is_string() &&
         value.get_object().size() == 2;
}

Json take(Json& result, std::string_view key) {
  return member(result, key).is_null() ? Json() : std::move(result.at(key));
}

}  // namespace

ResultForm ResultForm::of(const Json& contract, const Json& output_schema) {
  const Json& returns = member(contract, "returns");
  const std::string_view type = string_in(returns);
  return {
      .is_json = member(contract, "parse") == "json",
      .is_declared = !output_schema.is_null() || !returns.is_null() || !member(contract, "each").is_null(),
      .is_list = type.ends_with("[]") || type.starts_with("Array<") || member(returns, "type") == "array"};
}

Json mcp_value(Json result, const ResultForm& form) {
  Json structure = take(result, "structuredContent");
  Json content = take(result, "content");
  JsonArray blocks = content.is_array() ? std::move(content.get_array()) : JsonArray();

  if (const Json& failed = member(result, "isError"); !failed.is_null() && failed != false) {
    if (std::ranges::any_of(blocks, is_text)) throw Error(joined(blocks));
    throw Error(structure.is_null() ? "the tool failed" : to_text(structure));
  }
  if (structure.is_null()) {
    if (form.is_json && is_unmarked_error(blocks)) throw Error(joined(blocks));
    const bool is_one_text = blocks.size() == 1 && is_text(blocks.front()) && !form.is_list;
    std::optional<Parts> parts = form.is_json && !is_one_text ? parsed(blocks, form) : std::nullopt;
    return parts ? parsed_value(std::move(*parts), form) : value_of(std::move(blocks));
  }
  std::optional<Json> inner = form.is_json ? unwrapped(structure, blocks) : std::nullopt;
  JsonArray rest = not_repeating(structure, std::move(blocks));
  if (inner) return parsed_value({std::move(*inner), std::move(rest)}, form);
  // Text that was promised to be JSON and is not must fail as it does with no wrapper.
  const Json* text = form.is_json ? wrapped_in(structure) : nullptr;
  if (text != nullptr && text->is_string()) return *text;
  return together({std::move(structure), std::move(rest)}, form);
}

}  // namespace coatcheck::models
