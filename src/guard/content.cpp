#include "guard/content.hpp"

#include <algorithm>
#include <string>

#include "guard/fields.hpp"
#include "url/syntax.hpp"
#include "url/text.hpp"

namespace coatcheck::guard {
namespace {

using text::none;

/// The address that `value` gives as its own, in a field or in a line of its text. It may be empty.
std::string_view address_in(const Json& value) {
  for (const char* key :
       {"final_url", "finalUrl", "resolved_url", "effective_url", "page_url", "pageUrl", "url"}) {
    if (text_of(value, key).starts_with("http")) return text_of(value, key);
  }
  const std::string_view text = value.is_string() ? std::string_view(value.get_string()) : "";
  for (std::size_t at = text.find("URL"); at != none; at = text.find("URL", at + 1)) {
    constexpr std::size_t longest_label = 16;
    const std::size_t from = at - std::min(at, longest_label);
    const std::string_view line = text.substr(from + text.substr(from, at - from).rfind('\n') + 1);
    const std::string_view entry = url::trim_start(line.substr(0, longest_label + 2048), "- ");
    for (const std::string_view label : {"Page URL: ", "Final URL: ", "Current URL: ", "URL Source: "}) {
      if (entry.starts_with(label))
        return entry.substr(label.size(), entry.find_first_of(" \r\n", label.size()) - label.size());
    }
    if (at == 0 && entry.starts_with("URL: ")) return entry.substr(5, entry.find_first_of(" \r\n", 5) - 5);
  }
  return {};
}

/// A nested object with an address may be a page of its own, or only name one, so both bases count.
void visit_pages(const Json& value, std::string_view outer, std::string_view inner,
                 const Content::Believes& believes, const Content::PageVisitor& visit) {
  if (const std::string_view own = address_in(value); !own.empty() && own != outer && believes(own))
    inner = own;
  if (const auto* list = value.if_array()) {
    for (const Json& item : *list) visit_pages(item, outer, inner, believes, visit);
  } else if (const auto* object = value.if_object()) {
    for (const auto& field : *object) {
      visit(field.key(), outer);
      visit_pages(field.value(), outer, inner, believes, visit);
    }
  } else if (value.is_string()) {
    visit(value.get_string(), outer);
    if (!inner.empty()) visit(value.get_string(), inner);
  }
}

}  // namespace

std::optional<Json> json_in(std::string_view text) {
  if (!text.starts_with('{') && !text.starts_with('[')) return std::nullopt;
  try {
    return parse_json(text);
  } catch (const Error&) {
    return std::nullopt;
  }
}

Content::Content(const Json& content) {
  const auto add = [this](const Json& part) {
    parts_.push_back({&part, part.is_string() ? json_in(part.get_string()) : std::nullopt});
  };
  if (!content.is_array()) {
    add(content);
    return;
  }
  for (const Json& block : content.get_array())
    add(member(block, "text").is_string() ? member(block, "text") : block);
}

void Content::for_each_text(const std::function<void(std::string_view)>& visit) const {
  for (const Part& part : parts_) guard::for_each_text(part.value(), visit);
}

void Content::for_each_page(std::string_view page, const Believes& believes, const PageVisitor& visit) const {
  for (const Part& part : parts_) {
    if (const std::string_view own = address_in(part.value()); !own.empty() && believes(own)) page = own;
    visit_pages(part.value(), page, {}, believes, visit);
  }
}

bool Content::reports_error() const {
  return std::ranges::any_of(parts_, [](const Part& each) {
    const Json& part = each.value();
    if (!part.is_string())
      return member(part, "isError") == true ||
             (!member(part, "error").is_null() && member(part, "error") != false);
    const std::string start = text::lower(std::string_view(part.get_string()).substr(0, 40));
    return start.starts_with("error") || start.starts_with("an error") || start.starts_with("traceback");
  });
}

}  // namespace coatcheck::guard
