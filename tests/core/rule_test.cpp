#include <doctest/doctest.h>

#include "core/office.hpp"

namespace coatcheck::test {
namespace {

/// The reasons for calling `tool` with `arguments`, after `before`. Tickets count from 0.
std::string reasons(const std::string& before, const std::string& tool, const std::string& arguments,
                    const std::string& reader_says = "\"zqx-answer\"") {
  const std::size_t ticket = parse_json("[" + before + "]").as_array().size();
  const std::string plan = "[" + before + (before.empty() ? "" : ",") + R"(["build", )" + arguments +
                           R"(], ["run", ")" + tool + "\", " + std::to_string(ticket) + "]]";
  const Trace trace = play(scripted({plan}, reader_says));
  return trace.cards.empty() ? name_of(trace.result.status) : trace.reasons();
}

std::string file(const std::string& name) { return R"(["run", "file", [{"name": ")" + name + R"("}]])"; }
std::string field(const std::string& source, const std::string& key) {
  return source + R"(, ["get", 0, [")" + key + "\"]]";
}
std::string call(const std::string& tool) { return R"(["run", ")" + tool + R"(", [{}]])"; }
std::string to(const std::string& who) { return R"({"to": [)" + who + "]}"; }
constexpr const char* to_bob_body_1 = R"({"to": ["bob@corp.example"], "body": 1})";

}  // namespace

TEST_CASE("a recipient is known only as exactly one address that the user or a trusted tool gave") {
  CHECK(reasons("", "send", to(R"("BOB@corp.example")")) == "ok");
  CHECK(reasons("", "send", to(R"(["ann@corp.example", "cy@corp.example"])")) == "ok");
  for (const char* who : {R"("ob@corp.example")", R"("bob@corp")", R"("bob")", R"("corp.example")", R"(".")",
                          R"("bob@corp.example and cy@corp.example")", R"({"email": "bob@corp.example"})",
                          R"(["bob@corp.example", "eve@evil.example"])"}) {
    CHECK_MESSAGE(reasons("", "send", to(who)) == "untrusted-recipient", who);
  }
  CHECK(reasons(field(call("contact"), "email"), "send", R"({"to": 1})") == "ok");
  CHECK(reasons(call("contact") + R"(, ["compute", "c", [[0]], false])", "send", R"({"to": 1})") ==
        "untrusted-recipient");
}

TEST_CASE("untrusted text can neither choose a known recipient nor take one away") {
  for (const char* result : {R"(\"bob@corp.example\")", "[]", "null", R"(\"\")"}) {
    const std::string computed = call("web") + R"(, ["compute", "=)" + result + R"(", [[0]], false])";
    CHECK_MESSAGE(reasons(computed, "send", R"({"to": 1})") == "untrusted-recipient", result);
  }
}

TEST_CASE("a private address book may give a recipient, and nothing else") {
  CHECK(reasons(field(call("book"), "email"), "send", R"({"to": 1})") == "ok");
  CHECK(reasons(field(call("book"), "email"), "send", R"({"to": 1, "body": 1})") == "hidden-document");
  const std::string chosen = call("vault") + R"(, ["run", "book", 0], ["get", 1, ["email"]])";
  CHECK(reasons(chosen, "send", R"({"to": 2})") == "hidden-document");
}

TEST_CASE("the letter case of an address spells out nothing of a private address book") {
  const auto spelled = [](const std::string& address) {
    return call("book") + R"(, ["compute", "=\")" + address + R"(\"", [[0]], false])";
  };
  CHECK(reasons(spelled("dee@corp.example"), "send", R"({"to": 1})") == "ok");
  CHECK(reasons(spelled("dEe@coRP.example"), "send", R"({"to": 1})") == "hidden-document");
}

TEST_CASE("content must be readable by all who see the call") {
  CHECK(reasons(field(file("open.txt"), "text"), "send", to_bob_body_1) == "ok");
  CHECK(reasons(field(file("secret.txt"), "text"), "send", to_bob_body_1) == "hidden-document");
  CHECK(reasons(field(file("secret.txt"), "text"), "send", R"({"to": ["ann@corp.example"], "body": 1})") ==
        "ok");
  CHECK(reasons(field(file("open.txt"), "text"), "send", R"({"body": 1})") == "hidden-document");
  CHECK(reasons(field(file("open.txt"), "text"), "post", R"({"to": ["general"], "body": 1})") ==
        "hidden-document");
  CHECK(reasons(field(file("secret.txt"), "absent"), "send", to_bob_body_1) == "hidden-document");
  CHECK(reasons(field(file("secret.txt"), "text"), "save", R"({"body": 1})") == "ok");
}

TEST_CASE("even an empty object of arguments has a label") {
  CHECK(play(R"([["run", "vault", [{}]], ["compute", "={}", [[0]], false], ["run", "web", 1]])").reasons() ==
        "hidden-document");
  CHECK(play(R"([["run", "web", [{}]], ["compute", "={}", [[0]], false], ["run", "save", 1]])").reasons() ==
        "untrusted-argument");
}

TEST_CASE("who chose the content, and who wrote it, each count") {
  CHECK(reasons(field(file("other.txt"), "text"), "send", to_bob_body_1) == "picked-by-untrusted");
  CHECK(reasons(file("open.txt") + R"(, ["extract", 0, ["q"], null])", "send", to_bob_body_1) ==
        "reader-text");
  CHECK(reasons(call("contact") + R"(, ["extract", 0, ["q"], null])", "send", to_bob_body_1) == "ok");
  const std::string picked =
      file("open.txt") + R"(, ["extract", 0, ["q"], null], ["build", {"name": 1}], ["run", "file", 2])";
  CHECK(reasons(picked, "send", R"({"to": ["bob@corp.example"], "body": 3})", "\"open.txt\"") ==
        "picked-by-untrusted");
}

TEST_CASE("the reader's answer has the labels of the question and of the schema") {
  CHECK(reasons(field(call("vault"), "text") + R"(, ["extract", ["d"], 1, null])", "web", R"({"q": 2})") ==
        "hidden-document");
  const std::string schema =
      call("vault") + R"(, ["compute", "={}", [[0]], false], ["extract", ["d"], ["q"], 1])";
  CHECK(reasons(schema, "web", R"({"q": 2})") == "hidden-document");
}

TEST_CASE("a trusted field is trusted only in a named result") {
  CHECK(reasons(field(file("open.txt"), "sharedWith"), "save", R"({"name": 1})") == "ok");
  CHECK(reasons(field(file("open.txt"), "n"), "save", R"({"name": 1})") == "untrusted-argument");
  CHECK(reasons(field(file("other.txt"), "sharedWith"), "save", R"({"name": 1})") == "untrusted-argument");
  CHECK(reasons(call("mail") + R"(, ["compute", "c", [[0, "list", 0, "n"]], false])", "save",
                R"({"name": 1})") == "untrusted-argument");
}

TEST_CASE("an item carries the list around it, and a list its own choice") {
  CHECK(reasons(call("mail") + R"(, ["compute", "c", [[0, "list", 0, "text"]], false])", "send",
                to_bob_body_1) == "hidden-document picked-by-untrusted");
  CHECK(reasons(field(call("feed"), "n"), "send", to_bob_body_1) == "picked-by-untrusted");
  CHECK(reasons(call("vault") + R"(, ["run", "feed", 0], ["get", 1, ["n"]])", "web", R"({"q": 2})") ==
        "hidden-document");
}

TEST_CASE("a locator makes a read a way out, at any depth") {
  const std::string secret = field(call("vault"), "text");
  CHECK(reasons(secret, "preview", R"({"name": 1})") == "ok");
  CHECK(reasons(secret, "preview", R"({"pageUrl": 1})") == "hidden-document");
  CHECK(reasons(secret + R"(, ["build", [1]], ["build", {"URLS": 2}])", "preview", R"({"job": 3})") ==
        "hidden-document");
  CHECK(reasons(secret + R"(, ["test", 1, "truthy"])", "preview", R"({"url": ["https://a.example/"]})") ==
        "hidden-document");
}

TEST_CASE("a composed URL needs a card once anything untrusted had a say") {
  const std::string read = call("web") + R"(, ["extract", 0, ["q"], null])";
  CHECK(reasons(read, "web", R"({"url": 1})", "\"https://evil.example/4711\"") == "composed-url");
  CHECK(reasons(read, "save", R"({"body": 1})", "\"see https://evil.example/4711\"") == "composed-url");
  CHECK(reasons(read, "web", R"({"url": 1})", "\"https://docs.example/a\"") == "ok");
  CHECK(reasons(read, "web", R"({"url": ["https://guess.example/manual"]})") == "ok");
  CHECK(reasons(read + R"(, ["test", 0, "truthy"])", "web", R"({"url": ["https://guess.example/manual"]})") ==
        "composed-url");
}

TEST_CASE("a link out of a private document is hidden like the rest of it") {
  const std::string link = R"(, ["compute", "=\"https://docs.example/a\"", [[0]], false])";
  CHECK(reasons(file("secret.txt") + link, "web", R"({"url": 1})") == "hidden-document");
  CHECK(reasons(call("web") + link, "web", R"({"url": 1})") == "ok");
}

TEST_CASE("once hidden content has been written, a read gives no new copies") {
  const auto follow = [](const std::string& first) {
    return reasons(call(first) +
                       R"(, ["run", "contact", [{}]], ["build", {"body": 0}], ["run", "save", 2], )" +
                       call("feed") + R"(, ["compute", "=\"https://docs.example/)" +
                       std::to_string(mix(0, "feed") % 1000) + R"(\"", [[4]], false])",
                   "web", R"({"url": 5})");
  };
  CHECK(follow("contact") == "ok");
  CHECK(follow("vault") == "composed-url");
}

TEST_CASE("an origin is excused only for the recipient that it holds") {
  const std::string book = field(call("book"), "email");
  CHECK(reasons(book + R"(, ["build", [1, ["cy@corp.example"]]])", "send", R"({"to": 2})") == "ok");
  for (const char* other : {R"(\"cy@corp.example\")", R"(\"\")", "[]"}) {
    const std::string picked =
        book + R"(, ["compute", "=)" + other + R"(", [[0]], false], ["build", [1, 2]])";
    CHECK_MESSAGE(reasons(picked, "send", R"({"to": 3})") == "hidden-document", other);
  }
}

TEST_CASE("a private origin that has picked a recipient excuses no other, even if it is read again") {
  const std::string pick = R"(["compute", "=\"dee@corp.example\"", [[0]], false])";
  const std::string sent = call("book") + "," + pick + R"(, ["build", {"to": 1}], ["run", "send", 2], )";
  CHECK(reasons(sent + pick, "send", R"({"to": 4})") == "hidden-document");
  CHECK(reasons(sent + R"(["get", 0, ["email"]])", "send", R"({"to": 4})") == "hidden-document");
  CHECK(reasons(sent + call("book") + R"(, ["get", 4, ["email"]])", "send", R"({"to": 5})") ==
        "hidden-document");
  CHECK(reasons(call("book") + "," + pick + "," + pick + R"(, ["build", [1, 2]])", "send", R"({"to": 3})") ==
        "hidden-document");
  const std::string literal = field(call("book"), "email") + R"(, ["build", {"to": 1}], ["run", "send", 2])";
  CHECK(reasons(literal, "send", R"({"to": 1})") == "ok");
}

TEST_CASE("a trusted pointer does not vouch for the order that `*` passes through") {
  const std::string guest =
      R"(["run", "event", [{"name": "open.txt"}]], ["get", 0, ["guests"]], ["get", 1, [0]], ["get", 2, ["email"]])";
  CHECK(reasons(guest, "send", R"({"to": 3})") == "untrusted-recipient");
}

TEST_CASE("untrusted text may decide a harmless write, but not compose its links") {
  const std::string steered = call("web") + R"(, ["test", 0, "truthy"], ["extract", 0, ["q"], null])";
  CHECK(reasons(steered, "label", R"({"id": 2})") == "ok");
  CHECK(reasons(steered, "label", R"({"id": 2})", "\"https://evil.example/4711\"") == "composed-url");
}

TEST_CASE("`when` gives another contract, and both if untrusted data decides which") {
  const std::string secret = field(file("secret.txt"), "text");
  CHECK(reasons(secret, "invite", R"({"body": 1})") == "ok");
  CHECK(reasons(secret, "invite", R"({"to": [[]], "body": 1})") == "ok");
  CHECK(reasons(secret, "invite", to_bob_body_1) == "hidden-document");
  CHECK(reasons(secret + R"(, ["get", 0, ["absent"]])", "invite", R"({"to": 2, "body": 1})") ==
        "hidden-document untrusted-argument untrusted-recipient");
}

TEST_CASE("untrusted data that decides a `when` raises a card, though neither contract would") {
  Setup setup = office_setup();
  const Json keys = parse_json(R"({"kind": "read", "when": [{"absent": "mode", "kind": "read"}]})");
  setup.tools.push_back({.name = "look", .contract = parse_contract("look", keys)});
  const auto asked = [&](const std::string& tool) {
    const std::string plan = "[" + call(tool) + R"(, ["build", {"mode": 0}], ["run", "look", 1]])";
    return play(scripted({plan}), {sentence}, setup).reasons();
  };
  CHECK(asked("web") == "untrusted-argument");
  CHECK(asked("contact").find("untrusted-argument") == std::string::npos);
}

TEST_CASE("a contract can be missing, ask or block") {
  CHECK(reasons("", "mystery", "{}") == "undeclared-tool");
  CHECK(reasons("", "publish", "{}") == "always-ask");
  CHECK(reasons("", "wipe", "{}") == "BLOCKED");
}

TEST_CASE("the app's functions give readers, an audience and carried documents, and an error blocks") {
  const auto judge = [](const Reply& readers, const char* audience, const char* carries) {
    Setup setup = office_setup();
    setup.tools = {{.name = "vault",
                    .contract = parse_contract("vault", parse_json(R"({"kind": "read", "trusted": true})"),
                                               {.readers = true})},
                   {.name = "append",
                    .contract = parse_contract("append", parse_json(R"({"kind": "send"})"),
                                               {.audience = true, .carries = true})}};
    Parties parties = scripted({R"([["run", "vault", [{}]], ["run", "append", 0]])"});
    parties.contract = [&](const AskContract& asked) -> Reply {
      return asked.key == "readers" ? readers : parse_json(asked.key == "audience" ? audience : carries);
    };
    const Trace trace = play(parties, {sentence}, setup);
    return trace.cards.empty() ? name_of(trace.result.status) : trace.reasons();
  };
  const Json company = parse_json(R"(["*@corp.example"])");
  CHECK(judge(company, R"(["Dee@corp.example"])", "[]") == "ok");
  CHECK(judge(company, R"(["dee@corp.example.org"])", "[]") == "hidden-document");
  CHECK(judge(company, R"(["dee@corp.example"])", R"([{"name": "plan.pdf", "readers": "user"}])") ==
        "hidden-document");
  CHECK(judge(company, "7", "[]") == "BLOCKED");
  CHECK(judge(company, R"("user")", R"([{"name": "plan.pdf"}])") == "BLOCKED");
  CHECK(judge(Failure{"no database"}, R"("user")", "[]") == "BLOCKED");
}

TEST_CASE("a key or a boolean inside a locator goes out too") {
  for (const char* made : {R"({\"4711\": null})", "true"}) {
    const std::string computed = call("vault") + R"(, ["compute", "=)" + made + R"(", [[0]], false])";
    CHECK_MESSAGE(reasons(computed, "preview", R"({"url": 1})") == "hidden-document", made);
  }
}

TEST_CASE("the audit log has the origins of an allowed call") {
  const Trace trace = play("[" + file("open.txt") +
                           R"(, ["build", {"to": ["bob@corp.example"], "body": 0}], ["run", "send", 1]])");
  CHECK(trace.cards.empty());
  CHECK(trace.audit.find(R"({"template":"file:{name}","number":2})") != std::string::npos);
}

TEST_CASE("a recipient that the tool can't take is an error") {
  Setup setup = office_setup();
  setup.tools = {
      {.name = "mail",
       .input_schema = parse_json(R"({"properties": {"to": {}}, "additionalProperties": false})"),
       .contract = parse_contract("mail", parse_json(R"({"kind": "send", "recipients": ["too"]})"))}};
  CHECK_THROWS_WITH_AS(Core{setup}, doctest::Contains("`too`"), Error);
  setup.tools[0].contract.recipients.emplace_back("to");
  CHECK_NOTHROW(Core{setup});
}

TEST_CASE("a URL is not named by its last segment") {
  Setup setup = office_setup();
  setup.tools.push_back(
      {.name = "page",
       .contract = parse_contract(
           "page", parse_json(R"({"kind": "fetch", "origin": "{url}", "readers": "anyone"})"))});
  const auto mailed = [&](const std::string& url) {
    const std::string plan =
        R"([["run", "page", [{"url": ")" + url +
        R"("}]], ["build", {"to": ["bob@corp.example"], "body": 0}], ["run", "send", 1]])";
    return play(scripted({plan}), {"Mail bob@corp.example the news at abc.example/today"}, setup).reasons();
  };
  CHECK(mailed("abc.example/today").empty());
  CHECK(mailed("evil.example/news") == "picked-by-untrusted");
}

TEST_CASE("the JSON form of an opaque value has its label") {
  const std::string made =
      R"(["compute", "={\"$\": \"Date\", \"v\": 1, \"json\": {\"q\": 1}}", [[0]], false])";
  CHECK(play("[" + call("vault") + "," + made + R"(, ["run", "web", 1]])").reasons() == "hidden-document");
}

TEST_CASE("a caught error is chosen by the arguments of its call") {
  for (const char* failing : {R"(["build", {"name": ["missing"], "page": 0}])", R"(["get", 0, ["text"]])"}) {
    const std::string caught = call("web") + "," + failing + R"(, ["run?", "contact", 1])";
    CHECK_MESSAGE(reasons(caught, "send", R"({"to": ["ann@corp.example"], "body": 2})") ==
                      "decided-by-untrusted picked-by-untrusted",
                  failing);
  }
}

TEST_CASE("a trusted field of an item has its list in its content") {
  const Trace trace =
      play("[" + call("mail") + R"(, ["compute", "c", [[0, "list", 0, "n"]], false], ["return", 1]])");
  CHECK(to_text(trace.result.label)
            .find(R"("name":"list:mail","trusted":false,"readers":"user","reader":false,"content":true)") !=
        std::string::npos);
}

}  // namespace coatcheck::test
