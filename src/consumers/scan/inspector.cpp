#include "consumers/scan/inspector.h"

#include <fmt/core.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "base/units.h"
#include "tenants/file_policy.h"

// NOLINTBEGIN(modernize-avoid-c-arrays): the assembler's.
extern "C" const char aid_inspector_image[];
extern "C" const std::uint64_t aid_inspector_image_size;
extern "C" const char aid_triage_image[];
extern "C" const std::uint64_t aid_triage_image_size;
// NOLINTEND(modernize-avoid-c-arrays)

namespace aid::scan {
namespace {

using namespace std::chrono_literals;
using inspector::Obstacle;
using inspector::Part;

constexpr std::uint64_t kMostDepth = 16;
constexpr std::uint64_t kMemory = 512 * kMiB;
constexpr std::uint64_t kLeastFreeSpace = 16 * kMiB;
// Above this, reading a file twice would cost more than the lighter process saves.
constexpr std::uint64_t kLargestForTriage = 512 * kKiB;
constexpr std::string_view kUnknownType = "application/octet-stream";

// Logs shrink fiftyfold and bombs a thousandfold. The second bound is ClamAV's own proportion.
std::uint64_t most_unpacked(std::uint64_t size, std::uint64_t largest_part) {
  return std::min(256 * kMiB + 50 * size, 4 * largest_part);
}

// The slowest honest decoders make a few megabytes a second.
std::uint64_t cpu_seconds(std::uint64_t size) {
  return 30 + size / kMiB;
}

// Only to spare the commonest ones a triage that would pass them on.
bool starts_as_a_container(const Descriptor& file) {
  std::array<char, 4> start{};
  const std::string_view bytes(start.data(), start.size());
  return pread(file.get(), start.data(), start.size(), 0) > 0 &&
         (bytes == "%PDF" || bytes == "PK\3\4" || bytes == "\xd0\xcf\x11\xe0");
}

Result<> read_answer(std::string_view answer, const inspector::Request& request,
                     Inspection& inspection) {
  const auto unbelievable = [] {
    return fail(Fault::kInternal, "inspection_crashed", "its answer is malformed");
  };
  inspector::Summary summary;
  if (answer.size() < sizeof summary || (answer.size() - sizeof summary) % sizeof(Part) != 0) {
    return unbelievable();
  }
  answer.copy(reinterpret_cast<char*>(&summary), sizeof summary);
  inspection.parts.resize((answer.size() - sizeof summary) / sizeof(Part));
  answer.copy(reinterpret_cast<char*>(inspection.parts.data()), answer.size(), sizeof summary);

  std::uint64_t end = 0;
  for (const Part& part : inspection.parts) {
    if (part.offset != end || part.size == 0 || part.size > request.most_bytes - end) {
      return unbelievable();
    }
    end += part.size;
  }
  if (static_cast<std::size_t>(summary.obstacle) >= inspector::kObstacleNames.size()) {
    return unbelievable();
  }
  const std::string type(summary.media_type.data(),
                         strnlen(summary.media_type.data(), summary.media_type.size()));
  inspection.media_type = tenants::is_media_type(type) ? type : kUnknownType;
  inspection.obstacle = summary.obstacle;
  inspection.input_behind_filler = summary.input_behind_filler != 0;
  inspection.has_decrypted_pdf = summary.has_decrypted_pdf != 0;
  return {};
}

Result<Inspection> ask(sandbox::Sandbox& sandbox, const inspector::Request& request,
                       const Descriptor& file, std::uint64_t size, const Descriptor& scratch,
                       Deadline deadline) {
  const sandbox::Task task{
      .request = {reinterpret_cast<const char*>(&request), sizeof request},
      .input = file,
      .scratch = scratch,
      .caps = {.cpu_seconds = cpu_seconds(size), .memory = kMemory, .scratch = request.most_bytes},
      // Between any two members there may be a run of fragments.
      .longest_answer = kMiB + 3 * request.most_members * sizeof(Part)};
  AID_LET(answer, sandbox.run(task, deadline));

  Inspection inspection{.media_type = std::string(kUnknownType), .obstacle = Obstacle::kTooLarge};
  if (answer) {
    AID_TRY(read_answer(*answer, request, inspection));
  }
  return inspection;
}

}  // namespace

Inspector::Inspector(InspectorOptions options)
    : options_(std::move(options)),
      for_triage_("aid-triage", {aid_triage_image, aid_triage_image_size}),
      for_unpacking_("aid-inspector", {aid_inspector_image, aid_inspector_image_size}) {}

Result<std::unique_ptr<Inspector>> Inspector::start(InspectorOptions options) {
  const bool is_waived = options.may_run_unconfined;
  auto inspector = std::make_unique<Inspector>(std::move(options));
  auto empty = inspector->new_scratch_file();
  if (!empty) {
    return fail(Fault::kInvalid, "invalid_setting", empty.error().detail);
  }
  const auto try_triage = [&]() -> Result<> {
    AID_TRY(inspector->triage(*empty, 0, false, Deadline::after(60s)));
    return {};
  };
  const auto try_unpacking = [&]() -> Result<> {
    AID_TRY(inspector->unpack(*empty, 0, kMiB, Deadline::after(60s)));
    return {};
  };
  AID_TRY(inspector->for_triage_.start(is_waived, try_triage));
  if (inspector->options_.unpacks) {
    AID_TRY(inspector->for_unpacking_.start(is_waived, try_unpacking));
  }
  return inspector;
}

Result<Inspection> Inspector::inspect(const Descriptor& file, std::uint64_t size,
                                      std::uint64_t largest_part, Deadline deadline) {
  if (!options_.unpacks || size > largest_part) {
    return triage(file, size, false, deadline);
  }
  if (size <= kLargestForTriage && !starts_as_a_container(file)) {
    AID_LET(first, triage(file, size, true, deadline));
    if (first.obstacle == Obstacle::kNone) {
      return std::move(first);
    }
  }
  return unpack(file, size, largest_part, deadline);
}

Result<Inspection> Inspector::triage(const Descriptor& file, std::uint64_t size, bool looks_inside,
                                     Deadline deadline) {
  // It has nothing to write, so its scratch file is the input, which it cannot.
  return ask(for_triage_, {.unpack = looks_inside}, file, size, file, deadline);
}

Result<Inspection> Inspector::unpack(const Descriptor& file, std::uint64_t size,
                                     std::uint64_t largest_part, Deadline deadline) {
  const inspector::Request request{.unpack = true,
                                   .largest_part = largest_part,
                                   .most_bytes = most_unpacked(size, largest_part),
                                   .most_members = options_.most_members,
                                   .most_depth = kMostDepth};
  AID_LET(scratch, new_scratch_file());
  AID_LET(inspection, ask(for_unpacking_, request, file, size, scratch, deadline));
  inspection.scratch = std::move(scratch);
  return std::move(inspection);
}

// It runs before each claim, and so creates no file: some file systems are slow to reuse an inode.
Result<> Inspector::check() const {
  const std::string folder = options_.scratch_dir + '/';
  struct statvfs disk{};
  if (eaccess(folder.c_str(), W_OK | X_OK) != 0 || statvfs(folder.c_str(), &disk) != 0) {
    return scratch_unavailable();
  }
  if ((disk.f_blocks > 0 && disk.f_bavail * disk.f_frsize < kLeastFreeSpace) ||
      (disk.f_files > 0 && disk.f_favail == 0)) {
    return fail(Fault::kNoSpace, "scratch_full", "the disk of AID_SCRATCH_DIR is full");
  }
  return {};
}

Result<Descriptor> Inspector::new_scratch_file() const {
  Descriptor file = create_unnamed_file(options_.scratch_dir);
  if (!file) {
    return scratch_unavailable();
  }
  return file;
}

std::unexpected<Error> Inspector::scratch_unavailable() const {
  return fail(Fault::kUnavailable, "scratch_unavailable",
              fmt::format("AID_SCRATCH_DIR: cannot create a file in {}: {}", options_.scratch_dir,
                          last_system_error()));
}

}  // namespace aid::scan
