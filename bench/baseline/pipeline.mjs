// The upload-and-scan pipeline that a good team would assemble from Node, PostgreSQL and a tuned
// graphile-worker. It is as durable as AID, with no keys, tenants, gate, outbox or separate roles.
//
//   DATABASE_URL=... BLOB_DIR=... PORT=... UV_THREADPOOL_SIZE=32 node pipeline.mjs setup|api|worker
//
// With CLAMD_SOCKET the worker streams each file to that clamd. Without, it only searches for EICAR.
import { createHash, randomUUID } from "node:crypto";
import { open, readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { connect } from "node:net";
import { text as textOf } from "node:stream/consumers";
import { Logger, run, runMigrations } from "graphile-worker";
import pg from "pg";

const { DATABASE_URL: connectionString, BLOB_DIR, PORT, CLAMD_SOCKET } = process.env;
const WRITE_BYTES = 256 * 1024;
const pool = new pg.Pool({ connectionString, max: 10 });
const logger = new Logger(() => () => {});

async function setup() {
  await runMigrations({ connectionString, logger });
  await pool.query(`
    create table document (id uuid primary key, name text);
    create table version (id uuid primary key, document_id uuid references document, sha256 bytea, size int8,
      status text default 'pending', created_at timestamptz default now(), scanned_at timestamptz)`);
  await pool.end();
}

async function store(request, path) {
  const hash = createHash("sha256");
  const file = await open(path, "wx");
  let [size, written, chunks] = [0, 0, []];
  try {
    for await (const chunk of request) {
      hash.update(chunk);
      chunks.push(chunk);
      size += chunk.length;
      if (size - written >= WRITE_BYTES) {
        await file.writev(chunks);
        [written, chunks] = [size, []];
      }
    }
    if (chunks.length) await file.writev(chunks);
    await file.sync();
  } finally {
    await file.close();
  }
  return { size, sha256: hash.digest() };
}

async function api() {
  const directory = await open(BLOB_DIR, "r");
  const text = `
    with d as (insert into document values ($1, 'invoice.pdf')),
         v as (insert into version (id, document_id, sha256, size) values ($2, $1, $3, $4))
    select 1 from graphile_worker.add_job('scan', json_build_object('id', $2::uuid), max_attempts => 5)`;
  createServer(async (request, response) => {
    try {
      const id = randomUUID();
      const { size, sha256 } = await store(request, `${BLOB_DIR}/${id}`);
      await directory.sync();
      await pool.query({ name: "upload", text, values: [randomUUID(), id, sha256, size] });
      response.writeHead(201).end(id);
    } catch (error) {
      if (error.code !== "ECONNRESET") console.error(error.message);
      response.writeHead(500).end();
    }
  }).listen(Number(PORT), "127.0.0.1");
}

async function isInfected(bytes) {
  if (!CLAMD_SOCKET) return bytes.includes("EICAR-STANDARD-ANTIVIRUS");
  const [socket, length] = [connect(CLAMD_SOCKET), Buffer.alloc(4)];
  length.writeUInt32BE(bytes.length);
  for (const piece of ["zINSTREAM\0", length, bytes, Buffer.alloc(4)]) socket.write(piece);
  const reply = await textOf(socket);
  if (!/ (OK|FOUND)\0$/u.test(reply)) throw new Error(reply);
  return reply.endsWith("FOUND\0");
}

async function worker() {
  const text = "update version set status = $2, scanned_at = clock_timestamp() where id = $1";
  const scan = async ({ id }) => {
    const found = await isInfected(await readFile(`${BLOB_DIR}/${id}`));
    await pool.query({ name: "verdict", text, values: [id, found ? "malicious" : "clean"] });
  };
  const tuning = {
    concurrentJobs: 24, maxPoolSize: 10, localQueue: { size: 500 }, completeJobBatchDelay: 20, failJobBatchDelay: 20,
  };
  const taskList = { scan, nothing: () => {} };
  await run({ connectionString, logger, noHandleSignals: true, preset: { worker: tuning }, taskList });
}

await { setup, api, worker }[process.argv[2]]();
