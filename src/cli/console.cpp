#include "cli/console.hpp"

#include <fcntl.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <string_view>
#include <utility>

namespace coatcheck::cli {
namespace {

using Kind = Console::Event::Kind;

constexpr std::size_t longest_line = std::size_t{1} << 20;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

std::atomic<int> signal_pipe{-1};

void send(Kind kind) {
  // A pipe that is full will wake its reader anyway.
  const int earlier_error = errno;
  [[maybe_unused]] const ssize_t count = ::write(signal_pipe, &kind, 1);
  errno = earlier_error;
}

}  // namespace

Console::Console() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) throw_file_error("open", "a pipe");
  signals_in_ = Descriptor(ends[0]);
  signals_out_ = Descriptor(ends[1]);
  signal_pipe = signals_out_.get();
  struct sigaction handler{};  // No SA_RESTART: Ctrl-C must also interrupt the line editor.
  handler.sa_handler = [](int) { send(Kind::interrupt); };
  ::sigaction(SIGINT, &handler, &earlier_handler_);
}

Console::~Console() {
  ::sigaction(SIGINT, &earlier_handler_, nullptr);
  signal_pipe = -1;
}

bool Console::is_terminal() { return ::isatty(STDIN_FILENO) == 1; }

Console::Event Console::read() {
  while (true) {
    if (auto signal = take_signal()) return std::move(*signal);
    if (auto line = take_line()) return std::move(*line);
    if (auto signal = wait_for_input()) return std::move(*signal);
    if (fill_buffer()) continue;
    if (buffer_.empty()) return {Kind::end_of_input};
    buffer_ += '\n';
  }
}

Console::Event Console::wait() {
  while (true) {
    if (auto signal = take_signal()) return std::move(*signal);
    pollfd source{signals_in_.get(), POLLIN, 0};
    ::poll(&source, 1, -1);
  }
}

std::optional<Console::Event> Console::wait_for_input() {
  while (true) {
    if (auto signal = take_signal()) return signal;
    std::array<pollfd, 2> sources{{{signals_in_.get(), POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}}};
    if (::poll(sources.data(), sources.size(), -1) > 0 && sources[0].revents == 0) return std::nullopt;
  }
}

void Console::wake() { send(Kind::wake); }

void Console::drop_type_ahead() {
  if (!is_terminal()) return;
  ::tcflush(STDIN_FILENO, TCIFLUSH);
  buffer_.clear();
}

void Console::drop_signals() {
  while (take_signal()) {
  }
}

std::optional<Console::Event> Console::take_signal() {
  Kind kind{};
  if (::read(signals_in_.get(), &kind, 1) != 1) return std::nullopt;
  return Event{kind};
}

std::optional<Console::Event> Console::take_line() {
  const std::size_t end = buffer_.find('\n');
  if (end == std::string::npos) {
    if (buffer_.size() > longest_line) {
      overflowed_ = true;
      buffer_.clear();
    }
    return std::nullopt;
  }
  std::string line = buffer_.substr(0, end);
  buffer_.erase(0, end + 1);
  if (std::exchange(overflowed_, false)) return Event{Kind::line_too_long};
  if (line.starts_with(byte_order_mark)) line.erase(0, byte_order_mark.size());
  if (line.ends_with('\r')) line.pop_back();
  return Event{Kind::line, std::move(line)};
}

bool Console::fill_buffer() {
  std::array<char, 16384> bytes{};
  const ssize_t count = ::read(STDIN_FILENO, bytes.data(), bytes.size());
  if (count > 0) buffer_.append(bytes.data(), static_cast<std::size_t>(count));
  return count > 0 || (count < 0 && (errno == EINTR || errno == EAGAIN));
}

}  // namespace coatcheck::cli
