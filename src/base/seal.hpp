#pragma once

// A chain of sealed lines, by libsodium's XChaCha20-Poly1305. Each line opens only after the one before it.

#include <optional>
#include <string>
#include <string_view>

namespace coatcheck {

/// Returns one line of base64, without its line feed. `head` names the line before, and moves on to this one.
[[nodiscard]] std::string seal(std::string_view key, std::string& head, std::string_view text);

/// The text of a line that `seal` made with this key and head. For any other line, `head` stays.
[[nodiscard]] std::optional<std::string> unseal(std::string_view key, std::string& head,
                                                std::string_view line);

}  // namespace coatcheck
