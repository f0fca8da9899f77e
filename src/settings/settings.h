#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "base/deadline.h"
#include "base/result.h"

namespace aid {

using Variables = std::map<std::string, std::string, std::less<>>;

[[nodiscard]] Variables process_environment();

// Settings go by their environment names. Asking for one that does not exist is a bug.
class Settings {
 public:
  // A flag beats the environment, which beats the TOML file that AID_CONFIG names in either.
  // Every value is checked, and the first that is unknown or malformed is refused by name.
  [[nodiscard]] static Result<Settings> load(const Variables& flags, const Variables& environment);

  // Those that somebody set, as opposed to the defaults.
  [[nodiscard]] const Variables& given() const { return given_; }
  [[nodiscard]] bool is_given(std::string_view name) const { return given_.contains(name); }
  // For a child's environment: a secret from a file is its NAME_FILE, so that it can be rotated.
  [[nodiscard]] Variables exported() const;
  void set(const std::string& name, std::string value) {
    given_[name] = std::move(value);
    files_.erase(name);
  }
  void set_unless_given(const std::string& name, std::string value) {
    given_.emplace(name, std::move(value));
  }

  [[nodiscard]] std::string text(std::string_view name) const;
  // As `text`, but a secret from a file is read again.
  [[nodiscard]] Result<std::string> current(std::string_view name) const;
  // For one that has no default.
  [[nodiscard]] Result<std::string> required(std::string_view name) const;
  // For a number or a size.
  [[nodiscard]] std::uint64_t number(std::string_view name) const;
  [[nodiscard]] Duration duration(std::string_view name) const;

  // An account's own key is for a person's command, and for a deployment without real files.
  void allow_shared_key() { is_for_a_person_ = true; }
  [[nodiscard]] bool allows_shared_key() const;

 private:
  [[nodiscard]] Result<> take(const Variables& source, bool all_are_ours);

  Variables given_;
  // Absolute paths.
  Variables files_;
  bool is_for_a_person_ = false;
};

}  // namespace aid
