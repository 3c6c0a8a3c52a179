#include "worker/watchdog.hpp"

#include <sys/time.h>

#include <array>
#include <csignal>
#include <cstdint>

#include "worker/channel.hpp"

namespace coatcheck::worker {
namespace {

std::uintptr_t stack_base = 0;
std::array<char, std::size_t{128} << 10> handler_stack;

void on_alarm(int /*signal*/) { send_last_reply(time_limit); }

/// A large frame can overshoot the stack's end; the kernel maps nothing within 128 MiB of its base.
/// After any other fault, the handler is gone and the instruction faults again.
void on_fault(int /*signal*/, siginfo_t* fault, void* /*context*/) {
  if (stack_base - reinterpret_cast<std::uintptr_t>(fault->si_addr) < 2 * stack_bytes) {
    send_last_reply(depth_limit);
  }
}

void set_alarm(std::chrono::milliseconds time) {
  const itimerval alarm{.it_value = {time.count() / 1000, time.count() % 1000 * 1000}};
  if (::setitimer(ITIMER_REAL, &alarm, nullptr) != 0) send_fault("cannot set the time limit");
}

}  // namespace

bool start_watchdog() {
  stack_base = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  const stack_t stack{.ss_sp = handler_stack.data(), .ss_size = handler_stack.size()};

  // With all signals blocked in a handler, two limits cannot both reply.
  struct sigaction alarm = {};
  ::sigfillset(&alarm.sa_mask);
  struct sigaction fault = alarm;
  alarm.sa_handler = on_alarm;
  alarm.sa_flags = SA_ONSTACK;
  fault.sa_sigaction = on_fault;
  fault.sa_flags = static_cast<int>(SA_ONSTACK | SA_SIGINFO | SA_RESETHAND);
  return ::sigaltstack(&stack, nullptr) == 0 && ::sigaction(SIGALRM, &alarm, nullptr) == 0 &&
         ::sigaction(SIGSEGV, &fault, nullptr) == 0;
}

Deadline::Deadline(std::chrono::milliseconds time) { set_alarm(time); }

Deadline::~Deadline() { set_alarm({}); }

}  // namespace coatcheck::worker
