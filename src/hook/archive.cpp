#include "hook/archive.hpp"

#include <boost/endian/conversion.hpp>
#include <utility>

#include "base/digest.hpp"

namespace coatcheck::hook {
namespace {

constexpr std::string_view header = "coatcheck hook 1";
constexpr std::uint32_t number_size = 4;
constexpr std::uint32_t name_size = 32;
constexpr std::uint32_t record_head_size = 2 * number_size + name_size;
/// The first four hexadecimal digits of a name choose among them.
constexpr std::uint32_t slots = 1 << 16;
constexpr std::uint32_t first_record = header.size() + std::size_t{slots} * number_size;
constexpr std::uint64_t largest_archive = std::uint64_t{1} << 31;

std::string bytes_of(std::uint64_t number) {
  std::string bytes(number_size, '\0');
  boost::endian::store_little_u32(reinterpret_cast<unsigned char*>(bytes.data()), number);
  return bytes;
}

std::uint32_t number_at(std::string_view bytes, std::size_t offset) {
  return boost::endian::load_little_u32(reinterpret_cast<const unsigned char*>(&bytes[offset]));
}

}  // namespace

FileArchive::FileArchive(Machine& machine, std::string path)
    : machine_(machine),
      path_(std::move(path)),
      end_(machine.open_locked(path_)),
      is_new_(end_ <= header.size()) {
  if (!is_new_ && (end_ < first_record || read(0, header.size()) != header)) throw_damaged();
}

void FileArchive::create() {
  machine_.write_at(0, header);
  // The other slots are a hole in the file, which takes no room and reads as zeros.
  machine_.write_at(first_record - number_size, bytes_of(0));
  end_ = first_record;
}

void FileArchive::throw_damaged() const {
  throw Error("the state of this conversation is damaged: start a new one, or delete the folder " +
              path_.substr(0, path_.rfind('/')));
}

std::string FileArchive::read(std::uint32_t offset, std::uint32_t size) const {
  if (std::uint64_t{offset} + size > end_) throw_damaged();
  std::string bytes = machine_.read_at(offset, size);
  if (bytes.size() != size) throw_damaged();
  return bytes;
}

FileArchive::Search FileArchive::search(std::string_view key) const {
  Search found{.name = digest("archive", key).substr(0, name_size)};
  found.slot = header.size() + std::stoul(found.name.substr(0, 4), nullptr, 16) * number_size;
  found.newest = number_at(read(found.slot, number_size), 0);
  for (std::uint32_t record = found.newest; record != 0;) {
    const std::string head = read(record, record_head_size);
    if (head.ends_with(found.name)) {
      found.offset = record + record_head_size;
      found.size = number_at(head, number_size);
      break;
    }
    if (record < first_record || number_at(head, 0) >= record) throw_damaged();
    record = number_at(head, 0);
  }
  return found;
}

std::optional<std::string> FileArchive::find(std::string_view key) {
  const Search found = search(key);
  if (found.offset == 0) return std::nullopt;
  return read(found.offset, found.size);
}

void FileArchive::keep(std::string_view key, std::string_view value) {
  const Search found = search(key);
  if (found.offset != 0 && found.size == value.size()) return machine_.write_at(found.offset, value);
  const std::string record =
      bytes_of(found.newest) + bytes_of(value.size()) + found.name + std::string(value);
  if (end_ + record.size() > largest_archive)
    throw Error("the state of this conversation is past the limit of 2 GiB: start a new one");
  machine_.write_at(end_, record);
  machine_.write_at(found.slot, bytes_of(end_));
  end_ += record.size();
}

}  // namespace coatcheck::hook
