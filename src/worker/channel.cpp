#include "worker/channel.hpp"

#include <poll.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace coatcheck::worker {
namespace {

constexpr int channel = STDIN_FILENO;

/// How many bytes a call moved.
std::size_t moved(ssize_t count) {
  if (count == 0 || (count < 0 && errno != EINTR)) ::_exit(0);
  return std::max<ssize_t>(count, 0);
}

void receive(void* into, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes;) {
    done += moved(::read(channel, static_cast<char*>(into) + done, bytes - done));
  }
}

/// The frame and the text go out in one call, so that the host wakes once.
void send(WorkerFrame::Kind kind, std::string_view text) {
  WorkerFrame frame{text.size(), kind};
  for (std::size_t done = 0; done < sizeof frame + text.size();) {
    const std::size_t of_frame = std::min(done, sizeof frame);
    const std::string_view rest = text.substr(done - of_frame);
    const std::array<iovec, 2> parts{{{reinterpret_cast<char*>(&frame) + of_frame, sizeof frame - of_frame},
                                      {const_cast<char*>(rest.data()), rest.size()}}};
    done += moved(::writev(channel, parts.data(), parts.size()));
  }
}

}  // namespace

bool await_message(std::chrono::milliseconds time) {
  pollfd watched{channel, POLLIN, 0};
  return ::poll(&watched, 1, static_cast<int>(time.count())) > 0;
}

std::string receive_message(std::size_t most_bytes) {
  WorkerFrame frame;
  receive(&frame, sizeof frame);
  if (frame.bytes > most_bytes) send_last_reply(memory_limit);
  std::string message(frame.bytes, '\0');
  receive(message.data(), message.size());
  return message;
}

void send_reply(std::string_view text) { send(WorkerFrame::Kind::message, text); }

void send_last_reply(std::string_view text) {
  send(WorkerFrame::Kind::last, text);
  ::_exit(0);
}

void send_fault(std::string_view cause) {
  send(WorkerFrame::Kind::fault, cause);
  ::_exit(1);
}

}  // namespace coatcheck::worker
