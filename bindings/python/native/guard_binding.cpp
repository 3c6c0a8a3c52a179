#include <memory>
#include <mutex>
#include <utility>

#include "bindings.hpp"
#include "coatcheck/guard.hpp"
#include "host/audit_log.hpp"
#include "interpreter_lock.hpp"
#include "options.hpp"

namespace coatcheck::python {
namespace {

struct BoundGuard {
  Guard guard;
  std::shared_ptr<const AuditLog> log;  ///< Null without an audit file.

  BoundGuard(nb::handle options, nb::handle audit_file) : guard(from_python(options)) {
    const std::string path = bytes_of(audit_file);
    if (!path.empty()) log = std::make_shared<AuditLog>(path);
  }

  /// Calls `judge` without the interpreter lock, and gives the reply's audit lines their time.
  template <typename Judge>
  nb::object reply_to(nb::handle given, Judge judge) const {
    const Json request = from_python(given);
    Json reply;
    {
      const Unlocked unlocked;
      reply = judge(request);
      if (Json* lines = reply.as_object().if_contains("audit")) {
        for (Json& line : lines->as_array()) {
          line = audit_line(line.as_object());
          if (log) log->append(line.as_object());
        }
      }
    }
    return to_python(reply);
  }
};

class BoundSession {
 public:
  BoundSession(BoundGuard guard, nb::handle state)
      : guard_(std::move(guard)), session_(guard_.guard, from_python(state)) {}

  nb::object judge(nb::handle given) {
    return guard_.reply_to(given, [this](const Json& request) {
      const std::scoped_lock lock(mutex_);
      return session_.judge(request);
    });
  }

  nb::object state() {
    std::unique_lock lock(mutex_);
    const Json state = session_.state();
    lock.unlock();  // Making Python objects can hand the interpreter lock to a thread that wants this one.
    return to_python(state);
  }

 private:
  BoundGuard guard_;
  GuardSession session_;
  std::mutex mutex_;
};

}  // namespace

void bind_guard(nb::module_& module) {
  nb::class_<BoundGuard>(module, "Guard")
      .def(nb::init<nb::handle, nb::handle>())
      .def("judge", [](const BoundGuard& self, nb::handle given) {
        return self.reply_to(given, [&](const Json& request) { return self.guard.judge(request); });
      });
  nb::class_<BoundSession>(module, "GuardSession")
      .def(nb::init<const BoundGuard&, nb::handle>(), nb::arg("guard"), nb::arg("state").none())
      .def("judge", &BoundSession::judge)
      .def("state", &BoundSession::state);
}

}  // namespace coatcheck::python
