#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "coatcheck/json.hpp"

namespace coatcheck::guard {

/// The object or list that `text` is the JSON of, if any.
[[nodiscard]] std::optional<Json> json_in(std::string_view text);

/// A result's content, with JSON in text read as JSON, since that is how most tools answer.
class Content {
 public:
  /// Whether an address that the content reports as its own is believed.
  using Believes = std::function<bool(std::string_view address)>;
  using PageVisitor = std::function<void(std::string_view text, std::string_view base)>;

  /// It points into `content`.
  explicit Content(const Json& content);

  void for_each_text(const std::function<void(std::string_view)>& visit) const;
  /// Visits each text with the base of its relative links: `page`, unless the content reports its address.
  void for_each_page(std::string_view page, const Believes& believes, const PageVisitor& visit) const;
  /// OpenAI's formats have no flag for a failure, so this goes by how frameworks report one.
  [[nodiscard]] bool reports_error() const;

 private:
  struct Part {
    const Json* given;
    std::optional<Json> parsed;

    [[nodiscard]] const Json& value() const { return parsed ? *parsed : *given; }
  };

  std::vector<Part> parts_;
};

}  // namespace coatcheck::guard
