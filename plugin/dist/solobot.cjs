// @generated from src/main/ by `npm run build`. Licences: ../THIRD-PARTY-NOTICES.txt
"use strict";

// src/main/code-cache.ts
var import_node_crypto = require("crypto");
var import_node_fs = require("fs");
var import_node_os = require("os");
var import_node_path = require("path");
var import_node_v8 = require("v8");
var import_node_vm = require("vm");
var [SUM_BYTES, SIZE_BYTES] = [20, 4];
var WORTH_RENEWING = 1.03;
var SHARE_MEASURED = 0.25;
var KEPT_FILES = 12;
var MADE_BY_INSTALL = ["installed", "locks"];
var [OPENING, CLOSING] = [Buffer.from("(function (require, __filename, __dirname) {"), Buffer.from("\n})")];
var TAG = (0, import_node_v8.cachedDataVersionTag)();
function loadBundle(name) {
  const filename = (0, import_node_path.join)(__dirname, name);
  const { ino, size, ctimeMs } = (0, import_node_fs.statSync)(filename);
  const source = (0, import_node_fs.readFileSync)(filename);
  const sourceHash = (0, import_node_crypto.createHash)("sha1").update([ino, size, ctimeMs].join());
  const file = unlessFileError(() => cacheFileOf(filename));
  const cache = file ? unlessFileError(() => readCache(file, sourceHash)) : void 0;
  const wrapped = Buffer.concat([OPENING, source, CLOSING]).toString("latin1");
  const script = new import_node_vm.Script(wrapped, { filename, cachedData: cache == null ? void 0 : cache.data });
  const cachedSize = cache && !script.cachedDataRejected ? cache.size : 0;
  const isDue = cachedSize === 0 || Math.random() < SHARE_MEASURED;
  if (file && isDue)
    process.once("exit", () => unlessFileError(() => renewCache(file, sourceHash, script, cachedSize)));
  script.runInThisContext()(require, filename, __dirname);
}
function cacheFileOf(bundle) {
  var _a, _b;
  const state = (0, import_node_path.join)((0, import_node_os.homedir)(), ".solobot", "state");
  const { uid } = (0, import_node_fs.statSync)(state);
  if (uid !== ((_b = (_a = process.getuid) == null ? void 0 : _a.call(process)) != null ? _b : uid) || (0, import_node_fs.readdirSync)(state).every((name) => MADE_BY_INSTALL.includes(name)))
    return void 0;
  const key = (0, import_node_crypto.createHash)("sha1").update([bundle, process.version, process.arch, TAG].join("\0"));
  return (0, import_node_path.join)(state, "code-cache", `${(0, import_node_path.basename)(bundle, ".cjs")}-${key.digest("hex").slice(0, 16)}`);
}
var checksum = (sourceHash, body) => sourceHash.copy().update(body).digest();
function readCache(file, sourceHash) {
  const bytes = (0, import_node_fs.readFileSync)(file);
  const body = bytes.subarray(SUM_BYTES);
  if (!checksum(sourceHash, body).equals(bytes.subarray(0, SUM_BYTES))) return void 0;
  return { size: body.readUInt32LE(), data: body.subarray(SIZE_BYTES) };
}
function renewCache(file, sourceHash, script, cachedSize) {
  const size = (0, import_node_v8.getHeapCodeStatistics)().bytecode_and_metadata_size;
  if (size < cachedSize * WORTH_RENEWING || (0, import_node_v8.cachedDataVersionTag)() !== TAG) return;
  const folder = (0, import_node_path.dirname)(file);
  unlessFileError(() => (0, import_node_fs.mkdirSync)(folder, { mode: 448 }));
  const body = Buffer.concat([Buffer.alloc(SIZE_BYTES), script.createCachedData()]);
  body.writeUInt32LE(size);
  (0, import_node_fs.writeFileSync)(file, Buffer.concat([checksum(sourceHash, body), body]), { mode: 384 });
  const newestFirst = (0, import_node_fs.readdirSync)(folder).map((name) => ({ path: (0, import_node_path.join)(folder, name), time: (0, import_node_fs.statSync)((0, import_node_path.join)(folder, name)).mtimeMs })).sort((a, b) => b.time - a.time);
  for (const { path } of newestFirst.slice(KEPT_FILES)) (0, import_node_fs.unlinkSync)(path);
}
function unlessFileError(step) {
  try {
    return step();
  } catch (thrown) {
    if (thrown.code) return void 0;
    throw thrown;
  }
}

// src/main/start.ts
var [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
var command = process.argv[2];
if (major < 20 || major === 20 && minor < 3) {
  console.error(`error: SoloBot needs Node.js 20.3 or later, and ${process.execPath} is ${process.versions.node}.`);
  console.error("  fix: Install a newer Node.js from https://nodejs.org, and put it first on the PATH.");
  process.exitCode = command === "hook" ? 1 : 2;
} else {
  loadBundle(command === "cli" ? "agent.cjs" : "main.cjs");
}
