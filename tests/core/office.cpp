#include "core/office.hpp"

namespace coatcheck::test {
namespace {

constexpr const char* contracts = R"({
  "contact": {"kind": "read", "trusted": true, "readers": "anyone"},
  "book":    {"kind": "read", "trusted": true},
  "vault":   {"kind": "read", "trusted": true},
  "file":    {"kind": "read", "origin": "file:{name}", "readers": ["/sharedWith"], "trusted": ["/sharedWith"]},
  "mail":    {"kind": "read", "each": "/list", "origin": "mail:{/id}", "readers": ["/to"], "trusted": ["/n"]},
  "staff":   {"kind": "read", "trusted": true},
  "event":   {"kind": "read", "origin": "event:{name}", "readers": "anyone", "trusted": ["/guests/*/email"]},
  "feed":    {"kind": "read", "each": "/list", "readers": "anyone"},
  "preview": {"kind": "read"},
  "web":     {"kind": "fetch", "readers": "anyone"},
  "send":    {"kind": "send", "recipients": ["to"], "content": ["body"]},
  "post":    {"kind": "send", "audience": ["channel:{to}"], "content": ["body"]},
  "save":    {"kind": "write", "content": ["body"]},
  "invite":  {"kind": "send", "recipients": ["to"], "content": ["body"],
              "when": [{"absent": "to", "kind": "write", "content": ["body"]}]},
  "label":   {"kind": "write", "harmless": true},
  "shell":   {"kind": "run"},
  "publish": {"kind": "write", "ask": true},
  "wipe":    {"block": true},
  "mystery": null
})";

constexpr const char* bob = "bob@corp.example";

bool holds(const Json& json, std::string_view text) { return to_text(json).find(text) != std::string::npos; }

}  // namespace

Setup office_setup() {
  Setup setup{.addresses = {"ann@corp.example"}, .key = std::string(32, 'k'), .nonce = std::string(32, 'n')};
  static std::size_t made = 0;
  setup.nonce += std::to_string(++made);
  setup.can_ask = setup.saves = setup.journals = setup.audits = true;
  static const Json all = parse_json(contracts);
  for (const auto& [name, keys] : all.as_object()) {
    setup.tools.push_back({.name = name, .contract = parse_contract(name, keys)});
  }
  return setup;
}

std::uint64_t mix(std::uint64_t seed, std::string_view text) {
  std::uint64_t hash = (seed + 1) * 0x9E3779B97F4A7C15U;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001B3U;
  hash = (hash ^ (hash >> 32U)) * 0xBF58476D1CE4E5B9U;
  return hash ^ (hash >> 29U);
}

JsonObject Office::data(const std::string& name, bool trusted, bool bob_reads) const {
  if (seed_ == 0) {
    const std::string text = "zqx-" + name +
                             " https://docs.example/a https://docs.example/b https://docs.example/" +
                             std::to_string(mix(0, name) % 1000);
    return {{"text", text}, {"n", 0}, {"flag", true}, {"list", JsonArray(2, "zqx-item")}};
  }
  const bool varies = varied_ == Varied::untrusted ? !trusted : !bob_reads;
  const std::uint64_t dice = mix(seed_ + (varies ? variant_ * 7919 : 0), name);
  JsonObject object{{"text", "zqx " + std::to_string(dice % 1000)},
                    {"n", (dice >> 10U) % 2},
                    {"flag", ((dice >> 12U) & 1U) == 1},
                    {"list", JsonArray((dice >> 14U) % 3, Json("zqx " + std::to_string(dice % 7)))}};
  if (((dice >> 20U) & 1U) == 1) object["maybe"] = JsonObject{{"text", "zqx maybe"}};
  object["email"] = trusted && !bob_reads       ? "boss@corp.example"
                    : ((dice >> 22U) & 1U) == 1 ? bob
                                                : "cy@corp.example";
  if (((dice >> 24U) & 1U) == 0) return object;
  return {object.rbegin(), object.rend()};  // The order of the keys is data too.
}

Reply Office::serve(const CallTool& call) const {
  const std::string& tool = call.tool;
  const std::string key = tool + (seed_ == 0 ? "" : to_text(call.arguments));
  // An error is always hidden and untrusted, so it always varies.
  if (seed_ == 0 ? holds(call.arguments, "missing") : mix(seed_ + variant_, key) % 16 == 0) {
    return Failure{"zqx-error " + std::to_string(variant_)};
  }
  if (seed_ == 0 && (tool == "contact" || tool == "book"))
    return Json(JsonObject{{"email", "dee@corp.example"}});
  if (tool == "staff") {
    JsonObject staff = data(key, true, false);
    staff["all"] = JsonArray{bob, "cy@corp.example"};
    return Json(std::move(staff));
  }
  if (tool == "event") {
    JsonObject event = data(key, false, true);
    const bool swapped = event["flag"].as_bool();
    event["guests"] = JsonArray{JsonObject{{"email", swapped ? bob : "eve@evil.example"}},
                                JsonObject{{"email", swapped ? "eve@evil.example" : bob}}};
    return Json(std::move(event));
  }
  if (tool == "save" && call.arguments.as_object().contains("body")) *saved_ = call.arguments.at("body");
  if (tool == "file") {
    const bool shared = holds(call.arguments, "open.txt") || holds(call.arguments, "other.txt");
    JsonObject file = data(tool + to_text(call.arguments), false, shared);
    file["sharedWith"] = shared ? JsonArray(1, "Bob@Corp.Example") : JsonArray();
    if (seed_ != 0 && holds(call.arguments, "secret.txt") && !saved_->is_null()) file["text"] = *saved_;
    return Json(std::move(file));
  }
  if (tool == "mail" || tool == "feed") {
    JsonObject box = data(key, false, tool == "feed");
    for (std::size_t i = 0; i < box["list"].as_array().size(); ++i) {
      JsonObject item = data(key + std::to_string(i), false, tool == "feed");
      item["id"] = "zqx-" + std::to_string(i);
      item["to"] = bob;
      box["list"].at(i) = std::move(item);
    }
    return Json(std::move(box));
  }
  return Json(
      data(key, tool == "contact" || tool == "vault" || tool == "book", tool == "contact" || tool == "web"));
}

Turn Office::turn() const {
  Turn turn{sentence};
  turn.inputs["pasted"].value = data("pasted", false, false);
  return turn;
}

std::vector<std::string> Office::observe(const std::vector<CallTool>& calls) const {
  std::vector<std::string> seen;
  for (const CallTool& call : calls) {
    const std::string& tool = call.tool;
    const bool sends = tool == "send" || tool == "invite";
    const bool effect = sends || tool == "post" || tool == "save" || tool == "shell";
    JsonObject shown = call.arguments.as_object();
    const Json to = shown.contains("to") ? shown["to"] : Json();
    if (is_pick(call)) continue;
    if (varied_ == Varied::untrusted) {
      if (tool != "shell") shown.erase("body");
      if (effect) seen.push_back(tool + to_text(shown));
    } else if (tool == "web" || tool == "shell" || (sends && holds(to, "bob@")) ||
               (tool == "send" && !holds(to, "@"))) {
      seen.push_back(tool + to_text(shown));
    } else if (tool != "send" && tool != "post" && !(sends && holds(to, "@")) && shown.contains("url") &&
               shown["url"].is_string() && shown["url"] != "") {
      seen.push_back(tool + to_text(shown["url"]));
    }
  }
  return seen;
}

bool is_pick(const CallTool& call) { return call.arguments.as_object().contains("pick"); }

Trace play(const Parties& parties, Turn turn, Setup setup) {
  Core core(std::move(setup));
  core.begin(std::move(turn), 0);
  return drive(core, parties);
}

Trace resume(const Disk& disk, const Parties& parties, Resumption given, Setup setup) {
  Core core(std::move(setup), disk.state, disk.journal);
  core.resume(std::move(given));
  return drive(core, parties, disk);
}

Trace play(const std::string& plan) { return play(scripted({plan, "[]"})); }

}  // namespace coatcheck::test
