#include "conversation/signature.hpp"

#include <algorithm>
#include <utility>

#include "conversation/schema.hpp"
#include "kernel/display.hpp"
#include "url/text.hpp"

namespace coatcheck {
namespace {

/// On one line, with single spaces.
std::string flattened(std::string_view words) {
  std::string line;
  for (const char c : words) {
    const bool blank = c == ' ' || c == '\n' || c == '\r' || c == '\t';
    if (!blank || (!line.empty() && line.back() != ' ')) line += blank ? ' ' : c;
  }
  if (line.ends_with(' ')) line.pop_back();
  return text::escape_line(line);
}

std::string literal(const Json& value) { return value.is_string() ? to_text(value) : display(value); }

class TypeWriter {
 public:
  explicit TypeWriter(const Json& root) : root_(root) {}

  std::string type_of(const Json& schema, int depth = 0) {
    // A schema that refers to itself would otherwise unfold without end.
    if (!schema.is_object() || depth > 10 || ++written_ > 2000) return "any";
    const JsonObject& rules = schema.get_object();
    if (const Json* target = follow_reference(rules, root_)) return type_of(*target, depth + 1);
    if (const Json* only = rules.if_contains("const")) return literal(*only);
    if (const JsonArray* choices = list(rules, "enum")) return joined(*choices, " | ", literal);
    const auto inner = [&](const Json& part) { return type_of(part, depth + 1); };
    if (!rules.contains("properties")) {
      if (const JsonArray* forms = list(rules, "anyOf")) return joined(*forms, " | ", inner);
      if (const JsonArray* forms = list(rules, "oneOf")) return joined(*forms, " | ", inner);
      if (const JsonArray* forms = list(rules, "allOf")) return joined(*forms, " & ", inner);
    }
    const auto named = [&](const Json& type) { return named_type(type, rules, depth); };
    if (const JsonArray* types = list(rules, "type")) return joined(*types, " | ", named);
    if (const Json* type = rules.if_contains("type")) return named(*type);
    return rules.contains("properties") ? named("object") : "any";
  }

 private:
  static const JsonArray* list(const JsonObject& rules, const char* keyword) {
    const Json* found = rules.if_contains(keyword);
    return found != nullptr ? found->if_array() : nullptr;
  }

  template <class Write>
  static std::string joined(const JsonArray& parts, const char* separator, Write write) {
    std::string out;
    for (const Json& part : parts) out += (out.empty() ? "" : separator) + write(part);
    return out;
  }

  std::string named_type(const Json& type, const JsonObject& rules, int depth) {
    if (type == "object") return object_type(rules, depth);
    if (type == "array") {
      const std::string item = rules.contains("items") ? type_of(rules.at("items"), depth + 1) : "any";
      const bool is_union = item.find(" | ") != std::string::npos && !item.starts_with('{');
      return is_union ? "(" + item + ")[]" : item + "[]";
    }
    return type == "integer" ? "number" : display(type);
  }

  std::string object_type(const JsonObject& rules, int depth) {
    const Json* properties = rules.if_contains("properties");
    if (properties == nullptr || !properties->is_object()) {
      const Json* other = rules.if_contains("additionalProperties");
      return other != nullptr && other->is_object() ? "Record<string, " + type_of(*other, depth + 1) + ">"
                                                    : "object";
    }
    const JsonArray* required = list(rules, "required");
    std::string out;
    for (const auto& [name, schema] : properties->get_object()) {
      const bool optional = required == nullptr || std::ranges::count(*required, Json(name)) == 0;
      out += (out.empty() ? " " : ", ") + std::string(name) + (optional ? "?: " : ": ");
      out += type_of(schema, depth + 1) + remarks(schema);
    }
    return "{" + out + (out.empty() ? "}" : " }");
  }

  static std::string remarks(const Json& schema) {
    std::string out;
    for (const auto& [keyword, lead] :
         {std::pair{"description", ""}, {"format", "format "}, {"default", "default "}}) {
      const Json* remark = schema.is_object() ? schema.get_object().if_contains(keyword) : nullptr;
      if (remark == nullptr || remark->is_null() || *remark == "") continue;
      out.append(out.empty() ? "" : "; ").append(lead).append(display(*remark));
    }
    return out.empty() ? "" : " /* " + out + " */";
  }

  const Json& root_;
  int written_ = 0;
};

}  // namespace

std::string signature_of(const ToolSpec& tool) {
  std::string about = flattened(tool.description);
  if (tool.contract.block) about += " (Blocked: do not call it.)";
  const std::string arguments =
      tool.input_schema.is_object() ? TypeWriter(tool.input_schema).type_of(tool.input_schema) : "object";
  std::string result = tool.contract.returns;
  if (result.empty() && tool.output_schema.is_object() && !tool.contract.parse_json) {
    result = TypeWriter(tool.output_schema).type_of(tool.output_schema);
  }
  return (about.empty() ? "" : "// " + about + "\n") +
         flattened("run(" + to_text(Json(tool.name)) + ", " + arguments + ")" +
                   (result.empty() ? "" : ": " + result));
}

}  // namespace coatcheck
