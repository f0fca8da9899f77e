#pragma once

#include "documents/upload.h"
#include "simulation/outsiders.h"
#include "simulation/stage.h"

namespace aid::simulation {

// One workspace's use of the API, and what it has been told. It checks each answer against that.
class Application : Pinned {
 public:
  // With `subscribes`, it uses text, rules and a webhook.
  Application(Stage& stage, const Scanner& scanner, bool subscribes);

  void step();
  // Once everything has ended: nothing acknowledged is lost, and every event has arrived.
  void check_end(const Endpoints& endpoints);

  WorkspaceId workspace;
  // The versions that it has been told of.
  std::vector<documents::Version> acknowledged;

 private:
  struct Staged {
    documents::IncomingBlob blob;
    documents::Upload upload;
  };

  void subscribe();
  void stage_upload();
  void commit_uploads();
  void download(const documents::Version& version, bool must_answer);
  void edit_or_delete(const documents::Version& version);

  Stage& stage_;
  Network& api_;
  const Scanner& scanner_;
  std::vector<Staged> staged_;
  // By their idempotency keys, for uploads that are to be repeated.
  std::map<std::string, std::string> unanswered_;
  std::map<std::string, VersionId> by_key_;
  std::set<DocumentId> deleted_;
  std::set<DocumentId> maybe_deleted_;
  int uploads_ = 0;
};

}  // namespace aid::simulation
