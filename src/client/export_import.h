#pragma once

#include "client/import_journal.h"
#include "client/importer.h"

// Reads what `aid export` wrote back into a workspace.
namespace aid::client {

struct ExportSummary {
  // Where it was exported from.
  std::string workspace_id;
  std::uint64_t files = 0;
  // The records of people, tags and types.
  std::vector<json::Object> terms;
};

// Checks the whole manifest, so that a flaw in it stops an import before its first upload.
[[nodiscard]] Result<ExportSummary> survey_export(const std::string& folder);

struct ExportImport {
  ExportSummary summary;
  // Where it is imported to.
  std::string workspace_id;
  const ImportJournal& journal;
};

// As `import_folder`. A document's versions go one after the other, and then its metadata.
[[nodiscard]] Result<> import_export(const Server& server, const ImportOptions& options,
                                     const ExportImport& from, const OnImported& each);

}  // namespace aid::client
