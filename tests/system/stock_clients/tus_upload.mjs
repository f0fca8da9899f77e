// Uploads the file that is named, with the options on standard input, and prints the outcome.
import {createReadStream, readFileSync} from "node:fs";
import {createRequire} from "node:module";
import {argv} from "node:process";

const {Upload} = createRequire(import.meta.url)("tus-js-client");

const upload = new Upload(createReadStream(argv[2]), {
  retryDelays: Array(150).fill(200),
  ...JSON.parse(readFileSync(0, "utf8")),
  onSuccess({lastResponse}) {
    const [version_id, document_id] = ["Aid-Version-Id", "Aid-Document-Id"].map((name) => lastResponse.getHeader(name));
    console.log(JSON.stringify({url: upload.url, version_id, document_id}));
  },
  onError({originalResponse, message}) {
    const [status, body] = [originalResponse?.getStatus(), originalResponse?.getBody()];
    console.log(JSON.stringify({url: upload.url, error: message, status, body}));
  },
});
upload.start();
