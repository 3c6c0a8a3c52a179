#include <utility>

#include "worker/engine.hpp"
#include "worker/realm_host.hpp"
#include "worker/role.hpp"

extern "C" const std::uint8_t realm_bytecode[];
extern "C" const std::uint32_t realm_bytecode_size;

namespace coatcheck::worker {
namespace {

/// One realm after another, in the same memory.
class Realm {
 public:
  Realm(std::size_t memory_limit, std::string_view time_zone)
      : engine_({realm_bytecode, realm_bytecode_size}, memory_limit),
        compute_(engine_.call(engine_.exported("coatcheckRealm", "start"),
                              new_realm_host(engine_.context(), time_zone))),
        most_kept_(engine_.heap().footprint() + (std::size_t{512} << 10)) {
    engine_.save();
  }

  void discard() {
    if (std::exchange(used_, false)) engine_.reset();
  }

  std::string compute(const std::string& message) {
    // What earlier computations left behind must not use up this one's memory.
    discard_if_large();
    used_ = true;
    JSContext* context = engine_.context();
    std::string reply = take_text(context, engine_.call(compute_, new_string(context, message)));
    if (!JS_IsJobPending(JS_GetRuntime(context))) return reply;
    // Node would run the promise's callbacks later, among the plan's other statements.
    discard();
    return R"({"unsupported":"other"})";
  }

  /// It discards only what the next computation would. Otherwise a plan could use it as a clock.
  void rest() {
    discard_if_large();
    engine_.heap().trim();
  }

 private:
  void discard_if_large() {
    if (engine_.heap().footprint() > most_kept_) discard();
  }

  Engine engine_;
  JSValue compute_;
  std::size_t most_kept_;
  bool used_ = false;
};

class Realms : public Role {
 public:
  Realms(std::size_t memory_limit, std::string time_zone)
      : memory_limit_(memory_limit), time_zone_(std::move(time_zone)), kept_(memory_limit_, time_zone_) {}

  std::string reply(const std::string& message) override {
    const std::string_view choice = find_member(message, "realm").value_or("");
    if (choice.starts_with(R"("aside")")) {
      if (!aside_) aside_.emplace(memory_limit_, time_zone_);
      std::string reply = aside_->compute(message);
      aside_->discard();
      return reply;
    }
    if (!choice.starts_with(R"("same")")) kept_.discard();
    return kept_.compute(message);
  }

  void rest() override {
    kept_.rest();
    if (aside_) aside_->rest();
  }

 private:
  std::size_t memory_limit_;
  std::string time_zone_;
  Realm kept_;
  std::optional<Realm> aside_;
};

}  // namespace

std::unique_ptr<Role> make_realms(std::size_t memory_limit, std::string time_zone) {
  return std::make_unique<Realms>(memory_limit, std::move(time_zone));
}

}  // namespace coatcheck::worker
