// coatcheck-worker: answers the messages of docs/protocol.md on descriptor 0, inside a sandbox.

#include <malloc.h>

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

[[noreturn]] void serve(Role& role, std::chrono::milliseconds compute_time, std::size_t compute_bytes) {
  const auto answer = [&](const std::string& message) {
    const Deadline deadline(compute_time);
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
    enter_sandbox(time_zone, compute_bytes);
    std::set_new_handler([] { send_last_reply(memory_limit); });
    serve(*(role == "guest" ? make_guest(compute_bytes) : make_realms(compute_bytes, time_zone)),
          compute_time, compute_bytes);
  } catch (const std::exception& error) {
    send_fault(error.what());
  }
}
