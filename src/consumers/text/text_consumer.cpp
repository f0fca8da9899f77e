#include "consumers/text/text_consumer.h"

#include <fcntl.h>

#include "base/encoding.h"
#include "base/units.h"
#include "documents/released_file.h"
#include "documents/text_index.h"
#include "extractor/answer.h"

extern "C" const char aid_extractor_image[];  // NOLINT(modernize-avoid-c-arrays): the assembler's.
extern "C" const std::uint64_t aid_extractor_image_size;

namespace aid::text {
namespace {

using extractor::Obstacle;
using extractor::Summary;

constexpr sandbox::Caps kCaps{.cpu_seconds = extractor::kSecondsForPages + 120,
                              .memory = 1536 * kMiB};

// Without an answer, the child has reached a cap.
Result<json::Object> result_of(const std::optional<std::string>& answer, std::string_view name) {
  AID_LET(extraction, answer ? extractor::read_answer(*answer)
                             : extractor::Extraction{.summary = {.obstacle = Obstacle::kTooLarge}});
  const auto& [summary, text, preview] = extraction;
  json::Object result = documents::index_text(text, name);
  if (summary.obstacle != Obstacle::kNone) {
    result["obstacle"] = extractor::kObstacleNames.at(static_cast<std::size_t>(summary.obstacle));
  }
  if (summary.pages > 0) {
    result["pages"] = summary.pages;
  }
  if (!preview.empty()) {
    result["preview"] = to_base64(preview);
  }
  result["is_truncated"] = summary.is_truncated != 0;
  result["used_ocr"] = summary.used_ocr != 0;
  return result;
}

}  // namespace

TextConsumer::TextConsumer(db::Database& database, BlobStore& blobs, capacity::Limits limits)
    : database_(database),
      blobs_(blobs),
      capacity_(limits, kCaps.memory),
      sandbox_("aid-extractor", {aid_extractor_image, aid_extractor_image_size}, capacity_) {}

Result<> TextConsumer::start(bool may_run_unconfined) {
  return sandbox_.start(may_run_unconfined, [this]() -> Result<> {
    AID_TRY(extract(Descriptor(open("/dev/null", O_RDONLY | O_CLOEXEC)), {},
                    {.deadline = Deadline::after(std::chrono::minutes(5))}));
    return {};
  });
}

Result<std::optional<std::string>> TextConsumer::extract(const Descriptor& file,
                                                         const extractor::Request& request,
                                                         const capacity::Claimant& claimant) {
  // It has nothing to write, so its scratch file is the input, which it cannot.
  return sandbox_.run(
      {.request = {reinterpret_cast<const char*>(&request), sizeof request},
       .input = file,
       .scratch = file,
       .caps = kCaps,
       .longest_answer = sizeof(Summary) + extractor::kLargestPreview + extractor::kMostText},
      claimant);
}

Result<std::string> TextConsumer::run(const jobs::Grant& grant) {
  AID_LET(rows, database_.call("open_content_for_text", {grant.job, grant.token}));
  AID_LET(file, documents::ReleasedFile::open(blobs_, grant.workspace, rows, grant.deadline));
  extractor::Request request;
  rows[0].text("media_type").copy(request.media_type.data(), request.media_type.size() - 1);
  rows[0].text("languages").copy(request.languages.data(), request.languages.size() - 1);
  AID_LET(answer, extract(file.descriptor(), request, grant.claimant()));
  AID_TRY(file.verify());
  AID_LET(result, result_of(answer, rows[0].text("name")));
  return json::serialize(result);
}

}  // namespace aid::text
