#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace coatcheck::plan {

/// Why a plan does not start. The message goes to the planner, and says how to write it instead.
class Refusal : public std::runtime_error {
 public:
  Refusal(const char* status, std::uint32_t line, const std::string& message)
      : std::runtime_error(message), status(status), line(line) {}

  const char* status;
  std::uint32_t line;
};

}  // namespace coatcheck::plan
