#include "local/data_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

namespace aid::local {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kLock = "aid.lock";
constexpr std::string_view kDescription = "local.json";
constexpr std::string_view kSecrets = "secrets.json";

Result<json::Object> read_object(const std::string& path) {
  auto text = read_small_file(path);
  if (!text) {
    text.error().detail = fmt::format("{}: {}", path, text.error().detail);
    return std::unexpected(text.error());
  }
  auto object = json::parse_object(*text);
  if (!object) {
    return fail(Fault::kInternal, "data_folder_damaged", path + " is not a JSON object");
  }
  return std::move(*object);
}

}  // namespace

Result<DataFolder> DataFolder::take(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  const std::string root = error ? "" : std::filesystem::canonical(path, error).string();
  if (error) {
    return fail(Fault::kInvalid, "invalid_data_dir",
                fmt::format("cannot use {} as the data folder: {}", path, error.message()));
  }

  // Before anything is touched: `--data-dir .` is an easy slip.
  const std::filesystem::path inside(root);
  for (const std::string_view name :
       {kDescription, kSecrets, "postgres"sv, "postgres.new"sv, "clamd"sv}) {
    if (exists(inside / name, error) && !exists(inside / kLock, error)) {
      return fail(Fault::kInvalid, "invalid_data_dir",
                  fmt::format("{} has a {} that is not AID's: choose an empty folder", root, name));
    }
  }

  // The kernel drops the lock with the process, so a crash leaves nothing to clean up.
  Descriptor lock(open((inside / kLock).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!lock || flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    return errno == EWOULDBLOCK
               ? fail(Fault::kConflict, "data_dir_in_use",
                      fmt::format("the data folder {} is in use by another `aid local`", root))
               : fail_system("lock the data folder " + root);
  }
  DataFolder folder(root, std::move(lock));
  folder.unpublish();
  for (const auto* name : {"logs", "blobs", "scratch"}) {
    if (mkdir(folder.path(name).c_str(), 0700) != 0 && errno != EEXIST) {
      return fail_system("create " + folder.path(name));
    }
  }

  auto secrets = read_object(folder.path(kSecrets));
  if (!secrets && secrets.error().fault != Fault::kNotFound) {
    return std::unexpected(secrets.error());
  }
  folder.secrets_ = secrets.value_or(json::Object());
  return folder;
}

std::string DataFolder::path(std::string_view name) const {
  return fmt::format("{}/{}", root_, name);
}

std::string DataFolder::log_of(std::string_view process) const {
  return fmt::format("{}/logs/{}.log", root_, process);
}

std::string DataFolder::recall(std::string_view name) const {
  return std::string(json::string_at(secrets_, name));
}

Result<> DataFolder::remember(const json::Object& values) {
  for (const auto& [name, value] : values) {
    secrets_[name] = value;
  }
  return write_private_file(path(kSecrets), json::serialize(secrets_) + '\n');
}

Result<> DataFolder::publish(const json::Object& description) const {
  return write_private_file(path(kDescription), json::serialize(description) + '\n');
}

void DataFolder::unpublish() const {
  unlink(path(kDescription).c_str());
}

Result<json::Object> describe_running_stack(const std::string& data_dir) {
  auto description = read_object(fmt::format("{}/{}", data_dir, kDescription));
  if (!description && description.error().fault != Fault::kNotFound) {
    return std::unexpected(description.error());
  }
  // After a SIGKILL the file is still there, but nobody holds the lock.
  const Descriptor lock(open(fmt::format("{}/{}", data_dir, kLock).c_str(), O_RDONLY | O_CLOEXEC));
  if (!description || flock(lock.get(), LOCK_SH | LOCK_NB) == 0) {
    return fail(Fault::kUnavailable, "not_running",
                fmt::format("no `aid local` is running in {}: start it first", data_dir));
  }
  return description;
}

}  // namespace aid::local
