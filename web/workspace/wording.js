// A version's state in plain words.

const REASONS = {
  empty: "The file is empty.",
  encrypted: "It is protected by a password, so no scanner can look inside.",
  damaged: "It is damaged or cut short, so not all of it could be read.",
  unsupported: "Part of it is packed in a way that cannot be opened.",
  too_large: "It is, or unpacks to, more than the scanner reads.",
  too_deep: "It has too many archives inside each other.",
  too_many_members: "It holds too many files.",
  type_not_allowed: "Files of this type are not accepted here.",
};

export function stateOf(version) {
  if (version.security_status === "clean" && version.hold) {
    const why = `A later scan found ${version.hold.threat ?? "a threat"} in it.`;
    return {label: "Withdrawn", tone: "bad", why};
  }
  const again = "An operator can have it scanned again.";
  return {
    pending: {label: "Waiting", tone: "", why: "It waits for its scan."},
    scanning: {label: "Scanning", tone: "", why: "A scanner is reading it."},
    clean: {label: "Clean", tone: "good"},
    malicious: {label: "Malicious", tone: "bad", why: `The scanner found ${version.scan?.threat ?? "a threat"}.`},
    unscannable: {
      label: "Not scannable",
      tone: "warn",
      why: REASONS[version.reason] ?? `The scanner could not read all of it (${version.reason}).`,
    },
    failed: {label: "Failed", tone: "warn", why: `Every attempt to scan it failed. ${again}`},
    timed_out: {label: "Timed out", tone: "warn", why: `Its scan took too long each time. ${again}`},
  }[version.security_status];
}

// A character that turns the direction of writing could make "fdp.exe" read as "exe.pdf".
export const plainName = (name) => name.replace(/[\u202a-\u202e\u2066-\u2069]/g, "\ufffd");
