#include "host/audit_log.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <ctime>
#include <string>
#include <utility>

namespace coatcheck {
namespace {

std::string timestamp() {
  const auto now = std::chrono::system_clock::now();
  const std::time_t seconds = std::chrono::system_clock::to_time_t(now);
  const auto milliseconds =
      std::chrono::floor<std::chrono::milliseconds>(now.time_since_epoch()).count() % 1000;
  std::tm parts{};
  ::gmtime_r(&seconds, &parts);
  std::array<char, 32> text{};
  const std::size_t size = std::strftime(text.data(), text.size(), "%FT%T.", &parts);
  return std::string(text.data(), size) + std::to_string(1000 + milliseconds).substr(1) + "Z";
}

/// Keeps other writers of the file out, whose line under way would look like half a line.
class Exclusive {
 public:
  explicit Exclusive(const Descriptor& file) : file_(file) {
    while (::flock(file_.get(), LOCK_EX) != 0 && errno == EINTR) {
    }
  }
  ~Exclusive() { ::flock(file_.get(), LOCK_UN); }
  Exclusive(const Exclusive&) = delete;
  Exclusive& operator=(const Exclusive&) = delete;

 private:
  const Descriptor& file_;
};

/// A full disk can leave half a line, which must not swallow the next one.
bool ends_inside_a_line(const Descriptor& file) {
  const off_t size = ::lseek(file.get(), 0, SEEK_END);
  char last = '\n';
  return size > 0 && ::pread(file.get(), &last, 1, size - 1) == 1 && last != '\n';
}

}  // namespace

JsonObject audit_line(const JsonObject& decision) {
  JsonObject line{{"time", timestamp()}};
  for (const auto& [key, value] : decision) {
    if (key != "event") line.emplace(key, value);
  }
  return line;
}

AuditLog::AuditLog(std::filesystem::path path)
    : path_(std::move(path)),
      file_(::open(path_.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
  if (!file_) throw_file_error("open the audit log", path_);
}

void AuditLog::append(const JsonObject& line) const {
  const std::lock_guard among_threads(mutex_);
  const Exclusive among_logs(file_);
  write_all(file_, (ends_inside_a_line(file_) ? "\n" : "") + to_text(line) + "\n", path_);
}

}  // namespace coatcheck
