#include "cli/text_diff.hpp"

#include <algorithm>
#include <cstdint>
#include <span>

namespace coatcheck::cli {
namespace {

using Lines = std::span<const std::string_view>;

/// Past this many pairs of lines, the changed part is shown as taken out whole and put in whole.
constexpr std::size_t most_pairs = 1'000'000;

void add(std::vector<std::string>& rows, std::string_view sign, Lines lines) {
  for (const std::string_view line : lines) rows.emplace_back(sign).append(line);
}

/// Keeps a longest common subsequence.
void add_changes(std::vector<std::string>& rows, Lines before, Lines after) {
  std::size_t i = 0;
  std::size_t j = 0;
  if (before.size() * after.size() <= most_pairs) {
    std::vector<std::uint16_t> table((before.size() + 1) * (after.size() + 1));
    const auto common = [&](std::size_t a, std::size_t b) -> auto& {
      return table[(a * (after.size() + 1)) + b];
    };
    for (std::size_t a = before.size(); a-- > 0;) {
      for (std::size_t b = after.size(); b-- > 0;) {
        common(a, b) =
            before[a] == after[b] ? common(a + 1, b + 1) + 1 : std::max(common(a + 1, b), common(a, b + 1));
      }
    }
    while (i < before.size() && j < after.size()) {
      if (before[i] == after[j]) {
        add(rows, "  ", before.subspan(i++, 1));
        ++j;
      } else if (common(i + 1, j) >= common(i, j + 1)) {
        add(rows, "- ", before.subspan(i++, 1));
      } else {
        add(rows, "+ ", after.subspan(j++, 1));
      }
    }
  }
  add(rows, "- ", before.subspan(i));
  add(rows, "+ ", after.subspan(j));
}

}  // namespace

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    lines.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  lines.push_back(text);
  return lines;
}

std::vector<std::string> diff(std::string_view before, std::string_view after) {
  const auto old_lines = before.empty() ? std::vector<std::string_view>() : lines_of(before);
  const auto new_lines = after.empty() ? std::vector<std::string_view>() : lines_of(after);
  const std::size_t shorter = std::min(old_lines.size(), new_lines.size());
  std::size_t head = 0;
  std::size_t tail = 0;
  while (head < shorter && old_lines[head] == new_lines[head]) ++head;
  while (head + tail < shorter &&
         old_lines[old_lines.size() - 1 - tail] == new_lines[new_lines.size() - 1 - tail])
    ++tail;
  const auto middle = [&](Lines lines) { return lines.subspan(head, lines.size() - head - tail); };

  std::vector<std::string> rows;
  add(rows, "  ", Lines(old_lines).first(head));
  add_changes(rows, middle(old_lines), middle(new_lines));
  add(rows, "  ", Lines(old_lines).last(tail));
  return rows;
}

}  // namespace coatcheck::cli
