#include "worker/engine.hpp"
#include "worker/realm_host.hpp"
#include "worker/role.hpp"

extern "C" const std::uint8_t realm_bytecode[];
extern "C" const std::uint32_t realm_bytecode_size;

namespace coatcheck::worker {
namespace {

/// One new realm after another, in the same memory.
class Realms : public Role {
 public:
  Realms(std::size_t memory_limit, std::string_view time_zone)
      : engine_({realm_bytecode, realm_bytecode_size}, memory_limit),
        compute_(engine_.call(engine_.exported("coatcheckRealm", "start"),
                              new_realm_host(engine_.context(), time_zone))) {
    engine_.save();
  }

  std::string reply(const std::string& message) override {
    JSContext* context = engine_.context();
    std::string reply = take_text(context, engine_.call(compute_, new_string(context, message)));
    // Node would run the promise's callbacks later, among the plan's other statements.
    return JS_IsJobPending(JS_GetRuntime(context)) ? R"({"unsupported":"other"})" : reply;
  }

  void prepare() override { engine_.reset(); }
  void rest() override { engine_.heap().trim(); }

 private:
  Engine engine_;
  JSValue compute_;
};

}  // namespace

std::unique_ptr<Role> make_realms(std::size_t memory_limit, std::string_view time_zone) {
  return std::make_unique<Realms>(memory_limit, time_zone);
}

}  // namespace coatcheck::worker
