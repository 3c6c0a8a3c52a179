#pragma once

#include <cstdint>

namespace coatcheck {

/// Precedes each message between the host and a worker process, in the machine's byte order.
struct WorkerFrame {
  enum class Kind : std::uint64_t {  // NOLINT(performance-enum-size): no padding goes out.
    message,
    last,   ///< A reply after which the worker exits.
    fault,  ///< Why the worker cannot serve, in place of a reply. It then exits.
  };
  std::uint64_t bytes = 0;
  Kind kind = Kind::message;
};

}  // namespace coatcheck
