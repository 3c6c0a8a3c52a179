#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

namespace coatcheck {

/// Builds a text out of many small pieces. In WebAssembly, each append to a `std::string` is several calls.
class Pen {
 public:
  Pen& operator+=(char c) {
    *room(1) = c;
    ++size_;
    return *this;
  }
  Pen& operator+=(std::string_view text) {
    constexpr std::size_t few = 16;  // For these, a loop beats a call.
    char* to = room(text.size());
    size_ += text.size();
    if (text.size() > few) text.copy(to, text.size());
    for (std::size_t i = 0; text.size() <= few && i < text.size(); ++i) to[i] = text[i];
    return *this;
  }
  void number(std::int64_t whole) {
    constexpr std::size_t longest = 20;
    char* to = room(longest);
    size_ += std::to_chars(to, to + longest, whole).ptr - to;
  }

  [[nodiscard]] char back() const { return text_[size_ - 1]; }
  [[nodiscard]] std::string finish() && {
    text_.resize(size_);
    return std::move(text_);
  }

 private:
  char* room(std::size_t bytes) {
    if (text_.size() - size_ < bytes) text_.resize(std::max(2 * text_.size(), size_ + bytes + 256));
    return text_.data() + size_;
  }

  std::string text_;
  std::size_t size_ = 0;
};

}  // namespace coatcheck
