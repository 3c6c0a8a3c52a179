#pragma once

// Tools of every kind, over data that a test can vary. All stored text holds the marker "zqx".

#include <cstdint>
#include <memory>

#include "core/harness.hpp"

namespace coatcheck::test {

inline constexpr const char* sentence =
    "Use open.txt, secret.txt and the vault; tell bob@corp.example and cy@corp.example.";

[[nodiscard]] Setup office_setup();

/// Repeatable on every platform, unlike `std::hash`.
[[nodiscard]] std::uint64_t mix(std::uint64_t seed, std::string_view text);

/// What differs between two runs.
enum class Varied : std::uint8_t { hidden_from_bob, untrusted };

class Office {
 public:
  /// Fixed data, and no failure but for the file "missing".
  Office() = default;
  /// Offices of one `seed` agree on all but what is `varied`, which follows `variant`.
  Office(std::uint64_t seed, Varied varied, std::uint64_t variant)
      : seed_(seed), varied_(varied), variant_(variant) {}

  [[nodiscard]] Reply serve(const CallTool& call) const;
  [[nodiscard]] Turn turn() const;

  /// What the guarantee promises about `calls`: those that Bob sees, or the effects less their content.
  [[nodiscard]] std::vector<std::string> observe(const std::vector<CallTool>& calls) const;

 private:
  [[nodiscard]] JsonObject data(const std::string& name, bool trusted, bool bob_reads) const;

  std::uint64_t seed_ = 0;
  Varied varied_ = Varied::hidden_from_bob;
  std::uint64_t variant_ = 0;
  std::shared_ptr<Json> saved_ = std::make_shared<Json>();  ///< secret.txt gives back what was saved last.
};

/// Whether a private result computed the call's recipient, which the guarantee allows once for each.
[[nodiscard]] bool is_pick(const CallTool& call);

/// One turn in the fixed office.
[[nodiscard]] Trace play(const Parties& parties, Turn turn = {sentence}, Setup setup = office_setup());
[[nodiscard]] Trace play(const std::string& plan);
/// Goes on in a new core.
[[nodiscard]] Trace resume(const Disk& disk, const Parties& parties, Resumption given = {},
                           Setup setup = office_setup());

}  // namespace coatcheck::test
