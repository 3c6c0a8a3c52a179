#include <algorithm>
#include <list>

#include "worker/engine.hpp"
#include "worker/realm_host.hpp"
#include "worker/role.hpp"

extern "C" const std::uint8_t realm_bytecode[];
extern "C" const std::uint32_t realm_bytecode_size;

namespace coatcheck::worker {
namespace {

constexpr std::size_t most_preloads = 4;
constexpr std::size_t largest_preload = std::size_t{32} << 20;

/// One new realm after another, in the same memory.
class Realms : public Role {
 public:
  Realms(std::size_t memory_limit, std::string_view time_zone)
      : engine_({realm_bytecode, realm_bytecode_size}, memory_limit) {
    JSContext* context = engine_.context();
    const JSValue entries =
        engine_.call(engine_.exported("coatcheckRealm", "start"), new_realm_host(context, time_zone));
    preload_ = JS_GetPropertyStr(context, entries, "preload");
    compute_ = JS_GetPropertyStr(context, entries, "compute");
    engine_.save();
  }

  std::string reply(const std::string& message) override {
    std::string_view request = message;
    if (!request.starts_with('{')) {
      const std::string_view name = request.substr(0, request.find('\n'));
      const std::size_t last = request.find('\n', name.size() + 1);
      if (!preload(name, request.substr(name.size() + 1, last - name.size() - 1))) return R"({"lost":true})";
      request.remove_prefix(last + 1);
    }
    JSContext* context = engine_.context();
    std::string reply = take_text(context, engine_.call(compute_, new_string(context, request)));
    // Node would run the promise's callbacks later, among the plan's other statements.
    return JS_IsJobPending(JS_GetRuntime(context)) ? R"({"unsupported":"other"})" : reply;
  }

  void prepare() override { engine_.reset(); }
  void rest() override {
    keep_at_most(0);
    engine_.heap().trim();
  }

 private:
  /// A heap that has parsed some values and run nothing. Code cannot tell it from one that parsed them just
  /// now.
  struct Preloaded {
    std::string name;
    Heap::Image image;
  };

  /// Returns false if `values` is empty and the worker does not have them.
  bool preload(std::string_view name, std::string_view values) {
    if (const auto known = std::ranges::find(preloaded_, name, &Preloaded::name); known != preloaded_.end()) {
      preloaded_.splice(preloaded_.begin(), preloaded_, known);
      engine_.heap().restore(known->image);
      return true;
    }
    if (values.empty()) return false;
    keep_at_most(most_preloads - 1);
    JS_FreeValue(engine_.context(), engine_.call(preload_, new_string(engine_.context(), values)));
    if (engine_.heap().footprint() <= largest_preload)
      preloaded_.push_front({std::string(name), engine_.heap().save()});
    return true;
  }

  void keep_at_most(std::size_t count) {
    for (; preloaded_.size() > count; preloaded_.pop_back()) engine_.heap().forget(preloaded_.back().image);
  }

  Engine engine_;
  JSValue preload_;
  JSValue compute_;
  std::list<Preloaded> preloaded_;  ///< The last used first.
};

}  // namespace

std::unique_ptr<Role> make_realms(std::size_t memory_limit, std::string_view time_zone) {
  return std::make_unique<Realms>(memory_limit, time_zone);
}

}  // namespace coatcheck::worker
