#include "host/services.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <variant>

#include "host/callbacks.hpp"
#include "host/machine.hpp"

namespace coatcheck {
namespace {

std::filesystem::path worker_program(const Options& options) {
  if (options.worker.empty()) return find_worker();
  if (::access(options.worker.c_str(), X_OK) != 0) throw_file_error("run the worker", options.worker);
  return std::filesystem::absolute(options.worker);
}

bool has_died(const WorkerProcess& worker) {
  siginfo_t end{};
  return worker.id() != 0 &&
         (::waitid(P_PID, worker.id(), &end, WEXITED | WNOHANG | WNOWAIT) != 0 || end.si_pid != 0);
}

}  // namespace

Services::Services(const Options& options, const std::string& time_zone)
    : storage_(options),
      on_audit_(options.on_audit),
      on_event_(options.on_event),
      guest_(worker_program(options), AskWorker::Role::guest, time_zone, options.limits),
      realm_(worker_program(options), AskWorker::Role::realm, time_zone, options.limits) {
  if (options.audit_file.empty()) return;
  audit_log_.emplace(options.audit_file);
  storage_.keep_apart(options.audit_file);
}

bool Services::serves(const Request& request) {
  return std::holds_alternative<AskWorker>(request) || std::holds_alternative<DropGuest>(request) ||
         std::holds_alternative<Save>(request) || std::holds_alternative<WriteJournal>(request);
}

Reply Services::serve(const Request& request, const std::stop_token& withdrawn,
                      const std::function<void()>& tick) {
  try {
    if (const auto* question = std::get_if<AskWorker>(&request)) {
      return worker(question->role).ask(question->message, withdrawn, tick);
    }
    if (const auto* save = std::get_if<Save>(&request)) storage_.save(save->state);
    if (const auto* write = std::get_if<WriteJournal>(&request)) storage_.write_journal(*write);
    if (std::holds_alternative<DropGuest>(request)) guest_.discard();
    return Json();
  } catch (...) {
    return Failure{.message = current_error_text()};
  }
}

bool Services::report(const std::vector<JsonObject>& events, Trouble& trouble) const {
  bool well = true;
  for (const JsonObject& event : events) {
    const bool is_decision = event.at("event") == "decision";
    try {
      if (is_decision) {
        audit(event);
      } else if (on_event_ && !trouble.handler) {
        on_event_(event);
      }
    } catch (...) {
      well = false;
      if (!is_decision) trouble.handler = std::current_exception();
      if (is_decision && !trouble.audit) trouble.audit = current_error_text();
    }
  }
  return well;
}

void Services::prepare_workers() {
  for (WorkerProcess* process : {&guest_, &realm_}) {
    if (has_died(*process)) process->discard();
    process->prepare();
  }
}

void Services::rest() {
  guest_.discard();
  realm_.discard();
  storage_.release();
}

void Services::audit(const JsonObject& decision) const {
  const JsonObject line = audit_line(decision);
  if (audit_log_) audit_log_->append(line);
  if (on_audit_) on_audit_(line);
}

}  // namespace coatcheck
