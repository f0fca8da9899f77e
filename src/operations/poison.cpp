#include "operations/poison.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "base/encoding.h"
#include "base/file.h"
#include "reconcile/poison.h"

namespace aid::operations {

Result<PoisonListing> list_poison(Queue& queue, std::size_t limit) {
  AID_LET(depth, queue.depth(kPoisonQueue));
  PoisonListing listing{.depth = depth};
  AID_TRY(reconcile::PoisonReader(queue).read(limit, [&](const Delivery& message) {
    listing.messages.emplace_back(reconcile::describe_poison(message));
    return Result<>();
  }));
  return listing;
}

Result<SavedPoison> save_poison(Queue& queue, const std::string& path, bool removes) {
  // Only a new file, which also rules out a terminal.
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file) {
    return fail_system("create " + path);
  }

  reconcile::PoisonReader reader(queue);
  std::size_t saved = 0;
  AID_TRY(reader.read(SIZE_MAX, [&](const Delivery& message) {
    json::Object line = reconcile::describe_poison(message);
    line["body_base64"] = to_base64(message.body);
    ++saved;
    return write_all(file, json::serialize(line) + '\n') ? Result<>()
                                                         : fail_system("write " + path);
  }));
  const Descriptor folder(
      open(std::filesystem::absolute(path).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  if (!folder || fsync(file.get()) != 0 || fsync(folder.get()) != 0) {
    return fail_system("sync " + path);
  }
  AID_LET(removed, removes ? reader.remove() : 0);
  return SavedPoison{.saved = saved, .removed = removed};
}

}  // namespace aid::operations
