import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/** Serves a sandbox's repository on loopback, in git's smart HTTP protocol. Gives its URL. */
export async function serveGit({ root, env }) {
  const server = createServer((request, response) => {
    const advertising = request.method === 'GET';
    response.setHeader('content-type', `application/x-git-upload-pack-${advertising ? 'advertisement' : 'result'}`);
    if (advertising) response.write('001e# service=git-upload-pack\n0000');
    const flags = ['--stateless-rpc', ...(advertising ? ['--advertise-refs'] : [])];
    const git = spawn('git', ['upload-pack', ...flags, root], { env });
    if (!advertising) request.pipe(git.stdin);
    git.stdout.pipe(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/solobot.git`;
}
