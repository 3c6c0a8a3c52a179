#pragma once

// What revision 2026-07-28 repeats in HTTP headers, for gateways that don't read the body.

#include <string>
#include <string_view>
#include <vector>

#include "clients/http.hpp"

namespace coatcheck::clients {

/// `value` as it is if a header can hold it, else in Base64 between the protocol's marks.
[[nodiscard]] std::string encode_for_header(std::string_view value);

/// The arguments that a tool's schema marks with `x-mcp-header`.
class MirroredArguments {
 public:
  MirroredArguments() = default;
  /// Throws `Error` if a mark breaks the protocol's rules.
  explicit MirroredArguments(const Json& input_schema);

  [[nodiscard]] Headers headers_for(const Json& arguments) const;

 private:
  struct Mark {
    std::string header;
    std::vector<std::string> path;
  };

  void collect(const Json& schema, std::vector<std::string>& path);

  std::map<std::string, Mark> marks_;  ///< By the header's name in lower case.
};

}  // namespace coatcheck::clients
