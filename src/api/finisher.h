#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <stop_token>
#include <vector>

#include "documents/resumable.h"
#include "threads/thread_pool.h"

namespace aid::api {

// Runs the long last step of resumable uploads on threads of its own. A client that tires of
// waiting and asks again joins the run that is under way. Callable from any thread.
class Finisher : Pinned {
 public:
  using Work = std::function<Result<>(const std::stop_token&)>;
  using Done = std::function<void(const Result<>&)>;

  void run(documents::UploadId upload, const Work& work, Done done);
  void stop();

 private:
  std::mutex mutex_;
  std::map<documents::UploadId, std::vector<Done>> waiting_;
  std::stop_source stopping_;
  ThreadPool threads_{8};
};

}  // namespace aid::api
