// coatcheck-worker: answers the messages of docs/protocol.md on descriptor 0, inside a sandbox.

#include <malloc.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdio>
#include <exception>
#include <new>
#include <string>

#include "worker/channel.hpp"
#include "worker/role.hpp"
#include "worker/sandbox.hpp"
#include "worker/watchdog.hpp"

namespace coatcheck::worker {
namespace {

/// After this long without a message, the worker gives back its spare memory.
constexpr std::chrono::milliseconds idle_time{200};

/// A message may ask for less time than `most` in its limits, which come last.
std::chrono::milliseconds time_for(std::string_view message, std::chrono::milliseconds most) {
  constexpr std::string_view key = R"("ms":)";
  auto asked = most.count();
  if (const std::size_t at = message.rfind(key); at != std::string_view::npos)
    std::from_chars(message.data() + at + key.size(), message.data() + message.size(), asked);
  return std::min(most, std::chrono::milliseconds(asked));
}

[[noreturn]] void serve(Role& role, std::chrono::milliseconds compute_time, std::size_t compute_bytes) {
  const auto answer = [&](const std::string& message) {
    const Deadline deadline(time_for(message, compute_time));
    return role.reply(message);
  };
  while (true) {
    send_reply(answer(receive_message(compute_bytes)));
    role.prepare();
    if (await_message(idle_time)) continue;
    role.rest();
    ::malloc_trim(0);
  }
}

}  // namespace
}  // namespace coatcheck::worker

int main(int count, char** arguments) {
  using namespace coatcheck::worker;
  const std::string_view role = count == 5 ? arguments[1] : "";
  if (role != "guest" && role != "realm") {
    std::fputs("Coatcheck starts this program itself: coatcheck-worker guest|realm ZONE MS BYTES\n", stderr);
    return 2;
  }
  try {
    const char* time_zone = arguments[2];
    const std::chrono::milliseconds compute_time(std::stoll(arguments[3]));
    const std::size_t compute_bytes = std::stoull(arguments[4]);
    // Large blocks are used again without new page faults, until the worker rests.
    ::mallopt(M_MMAP_THRESHOLD, 32 << 20);
    ::mallopt(M_TRIM_THRESHOLD, 128 << 20);
    enter_sandbox(time_zone, compute_bytes);
    std::set_new_handler([] { send_last_reply(memory_limit); });
    serve(*(role == "guest" ? make_guest(compute_bytes) : make_realms(compute_bytes, time_zone)),
          compute_time, compute_bytes);
  } catch (const std::exception& error) {
    send_fault(error.what());
  }
}
