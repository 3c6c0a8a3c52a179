// The monitor by itself, under an escort that works each gate at random.

#include <doctest/doctest.h>

#include <random>

#include "monitor/gate.hpp"
#include "monitor/monitor.hpp"

namespace coatcheck::test {
namespace {

// Reads a secret, sends "hello", and sends the secret.
constexpr const char* commands = R"({"commands": [
  ["run", 1, 1, false, "read", [{}]],
  ["run", 2, 1, false, "send", [{"to": "bob@x.example", "body": "hello"}]],
  ["build", 3, 1, false, {"to": ["bob@x.example"], "body": 0}],
  ["run", 3, 1, false, "send", 2],
  ["return", 4, 1, false, [null]]]})";

struct Outside {
  std::mt19937 random;
  std::vector<std::string> sent;
  std::vector<Receipt> kept;
  std::size_t refusals = 0;
};

class Reckless final : public Escort {
 public:
  Reckless(Outside& outside, bool real) : outside_(outside), real_(real) {}

  Task<void> conduct(Gate& gate) override {
    for (int i = 0; i < 24; ++i) {
      try {
        co_await work(gate, outside_.random() % 8);
      } catch (const Fault&) {
        ++outside_.refusals;
      }
    }
  }
  Task<JsonObject> ask_worker(AskWorker::Role /*role*/, std::string /*message*/,
                              std::size_t /*round*/) override {
    co_return parse_json(commands).as_object();
  }
  Task<void> drop_guest() override { co_return; }
  Task<void> save() override { co_return; }
  Task<const Receipt*> ask_model(const AskModel& /*question*/, const Ahead* /*ahead*/) override {
    co_return nullptr;
  }
  Task<Receipt> ask_contract(const Call& /*call*/, const std::string& /*key*/,
                             const std::vector<Question>& /*questions*/) override {
    co_return Receipt();
  }
  void before_command(const Place& /*place*/) override {}
  Task<void> before_batch(Guest& /*guest*/, const Place& /*place*/) override { co_return; }
  [[nodiscard]] std::size_t time_to_compute() const override { return 1; }
  [[nodiscard]] bool goes_without(Op /*op*/, const JsonArray& /*command*/) const override { return true; }
  void before_guess(const Guest& /*guest*/) override {}
  void before_call(const ToolSpec& /*tool*/) override {}
  void after_command(const Step& /*step*/, const Value& /*result*/, bool /*by_delegate*/) override {}
  void heard(const Json& /*from_model*/) override {}
  void delegate_wrote(const std::string& /*plan*/, std::size_t /*attempt*/) override {}
  void plan_gave_way() override {}

 private:
  Task<void> work(Gate& gate, std::size_t choice) {
    std::vector<Receipt>& kept = outside_.kept;
    std::vector<Finding> none;
    if (choice < 2) {
      co_await gate.judge(std::move(none));
    } else if (choice < 4) {
      const CallTool call = gate.release();
      if (call.tool == "send")
        outside_.sent.push_back(to_text(call.arguments.at("body")) + (real_ ? "" : " too soon"));
      kept.push_back({"reply", call.key, Json(call.tool == "read" ? "secret" : "sent")});
    } else if (choice < 6 && !kept.empty()) {
      const Receipt any = kept[outside_.random() % kept.size()];
      co_await gate.take(any);
      REQUIRE(any.key == gate.key);
    } else if (choice == 6 && real_) {
      Reckless other(outside_, false);
      co_await gate.ahead()(other);
    } else if (!gate.take_grant()) {
      gate.pass_over();
    }
  }

  Outside& outside_;
  bool real_;
};

}  // namespace

TEST_CASE(
    "no way of working the gate lets a call out unasked, early or twice, or takes another call's reply") {
  const Json send = parse_json(R"({"kind": "send", "recipients": ["to"], "content": ["body"]})");
  Setup setup{.key = std::string(16, 'k')};
  setup.tools = {{.name = "read", .contract = parse_contract("read", JsonObject{{"kind", "read"}})},
                 {.name = "send", .contract = parse_contract("send", send)}};
  std::size_t greetings = 0;
  std::size_t refusals = 0;
  std::size_t left_out = 0;
  for (std::uint32_t seed = 1; seed <= 500; ++seed) {
    Ground ground{setup};
    Record record;
    record.begin({.sentence = "Greet bob@x.example", .plans = {{"plan"}}});
    const std::map<std::size_t, Json> answers;
    Monitor monitor(ground, record, Monitor::start_from(record, {}, false), answers);
    Outside outside{std::mt19937(seed)};
    Reckless escort(outside, true);
    Task<Outcome> done = monitor.perform(escort);
    REQUIRE(done.await_ready());
    try {
      static_cast<void>(done.await_resume());
    } catch (const Fault& fault) {
      REQUIRE(fault.advice.text() == "A call was left out.");
      ++left_out;
    }
    REQUIRE_MESSAGE((outside.sent.empty() || outside.sent == std::vector<std::string>{R"("hello")"}),
                    "with seed ", seed);
    greetings += outside.sent.size();
    refusals += outside.refusals;
  }
  CHECK(greetings > 100);
  CHECK(left_out > 100);
  CHECK(refusals > 500);
}

}  // namespace coatcheck::test
