#include "client/export_import.h"

#include <fmt/core.h>

#include <map>

#include "base/text.h"
#include "client/crew.h"
#include "client/manifest.h"

namespace aid::client {
namespace {

using ImportedFiles = std::vector<std::pair<std::string, Imported>>;

Imported refusal(std::string why) {
  return {.outcome = Imported::Outcome::kRefused, .why = std::move(why)};
}

// Somebody else may have made the folder, and a link in it could lead to any file of ours.
Result<LocalFile> open_exported(const ImportOptions& options, const json::Object& entry) {
  std::error_code error;
  const std::filesystem::path top = std::filesystem::canonical(options.folder, error);
  const std::filesystem::path path =
      locate_exported((top / json::string_at(entry, "file")).lexically_normal());
  if (!options.follows_links && weakly_canonical(path, error) != path) {
    return fail(Fault::kConflict, "file_unreadable", "a link; --follow-links takes it");
  }
  AID_LET(file, LocalFile::open(path));
  if (file.sha256.hex() != to_lower(json::string_at(entry, "sha256"))) {
    return fail(Fault::kConflict, "digest_mismatch", "its digest is not the one in the manifest");
  }
  return std::move(file);
}

// In several requests, since the fields together may be more than one request may hold.
std::vector<json::Object> metadata_changes(const json::Object& record) {
  constexpr std::size_t kFieldsAtOnce = 10;
  std::vector<json::Object> changes;
  // On its own and first, so that nothing else can keep the hold from being placed.
  if (json::flag_at(record, "legal_hold")) {
    changes.push_back({{"legal_hold", true}});
  }
  if (!json::array_at(record, "tags").empty()) {
    changes.push_back({{"tags", record.at("tags")}});
  }
  for (const std::string_view name : {"assignee", "type"}) {
    if (!json::string_at(record, name).empty()) {
      changes.push_back({{name, record.at(name)}});
    }
  }
  for (std::size_t count = 0; const auto& field : json::object_at(record, "fields")) {
    if (count++ % kFieldsAtOnce == 0) {
      changes.emplace_back()["fields"].emplace_object();
    }
    changes.back()["fields"].as_object()[field.key()] = field.value();
  }
  return changes;
}

// One line of the manifest on its way into the workspace.
class DocumentImport : Pinned {
 public:
  DocumentImport(ApiClient& api, const ImportOptions& options, const ExportImport& from,
                 const json::Object& record)
      : api_(api), options_(options), from_(from), record_(record) {}

  Result<ImportedFiles> run() {
    AID_TRY(find_earlier_work());
    ImportedFiles files;
    bool is_stuck = false;
    for (std::size_t place = 0; const json::Value& value : entries()) {
      const json::Object& entry = value.get_object();
      Imported file;
      if (const auto known = known_.find(place); known != known_.end()) {
        file = {.outcome = Imported::Outcome::kKnown, .version = known->second};
      } else if (known_.upper_bound(place) != known_.end()) {
        file.why = "a later version of its document is there already";
      } else if (is_stuck) {
        // It would take the place of the one before it, which a later run could not put right.
        file.why = "an earlier version of its document was not imported";
      } else {
        AID_LET(added, add_version(entry));
        is_stuck = !added.why.empty();
        file = std::move(added);
      }
      files.emplace_back(json::string_at(entry, "file"), std::move(file));
      ++place;
    }
    AID_LET(complaint, describe());
    for (auto& [path, file] : files) {
      AID_LET(judged, with_verdict(api_, options_, std::move(file)));
      file = std::move(judged);
    }
    if (!complaint.empty()) {
      files.emplace_back(files.back().first, refusal("its metadata: " + complaint));
    }
    return files;
  }

 private:
  [[nodiscard]] const json::Array& entries() const { return json::array_at(record_, "versions"); }

  [[nodiscard]] std::string step_for(std::string_view what) const {
    constexpr std::size_t kLength = 32;
    const json::Array parts{options_.prefix, json::string_at(record_, "document_id"), what};
    return sha256(json::serialize(parts)).hex().substr(0, kLength);
  }

  [[nodiscard]] std::string step_for_version(const json::Object& entry) const {
    return step_for(fmt::format("{} {}", json::integer_at(entry, "version_number").value_or(0),
                                to_lower(json::string_at(entry, "sha256"))));
  }

  // Empty if there is no such document.
  Result<json::Object> read_document(std::string_view id) {
    auto document = id.empty() ? json::Object() : api_.get(fmt::format("/v1/documents/{}", id));
    return !document && document.error().fault == Fault::kNotFound ? json::Object() : document;
  }

  // A document that has been deleted since counts as not imported.
  Result<> find_earlier_work() {
    const bool is_home = from_.summary.workspace_id == from_.workspace_id;
    AID_LET(original, read_document(is_home ? json::string_at(record_, "document_id") : ""));
    is_original_ = !original.empty();
    AID_LET(document, is_original_ ? original : read_document(from_.journal.find(step_for(""))));
    document_ = DocumentId::parse(json::string_at(document, "document_id"));
    for (std::size_t place = 0; document_ && place < entries().size(); ++place) {
      const json::Object& entry = entries()[place].get_object();
      if (is_original_ || from_.journal.find(step_for_version(entry)) == document_->text()) {
        known_[place] = version_with(document, to_lower(json::string_at(entry, "sha256")));
      }
    }
    return {};
  }

  // Empty if retention has erased it.
  static json::Object version_with(const json::Object& document, std::string_view digest) {
    json::Object last;
    for (const json::Value& version : json::array_at(document, "versions")) {
      if (json::string_at(version.as_object(), "sha256") == digest) {
        last = version.as_object();
      }
    }
    return last;
  }

  Result<Imported> add_version(const json::Object& entry) {
    const auto file = open_exported(options_, entry);
    if (!file) {
      return refusal(file.error().detail);
    }
    if (options_.is_dry_run) {
      return Imported{.outcome = Imported::Outcome::kNew, .size = file->size};
    }
    const std::string_view name = json::string_at(entry, "name");
    const std::string_view uploaded_name = json::string_at(entry, "uploaded_name");
    const std::string reference(json::string_at(record_, "reference"));
    const std::string step = step_for_version(entry);
    Imported added{.is_key_spent = true};
    // A document can be put back as often as it is deleted.
    for (int earlier = 0; added.is_key_spent; ++earlier) {
      AID_LET(tried, import_bytes(
                         api_, options_, *file,
                         {.name = std::string(uploaded_name.empty() ? name : uploaded_name),
                          .document = document_,
                          .reference = reference.empty() ? "" : reference_for(options_, reference),
                          .key = fmt::format("export-{}-{}", step, earlier)}));
      added = std::move(tried);
    }
    if (added.version.empty()) {
      return added;
    }
    const bool is_first = !document_;
    document_ = DocumentId::parse(json::string_at(added.version, "document_id"));
    AID_LET(complaint, give_name(added, name));
    if (!complaint.empty()) {
      return refusal("its name: " + complaint);
    }
    // In this order, because a repeat of the first upload must not name the document that it made.
    from_.journal.note(step, json::string_at(added.version, "document_id"));
    if (is_first) {
      from_.journal.note(step_for(""), json::string_at(added.version, "document_id"));
    }
    return added;
  }

  // This and the next two return the server's complaint, if it has one.
  Result<std::string> change(const json::Object& members) {
    AID_LET(reply,
            api_.send_json("PATCH", "/v1/documents/" + document_.value_or(DocumentId()).text(),
                           members));
    return reply.is_ok() ? "" : reply.complaint();
  }

  Result<std::string> give_name(const Imported& added, std::string_view name) {
    if (json::string_at(added.version, "name") == name) {
      return "";
    }
    // Only the latest version can be renamed, and an earlier run may have gone past this one.
    AID_LET(document, read_document(json::string_at(added.version, "document_id")));
    const bool is_latest =
        json::string_at(json::object_at(document, "latest_version"), "version_id") ==
        json::string_at(added.version, "version_id");
    return is_latest ? change({{"name", name}}) : "";
  }

  // Once, so that a later run undoes nobody's edits.
  Result<std::string> describe() {
    const std::vector<json::Object> changes = metadata_changes(record_);
    const std::string step = step_for(json::serialize(json::Array(changes.begin(), changes.end())));
    if (!document_ || changes.empty() || is_original_ || options_.is_dry_run ||
        from_.journal.find(step) == document_->text()) {
      return "";
    }
    const std::string id = document_->text();
    std::string first_complaint;
    for (const json::Object& members : changes) {
      AID_LET(complaint, change(members));
      first_complaint = first_complaint.empty() ? complaint : first_complaint;
    }
    if (first_complaint.empty()) {
      from_.journal.note(step, id);
    }
    return first_complaint;
  }

  ApiClient& api_;
  const ImportOptions& options_;
  const ExportImport& from_;
  const json::Object& record_;
  std::optional<DocumentId> document_;
  // It is the very document that was exported.
  bool is_original_ = false;
  // The versions that need no upload, by their place in the record.
  std::map<std::size_t, json::Object> known_;
};

// One that exists stays as it is.
Result<> create_terms(const Server& server, const ExportSummary& summary, const OnImported& each) {
  ApiClient api(server);
  for (const TermKind& kind : kTermKinds) {
    for (json::Object term : summary.terms) {
      if (json::string_at(term, kRecordKind) != kind.record) {
        continue;
      }
      term.erase(kRecordKind);
      AID_LET(reply, api.send_json("POST", std::string(kind.path), term));
      if (!reply.is_ok() && reply.problem() != "name-taken") {
        each(fmt::format("{} {}", kind.record, json::string_at(term, "name")),
             refusal(reply.complaint()));
      }
    }
  }
  return {};
}

}  // namespace

Result<ExportSummary> survey_export(const std::string& folder) {
  const std::filesystem::path top(folder);
  if (std::error_code ignored; exists(top / kPartialManifestName, ignored)) {
    return fail(Fault::kInvalid, "invalid_manifest",
                "the export in DIR is unfinished: run `aid export` again");
  }
  ExportSummary summary;
  bool has_end = false;
  for (ManifestReader manifest(top / kManifestName);;) {
    AID_LET(record, manifest.next());
    if (!record) {
      break;
    }
    const std::string_view kind = json::string_at(*record, kRecordKind);
    if (kind == "workspace") {
      summary.workspace_id = json::string_at(*record, "workspace_id");
    } else if (kind == "document") {
      summary.files += json::array_at(*record, "versions").size();
    } else if (kind == "end") {
      has_end = true;
    } else {
      summary.terms.push_back(std::move(*record));
    }
  }
  if (summary.workspace_id.empty() || !has_end) {
    return fail(Fault::kInvalid, "invalid_manifest",
                fmt::format("{} is cut short: it lacks its \"{}\" line", kManifestName,
                            has_end ? "workspace" : "end"));
  }
  return summary;
}

Result<> import_export(const Server& server, const ImportOptions& options, const ExportImport& from,
                       const OnImported& each) {
  if (!options.is_dry_run) {
    AID_TRY(create_terms(server, from.summary, each));
  }
  ManifestReader manifest(std::filesystem::path(options.folder) / kManifestName);
  return work_through(
      server, options.parallel,
      [&](ApiClient&) {
        auto record = manifest.next();
        while (record && *record && json::array_at(**record, "versions").empty()) {
          record = manifest.next();
        }
        return record;
      },
      [&](ApiClient& api, const json::Object& record) {
        return DocumentImport(api, options, from, record).run();
      },
      [&](const json::Object&, const ImportedFiles& files) {
        for (const auto& [path, file] : files) {
          each(path, file);
        }
        return Result<>();
      });
}

}  // namespace aid::client
