#pragma once

// The saved form of a `Record`.

#include <functional>

#include "kernel/record.hpp"

namespace coatcheck {

[[nodiscard]] Json to_json(const Standing& standing);
[[nodiscard]] Standing read_standing(const Json& saved);

/// JSON, sealed with `key` against edits.
[[nodiscard]] std::string save_record(const Record& record, std::string_view key);

/// Works out how far a turn got from the `ledger` of a state of version 1.
using Retrace = std::function<Progress(const JsonArray& ledger, const Json& turn, std::string_view key)>;

/// Throws `Error`, with the cause, unless this release or an earlier one made `saved` under `key`.
[[nodiscard]] Record open_record(std::string_view saved, std::string_view key, const Retrace& retrace);

}  // namespace coatcheck
