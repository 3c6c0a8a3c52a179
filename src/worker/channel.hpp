#pragma once

// The worker's end of its one descriptor. When the host's end closes, these functions exit.

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>

#include "base/worker_frame.hpp"

namespace coatcheck::worker {

/// Whether a message begins to arrive within `time`.
[[nodiscard]] bool await_message(std::chrono::milliseconds time);

/// Blocks for the next message. One of more than `most_bytes` is answered with the memory limit.
[[nodiscard]] std::string receive_message(std::size_t most_bytes);

void send_reply(std::string_view text);

// The next two exit, and are safe in a signal handler.

[[noreturn]] void send_last_reply(std::string_view text);
[[noreturn]] void send_fault(std::string_view cause);

inline constexpr std::string_view time_limit = R"({"limit":"time"})";
inline constexpr std::string_view memory_limit = R"({"limit":"memory"})";
inline constexpr std::string_view depth_limit = R"({"limit":"depth"})";

}  // namespace coatcheck::worker
