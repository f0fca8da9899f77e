#include "clamd_proxy/client_scans.h"

#include <sys/stat.h>

#include <vector>

#include "scan/extent.h"
#include "threads/concurrently.h"

namespace aid::clamd_proxy {
namespace {

Result<> copy_into(scan_server::Submission& submission, const Descriptor& file,
                   std::uint64_t size) {
  AID_TRY(submission.expect(size));
  const scan::Extent whole{.file = &file, .size = size};
  for (std::uint64_t done = 0; done < size; done += kReadSize) {
    const auto piece = whole.slice(done, kReadSize).read();
    if (!piece) {
      return fail(Fault::kDenied, "unreadable", "The file cannot be read to its end.");
    }
    AID_TRY(submission.append(*piece));
  }
  return {};
}

}  // namespace

Result<SubmissionPtr> ClientScans::admit() const {
  return scanner_.admit(scan_server::Way::kClamdProxy,
                        {.party = party_,
                         .deadline = Deadline::after(scanner_.options().timeout),
                         .abandoned = abandoned_.get_token()});
}

Remark ClientScans::examine(SubmissionPtr submission, std::string name) const {
  const auto examined = submission->examine(
      {.name = std::move(name), .policy = {.refused = options_.refused}}, abandoned_.get_token());
  // The slot is free before the client can send its next file.
  submission.reset();
  return Remark::on(examined, options_.refused);
}

Remark ClientScans::examine_file(Result<SubmissionPtr> submission, const Descriptor& file,
                                 std::string_view path) const {
  struct stat before{};
  if (fstat(file.get(), &before) != 0 || !S_ISREG(before.st_mode)) {
    return Remark::error("Not a regular file.");
  }
  if (!submission) {
    return Remark::on(submission.error());
  }
  if (const Result<> copied = copy_into(**submission, file, before.st_size); !copied) {
    return Remark::on(copied.error());
  }
  const Remark remark =
      examine(std::move(*submission), std::string(path.substr(path.rfind('/') + 1)));
  return remark.kind == Remark::Kind::kOk && scan::has_changed_since(file, before)
             ? Remark::error("The file changed while it was scanned.")
             : remark;
}

void ClientScans::examine_all(const std::string& path, bool stops_at_found,
                              const Tell& tell) const {
  std::mutex mutex;
  FileWalk walk(options_.folders, path);
  bool is_all_clean = true;
  bool has_stopped = false;
  const auto next = [&] {
    const std::lock_guard lock(mutex);
    return has_stopped || abandoned_.stop_requested() ? std::nullopt : walk.next();
  };
  const auto work = [&](int /*place*/) {
    while (const auto found = next()) {
      const Remark remark = found->file ? examine_file(admit(), *found->file, found->path)
                                        : Remark::on(found->file.error());
      if (remark.kind != Remark::Kind::kOk) {
        const std::lock_guard lock(mutex);
        is_all_clean = false;
        has_stopped = stops_at_found && remark.kind == Remark::Kind::kFound;
        tell(found->path, remark);
      }
    }
    return 0;
  };
  const std::vector<int> workers(stops_at_found ? 1 : scanner_.concurrency());
  std::ignore = map_concurrently<int>(workers, workers.size(), work);
  if (is_all_clean && !abandoned_.stop_requested()) {
    tell(path, Remark::ok());
  }
}

}  // namespace aid::clamd_proxy
