#include "prompts/type_reader.hpp"

#include <algorithm>
#include <set>

#include "display/display.hpp"
#include "schema/schema_references.hpp"
#include "url/text.hpp"

namespace coatcheck {
namespace {

using Id = TypeTable::Id;
using Piece = TypeTable::Piece;
using Binding = TypeTable::Binding;

/// Past this depth, which bounds the stack, a type is `any`.
constexpr int deepest = 64;

/// A type, and the notes that go in a comment after it.
struct Noted {
  Id type;
  std::vector<std::string> notes;

  bool operator==(const Noted&) const = default;
};

template <class T>
void add_new(std::vector<T>& list, const T& item) {
  if (std::ranges::find(list, item) == list.end()) list.push_back(item);
}

std::string comment(const std::vector<std::string>& notes) {
  std::string out;
  for (const std::string& note : notes) out += (out.empty() ? "" : "; ") + note;
  for (std::size_t at = 0; (at = out.find("*/", at)) != std::string::npos;) out.insert(++at, "\\");
  return out.empty() ? "" : " /* " + out + " */";
}

std::string literal(const Json& value) {
  return text::escape_line(value.is_string() ? to_text(value) : display(value));
}

std::string key_of(std::string_view name) {
  const auto is_plain = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '$';
  };
  const bool plain = !name.empty() && (name[0] < '0' || name[0] > '9') && std::ranges::all_of(name, is_plain);
  return plain ? std::string(name) : literal(Json(name));
}

std::vector<std::string> remarks_on(const JsonObject& rules) {
  std::vector<std::string> notes;
  for (const auto& [keyword, lead] :
       {std::pair{"description", ""}, {"format", "format "}, {"default", "default "}}) {
    const Json* note = rules.if_contains(keyword);
    if (note != nullptr && !note->is_null() && *note != "") notes.push_back(lead + flattened(display(*note)));
  }
  return notes;
}

double count_at(const JsonObject& rules, const char* keyword, double otherwise) {
  const Json* count = rules.if_contains(keyword);
  return count != nullptr && count->is_number() ? count->to_number<double>() : otherwise;
}

class TypeReader {
 public:
  TypeReader(const Json& root, Types& types) : references_(root), types_(types), table_(types.table) {}

  Noted read(const Json& schema, std::string hint) {
    if (schema == false) return {never_};
    if (!schema.is_object() || depth_ > deepest) return {any_};
    if (const auto known = read_.find(&schema); known != read_.end()) return known->second;
    const JsonObject& rules = schema.get_object();
    if (const Json* title = rules.if_contains("title")) hint = display(*title);
    if (const auto [open, is_new] = open_.try_emplace(&schema); !is_new) {
      if (!open->second) open->second = name_recursive(schema, hint);
      return {*open->second};
    }

    ++depth_;
    Noted noted = all_of(demands(rules, hint), hint);
    --depth_;
    std::vector<std::string> notes = remarks_on(rules);
    for (const std::string& note : noted.notes) add_new(notes, note);
    const Json* nullable = rules.if_contains("nullable");
    if (nullable != nullptr && *nullable == true) noted = any_of({{noted.type}, {null_}}, hint);
    if (const std::optional<Id> name = open_.extract(&schema).mapped()) {
      table_.define(*name, *name == noted.type ? any_ : noted.type);
      noted.type = *name;
    }
    return read_[&schema] = {noted.type, std::move(notes)};
  }

 private:
  Id name_recursive(const Json& schema, const std::string& hint) {
    std::string text = to_text(schema);
    std::set seen{&schema};
    for (std::vector pending{&schema}; !pending.empty();) {
      const JsonObject* rules = pending.back()->if_object();
      pending.pop_back();
      if (rules == nullptr) continue;
      each_subschema(*rules, [&](const Json& inner) { pending.push_back(&inner); });
      const Json* target = references_.target(*rules);
      if (target == nullptr || !seen.insert(target).second) continue;
      text += to_text(*target);
      pending.push_back(target);
    }
    const auto [found, is_new] = types_.recursive.try_emplace(text);
    if (is_new) found->second = table_.declare(hint);
    return found->second;
  }

  /// The types that a value must have all at once.
  std::vector<Noted> demands(const JsonObject& rules, const std::string& hint) {
    if (const Json* only = rules.if_contains("const")) return {{table_.word(literal(*only))}};
    std::vector<Noted> all;
    if (rules.contains("enum")) {
      for (const Json& choice : list_at(rules, "enum")) all.push_back({table_.word(literal(choice))});
      return {any_of(all, hint)};
    }
    for (const char* keyword : {"$ref", "$dynamicRef"}) {
      if (const Json* target = references_.target(rules, keyword)) {
        const std::string reference = display(rules.at(keyword));
        const std::string name = reference.substr(reference.find_last_of("/#") + 1);
        all.push_back(read(*target, name.empty() ? hint : name));
      }
    }
    all.push_back(own_type(rules, hint));
    for (const Json& form : list_at(rules, "allOf")) all.push_back(read(form, hint));
    for (const char* keyword : {"anyOf", "oneOf"}) {
      std::vector<Noted> forms;
      for (const Json& form : list_at(rules, keyword)) forms.push_back(read(form, hint));
      if (!forms.empty()) all.push_back(any_of(forms, hint));
    }
    return all;
  }

  Noted own_type(const JsonObject& rules, const std::string& hint) {
    JsonArray names = list_at(rules, "type");
    if (const Json* type = rules.if_contains("type"); type != nullptr && type->is_string())
      names.push_back(*type);
    if (names.empty() && (rules.contains("properties") || rules.contains("additionalProperties")))
      names = {"object"};
    if (names.empty() && (rules.contains("items") || rules.contains("prefixItems"))) names = {"array"};
    std::vector<Noted> forms;
    for (const Json& name : names) {
      forms.push_back(name == "object" ? Noted{object_type(rules, hint)}
                      : name == "array"
                          ? list_type(rules, hint)
                          : Noted{table_.word(name == "integer" ? "number" : flattened(display(name)))});
    }
    return forms.empty() ? Noted{any_} : any_of(forms, hint);
  }

  Noted all_of(const std::vector<Noted>& parts, const std::string& hint) {
    Noted whole{any_};
    std::vector<Noted> types;
    for (const Noted& part : parts) {
      for (const std::string& note : part.notes) add_new(whole.notes, note);
      if (part.type != any_) add_new(types, Noted{part.type});
    }
    if (types.size() > 1) std::erase(types, Noted{object_});
    if (!types.empty()) whole.type = joined(types, " & ", Binding::both, hint);
    return whole;
  }

  Noted any_of(const std::vector<Noted>& choices, const std::string& hint) {
    std::vector<Noted> forms;
    for (const Noted& choice : choices) {
      if (choice.type == any_) return {any_};
      if (choice.type != never_) add_new(forms, choice);
    }
    if (forms.empty()) return {never_};
    // What is said of the one form besides null is said of the whole.
    const auto is_null = [&](const Noted& form) { return form.type == null_; };
    std::vector<std::string> notes;
    if (std::ssize(forms) - std::ranges::count_if(forms, is_null) == 1) {
      notes.swap(std::ranges::find_if_not(forms, is_null)->notes);
    }
    return {joined(forms, " | ", Binding::either, hint), notes};
  }

  Id joined(const std::vector<Noted>& parts, const char* separator, Binding binding,
            const std::string& hint) {
    if (parts.size() == 1) return parts[0].type;
    std::vector<Piece> pieces;
    for (const Noted& part : parts) {
      pieces.push_back({pieces.empty() ? "" : separator, part.type, binding});
      pieces.push_back({comment(part.notes)});
    }
    return table_.add(std::move(pieces), hint, binding);
  }

  Noted list_type(const JsonObject& rules, const std::string& hint) {
    const auto [first, others] = item_schemas(rules);
    Noted rest = others != nullptr ? read(*others, hint + " item") : Noted{any_};
    for (std::string& note : rest.notes) note.insert(0, "each: ");
    if (first.empty()) return {table_.add({{"", rest.type, Binding::whole}, {"[]"}}, hint), rest.notes};

    // Zod writes no `minItems` for a tuple, though it wants every item.
    const double required = count_at(rules, "minItems", static_cast<double>(first.size()));
    std::vector<Piece> pieces;
    double count = 0;
    for (const Json& schema : first) {
      const Noted item = read(schema, hint + " item");
      const bool optional = ++count > required;
      pieces.push_back({pieces.empty() ? "[" : ", ", item.type, optional ? Binding::whole : Binding::either});
      pieces.push_back({(optional ? "?" : "") + comment(item.notes)});
    }
    if (others != nullptr && rest.type != never_ && count_at(rules, "maxItems", count + 1) > count) {
      pieces.push_back({", ...", rest.type, Binding::whole});
      pieces.push_back({"[]" + comment(rest.notes)});
    }
    pieces.push_back({"]"});
    return {table_.add(std::move(pieces), hint)};
  }

  Id object_type(const JsonObject& rules, const std::string& hint) {
    std::vector<Piece> pieces;
    const auto add_member = [&](const std::string& key, const Noted& member) {
      pieces.push_back({(pieces.empty() ? "{ " : ", ") + key + ": ", member.type});
      pieces.push_back({comment(member.notes)});
    };
    const JsonObject& properties = table_at(rules, "properties");
    const JsonArray& required = list_at(rules, "required");
    for (const auto& [name, schema] : properties) {
      add_member(key_of(name) + (std::ranges::count(required, Json(name)) == 0 ? "?" : ""),
                 read(schema, name));
    }
    for (const Json& name : required) {
      if (name.is_string() && !properties.contains(name.get_string()))
        add_member(key_of(name.get_string()), {any_});
    }

    std::vector<Noted> others;
    for (const auto& [pattern, schema] : table_at(rules, "patternProperties")) {
      others.push_back(read(schema, hint + " value"));
      others.back().notes.push_back("keys match " + flattened(pattern));
    }
    const Json* other = rules.if_contains("additionalProperties");
    if (other != nullptr && other->is_object()) others.push_back(read(*other, hint + " value"));
    if (!others.empty()) {
      const Noted value = any_of(others, hint + " value");
      if (pieces.empty())
        return table_.add({{"Record<string, ", value.type}, {comment(value.notes) + ">"}}, hint);
      add_member("[key: string]", value);
    }
    if (pieces.empty()) {
      const bool closed = other != nullptr ? *other == false : rules.contains("properties");
      return closed ? table_.word("{}") : object_;
    }
    pieces.push_back({" }"});
    return table_.add(std::move(pieces), hint);
  }

  References references_;
  Types& types_;
  TypeTable& table_;
  const Id any_ = table_.word("any");
  const Id never_ = table_.word("never");
  const Id null_ = table_.word("null");
  const Id object_ = table_.word("object");
  std::map<const Json*, Noted> read_;
  /// The schemas that are being read, each with a name once it has been met within itself.
  std::map<const Json*, std::optional<Id>> open_;
  int depth_ = 0;
};

}  // namespace

Id read_type(const Json& schema, const std::string& hint, Types& types) {
  return TypeReader(schema, types).read(schema, hint).type;
}

std::string flattened(std::string_view words) {
  std::string line;
  for (const char c : words) {
    const bool blank = c == ' ' || c == '\n' || c == '\r' || c == '\t';
    if (!blank || (!line.empty() && line.back() != ' ')) line += blank ? ' ' : c;
  }
  if (line.ends_with(' ')) line.pop_back();
  return text::escape_line(line);
}

}  // namespace coatcheck
