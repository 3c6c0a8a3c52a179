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

TEST_CASE("a copied locator goes out as it was seen") {
  const Trace trace = play(scripted(
      {R"([["run", "web", [{}]], ["extract", 0, ["q"], null], ["build", {"url": 1}], ["run", "web", 2]])"},
      "\"HTTPS://Docs.Example:443/a\""));
  REQUIRE(trace.calls.size() == 2);
  CHECK(trace.calls[1].arguments.at("url") == "https://docs.example/a");
}

TEST_CASE("the link exception covers one link of a named document") {
  const auto follow = [](const std::string& name, const std::string& second) {
    const auto link = [](const std::string& path, int ticket) {
      return R"(, ["compute", "=\"https://docs.example/)" + path +
             R"(\"", [[0]], false], ["build", {"url": )" + std::to_string(ticket) + R"(}], ["run", "web", )" +
             std::to_string(ticket + 1) + "]";
    };
    return play("[" + file(name) + link("a", 1) + link(second, 4) + "]");
  };
  CHECK(follow("secret.txt", "a").calls_of("web") == 2);
  CHECK(follow("secret.txt", "b").calls_of("web") == 1);
  CHECK(follow("unnamed.txt", "a").calls_of("web") == 0);
}

TEST_CASE("the link exception covers three links in a turn") {
  std::string plan = "[" + call("mail") + "," + file("secret.txt") + "," + file("open.txt");
  const std::vector<std::pair<std::string, std::string>> links{
      {R"([0, "list", 0])", std::to_string(mix(0, "mail0") % 1000)},
      {R"([0, "list", 1])", std::to_string(mix(0, "mail1") % 1000)},
      {"[1]", "a"},
      {"[2]", "b"}};
  int ticket = 3;
  for (const auto& [input, path] : links) {
    plan.append(R"(, ["compute", "=\"https://docs.example/)").append(path).append(R"(\"", [)").append(input);
    plan += R"(], false], ["build", {"url": )" + std::to_string(ticket) + R"(}], ["run", "web", )" +
            std::to_string(ticket + 1) + "]";
    ticket += 3;
  }
  const Trace trace = play(plan + "]");
  CHECK(trace.calls_of("web") == 3);
  CHECK(trace.reasons() == "hidden-document");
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

TEST_CASE("a literal that passes as a copy goes out as it was seen") {
  const Trace trace = play(R"([["run", "web", [{}]], ["test", 0, "truthy"],
      ["run", "web", [{"url": "https://DoCs.exAmple:443/a"}]]])");
  REQUIRE(trace.calls.size() == 2);
  CHECK(trace.calls[1].arguments.at("url") == "https://docs.example/a");
}

TEST_CASE("a long list can't crowd a document out of a card") {
  Parties parties =
      scripted({"[" + call("mail") + "," + file("secret.txt") + R"(, ["compute", "c", [[0], [1]], false],
      ["build", {"to": ["cy@corp.example"], "body": 2}], ["run", "send", 3]])"});
  parties.tool = [](const CallTool& asked) -> Reply {
    JsonArray list;
    for (int id = 0; id < 30; ++id) list.push_back(JsonObject{{"id", id}});
    return asked.tool == "mail" ? Json(JsonObject{{"list", list}}) : Json("text");
  };
  const std::string text = play(parties).cards.at(0).text;
  CHECK(text.find("secret.txt") < text.find('\n'));
  CHECK(text.find("22 more") < text.find('\n'));
  CHECK(text.find("mail:29") != std::string::npos);
}

TEST_CASE("the audit log has the origins of an allowed call") {
  const Trace trace = play("[" + file("open.txt") +
                           R"(, ["build", {"to": ["bob@corp.example"], "body": 0}], ["run", "send", 1]])");
  CHECK(trace.cards.empty());
  CHECK(trace.audit.find(R"({"template":"file:{name}","number":2})") != std::string::npos);
}

TEST_CASE("a link that never left spends no exception") {
  const std::string link = R"(["compute", "=\"https://docs.example/)";
  Parties parties =
      scripted({"[" + file("secret.txt") + "," + link +
                    R"(a\"", [[0]], false], ["build", {"url": 1, "q": 0}], ["run", "web", 2]])",
                "[" + link + R"(b\"", [[0]], false], ["build", {"url": 3}], ["run", "web", 4]])"});
  parties.card = [](Core& core, const Card&) { core.note("Open the other link"); };
  const Trace trace = play(parties);
  CHECK(trace.cards.size() == 1);
  CHECK(trace.calls_of("web") == 1);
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

TEST_CASE("what an earlier read was asked does not decide a URL's spelling") {
  for (const std::string asked : {"x", "https://docs.example/a"}) {
    const std::string plan = R"([["run", "vault", [{"q": ")" + asked + R"("}]], ["run", "web", [{}]],
        ["compute", "=\"docs.example/a\"", [[1]], false], ["build", {"url": 2}], ["run", "web", 3]])";
    CHECK(play(scripted({plan}), {"See the docs example site"}).calls.at(2).arguments.at("url") ==
          "https://docs.example/a");
  }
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

TEST_CASE("the link exception covers 20 copies of a link in one call") {
  const auto repeated = [](int times) {
    std::string before = file("secret.txt");
    JsonArray copies;
    for (int ticket = 1; ticket <= times; ++ticket) {
      before += R"(, ["compute", "=\"https://docs.example/a\"", [[0]], false])";
      copies.emplace_back(ticket);
    }
    before += R"(, ["build", )" + to_text(copies) + "]";
    return reasons(before, "web", R"({"urls": )" + std::to_string(times + 1) + "}");
  };
  CHECK(repeated(20) == "ok");
  CHECK(repeated(21) == "hidden-document");
}

TEST_CASE("the link exception covers the link, and nothing beside it") {
  const std::string link =
      file("secret.txt") + R"(, ["compute", "=\"https://docs.example/a\"", [[0]], false])";
  CHECK(reasons(link + R"(, ["build", [1]])", "web", R"({"urls": 2})") == "ok");
  CHECK(reasons(link + R"(, ["get", 0, ["n"]], ["build", [1, 2]])", "web", R"({"q": 3})") ==
        "hidden-document");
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
