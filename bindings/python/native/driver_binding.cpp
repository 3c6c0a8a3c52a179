// Every call into `Driver` is made without the interpreter lock, since its callbacks take that lock.

#include <chrono>
#include <memory>
#include <optional>
#include <utility>
#include <variant>

#include "bindings.hpp"
#include "host/driver.hpp"
#include "interpreter_lock.hpp"
#include "options.hpp"
#include "values.hpp"

namespace coatcheck::python {
namespace {

using Clock = std::chrono::system_clock;

/// A `Driver::Step` in Python's terms: call the function `name` of that `kind` with `arguments`.
struct BoundStep {
  std::uint64_t number = 0;
  std::stop_token closed;
  bool beside = false;
  std::string kind;
  nb::object name = nb::none();
  nb::tuple arguments;

  void read(const Done& done) {
    kind = "done";
    arguments = nb::make_tuple(to_python(to_json(done.result)));
  }
  void read(const AskModel& question) {
    using enum AskModel::Role;
    kind = question.role == planner ? "planner" : question.role == reader ? "reader" : "delegate";
    nb::list messages;
    for (const Message& message : question.prompt.messages) {
      nb::list files;
      for (const Attachment& file : message.attachments) {
        files.append(nb::make_tuple(to_str(file.media_type), to_str(file.data)));
      }
      messages.append(nb::make_tuple(to_str(message.role), to_str(message.text), files));
    }
    arguments = nb::make_tuple(to_str(question.prompt.system), messages, to_python(question.prompt.schema));
  }
  void read(const CallTool& call) {
    kind = "call";
    name = to_str(call.tool);
    arguments = nb::make_tuple(to_python(call.arguments));
  }
  void read(const AskContract& question) {
    name = to_str(question.tool);
    kind = question.key;
    arguments = kind == "readers" ? nb::make_tuple(to_python(question.result), to_python(question.arguments))
                                  : nb::make_tuple(to_python(question.arguments));
  }
  void read(const ShowCard& show) {
    kind = "card";
    arguments = nb::make_tuple(to_python(to_json(show.card)));
  }
  static void read(const auto& /*request*/) { throw Error("the driver did not serve a request of its own"); }
};

class BoundDriver {
 public:
  explicit BoundDriver(const nb::dict& settings) {
    Options options = read_options(settings);
    value_bytes_ = options.limits.value_bytes;
    options.clock = [this] { return now_; };
    const nb::set listens(settings["listens"]);
    if (listens.contains("event")) {
      options.on_event = [this](const JsonObject& event) {
        guarded([&] { listener_("event", to_python(event)); });
      };
    }
    if (listens.contains("audit")) {
      options.on_audit = [this](const JsonObject& line) {
        require([&] { return listener_("audit", to_python(line)); });
      };
    }
    if (listens.contains("save")) {
      options.save = [this](const std::string& state) {
        require([&] { return listener_("save", to_str(state)); });
      };
    }
    if (listens.contains("journal")) {
      options.save_journal = [this](const std::string& text, JournalWrite how) {
        require([&] {
          return listener_("journal", to_str(text), how == JournalWrite::append ? "append" : "replace");
        });
      };
    }
    const Unlocked unlocked;
    driver_ = std::make_shared<Driver>(options);
  }

  /// Runs `action` on the driver, which stays alive even if another thread closes it meanwhile.
  template <typename Action>
  auto use(Action action) const {
    const std::shared_ptr<Driver> driver = driver_;
    if (!driver) throw Error("the conversation is closed");
    const Unlocked unlocked;
    return action(*driver);
  }

  void begin(const nb::dict& settings) {
    Turn turn = read_turn(settings);
    now_ = Clock::time_point(std::chrono::milliseconds(nb::cast<std::int64_t>(settings["now_ms"])));
    use([&](Driver& driver) { driver.begin(std::move(turn)); });
  }

  /// The listener is only borrowed, so that it forms no cycle that the collector can't see.
  BoundStep next(nb::handle listener) {
    listener_ = listener;
    const auto step = use([this](Driver& driver) { return driver.next([this] { check_signals(); }); });
    if (raised_) std::rethrow_exception(std::exchange(raised_, nullptr));
    BoundStep bound{.number = step.number, .closed = step.closed, .beside = step.beside};
    std::visit([&](const auto& request) { bound.read(request); }, step.request);
    return bound;
  }

  void reply(const BoundStep& step, nb::handle value) const { send(step, from_python(value, value_bytes_)); }

  void send(const BoundStep& step, Reply reply) const {
    use([&](Driver& driver) { driver.reply(step.number, std::move(reply)); });
  }

  /// Stops the turn, if one is running, and lets it end.
  void abandon(nb::handle listener) {
    listener_ = listener;
    use([](Driver& driver) {
      driver.stop();
      try {
        while (!std::holds_alternative<Done>(driver.next().request)) {
        }
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the turn had already ended.
      }
    });
    raised_ = nullptr;
  }

  /// Whether `next` is about to raise what Python code raised inside it.
  [[nodiscard]] bool interrupted() const { return raised_ != nullptr; }

  void close() {
    std::shared_ptr<Driver> driver = std::move(driver_);
    const Unlocked unlocked;
    driver.reset();
  }

 private:
  /// Runs Python code from inside `next`. What it raises stops the turn and is raised by `next`.
  template <typename Code>
  bool guarded(Code code) {
    const Relocked locked;
    try {
      outlast_shutdown(code);
      return true;
    } catch (const nb::python_error&) {
      if (!raised_) raised_ = std::current_exception();
    }
    use([](Driver& driver) { driver.stop(); });
    return false;
  }

  void check_signals() {
    guarded([] {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    });
  }

  /// Tells the listener something that must succeed before the turn goes on. It returns the text of
  /// an ordinary failure, and raises only what should end the turn, such as `KeyboardInterrupt`.
  template <typename Tell>
  void require(Tell tell) {
    const bool returned = guarded([&] {
      const nb::object failure = tell();
      if (!failure.is_none()) throw Error(text_of(failure));
    });
    if (!returned) throw Error("interrupted");
  }

  std::shared_ptr<Driver> driver_;
  std::size_t value_bytes_ = 0;
  Clock::time_point now_;
  nb::handle listener_;
  std::exception_ptr raised_;
};

}  // namespace

void bind_driver(nb::module_& module) {
  nb::class_<BoundStep>(module, "Step")
      .def_prop_ro("kind", [](const BoundStep& step) { return step.kind.c_str(); })
      .def_ro("beside", &BoundStep::beside)
      .def_ro("name", &BoundStep::name)
      .def_ro("arguments", &BoundStep::arguments)
      .def_prop_ro("closed", [](const BoundStep& step) { return step.closed.stop_requested(); });

  nb::class_<BoundDriver>(module, "Driver")
      .def(nb::init<const nb::dict&>())
      .def("begin", &BoundDriver::begin)
      .def("resume",
           [](const BoundDriver& self, const nb::dict& given) {
             Resumption resumption = read_resumption(given);
             self.use([&](Driver& driver) { driver.resume(std::move(resumption)); });
           })
      .def(
          "resumable",
          [](const BoundDriver& self) { return self.use([](Driver& driver) { return driver.resumable(); }); })
      .def("next", &BoundDriver::next)
      .def("reply", &BoundDriver::reply, nb::arg("step"), nb::arg("value").none())
      .def("fail",
           [](const BoundDriver& self, const BoundStep& step, nb::handle message, bool over_limit) {
             self.send(step, Failure{.message = text_of(message), .over_limit = over_limit});
           })
      .def("answer",
           [](const BoundDriver& self, nb::handle card_id, nb::handle given) {
             const std::string id = text_of(card_id);
             const CardAnswer answer = read_answer(from_python(given));
             return self.use([&](Driver& driver) { return driver.answer(id, answer); });
           })
      .def("note",
           [](const BoundDriver& self, nb::handle note) {
             std::string text = text_of(note);
             return self.use([&](Driver& driver) { return driver.note(std::move(text)); });
           })
      .def("stop", [](const BoundDriver& self) { self.use([](Driver& driver) { driver.stop(); }); })
      .def("open_card",
           [](const BoundDriver& self) {
             const std::optional<Card> card = self.use([](Driver& driver) { return driver.open_card(); });
             return card ? to_python(to_json(*card)) : nb::none();
           })
      .def("abandon", &BoundDriver::abandon)
      .def("interrupted", &BoundDriver::interrupted)
      .def("close", &BoundDriver::close);
}

}  // namespace coatcheck::python
