#pragma once

// All that models are shown.

#include "kernel/record.hpp"
#include "kernel/setup.hpp"

namespace coatcheck {

/// A stored value has no way in: neither the setup nor any record can hold one.
[[nodiscard]] Prompt planner_prompt(const Setup& setup, const std::vector<Permit>& permits,
                                    const History& history, const TurnRecord& turn);

/// A list is several documents. Images and PDFs in them become attachments.
[[nodiscard]] Prompt reader_prompt(const Setup& setup, Json documents, std::string_view question,
                                   const Json& schema);
/// `complaint` says how the reader's answer did not fit, if it gave one.
[[nodiscard]] std::string reader_retry(const std::optional<std::string>& complaint);

/// It has none of the user's words and none of the app's instructions.
[[nodiscard]] Prompt delegate_prompt(const Setup& setup, std::int64_t now_ms,
                                     const std::vector<const ToolSpec*>& tools, Json documents,
                                     std::string_view task);
[[nodiscard]] std::string delegate_retry(const Advice& report, const std::string& detail);

}  // namespace coatcheck
