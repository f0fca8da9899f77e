#include "cli/local/clamd.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "adapters/scanner/line.h"
#include "adapters/scanner/probe_files.h"
#include "base/crypto.h"
#include "base/log.h"
#include "base/text.h"
#include "base/units.h"

namespace aid::cli::local {
namespace {

namespace fs = std::filesystem;
using Stamps = std::map<std::string, std::string>;

constexpr Duration kPatience = std::chrono::seconds(1);

// Without the suffixes of the files that freshclam keeps beside them.
bool is_signature_file(const fs::path& path) {
  constexpr std::string_view kSuffixes =
      " cvd cld cud ndb ndu hdb hdu hsb hsu mdb mdu msb msu ldb ldu cdb crb idb pdb gdb wdb ftm fp "
      "sfp ign ign2 cbc yar yara pwdb db sdb zmd rmd cfg cat imp ioc ";
  const std::string suffix = path.extension().string();
  return suffix.size() > 1 && kSuffixes.contains(' ' + to_lower(suffix.substr(1)) + ' ');
}

// clamd's own version covers these.
bool is_official(std::string_view name) {
  return name.ends_with(".cvd") || name.ends_with(".cld") || name.starts_with("daily.");
}

Result<Stamps> stamps_in(const std::string& folder) {
  Stamps stamps;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    if (struct stat status{}; is_signature_file(entry.path()) &&
                              stat(entry.path().c_str(), &status) == 0 && status.st_size > 0) {
      stamps[entry.path().filename()] =
          fmt::format("{} {}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    }
  }
  if (stamps.empty()) {
    return fail(
        Fault::kInvalid, "signatures_missing",
        fmt::format("there are no ClamAV signatures in {}{}. Get them with `sudo freshclam`, "
                    "or name another folder with --clamd-signatures.",
                    folder, error ? ": " + error.message() : ""));
  }
  return stamps;
}

std::string own_signatures(const Stamps& stamps) {
  std::string custom;
  for (const auto& [name, stamp] : stamps) {
    custom += is_official(name) ? "" : fmt::format("{} {}\n", name, stamp);
  }
  const auto line = [](std::string_view content, std::string_view name) {
    return fmt::format("{}:{}:{}:73\n", sha256(content).hex(), content.size(), name);
  };
  return line(adapters::eicar(), "Eicar-Test-Signature") +
         (custom.empty() ? ""
                         : line(adapters::kLabelProbe, std::string(adapters::kLabelPrefix) +
                                                           sha256(custom).hex().substr(0, 12)));
}

std::string configuration(const Settings& settings) {
  const std::uint64_t largest = std::max(settings.number("AID_MAX_SCAN_SIZE"), kMiB);
  // Beyond what the coverage check lets through, so that it decides and not clamd.
  return fmt::format(
      "Foreground yes\n"
      "LocalSocket {folder}/socket\n"
      "LocalSocketMode 600\n"
      "DatabaseDirectory {folder}/signatures\n"
      "TemporaryDirectory {folder}/tmp\n"
      "SelfCheck 60\n"
      "AlertExceedsMax yes\n"
      "AlertEncrypted yes\n"
      "StreamMaxLength {largest}\n"
      "MaxFileSize {largest}\n"
      "MaxScanSize {total}\n"
      "MaxRecursion 40\n"
      "MaxFiles {files}\n"
      "MaxScanTime {milliseconds}\n"
      "MaxThreads {threads}\n"
      "ReadTimeout 3600\n",
      fmt::arg("folder", kInheritedFolder), fmt::arg("largest", largest),
      fmt::arg("total", std::min(8 * largest, 4000 * kMiB)),
      fmt::arg("files", 10 * settings.number("AID_MAX_ARCHIVE_MEMBERS")),
      fmt::arg("milliseconds", settings.duration("AID_ATTEMPT_TIMEOUT").count() + 1000),
      fmt::arg("threads", 2 * settings.number("AID_SCANNER_CONNECTIONS") + 2));
}

Result<std::string> find_clamd() {
  const std::string folders = process_environment()["PATH"] + ":/usr/sbin:/usr/local/sbin";
  for (const std::string_view folder : split(folders, ':')) {
    if (std::string path = fmt::format("{}/clamd", folder); access(path.c_str(), X_OK) == 0) {
      return path;
    }
  }
  return fail(
      Fault::kInvalid, "clamd_missing",
      "clamd is not installed: install the package clamav-daemon, or set AID_CLAMD_ADDRESS. "
      "To try AID without malware protection, use --scanner development.");
}

}  // namespace

Result<> PrivateClamd::check_installed(const Settings& settings) {
  AID_TRY(find_clamd());
  AID_TRY(stamps_in(fs::absolute(settings.text("AID_CLAMD_SIGNATURES"))));
  return {};
}

Result<PrivateClamd> PrivateClamd::prepare(const DataFolder& folder, const Settings& settings) {
  AID_LET(program, find_clamd());
  const std::string home = folder.path("clamd");
  PrivateClamd clamd;
  clamd.source_ = fs::absolute(settings.text("AID_CLAMD_SIGNATURES"));

  // Nothing in it is worth keeping, and a killed clamd leaves copies of files in it.
  std::error_code ignored;
  fs::remove_all(home, ignored);
  for (const std::string& path : {home, home + "/signatures", home + "/tmp"}) {
    if (mkdir(path.c_str(), 0700) != 0) {
      return fail_system("create " + path);
    }
  }
  AID_LET(account, unprivileged_account("clamav"));
  clamd.server_ = {.words = {program, fmt::format("--config-file={}/clamd.conf", kInheritedFolder)},
                   .log = folder.log_of("clamd"),
                   .folder = home,
                   .account = account};
  AID_TRY(write_private_file(home + "/clamd.conf", configuration(settings)));
  AID_TRY(hand_over(home, account));
  clamd.home_ = Descriptor(open(home.c_str(), O_PATH | O_CLOEXEC));
  AID_TRY(clamd.copy_signatures());
  return clamd;
}

Result<> PrivateClamd::probe() const {
  AID_TRY(adapters::Line::open(address(), Deadline::after(kPatience)));
  return {};
}

void PrivateClamd::follow_signatures() {
  const auto changed = copy_signatures();
  if (!changed && !copy_failed_) {
    log::error("signatures_not_updated", {changed.error()});
  }
  copy_failed_ = !changed;
  must_reload_ = (must_reload_ || changed == true) && !reload();
  look_for_failed_reload();
}

// clamd answers before it loads, and then tells only its log that it has kept the old signatures.
void PrivateClamd::look_for_failed_reload() {
  if (!log_offset_) {
    return;
  }
  std::ifstream lines(server_.log);
  lines.seekg(static_cast<std::streamoff>(*log_offset_));
  std::uintmax_t offset = *log_offset_;
  for (std::string line; std::getline(lines, line) && !lines.eof(); offset += line.size() + 1) {
    if (line.contains("Database reload failed")) {
      log::error("signatures_not_loaded",
                 {{"detail",
                   "clamd refuses a signature file and keeps the old ones: see " + server_.log}});
    }
  }
  log_offset_ = offset;
}

Result<> PrivateClamd::reload() {
  std::error_code error;
  const std::uintmax_t logged = fs::file_size(server_.log, error);
  log_offset_ = log_offset_.value_or(error ? 0 : logged);
  const auto deadline = Deadline::after(kPatience);
  AID_LET(line, adapters::Line::open(address(), deadline));
  AID_TRY(line.send("nRELOAD\n", deadline));
  AID_TRY(line.read_until("RELOADING\n", deadline));
  log::info("signatures_reloading");
  return {};
}

Result<bool> PrivateClamd::copy_signatures() {
  AID_LET(stamps, stamps_in(source_));
  if (stamps == copied_) {
    return false;
  }
  // Staged where clamd cannot write, so that it cannot have us follow a link of its making.
  const fs::path staged = server_.folder + ".new";
  const Descriptor copies(
      openat(home_.get(), "signatures", O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  if (!copies) {
    return fail_system("open " + server_.folder);
  }
  const auto publish = [&](const std::string& name) -> Result<> {
    if (chmod(staged.c_str(), 0644) != 0 ||
        renameat(AT_FDCWD, staged.c_str(), copies.get(), name.c_str()) != 0) {
      return fail_system("copy signatures to " + server_.folder);
    }
    return {};
  };
  for (const auto& [name, stamp] : copied_) {
    if (!stamps.contains(name)) {
      unlinkat(copies.get(), name.c_str(), 0);
    }
  }
  for (const auto& [name, stamp] : stamps) {
    if (std::error_code error; !copied_.contains(name) || copied_.at(name) != stamp) {
      if (!fs::copy_file(fs::path(source_) / name, staged, fs::copy_options::overwrite_existing,
                         error)) {
        return fail(Fault::kUnavailable, "signatures_unreadable",
                    fmt::format("cannot copy {}/{}: {}", source_, name, error.message()));
      }
      AID_TRY(publish(name));
    }
  }
  AID_TRY(write_private_file(staged, own_signatures(stamps)));
  AID_TRY(publish("aid-probes.hsb"));
  copied_ = stamps;
  return true;
}

}  // namespace aid::cli::local
