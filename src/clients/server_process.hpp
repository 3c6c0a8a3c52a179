#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>

#include "coatcheck/mcp.hpp"
#include "host/files.hpp"

namespace coatcheck::clients {

/// An MCP server's program, in a process group of its own so that Ctrl-C does not reach it. The whole
/// group ends with this object, or with this process however that ends.
class ServerProcess {
 public:
  /// Throws `Error` if the program can't be started.
  explicit ServerProcess(const McpServer& server);
  /// Closes the program's input, then asks it to end, then kills it.
  ~ServerProcess();
  ServerProcess(const ServerProcess&) = delete;
  ServerProcess& operator=(const ServerProcess&) = delete;

  // Sockets, so that writing to a dead program raises no signal.
  [[nodiscard]] int input() const { return input_.get(); }
  [[nodiscard]] int output() const { return output_.get(); }
  [[nodiscard]] int log() const { return log_.get(); }

  /// Waits up to `time` for the program to end, and says how it did, such as "exited with status 1".
  std::optional<std::string> ending(std::chrono::milliseconds time);

 private:
  /// Leads the group, and kills it once the other end of its input is closed.
  class Watchdog {
   public:
    Watchdog();
    ~Watchdog();
    Watchdog(const Watchdog&) = delete;
    Watchdog& operator=(const Watchdog&) = delete;

    [[nodiscard]] pid_t group() const { return id_; }

   private:
    Descriptor lifeline_;
    pid_t id_;
  };

  Watchdog watchdog_;
  Descriptor input_;
  Descriptor output_;
  Descriptor log_;
  pid_t id_;
  std::optional<std::string> ending_;
};

}  // namespace coatcheck::clients
