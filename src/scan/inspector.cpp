#include "scan/inspector.h"

#include "base/units.h"
#include "scan/answer.h"

// NOLINTBEGIN(modernize-avoid-c-arrays): the assembler's.
extern "C" const char aid_inspector_image[];
extern "C" const std::uint64_t aid_inspector_image_size;
extern "C" const char aid_triage_image[];
extern "C" const std::uint64_t aid_triage_image_size;
// NOLINTEND(modernize-avoid-c-arrays)

namespace aid::scan {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t kMostDepth = 16;
// A log can hold many more short encoded values than an archive holds files.
constexpr std::uint64_t kPartsPerMember = 10;
constexpr std::uint64_t kLeastOfMostParts = 100'000;
constexpr std::uint64_t kMemory = 512 * kMiB;
constexpr std::uint64_t kLeastFreeSpace = 16 * kMiB;
// Above this, reading a file twice would cost more than the lighter process saves.
constexpr std::uint64_t kLargestForTriage = 512 * kKiB;
// A file counts as large if it is more than this, or unpacks to more.
constexpr std::uint64_t kLargestOrdinary = 32 * kMiB;

// Logs shrink fiftyfold and bombs a thousandfold. The second bound is ClamAV's own proportion.
std::uint64_t most_unpacked(std::uint64_t size, std::uint64_t largest_part) {
  return std::min(256 * kMiB + 50 * size, 4 * std::min(largest_part, UINT64_MAX / 4));
}

// The slowest honest decoders make a few megabytes a second.
std::uint64_t cpu_seconds(std::uint64_t size) {
  return 30 + size / kMiB;
}

// Only to spare the commonest ones a triage that would pass them on.
bool starts_as_a_container(Extent file) {
  const std::string start = file.slice(0, 4).read().value_or("");
  return start == "%PDF" || start == "PK\3\4" || start == "\xd0\xcf\x11\xe0";
}

Result<Inspection> ask(sandbox::Sandbox& sandbox, const formats::Request& request,
                       const Errand& errand, const Descriptor& scratch) {
  const Extent file = errand.file;
  constexpr std::size_t kLongestRecord =
      sizeof(formats::PartRecord) + formats::kLongestName + formats::kLongestType;
  const sandbox::Task task{.request = {reinterpret_cast<const char*>(&request), sizeof request},
                           .input = *file.file,
                           .scratch = scratch,
                           .caps = {.cpu_seconds = cpu_seconds(file.size),
                                    .memory = kMemory,
                                    .scratch = request.most_bytes},
                           .longest_answer = (request.most_parts + 1) * kLongestRecord,
                           .secret = request.most_bytes > 0 ? errand.password : ""};
  AID_LET(answer, sandbox.run(task, errand.claimant));
  if (answer) {
    return read_answer(*answer, request, file, scratch);
  }
  return Inspection{.parts = {{.size = file.size,
                               .media_type = "application/octet-stream",
                               .obstacle = Obstacle::kTooLarge}},
                    .extents = {file},
                    .is_cut_off = true};
}

}  // namespace

Inspector::Inspector(InspectorOptions options)
    : options_(std::move(options)),
      capacity_(options_.limits, kMemory),
      scratch_(options_.scratch_dir,
               options_.unpacks ? most_unpacked(0, options_.largest_part) : kLeastFreeSpace),
      for_triage_("aid-triage", {aid_triage_image, aid_triage_image_size}, capacity_),
      for_unpacking_("aid-inspector", {aid_inspector_image, aid_inspector_image_size}, capacity_) {}

Result<std::unique_ptr<Inspector>> Inspector::start(InspectorOptions options) {
  const bool is_waived = options.may_run_unconfined;
  auto inspector = std::make_unique<Inspector>(std::move(options));
  const auto scratch = inspector->scratch_.create(false, Deadline::after(60s));
  if (!scratch) {
    return fail(Fault::kInvalid, "invalid_setting", scratch.error().detail);
  }
  const capacity::Claimant claimant{.deadline = Deadline::after(2min)};
  const Errand empty{.file = {.file = &(*scratch)->descriptor()}, .claimant = claimant};
  const auto try_triage = [&]() -> Result<> {
    AID_TRY(inspector->triage(empty, false));
    return {};
  };
  const auto try_unpacking = [&]() -> Result<> {
    AID_TRY(inspector->unpack(empty));
    return {};
  };
  AID_TRY(inspector->for_triage_.start(is_waived, try_triage));
  AID_TRY(inspector->for_unpacking_.start(is_waived, try_unpacking));
  return inspector;
}

Result<Inspection> Inspector::inspect(const Errand& errand) {
  const Extent file = errand.file;
  if (!options_.unpacks) {
    return look_for_findings(errand);
  }
  if (file.size > options_.largest_part) {
    AID_LET(typed, triage(errand, false));
    typed.parts.front().obstacle = Obstacle::kTooLarge;
    return std::move(typed);
  }
  if (file.size <= kLargestForTriage && !errand.is_page && !starts_as_a_container(file)) {
    AID_LET(first, triage(errand, true));
    if (first.parts.front().obstacle == Obstacle::kNone) {
      return std::move(first);
    }
  }
  return unpack(errand);
}

// It does not search for what is hidden in a file of no known type, and no obstacle counts.
Result<Inspection> Inspector::look_for_findings(const Errand& errand) {
  AID_LET(typed, triage(errand, false));
  const std::string type = typed.parts.front().media_type;
  if (!errand.is_page && (type == "application/octet-stream" || type == "text/plain")) {
    return std::move(typed);
  }
  AID_LET(inspection, unpack(errand));
  inspection.parts.front().media_type = type;
  for (Part& part : inspection.parts) {
    part.obstacle = Obstacle::kNone;
  }
  inspection.shown_to_engine = 1;
  return std::move(inspection);
}

Result<Inspection> Inspector::triage(const Errand& errand, bool looks_inside) {
  // It has nothing to write, so its scratch file is the input, which it cannot.
  return ask(for_triage_, {.unpacks = looks_inside}, errand, *errand.file.file);
}

Result<Inspection> Inspector::unpack(const Errand& errand) {
  const Extent file = errand.file;
  const formats::Request request{
      .unpacks = true,
      .finds_every_type = errand.finds_every_type,
      .is_page = errand.is_page,
      .largest_part = options_.largest_part,
      .most_bytes = most_unpacked(file.size, options_.largest_part),
      .most_members = options_.most_members,
      .most_parts = std::max(kPartsPerMember * options_.most_members, kLeastOfMostParts),
      .most_depth = kMostDepth};
  if (file.size <= kLargestOrdinary) {
    formats::Request modest = request;
    modest.most_bytes = std::min(request.most_bytes, kLargestOrdinary);
    AID_LET(inspection, unpack_to_scratch(errand, modest));
    if (inspection.is_cut_off || modest.most_bytes == request.most_bytes ||
        std::ranges::count(inspection.parts, Obstacle::kTooLarge, &Part::obstacle) == 0) {
      return std::move(inspection);
    }
  }
  auto turn = std::make_unique<capacity::Turn>(capacity_.large_files, errand.claimant);
  AID_TRY(turn->take(capacity::Length::kLong));
  AID_LET(inspection, unpack_to_scratch(errand, request));
  inspection.turn_as_large_file = std::move(turn);
  return std::move(inspection);
}

Result<Inspection> Inspector::unpack_to_scratch(const Errand& errand,
                                                const formats::Request& request) {
  const auto attempt = [&](bool is_alone) -> Result<Inspection> {
    AID_LET(scratch, scratch_.create(is_alone, errand.claimant.deadline));
    AID_LET(inspection, ask(for_unpacking_, request, errand, scratch->descriptor()));
    inspection.scratch = std::move(scratch);
    return std::move(inspection);
  };
  const auto lacks_room = [](const Result<Inspection>& result) {
    return !result && result.error().fault == Fault::kNoSpace;
  };
  Result<Inspection> inspection = attempt(false);
  if (lacks_room(inspection)) {
    inspection = attempt(true);
  }
  if (lacks_room(inspection)) {
    scratch_.note_too_small_for(most_unpacked(errand.file.size, options_.largest_part));
  }
  return inspection;
}

}  // namespace aid::scan
