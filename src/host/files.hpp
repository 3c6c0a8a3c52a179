#pragma once

// The files that Coatcheck keeps for its user. Every function throws `Error` with the path and the cause.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace coatcheck {

inline constexpr std::size_t largest_file = std::size_t{256} << 20;

/// Owns a file descriptor, or none if it is negative.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

/// Throws "cannot VERB PATH: " and the text of `errno`.
[[noreturn]] void throw_file_error(std::string_view verb, const std::filesystem::path& path);

/// Writes all of `text`. `path` is for the error message.
void write_all(const Descriptor& file, std::string_view text, const std::filesystem::path& path);

/// The file's bytes, or nothing if it does not exist. A file of more than `most` bytes is refused.
[[nodiscard]] std::optional<std::string> read_if_present(const std::filesystem::path& path,
                                                         std::size_t most = largest_file);

/// The text of a file that a user saved, without its byte-order mark.
[[nodiscard]] std::string read_text(const std::filesystem::path& path, std::size_t most = largest_file);

/// The files beside `path` in which its next version is written, and on which it is locked.
[[nodiscard]] std::filesystem::path draft_of(const std::filesystem::path& path);
[[nodiscard]] std::filesystem::path lock_of(const std::filesystem::path& path);

/// Holds the file's lock until the descriptor is closed.
[[nodiscard]] Descriptor wait_for_lock(const std::filesystem::path& path);

/// Replaces the file, synced and readable by its owner only. After a failure or a crash, the file is
/// whole: either the old one or the new. The caller must hold the file's lock: all writers use one draft,
/// so that each clears away what a crash left.
void write_atomically(const std::filesystem::path& path, std::string_view text);

/// `$XDG_STATE_HOME/coatcheck`, by default `~/.local/state/coatcheck`. It may not exist yet.
[[nodiscard]] std::filesystem::path state_folder();

/// Makes the folder and those above it, open to their owner only.
void make_private_folder(const std::filesystem::path& folder);

}  // namespace coatcheck
