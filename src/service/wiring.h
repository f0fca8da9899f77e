#pragma once

#include <memory>

#include "api/options.h"
#include "contracts/blob_store.h"
#include "contracts/bucket.h"
#include "contracts/queue.h"
#include "contracts/scan_engine.h"
#include "db/certification.h"
#include "db/database.h"
#include "db/schema.h"
#include "operations/doctor.h"
#include "reconcile/explain.h"
#include "scan/inspector.h"
#include "settings/settings.h"

// From settings to objects. This is the only place that picks adapters.
namespace aid::service {

// A pool on a login that has passed its self-certification.
[[nodiscard]] Result<std::unique_ptr<db::Pool>> connect(const std::string& url,
                                                        db::Principal principal,
                                                        std::size_t connections);

[[nodiscard]] Result<std::unique_ptr<Queue>> make_queue(const Settings& settings, db::Pool& pool);
[[nodiscard]] Result<std::unique_ptr<BlobStore>> make_blob_store(const Settings& settings,
                                                                 BlobAccess access);
[[nodiscard]] Result<std::unique_ptr<ScanEngine>> make_scan_engine(const Settings& settings,
                                                                   bool is_for_a_short_run = false);
[[nodiscard]] std::unique_ptr<Clouds> make_clouds(const Settings& settings);
[[nodiscard]] capacity::Limits worker_limits(const Settings& settings);
[[nodiscard]] Result<std::unique_ptr<scan::Inspector>> start_inspector(const Settings& settings,
                                                                       bool unpacks);

[[nodiscard]] Result<api::Options> api_options(const Settings& settings);
[[nodiscard]] reconcile::ExplainOptions explain_options(const Settings& settings,
                                                        std::string data_dir);
[[nodiscard]] operations::Deployment deployment_of(const Settings& settings,
                                                   Result<std::string> database_url);

// For `aid provision` and `aid local` alone. The second returns the names of the queues.
[[nodiscard]] Result<std::unique_ptr<BlobStore>> provision_blob_store(const Settings& settings);
[[nodiscard]] Result<std::vector<std::string>> provision_queues(const Settings& settings);
// Returns the name of the container, for an engine that scans in one.
[[nodiscard]] Result<std::optional<std::string>> provision_scanner(const Settings& settings);

// Only what somebody set, so that an upgrade does not put stored values back to their defaults.
[[nodiscard]] db::JobPolicy given_job_policy(const Settings& settings);

}  // namespace aid::service
