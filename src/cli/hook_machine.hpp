#pragma once

#include "hook/machine.hpp"
#include "host/files.hpp"

namespace coatcheck::cli {

class HookMachine final : public hook::Machine {
 public:
  HookMachine();

  const hook::Process& process() override { return process_; }
  std::string variable(const std::string& name) override;

  std::optional<std::string> read(const std::string& path) override { return read_if_present(path); }
  void replace(const std::string& path, std::string_view text) override;
  void append(const std::string& path, std::string_view text) override;
  void remove(const std::string& path) override;
  std::string resolve(const std::string& base, const std::string& path) override;
  std::optional<std::vector<std::string>> files_under(const std::string& path) override;

  std::uint64_t open_locked(const std::string& path) override;
  std::string read_at(std::uint32_t offset, std::uint32_t size) override;
  void write_at(std::uint32_t offset, std::string_view bytes) override;

  hook::Ran run(const std::string& line, std::string_view input) override;
  void write(std::string_view text) override;
  void warn(std::string_view text) override;
  std::string read_line() override;

 private:
  hook::Process process_;
  Descriptor locked_;
  std::string locked_path_;
};

}  // namespace coatcheck::cli
