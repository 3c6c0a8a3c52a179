#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <stop_token>
#include <string>
#include <string_view>

#include "coatcheck/limits.hpp"
#include "conversation/requests.hpp"
#include "host/files.hpp"

namespace coatcheck {

/// How often a thread that waits calls its `tick`.
inline constexpr std::chrono::milliseconds tick_period{50};

/// One sandboxed `coatcheck-worker` at a time (docs/sandbox.md). It dies with this object or this
/// process, and outlives the thread that started it. One thread at a time may use an object.
class WorkerProcess {
 public:
  /// Starts the process without waiting for it; if that fails, `ask` tries again and says why.
  /// Throws `Error` if the machine does not know `time_zone`.
  WorkerProcess(std::filesystem::path program, AskWorker::Role role, std::string time_zone,
                const Limits& limits);
  ~WorkerProcess();
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;

  /// Starts a process, unless one is there, without waiting for it.
  void prepare();

  /// Blocks until the reply, a string. A hang, an oversized reply, a crash or a stop kills the process
  /// and gives a `Failure`; the next call starts another. `tick` is called meanwhile.
  [[nodiscard]] Reply ask(std::string_view message, const std::stop_token& stop = {},
                          const std::function<void()>& tick = {});

  /// Kills the process, if there is one, with all that it holds.
  void discard();

  /// The process's id, or 0 if there is none.
  [[nodiscard]] pid_t id() const { return id_; }

 private:
  /// Returns 0 or an `errno` value.
  int spawn();
  /// Kills the process and returns its wait status.
  int reap();

  std::filesystem::path program_;
  AskWorker::Role role_;
  std::string time_zone_;
  Limits limits_;
  Descriptor channel_;
  pid_t id_ = 0;
};

}  // namespace coatcheck
