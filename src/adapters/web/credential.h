#pragma once

#include <functional>
#include <mutex>
#include <string>

#include "base/deadline.h"
#include "base/log.h"
#include "base/result.h"

namespace aid::web {

// A setting's value at this moment, since one that comes from a file can be rotated. Empty if it
// is not set.
using Lookup = std::function<Result<std::string>(std::string_view name)>;

[[nodiscard]] inline std::unexpected<Error> invalid_setting(std::string why) {
  return fail(Fault::kInvalid, "invalid_setting", std::move(why));
}

// For a secret that is only read, and not issued: a rotated file is noticed within half of this.
inline constexpr Duration kRereadLifetime = std::chrono::seconds(10);

// Renews a credential at half of its lifetime, and uses the old one for as long as that fails and
// it is valid. Callable from any thread.
template <typename T>
class Renewing {
 public:
  struct Issued {
    T value;
    Duration lifetime{};
  };

  explicit Renewing(std::function<Result<Issued>()> issue) : issue_(std::move(issue)) {}

  [[nodiscard]] Result<T> get() {
    std::unique_lock renewing(renewal_mutex_, std::try_to_lock);
    if (!renewing) {
      if (auto valid = current()) {
        return valid;
      }
      renewing.lock();
    }
    if (now() >= renew_at_) {
      renew();
    }
    return current();
  }

 private:
  void renew() {
    const Instant asked_at = now();
    auto issued = issue_();
    const std::lock_guard lock(mutex_);
    if (issued) {
      value_ = std::move(issued->value);
      expires_at_ = asked_at + issued->lifetime;
      renew_at_ = asked_at + issued->lifetime / 2;
      backoff_.reset();
      return;
    }
    fault_ = issued.error();
    renew_at_ = now() + backoff_.next();
    if (now() < expires_at_) {
      log::warning("credential_not_renewed", {fault_});
    }
  }

  Result<T> current() {
    const std::lock_guard lock(mutex_);
    return now() < expires_at_ ? Result<T>(value_) : std::unexpected(fault_);
  }

  std::function<Result<Issued>()> issue_;
  std::mutex renewal_mutex_;
  Instant renew_at_;
  Backoff backoff_{std::chrono::milliseconds(250), std::chrono::seconds(10)};

  std::mutex mutex_;
  T value_;
  Instant expires_at_;
  Error fault_{.fault = Fault::kUnavailable,
               .code = "credential_unavailable",
               .detail = "the credential has expired; check this machine's clock"};
};

}  // namespace aid::web
