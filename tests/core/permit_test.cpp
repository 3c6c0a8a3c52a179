#include "core/plans.hpp"

namespace coatcheck::test {
namespace {

/// Mails the reader's summary of a source to `to`, twice.
Trace digest(const Json& permit, const std::string& source = "feed", const std::string& to = "bob",
             bool unattended = false) {
  Setup setup = office_setup();
  if (!permit.is_null()) setup.permits.push_back(permit);
  const std::string build = R"(["build", {"to": [")" + to + R"(@corp.example"], "body": 1}])";
  return play(scripted({plan({run(source), R"(["extract", 0, ["q"], null])", build,
                              R"(["run", "send", 2], ["run", "send", 2])"})}),
              {sentence, {}, unattended}, setup);
}

Json permit(const std::string& more) {
  return parse_json(R"({"tool": "send", "reasons": ["picked-by-untrusted", "reader-text"], )" + more + "}");
}

}  // namespace

TEST_CASE("a permit takes its reasons off the card, within its people, sources and count") {
  const Trace allowed = digest(permit(R"("seen_by": ["*@corp.example"], "from": ["feed"])"));
  CHECK(allowed.calls_of("send") == 2);
  CHECK(allowed.audit.find(R"("permits":[{"number":1,"reasons":[{"code":"picked-by-untrusted")") !=
        std::string::npos);
  CHECK(digest(permit(R"("seen_by": ["cy@corp.example"])")).calls_of("send") == 0);
  CHECK(digest(permit(R"("seen_by": "anyone", "from": ["mail"])")).calls_of("send") == 0);
  CHECK(digest(permit(R"("seen_by": "anyone", "most": 1)")).calls_of("send") == 1);
  CHECK(digest(permit(R"("seen_by": "anyone")"), "mail").reasons() == "hidden-document");
}

TEST_CASE("a call that anyone sees needs a permit for anyone") {
  Setup setup = office_setup();
  setup.permits.push_back(parse_json(
      R"({"tool": "web", "reasons": ["hidden-document"], "seen_by": ["*@corp.example"], "from": ["vault"]})"));
  CHECK(play(scripted({plan({run("vault"), R"(["run", "web", 0])"})}), {sentence}, setup).calls_of("web") ==
        0);
}

TEST_CASE("an origin that no tool made never matches `from`") {
  Setup setup = office_setup();
  setup.permits.push_back(parse_json(
      R"({"tool": "send", "reasons": ["hidden-document", "untrusted-recipient", "picked-by-untrusted"],
      "seen_by": "anyone", "from": ["vault"]})"));
  const std::string pasted =
      R"(["inputs"], ["build", {"to": ["bob@corp.example"], "body": 0}], ["run", "send", 1])";
  CHECK(play(scripted({plan({pasted})}), Office().turn(), setup).calls.empty());
  CHECK(play(scripted({plan({send("a", "eve")})}), {sentence}, setup).calls.empty());
}

TEST_CASE("a blocked call reports the narrowest permit, and that permit allows it") {
  const Trace blocked = digest(nullptr, "mail", "ann", true);
  CHECK(blocked.result.status == Status::blocked);
  CHECK(blocked.result.permits.at(0) == permit(R"("seen_by": ["ann@corp.example"], "from": ["mail"])"));
  CHECK(blocked.result.text.find("[[permits]]\ntool = \"send\"") != std::string::npos);
  CHECK(digest(blocked.result.permits.at(0), "mail", "ann", true).calls_of("send") == 2);
}

TEST_CASE("a secret for an address that no tool gave takes two permits") {
  const Trace blocked = digest(nullptr, "vault", "eve", true);
  REQUIRE(blocked.result.permits.size() == 2);
  Setup setup = office_setup();
  setup.permits = blocked.result.permits;
  const std::string mail = R"(["build", {"to": ["eve@corp.example"], "body": 0}], ["run", "send", 1])";
  CHECK(play(scripted({plan({run("vault"), mail})}), {sentence, {}, true}, setup).calls_of("send") == 1);
}

TEST_CASE("a faulty permit is an error that names the cause") {
  for (const auto& [keys, cause] : std::vector<std::pair<const char*, const char*>>{
           {R"({"tool": "save", "reasons": ["maybe-done"]})", "can't be permitted"},
           {R"({"tool": "save", "reasons": ["always-ask"]})", "can't be permitted"},
           {R"({"tool": "save", "reasons": ["undeclared-tool"]})", "can't be permitted"},
           {R"({"tool": "save", "reasons": ["reader"]})", "no reason `reader`"},
           {R"({"tool": "save", "reasons": ["hidden-document"]})", "needs `from`"},
           {R"({"tool": "send", "reasons": ["reader-text"]})", "`seen_by`"},
           {R"({"tool": "sned", "reasons": ["reader-text"]})", "no tool sned"},
           {R"({"tool": "save", "reasons": ["reader-text"], "most": 0})", "`most`"},
           {R"({"tool": "save", "reason": ["reader-text"]})", "`reason` is not a key"}}) {
    Setup setup = office_setup();
    setup.permits.push_back(parse_json(keys));
    const doctest::Contains complaint(cause);
    CHECK_THROWS_WITH_AS(Core{setup}, complaint, Error);
  }
}

}  // namespace coatcheck::test
