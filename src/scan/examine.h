#pragma once

#include "scan/inspector.h"
#include "scan/report.h"

// The scanning library. It takes bytes, limits and an engine, and returns a report. It knows no
// job, database or workspace.
namespace aid::scan {

struct Subject {
  // What the engine gets as the file, and what its digest is taken of.
  SizedStream& content;
  // The same bytes, open only for reading.
  const Descriptor& file;
  std::string name;
  // Empty for none.
  std::string password;
};

struct ExamineOptions {
  capacity::Claimant claimant;
  // Find the type and the digest of every file inside, and not only of the file itself.
  bool describes_parts = false;
};

// Unpacks the file, and has the engine scan it and every part. Callable from any thread.
[[nodiscard]] Result<Report> examine(const Subject& subject, Inspector& inspector,
                                     ScanEngine& engine, const ExamineOptions& options);

}  // namespace aid::scan
