#include "clients/mcp_headers.hpp"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <cstdint>

#include "url/text.hpp"

namespace coatcheck::clients {
namespace {

constexpr const char* mark_key = "x-mcp-header";

std::string base64(std::string_view bytes) {
  namespace iterators = boost::archive::iterators;
  using Digits = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  const char* const first = bytes.data();
  std::string digits(Digits{first}, Digits{first + bytes.size()});
  return digits.append((3 - bytes.size() % 3) % 3, '=');
}

bool has_mark_inside(const Json& value) {
  if (value.is_array()) return std::ranges::any_of(value.get_array(), has_mark_inside);
  if (!value.is_object()) return false;
  return member(value, mark_key).is_string() || std::ranges::any_of(value.get_object(), [](const auto& part) {
           return has_mark_inside(part.value());
         });
}

bool is_primitive(const Json& type) {
  if (type.is_array()) return std::ranges::all_of(type.get_array(), is_primitive);
  return type == "string" || type == "integer" || type == "boolean" || type == "null";
}

}  // namespace

std::string encode_for_header(std::string_view value) {
  const bool looks_encoded = value.starts_with("=?base64?") && value.ends_with("?=");
  const bool is_padded = value.starts_with(' ') || value.ends_with(' ');
  if (is_header_value(value) && !looks_encoded && !is_padded) return std::string(value);
  return "=?base64?" + base64(value) + "?=";
}

MirroredArguments::MirroredArguments(const Json& input_schema) {
  std::vector<std::string> path;
  collect(input_schema, path);
}

void MirroredArguments::collect(const Json& schema, std::vector<std::string>& path) {
  if (!schema.is_object()) return;
  for (const auto& [key, value] : schema.get_object()) {
    if (key == mark_key) {
      const std::string name(string_in(value));
      if (path.empty() || !is_header_name(name) || !is_primitive(member(schema, "type")) ||
          !marks_.emplace(text::lower(name), Mark{"Mcp-Param-" + name, path}).second) {
        throw Error("its x-mcp-header " + to_text(value) +
                    " is not a unique header name on a plain argument");
      }
    } else if (key == "properties" && value.is_object()) {
      for (const auto& [name, property] : value.get_object()) {
        path.emplace_back(name);
        collect(property, path);
        path.pop_back();
      }
    } else if (key != "default" && key != "examples" && has_mark_inside(value)) {
      throw Error("it has an x-mcp-header under " + std::string(key));
    }
  }
}

Headers MirroredArguments::headers_for(const Json& arguments) const {
  Headers headers;
  for (const auto& [lower_name, mark] : marks_) {
    const Json* value = &arguments;
    for (const std::string& key : mark.path) value = &member(*value, key);
    if (value->is_string()) headers[mark.header] = encode_for_header(string_in(*value));
    if (value->is_bool()) headers[mark.header] = to_text(*value);
    boost::system::error_code not_an_integer;
    const auto integer = value->to_number<std::int64_t>(not_an_integer);
    if (!not_an_integer) headers[mark.header] = std::to_string(integer);
  }
  return headers;
}

}  // namespace coatcheck::clients
