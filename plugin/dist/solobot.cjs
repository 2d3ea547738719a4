// @generated from src/main/ by `npm run build`. Licences: ../THIRD-PARTY-NOTICES.txt
"use strict";

// src/main/code-cache.ts
var import_node_crypto = require("node:crypto");
var import_node_fs = require("node:fs");
var import_node_os = require("node:os");
var import_node_path = require("node:path");
var import_node_v8 = require("node:v8");
var import_node_vm = require("node:vm");
var [SUM_BYTES, SIZE_BYTES] = [20, 4];
var WORTH_RENEWING = 1.03;
var SHARE_WEIGHED = 0.25;
var KEPT_FILES = 12;
var [OPENING, CLOSING] = [Buffer.from("(function (require, __filename, __dirname) {"), Buffer.from("\n})")];
var TAG = (0, import_node_v8.cachedDataVersionTag)();
function loadBundle(name) {
  const filename = (0, import_node_path.join)(__dirname, name);
  const { ino, size, ctimeMs } = (0, import_node_fs.statSync)(filename);
  const source = (0, import_node_fs.readFileSync)(filename);
  const ofSource = (0, import_node_crypto.createHash)("sha1").update([ino, size, ctimeMs].join());
  const file = quietly(() => cacheFileOf(filename));
  const cache = file ? quietly(() => readCache(file, ofSource)) : void 0;
  const wrapped = Buffer.concat([OPENING, source, CLOSING]).toString("latin1");
  const script = new import_node_vm.Script(wrapped, { filename, cachedData: cache?.data });
  const cachedSize = cache && !script.cachedDataRejected ? cache.size : 0;
  const isDue = cachedSize === 0 || Math.random() < SHARE_WEIGHED;
  if (file && isDue) process.once("exit", () => quietly(() => renewCache(file, ofSource, script, cachedSize)));
  script.runInThisContext()(require, filename, __dirname);
}
var OF_INSTALLING = ["installed", "locks"];
function cacheFileOf(bundle) {
  const state = (0, import_node_path.join)((0, import_node_os.homedir)(), ".solobot", "state");
  const { uid } = (0, import_node_fs.statSync)(state);
  if (uid !== (process.getuid?.() ?? uid) || (0, import_node_fs.readdirSync)(state).every((name) => OF_INSTALLING.includes(name)))
    return void 0;
  const key = (0, import_node_crypto.createHash)("sha1").update([bundle, process.version, process.arch, TAG].join("\0"));
  return (0, import_node_path.join)(state, "code-cache", `${(0, import_node_path.basename)(bundle, ".cjs")}-${key.digest("hex").slice(0, 16)}`);
}
var checksum = (ofSource, body) => ofSource.copy().update(body).digest();
function readCache(file, ofSource) {
  const bytes = (0, import_node_fs.readFileSync)(file);
  const body = bytes.subarray(SUM_BYTES);
  if (!checksum(ofSource, body).equals(bytes.subarray(0, SUM_BYTES))) return void 0;
  return { size: body.readUInt32LE(), data: body.subarray(SIZE_BYTES) };
}
function renewCache(file, ofSource, script, cachedSize) {
  const size = (0, import_node_v8.getHeapCodeStatistics)().bytecode_and_metadata_size;
  if (size < cachedSize * WORTH_RENEWING || (0, import_node_v8.cachedDataVersionTag)() !== TAG) return;
  const folder = (0, import_node_path.dirname)(file);
  quietly(() => (0, import_node_fs.mkdirSync)(folder, { mode: 448 }));
  const body = Buffer.concat([Buffer.alloc(SIZE_BYTES), script.createCachedData()]);
  body.writeUInt32LE(size);
  (0, import_node_fs.writeFileSync)(file, Buffer.concat([checksum(ofSource, body), body]), { mode: 384 });
  const newestFirst = (0, import_node_fs.readdirSync)(folder).map((name) => ({ path: (0, import_node_path.join)(folder, name), time: (0, import_node_fs.statSync)((0, import_node_path.join)(folder, name)).mtimeMs })).sort((a, b) => b.time - a.time);
  for (const { path } of newestFirst.slice(KEPT_FILES)) (0, import_node_fs.rmSync)(path);
}
function quietly(step) {
  try {
    return step();
  } catch {
    return void 0;
  }
}

// src/main/start.ts
loadBundle(process.argv[2] === "cli" ? "agent.cjs" : "main.cjs");
