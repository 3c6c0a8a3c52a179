#include "models/api.hpp"

#include <algorithm>

namespace coatcheck::models {

std::string below(std::string_view url, std::string_view suffix) {
  const std::size_t path_end = std::min(url.find_first_of("?#"), url.size());
  std::string result(url.substr(0, path_end));
  result.erase(result.find_last_not_of('/') + 1);
  return result.append(suffix).append(url.substr(path_end));
}

std::string text_of(const Json& content) {
  std::string text(string_in(content));
  for (const Json& block : list_in(content)) {
    if (member(block, "type") == "text") text += string_in(member(block, "text"));
  }
  return text;
}

std::size_t count_in(const Json& value) {
  const double count = value.is_number() ? value.to_number<double>() : 0;
  return count > 0 && count < 1e9 ? static_cast<std::size_t>(count) : 0;
}

bool is_pdf(const Attachment& attachment) {
  if (attachment.media_type == "application/pdf") return true;
  if (attachment.media_type.starts_with("image/")) return false;
  throw Error("an attachment must be an image or a PDF");
}

}  // namespace coatcheck::models
