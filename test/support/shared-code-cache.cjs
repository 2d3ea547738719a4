// Preloaded into the CLI. It keeps V8's code cache under the home folder, and each test has a new home, so each start
// would compile the whole bundle. The cache asks for the home before anything else does, and gets one that tests share.
const os = require('node:os');
const { join } = require('node:path');

const { homedir } = os;
os.homedir = () => {
  os.homedir = homedir;
  return join(__dirname, '../../build/test/home');
};
