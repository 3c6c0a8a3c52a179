#pragma once

#include <exception>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "coatcheck/conversation.hpp"
#include "conversation/requests.hpp"
#include "host/audit_log.hpp"
#include "host/storage.hpp"
#include "host/worker_process.hpp"

namespace coatcheck {

/// Why a turn can't go on. Each is the first of its kind.
struct Trouble {
  std::optional<std::string> audit;  ///< A decision was not logged.
  std::exception_ptr handler;        ///< What the app's `on_event` threw.
};

/// All that a driver does without the app: workers, saves, the audit log and events. One thread at a
/// time may use it.
class Services {
 public:
  /// Starts the workers, so that they are ready by the time that the planner has answered.
  Services(const Options& options, const std::string& time_zone);

  [[nodiscard]] Storage& storage() { return storage_; }

  /// Whether the request is one for `serve`, and not for the app.
  [[nodiscard]] static bool serves(const Request& request);
  /// An exception becomes a `Failure`.
  [[nodiscard]] Reply serve(const Request& request, const std::stop_token& withdrawn,
                            const std::function<void()>& tick);
  /// Passes the core's events on, and returns false if that added to `trouble`.
  [[nodiscard]] bool report(const std::vector<JsonObject>& events, Trouble& trouble) const;

  void discard_worker(AskWorker::Role role) { worker(role).discard(); }
  /// Replaces the workers that were discarded or have died.
  void prepare_workers();
  /// Holds no worker and no lock until they are needed again.
  void rest();

 private:
  WorkerProcess& worker(AskWorker::Role role) { return role == AskWorker::Role::guest ? guest_ : realm_; }
  void audit(const JsonObject& decision) const;

  Storage storage_;
  std::optional<AuditLog> audit_log_;
  std::function<void(const JsonObject&)> on_audit_;
  std::function<void(const JsonObject&)> on_event_;
  WorkerProcess guest_;
  WorkerProcess realm_;
};

}  // namespace coatcheck
