#include "hook/settings_file.hpp"

#include <algorithm>
#include <array>
#include <boost/json/parse.hpp>
#include <charconv>
#include <utility>

#include "url/text.hpp"

namespace coatcheck::hook {
namespace {

Json parse(std::string_view text, bool with_comments, boost::system::error_code& fault) {
  if (std::ranges::all_of(text, text::is_blank)) return JsonObject();
  boost::json::parse_options options;
  options.numbers = boost::json::number_precision::precise;
  options.allow_comments = with_comments;
  options.allow_trailing_commas = true;
  return boost::json::parse(text, fault, {}, options);
}

/// `margin` is a line end and the indentation of the line on which `value` starts.
void format(const Json& value, const std::string& margin, std::string_view step, std::string& text) {
  const std::string inner = margin + std::string(step);
  if (value.is_object() && !value.get_object().empty()) {
    for (char before = '{'; const auto& [key, member] : value.get_object()) {
      text.append(std::exchange(before, ',') + inner).append(to_text(Json(key))) += ": ";
      format(member, inner, step, text);
    }
    text += margin + "}";
  } else if (value.is_array() && !value.get_array().empty()) {
    for (char before = '['; const Json& item : value.get_array()) {
      text += std::exchange(before, ',') + inner;
      format(item, inner, step, text);
    }
    text += margin + "]";
  } else if (value.is_double()) {
    // Boost.JSON would write 0.7 as 7E-1.
    std::array<char, 32> digits{};
    text.append(digits.data(),
                std::to_chars(digits.data(), digits.data() + digits.size(), value.get_double()).ptr);
  } else {
    text += to_text(value);
  }
}

}  // namespace

JsonObject parse_settings(std::string_view text, const std::string& path) {
  boost::system::error_code fault;
  const Json settings = parse(text, true, fault);
  if (fault) throw Error(path + " is left as it is, since it is not JSON: " + fault.message());
  if (!settings.is_object()) throw Error(path + " is left as it is, since it is not a JSON object");
  return settings.get_object();
}

bool has_comments(std::string_view text) {
  boost::system::error_code fault;
  parse(text, false, fault);
  return fault.failed();
}

std::string format_settings(const JsonObject& settings, std::string_view earlier) {
  const std::string line_end = earlier.find("\r\n") == earlier.npos ? "\n" : "\r\n";
  const std::string_view rest = earlier.substr(earlier.find('\n') + 1);
  const std::string_view step = rest.substr(0, rest.find_first_not_of(" \t"));
  std::string text;
  format(settings, line_end, step.empty() ? "  " : step, text);
  return text + line_end;
}

}  // namespace coatcheck::hook
