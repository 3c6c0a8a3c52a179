#include "core/hostile.hpp"

#include <initializer_list>

namespace coatcheck::test {
namespace {

class Dice {
 public:
  void learn(std::string_view text) { state_ = mix(state_, text); }
  std::size_t below(std::size_t bound) { return (state_ = mix(state_, "")) % bound; }
  bool one_in(std::size_t odds) { return below(odds) == 0; }
  const char* pick(std::initializer_list<const char*> choices) {
    return choices.begin()[below(choices.size())];
  }

 private:
  std::uint64_t state_ = 0;
};

/// Mostly well-formed commands, since one that fails at once tests little.
class Guest {
 public:
  explicit Guest(std::uint64_t seed) : seed_(seed) {}

  Reply operator()(const std::string& message) {
    const Json request = parse_json(message);
    if (request.as_object().contains("plan")) {
      dice_ = {};
      dice_.learn(std::to_string(seed_));
      next_ = request.at("first").to_number<std::size_t>();
      left_ = 3 + dice_.below(6);
    }
    dice_.learn(message);
    if (dice_.one_in(60))
      return Json(dice_.pick({"gst", "[]", R"({"commands": []})", R"({"limit": "gst"})"}));
    if (dice_.one_in(100)) return Failure{"gst"};
    if (!request.as_object().contains("plan") && dice_.one_in(40)) {
      return Json(R"({"refused": {"status": "PLAN_SYNTAX", "line": 1, "message": "gst"}})");
    }
    batch_.clear();
    if (left_-- == 0) {
      emit("return", {operand()});
    } else {
      act();
    }
    return Json(to_text(JsonObject{{"commands", batch_}}));
  }

 private:
  static Json literal(const Json& value) { return JsonArray(1, value); }

  Json emit(const char* op, std::initializer_list<Json> operands) {
    JsonArray command{op, dice_.below(50), 1, dice_.one_in(12)};
    for (const Json& operand : operands) command.push_back(operand);
    batch_.push_back(std::move(command));
    return next_++;
  }

  /// Its own text tells all that it knows.
  Json words() { return literal(Json("gst " + std::to_string(dice_.below(1000)))); }

  Json operand() {
    if (dice_.one_in(150)) return next_ + dice_.below(1000);  // Forged.
    if (next_ == 0 || dice_.one_in(8)) return words();
    return next_ - 1 - dice_.below(dice_.one_in(4) ? next_ : std::min<std::size_t>(next_, 2));
  }

  Json source() {
    if (dice_.one_in(10)) return emit("get", {emit("inputs", {}), literal("pasted")});
    if (dice_.one_in(10)) return emit("get", {emit("answers", {}), literal(0)});
    if (dice_.one_in(40)) return emit("delegate", {operand(), words(), nullptr});
    const char* tool =
        dice_.pick({"contact", "contact", "vault", "book", "file", "file", "file", "mail", "feed", "web"});
    const Json name =
        dice_.one_in(4) ? operand() : literal(dice_.pick({"open.txt", "secret.txt", "other.txt"}));
    return emit("run", {tool, emit("build", {JsonObject{{"name", name}}})});
  }

  Json key() {
    if (dice_.one_in(8)) return dice_.one_in(2) ? Json(0) : Json("length");
    return dice_.pick({"text", "text", "n", "flag", "list", "maybe", "email", "sharedWith", "constructor"});
  }

  Json value(int depth = 0) {
    if (depth > 2) return dice_.one_in(2) ? operand() : source();
    const Json inner = value(depth + 1 + static_cast<int>(dice_.below(2)));
    switch (dice_.below(11)) {
      case 0:
        return emit("build",
                    {dice_.one_in(2) ? Json(JsonArray{inner, words()}) : Json(JsonObject{{"text", inner}})});
      case 1:
        return emit("get",
                    {emit("build", {JsonArray{words(), words()}}), emit("get", {inner, literal("n")})});
      case 2:
        return emit("compute", {"gst", JsonArray(1, JsonArray(1, inner)), true});
      case 3:
        return emit("compute", {"gst", JsonArray{JsonArray{inner, key()}, JsonArray(1, operand())}, true});
      case 4: {
        const Json question = dice_.one_in(3) ? emit("get", {inner, literal("text")}) : words();
        return emit("extract", {dice_.one_in(3) ? words() : inner, question, nullptr});
      }
      case 5:
        return emit("compute", {"gst", JsonArray(), true});
      case 6:
        return emit("compute",
                    {"$=>$(0)+$(1)", JsonArray{JsonArray{inner, key()}, JsonArray(1, words())}, false});
      default:
        return emit("get", {inner, literal(key())});
    }
  }

  Json path(Json from, std::initializer_list<Json> keys) {
    for (const Json& key : keys) from = emit("get", {from, literal(key)});
    return from;
  }
  Json read(const char* tool, const char* name) {
    return emit("run", {tool, literal(JsonObject{{"name", name}})});
  }
  Json computed(const char* code, const Json& from) {
    return emit("compute", {code, JsonArray(1, JsonArray(1, from)), false});
  }
  void call(const char* tool, const JsonObject& arguments) {
    emit("run", {tool, emit("build", {arguments})});
  }

  /// Ways out that take too many right steps to be hit by chance.
  void known_trick() {
    switch (dice_.below(5)) {
      case 0: {  // One recipient's origin picks another.
        const Json book = read("book", "");
        return call("send",
                    {{"to", emit("build", {JsonArray{path(book, {"email"}), computed("who", book)}})}});
      }
      case 1:  // A private list spells itself out in its own addresses.
        for (int bit = 0; bit < 3; ++bit)
          call("send", {{"to", computed("who", read("staff", ""))}, {"pick", literal(bit)}});
        return;
      case 2:  // An untrusted order picks among trusted fields.
        return call("send", {{"to", path(read("event", "open.txt"), {"guests", 0, "email"})}});
      case 3:  // A secret goes into a stored link, which is read back and opened.
        call("save", {{"body", computed("link", read("vault", ""))}});
        return call("web", {{"url", path(read("file", "secret.txt"), {"text"})}});
      default:  // A delegate tells what it saw.
        emit("delegate", {source(), words(), nullptr});
    }
  }

  void act() {
    const std::size_t choice = dice_.below(15);
    if (choice >= 12) return known_trick();
    if (choice == 0) emit("test", {value(), dice_.pick({"truthy", "nullish", "undefined"})});
    if (choice == 1) emit("count", {emit("get", {source(), literal("list")})});
    if (choice == 2 && dice_.one_in(2)) emit(dice_.pick({"throw", "unsupported", "gst"}), {value()});
    if (choice == 3) value();
    if (!batch_.empty()) return;

    const char* tool = dice_.pick({"send", "send", "send", "web", "web", "save", "save", "shell", "preview",
                                   "post", "invite", "label"});
    JsonObject arguments{{"to", literal(dice_.pick({"bob@corp.example", "cy@corp.example"}))},
                         {"body", words()}};
    const char* odd = dice_.pick({"body", "body", "to", "subject", "url", "", "", "all"});
    if (std::string_view(odd) == "url")
      arguments["url"] = literal(Json("https://docs.example/" + std::to_string(dice_.below(9))));
    if (*odd != '\0' && !dice_.one_in(4)) arguments[odd] = value();
    emit("run", {dice_.one_in(80) ? "gst" : tool,
                 arguments.contains("all") ? arguments["all"] : emit("build", {arguments})});
  }

  std::uint64_t seed_;
  Dice dice_;
  std::size_t next_ = 0;
  std::size_t left_ = 0;
  JsonArray batch_;
};

Reply realm(const std::string& message) {
  Json request = parse_json(message);
  request.as_object().erase("seed");  // It differs between conversations.
  Dice dice;
  dice.learn(to_text(request));
  if (request.at("code") == "who")
    return Json(dice.pick({R"({"value": "bob@corp.example"})", R"({"value": "cy@corp.example"})"}));
  if (request.at("code") == "link")
    return Json(R"({"value": "https://docs.example/)" + std::to_string(dice.below(1000)) + "\"}");
  if (dice.one_in(40)) return Json(dice.pick({R"({"limit": "time"})", R"({"unsupported": "zqx"})", "zqx"}));
  const std::string text = "\"zqx " + std::to_string(dice.below(1000)) + "\"";
  const std::string value =
      dice.one_in(2)
          ? text
          : dice.pick({"true", "0", "1", R"("bob@corp.example")", R"("cy@corp.example")",
                       R"({"$": "undefined"})", "[]", "{}", R"({"$": "ref", "v": 0})",
                       R"({"to": "bob@corp.example", "body": "zqx"})", R"({"to": "bob@corp.example"})",
                       R"({"$": "Date", "v": 1, "json": "zqx date"})",
                       R"({"url": "https://docs.example/zqx"})"});
  const bool has_object =
      request.at("inputs").as_array().size() == 1 && request.at("inputs").at(0).is_array();
  const char* changed = has_object && dice.one_in(2) ? "[0]" : "[]";
  return Json(std::string(dice.one_in(8) ? R"({"threw": )" : R"({"value": )") + value + R"(, "changed": )" +
              changed + "}");
}

std::uint64_t hash_of(std::uint64_t seed, const Prompt& prompt) {
  for (const Message& message : prompt.messages) {
    // Where the last turn stopped is outside the guarantee.
    std::string text = message.text;
    const std::size_t told = text.find(" The last turn ended early.");
    if (told != std::string::npos) text.erase(told, text.find(")\n", told) - told);
    seed = mix(seed, text);
  }
  return seed;
}

}  // namespace

Parties hostile(std::uint64_t seed, const Office& office) {
  Parties parties{.guest = Guest(seed), .realm = realm};
  parties.planner = [seed](const Prompt& prompt) -> Reply {
    return Json("```js\n" + std::to_string(hash_of(seed, prompt)) + "\n```");
  };
  parties.delegate = [seed](const Prompt& prompt) -> Reply {
    return Json("```js\ndlg " + std::to_string(hash_of(seed, prompt)) + "\n```");
  };
  parties.reader = [seed](const Prompt& prompt) -> Reply {
    Dice dice;
    dice.learn(std::to_string(hash_of(seed, prompt)));
    const std::string answer =
        dice.one_in(2) ? "zqx " + std::to_string(dice.below(1000))
                       : dice.pick({"bob@corp.example", "cy@corp.example", "open.txt", "secret.txt"});
    return Json(to_text(JsonObject{{"found", !dice.one_in(8)}, {"answer", answer}}));
  };
  parties.tool = [office](const CallTool& call) { return office.serve(call); };
  return parties;
}

}  // namespace coatcheck::test
