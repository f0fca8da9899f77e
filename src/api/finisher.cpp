#include "api/finisher.h"

namespace aid::api {

void Finisher::run(documents::UploadId upload, const Work& work, Done done) {
  const std::lock_guard lock(mutex_);
  std::vector<Done>& waiting = waiting_[upload];
  waiting.push_back(std::move(done));
  if (waiting.size() > 1) {
    return;
  }
  threads_.post([this, upload, work] {
    const Result<> finished = work(stopping_.get_token());
    std::unique_lock relock(mutex_);
    const auto answered = waiting_.extract(upload);
    relock.unlock();
    for (const Done& answer : answered.mapped()) {
      answer(finished);
    }
  });
}

void Finisher::stop() {
  stopping_.request_stop();
  threads_.stop();
}

}  // namespace aid::api
