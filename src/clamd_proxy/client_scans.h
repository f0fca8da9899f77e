#pragma once

#include <functional>
#include <stop_token>

#include "clamd_proxy/options.h"
#include "clamd_proxy/protocol.h"
#include "scan_server/scanner.h"

namespace aid::clamd_proxy {

using SubmissionPtr = std::unique_ptr<scan_server::Submission>;

// The scans of one client. Callable from any thread.
class ClientScans : Pinned {
 public:
  using Tell = std::function<void(std::string_view subject, const Remark& remark)>;

  ClientScans(scan_server::Scanner& scanner, const Options& options, std::string party)
      : scanner_(scanner), options_(options), party_(std::move(party)) {}

  // Waits for a slot. Being turned away would be an ERROR, which many clients take for a pass.
  [[nodiscard]] Result<SubmissionPtr> admit() const;
  [[nodiscard]] Remark examine(SubmissionPtr submission, std::string name) const;
  // It scans a copy, so the file's owner cannot show the parser other bytes than the scanner.
  [[nodiscard]] Remark examine_file(Result<SubmissionPtr> submission, const Descriptor& file,
                                    std::string_view path) const;
  // Tells of each file that is not clean, and of `path` itself if there is none.
  void examine_all(const std::string& path, bool stops_at_found, const Tell& tell) const;

  // Ends every scan, and every wait for one.
  void abandon() { abandoned_.request_stop(); }

 private:
  scan_server::Scanner& scanner_;
  const Options& options_;
  std::string party_;
  std::stop_source abandoned_;
};

}  // namespace aid::clamd_proxy
